"""FreeCell's rules in words, for a prompt."""

from card_agents.games.shared.rules_text import COLUMNS, FOUNDATIONS, common_rules
from card_envs.games.freecell.rules import Options
from card_envs.scene import counted

_RUN = "A run is a group of cards at a column's top that falls by rank in alternating colours."
_GROUP_MOVES = {
    "single": "Only one card moves at a time.",
    "any": f"{_RUN} A run of any length may move onto a card, but not to an empty column. Name "
    "the run's highest card to move it.",
    "supermove": f"{_RUN} A run may move if it has at most (free cells + 1) cards, doubled for "
    "each empty column other than its goal. Name the run's highest card to move it.",
}


def rules_text(options: Options) -> list[str]:
    return [
        f"FreeCell is a solitaire with eight face-up columns and {counted(options.cells, 'cell')}.",
        FOUNDATIONS,
        "You move the top card of a column, or a card in a cell. A card never leaves a foundation.",
        COLUMNS,
        "A cell holds any one card: 7H-C puts 7H there. An empty column takes any card: 7H-E.",
        _GROUP_MOVES[options.group_moves],
        *common_rules(options),
    ]
