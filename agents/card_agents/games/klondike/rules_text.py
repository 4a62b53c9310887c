"""Klondike's rules in words, for a prompt."""

from card_agents.games.shared.rules_text import COLUMNS, FOUNDATIONS, common_rules
from card_envs.games.klondike.rules import Options
from card_envs.scene import counted


def rules_text(options: Options) -> list[str]:
    passes = f"You may go through the stock {counted(options.passes or 0, 'time')} in all."
    if options.passes is None:
        passes = (
            "You may go through the stock any number of times, but a whole pass in which you can "
            "only draw loses the game."
        )
    back = "may return to a column" if options.worry_back else "stays there"
    return [
        "Klondike is a solitaire with seven columns, a stock and a waste.",
        FOUNDATIONS,
        f"A foundation takes the top card of a column or of the waste. Its top card {back}.",
        COLUMNS,
        "You may move the waste's top card, or a column's face-up card with all that lie on it.",
        "Only a king goes to an empty column, as in KH-E. An uncovered face-down card turns up.",
        f"The move draw turns {counted(options.draw, 'card')} from the stock onto the waste. If "
        f"the stock is empty, it first turns the waste over, unshuffled. {passes}",
        *common_rules(options),
    ]
