"""La Belle Lucie's table as it lies, with nothing worked out."""

from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import write_cards, write_table
from card_envs.games.la_belle_lucie.rules import LaBelleLucie, Options
from card_envs.games.la_belle_lucie.view import OBSERVATION as FEATURES
from card_envs.games.shared.solitaire import tops
from card_envs.layout import Layout

OBSERVATION = Layout(
    *FEATURES.pick("home", "uncovered", "column", "covered_by", "cycles_left", "merci_left")
)
AT = OBSERVATION.starts()


def observation_layout(options: Options) -> Layout:
    return OBSERVATION


@rule
def observe(game: LaBelleLucie, seat: int, out: Array) -> None:
    write_cards(out, AT.home, game.home)
    write_cards(out, AT.uncovered, tops(game))
    write_table(out, AT.column, game.pile, game.in_columns)
    write_table(out, AT.covered_by, game.depth, game.in_columns)
    out[AT.cycles_left] = min(game.cycles - game.cycle, 127)
    out[AT.merci_left] = game.merci and not game.merci_spent
