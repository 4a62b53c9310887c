"""Klondike's tactics. docs/solvers.md says why none of them loses a win.

Draws are made only on the way to a card that is then played, and a run is split only to send the
card beneath it home. So it does not matter on which of two twins a card lies.
"""

from card_agents.games.klondike.macro_moves import (
    NEVER,
    draws_to,
    draws_to_automatic,
    move_of,
    within_reach,
)
from card_agents.games.shared.tactics import needed_by_none
from card_agents.search.exact.moves import NARROW, promising
from card_envs.cards import (
    ACES,
    KINGS,
    CardSet,
    holds,
    next_in_suit,
    only,
    previous_in_suit,
    twins,
    without_first,
)
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.chance import branch, scramble
from card_envs.compiled.primitives import cards_at, count, first
from card_envs.games.klondike.repeats import fingerprint
from card_envs.games.klondike.rules import DRAW, places_to_build
from card_envs.games.klondike.state import (
    COLUMNS,
    Klondike,
    has_empty_column,
    is_last_pass,
    talon,
    waste,
    waste_top,
)
from card_envs.games.shared.alternating import (
    automatic,
    fit_on,
    supports,
)
from card_envs.games.shared.macro_moves import macro_move
from card_envs.games.shared.solitaire import (
    AUTO_ACES,
    AUTO_SAFE,
    beneath,
    column,
    next_home,
    next_on_foundations,
    tops,
)

__all__ = ["can_narrow", "fingerprint", "identify", "list_moves"]


def can_narrow(game: Klondike) -> bool:
    return bool(game.worry_back)


@rule
def identify(game: Klondike) -> tuple[int, int]:
    cards, place = talon(game), int(game.waste_size)
    # Each talon card costs at most one pass, so further passes are worth nothing.
    slack = 32 * min(int(game.passes_left), count(cards))
    aces_shift_threes = game.draw == 3 and game.auto_foundation == AUTO_ACES and cards & ACES != 0
    if (place % game.draw == 0 or place == count(cards)) and not aces_shift_threes:
        slack += 24 - place if game.passes else 0
        place = 0
    # Which cards are face down follows from which lie on them.
    key = branch(scramble(game.home) ^ cards, place)
    # A king is in the set below also after it has left them for an empty column.
    key = branch(key, game.on_face_down & KINGS)
    return scramble(key ^ (game.on_face_down | game.bottoms & ~game.face_down)), slack


@rule
def useful_moves(
    game: Klondike,
    goals: CardSet,
    reserve: CardSet,
    returnable: CardSet,
    worry_back: bool,
    for_score: bool,
) -> tuple[CardSet, CardSet]:
    """The cards whose going home, and those whose going to a column, can help to move a goal.

    Any other move can wait. `reserve` is the talon if its cards can be had at any time.
    With `for_score`, a card's going home is a goal in itself.
    """
    face_up = game.in_columns & ~game.face_down
    loose = face_up & ~game.on_face_down | reserve
    in_line = next_home(game)
    while next_in_suit(in_line & loose) & ~in_line:
        in_line |= next_in_suit(in_line & loose)
    may_rise = in_line & loose | returnable
    from_home = may_rise if worry_back else 0
    bottoms = game.bottoms & face_up

    rising, laid = (goals | loose if for_score else goals) & in_line, goals
    while True:
        uncovering = rising & (face_up | may_rise)
        rise = previous_in_suit(rising) | fit_on(uncovering) | twins(laid)
        lay = (supports(laid) | twins(uncovering)) & (from_home | reserve)
        lay |= next_in_suit(laid & from_home) & from_home
        if laid & KINGS:
            rise |= bottoms | KINGS
            lay |= bottoms & ~KINGS
        if not (rise & may_rise & ~rising or lay & ~laid):
            return rising, laid
        rising |= rise & may_rise
        laid |= lay


@rule
def is_locked(game: Klondike, returnable: CardSet) -> bool:
    """Whether some card is never reached, even in a kinder game.

    There no move from now on uses up a place to build on, and any card of the talon can be had
    at any time, but for those that lie in the waste for good.
    """
    shown = game.in_columns & ~game.face_down
    built = shown & ~game.on_face_down & ~game.bottoms
    in_the_way = game.in_columns & ~built
    bottoms, home, bases = game.bottoms, game.home, shown
    from_waste, place = waste_top(game), int(game.waste_size) - 1
    buried = waste(game) & ~from_waste if is_last_pass(game) else 0
    while game.face_down & ~shown | buried:
        spare = talon(game) & ~buried | returnable
        staying, pairs = built & ~home, bases & twins(bases)
        fits = fit_on(pairs) | fit_on(bases) & ~twins(staying)
        fits |= KINGS if count(bottoms) < COLUMNS else 0
        covered = supports(staying & twins(staying)) | supports(staying) & ~pairs
        rising = next_on_foundations(home) & (shown & ~covered | spare)
        leaving = in_the_way & shown & (rising | fits & ~(KINGS & game.bottoms))
        if not rising | leaving | spare & fits & ~bases:
            return True
        if buried and from_waste & (rising | fits):
            place -= 1
            from_waste = buried & cards_at(game.depth, place)
            buried &= ~from_waste
        in_the_way &= ~leaving
        bottoms &= ~leaving
        home |= rising
        while leaving:
            shown |= beneath(game, first(leaving))
            leaving = without_first(leaving)
        bases |= shown | spare & fits
    return False


@rule
def promise_of(game: Klondike, card: int, goes_home: bool, draws: int) -> int:
    if holds(game.on_face_down, card):
        return 160 + 4 * count(column(game, game.pile[card]) & game.face_down) + goes_home
    if holds(game.home, card):
        return 0
    if holds(game.in_columns, card):
        return 120 if goes_home else 60
    if goes_home:
        return 130 - draws
    return (140 if fit_on(only(card)) & game.on_face_down else 100) - draws


@routine
def list_moves(game: Klondike, level: int, for_score: bool, moves: Array) -> int:
    worry_back = game.worry_back and level != NARROW
    safe = automatic(game.home, AUTO_SAFE) if worry_back else needed_by_none(game.home)
    uncovered, wanted_home, reached = tops(game), next_home(game), within_reach(game)
    reserve = talon(game) if game.draw == 1 and not game.passes else 0
    forced = uncovered | (reserve | waste_top(game) if game.draw == 1 else 0)
    forced &= wanted_home & safe
    face_up = game.in_columns & ~game.face_down
    fit_minor, fit_major = places_to_build(uncovered, game.bottoms, has_empty_column(game))

    if forced:
        rising, laid = only(first(forced & uncovered or forced)), 0
    else:
        returnable = game.home & ~safe if worry_back else 0
        if not for_score and is_locked(game, returnable):
            return 0
        goals = game.on_face_down | reached & ~reserve
        rising, laid = useful_moves(game, goals, reserve, returnable, worry_back, for_score)
        rising &= wanted_home & (reached | face_up & (uncovered | twins(uncovered)))
        laid &= (fit_minor | fit_major) & ~(wanted_home & safe)
        foundation_tops = returnable & ~previous_in_suit(game.home)
        laid &= reached | game.on_face_down | game.bottoms & face_up & ~KINGS | foundation_tops

    size, last_draw = 0, draws_to_automatic(game, reached)
    while rising | laid:
        goes_home = rising != 0
        card = first(rising or laid)
        if goes_home:
            rising = without_first(rising)
        else:
            laid = without_first(laid)
        draws = draws_to(game, card) if holds(reached, card) else 0
        move = move_of(game, card, goes_home, fit_minor, reached)
        if draws < last_draw:
            moves[size] = promising(move, promise_of(game, card, goes_home, draws))
            size += 1
    if last_draw != NEVER and not (forced and size):
        moves[size] = promising(macro_move(DRAW, last_draw - 1, DRAW), 130 - last_draw)
        size += 1
    return size
