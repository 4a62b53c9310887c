"""The rules of Klondike.

The waste and the stock are one pile, the *talon*, in the order of drawing: its first
`waste_size` cards are the waste. Turning the waste over just sets that number to 0.
"""

from dataclasses import dataclass

from card_envs.cards import DECK, KINGS, CardSet, holds, only, previous_in_suit
from card_envs.chance import branch, scramble
from card_envs.compiled import Array, Bool, Int8, Int32, record, routine, rule
from card_envs.games import solitaire
from card_envs.games.alternating import MINOR, TARGET, TO_FOUNDATION, automatic, fit_on
from card_envs.games.base import Moves
from card_envs.games.solitaire import (
    AUTO_SAFE,
    Plan,
    first_empty_column,
    lay,
    lay_out,
    lift,
    next_home,
    tops,
)
from card_envs.layout import CARDS, ONE, Layout, Part
from card_envs.options import Flag, Whole, option
from card_envs.primitives import assign, cards_at, cards_under, count, first, increase


class _OneOrThree(Whole):
    def __str__(self) -> str:
        return "1 or 3"


@dataclass(frozen=True, kw_only=True)
class Options(solitaire.SolitaireOptions):
    draw: int = option(3, _OneOrThree(1, 3), "cards turned by one draw")
    passes: int | None = option(
        3, Whole(1, 10**6, or_none=True), "trips through the stock, the first included"
    )
    worry_back: bool = option(False, Flag(), "a foundation's top card may return to a column")
    auto_foundation: str = solitaire.auto_foundation_option("aces")
    thoughtful: bool = solitaire.thoughtful_option()
    no_repeat: bool = solitaire.no_repeat_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.draw == 2:
            raise ValueError("draw must be 1 or 3, not 2")


class Klondike(solitaire.Solitaire):
    face_down: CardSet
    on_face_down: CardSet  # The face-up cards that lie right on a face-down one.
    seen: CardSet
    waste_size: Int8
    passes_left: Int32  # After this one. It stays 0 without a limit.
    had_chance: Bool  # Earlier in this trip a card moved, or could have. Kept without a limit.
    draw: Int8
    passes: Int32
    worry_back: Bool
    auto_foundation: Int8
    thoughtful: Bool


STATE = record(Klondike)
COLUMNS = 7
ACTIONS = Layout(
    Part("to_foundation", CARDS, "the card goes to its foundation"),
    Part(
        "onto_minor", CARDS, "it goes onto the club or diamond it fits; a king to an empty column"
    ),
    Part("onto_major", CARDS, "it goes onto the heart or spade it fits"),
    Part("draw", ONE, "draw, first turning the waste over if the stock is empty"),
)
DRAW = ACTIONS.starts().draw

_ROWS = [number for row in range(COLUMNS) for number in range(row, COLUMNS)]
PLAN = Plan([[at for at, to in enumerate(_ROWS) if to == n] for n in range(COLUMNS)], range(28, 52))
_SPOTS = PLAN.spots()

score, winners = solitaire.score, solitaire.winners


def action_layout(options: Options) -> Layout:
    return ACTIONS


@routine
def deal(game: Klondike, deck: Array, dealer: int) -> None:
    lay_out(game, deck, _SPOTS)
    game.seen = tops(game)
    game.face_down = game.in_columns & ~game.seen
    game.on_face_down = game.seen & ~game.bottoms
    game.passes_left = max(game.passes - 1, 0)
    send_home_automatically(game)
    game.had_chance = False


@rule
def talon(game: Klondike) -> CardSet:
    return DECK & ~game.in_columns & ~game.home


@rule
def waste(game: Klondike) -> CardSet:
    return talon(game) & cards_under(game.depth, game.waste_size)


@rule
def waste_top(game: Klondike) -> CardSet:
    return talon(game) & cards_at(game.depth, game.waste_size - 1)


@rule
def card_moves(game: Klondike) -> tuple[CardSet, CardSet, CardSet]:
    column_tops, from_waste = tops(game), waste_top(game)
    movable = game.in_columns & ~game.face_down | from_waste
    if game.worry_back and game.home != DECK:
        foundation_tops = game.home & ~previous_in_suit(game.home)
        movable |= foundation_tops & ~automatic(game.home, game.auto_foundation)
    kings = KINGS & ~game.bottoms if count(game.bottoms) < COLUMNS else 0
    return (
        (column_tops | from_waste) & next_home(game),
        movable & (fit_on(column_tops & MINOR) | kings),
        movable & fit_on(column_tops & ~MINOR),
    )


@rule
def trip_has_had_a_chance(game: Klondike) -> bool:
    home, minor, major = card_moves(game)
    return game.had_chance or home | minor | major != 0


@rule
def legal_moves(game: Klondike) -> Moves:
    home, minor, major = card_moves(game)
    if game.waste_size < count(talon(game)):
        may_draw = True
    elif game.passes:
        may_draw = game.waste_size > 0 and game.passes_left > 0
    else:
        may_draw = game.waste_size > 0 and (game.had_chance or home | minor | major != 0)
    return home, minor, major, 1 if may_draw else 0


@routine
def play(game: Klondike, action: int) -> None:
    if action == DRAW:
        draw(game)
    else:
        kind, card = action // 52, action % 52
        run = take(game, card)
        if kind == TO_FOUNDATION:
            game.home |= run
        elif holds(KINGS, card):
            lay(game, card, run, first_empty_column(game))
        else:
            lay(game, card, run, game.pile[TARGET[kind, card]])
    send_home_automatically(game)


@rule
def draw(game: Klondike) -> None:
    size = count(talon(game))
    if game.waste_size == size:
        game.waste_size = 0
        game.passes_left = max(game.passes_left - 1, 0)
        game.had_chance = False
    elif not game.passes:
        game.had_chance = trip_has_had_a_chance(game)
    game.waste_size = min(game.waste_size + game.draw, size)
    game.seen |= waste(game)


@routine
def take(game: Klondike, card: int) -> CardSet:
    """Pick a card up from wherever it lies, with all that cover it, and turn up what it bares."""
    game.had_chance = not game.passes
    if holds(game.in_columns, card):
        run = lift(game, card)
        turned_up = tops(game) & game.face_down
        game.face_down &= ~turned_up
        game.seen |= turned_up
        game.on_face_down = game.on_face_down & ~run | turned_up & ~game.bottoms
        return run
    if holds(game.home, card):
        game.home &= ~only(card)
    else:
        increase(game.depth, talon(game) & ~waste(game), -1)
        assign(game.depth, only(card), 0)
        game.waste_size -= 1
    return only(card)


@rule
def send_home_automatically(game: Klondike) -> None:
    # Taking from a draw-3 waste shifts the threes, so it is never safe.
    spares_waste = game.auto_foundation == AUTO_SAFE and game.draw == 3
    while True:
        uncovered = tops(game) | (0 if spares_waste else waste_top(game))
        cards = uncovered & next_home(game) & automatic(game.home, game.auto_foundation)
        if not cards:
            return
        taken = take(game, first(cards))
        game.home |= taken


@rule
def stage(game: Klondike) -> int:
    """A number that changes only with a move that can never be undone."""
    kept_home = 0 if game.worry_back else count(game.home)
    cards = (count(game.seen) * 64 + count(talon(game))) * 64 + kept_home
    return int(game.passes_left) << 18 | cards


@rule
def fingerprint(game: Klondike) -> int:
    """Equal for two positions of one game just when `no_repeat` takes them for the same."""
    return game.layout_hash ^ branch(scramble(game.home), stage(game) * 32 + int(game.waste_size))


@rule
def fingerprint_after(game: Klondike, kind: int, card: int, trial: Array) -> int:
    """The fingerprint that a legal move leads to. `trial` is a record to work in."""
    trial[0] = game
    play(trial[0], 52 * kind + card)
    return fingerprint(trial[0])
