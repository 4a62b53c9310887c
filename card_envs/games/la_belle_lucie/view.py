"""What a La Belle Lucie player sees, which is all but the later shuffles."""

from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import write_cards, write_table
from card_envs.games.la_belle_lucie.rules import MOST_FANS, LaBelleLucie, Options
from card_envs.games.shared.solitaire import covering_next_home, next_home, tops
from card_envs.layout import CARDS, ONE, Layout, Part

OBSERVATION = Layout(
    Part("home", CARDS, "the card is on a foundation"),
    Part("uncovered", CARDS, "the card is on top of a fan"),
    Part("column", CARDS, "the card's fan, from 1", MOST_FANS),
    Part("covered_by", CARDS, "how many cards cover the card in its fan", 14),
    Part("at_bottom", CARDS, "the card is at the bottom of its fan"),
    Part("next_home", CARDS, "the card is the next one that its foundation takes"),
    Part("covers_next_home", CARDS, "a card marked in `next_home` lies somewhere beneath the card"),
    Part("cycles_left", ONE, "the cycles left after this one, capped at 127", 127),
    Part("last_cycle", ONE, "no redeal is left"),
    Part("merci_left", ONE, "the merci is allowed, and has not been used"),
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
    write_cards(out, AT.at_bottom, game.bottoms)
    write_cards(out, AT.next_home, next_home(game))
    write_cards(out, AT.covers_next_home, covering_next_home(game))
    out[AT.cycles_left] = min(game.cycles - game.cycle, 127)
    out[AT.last_cycle] = game.cycle == game.cycles
    out[AT.merci_left] = game.merci and not game.merci_spent


@rule
def resample_hidden(game: LaBelleLucie, seat: int, key: int) -> None:
    """Only the later shuffles are hidden, and the engine replaces their key."""
