"""What the policy network reads of Klondike, beyond the observation."""

from typing import Any

import numpy as np

from card_agents.agent.heuristic import read_cards
from card_agents.games.shared.card_graph import RANKS_AND_DISTANCES, rank_and_distance
from card_agents.games.shared.pile_inputs import linked, next_in_piles
from card_agents.networks.fast_policy.inputs import Inputs
from card_agents.networks.value.graph import BY_COLOUR, BY_COLOUR_LINKS
from card_envs.cards import ACES, DECK, next_in_suit, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import LANES, cards_under, count, first, scratch_table
from card_envs.compiled.vectors import (
    Vector,
    at_most,
    card_row,
    choose,
    gather,
    store,
    write_row,
)
from card_envs.games.klondike.rules import places_to_build
from card_envs.games.klondike.state import COLUMNS
from card_envs.games.klondike.view import AT as SEEN
from card_envs.layout import CARDS, ONE, Layout, Link, Part

_FOR_EVERY_CARD = (
    Part("state", CARDS, "where it lies, and whether a foundation or a column takes it", 124),
    Part("rank", CARDS, "and how many of its suit are home", RANKS_AND_DISTANCES),
    Link("beneath", CARDS, "the card that it lies on, in a column or in the talon"),
)
_FOR_MOVES = (
    *BY_COLOUR[1:],
    Link("above", CARDS, "the card that lies on it"),
    Link("deeper", CARDS, "the second card beneath"),
    Part("shifts", CARDS, "the playable cards before and after it in the talon", 108),
)
LAYOUT = Layout(
    *_FOR_EVERY_CARD,
    *_FOR_MOVES,
    Part("turn", ONE, "the passes that are left, and the waste's size in threes", 8),
    Part("playable", (2,), "the cards that draws bring up in this pass, and in the next", 4),
)
AT = LAYOUT.starts()
_TALON, _LAST_PLACE = COLUMNS + 1, 23
_THIRDS = (np.arange(LANES) % 3).astype(np.int8)
_RELATIVES = BY_COLOUR_LINKS[52:]


@rule
def _shifts(places: Array, playable: int) -> Vector:
    """How many of these lie before each card, up to 2, and 3 more for each of up to 2 after it.

    Each card that is taken brings those after it one place nearer in the next pass.
    """
    before = after = choose(0, 0, 0)
    while playable:
        place, playable = places[first(playable) & 63], without_first(playable)
        before = before + choose(cards_under(places, place + 1), 0, 1)
        after = after + choose(cards_under(places, place), 1, 0)
    return at_most(before, 2) + 3 * at_most(after, 2)


@routine
def write(seen: Array, out: Array, _: Any) -> float:
    home, shown = read_cards(seen, SEEN.home), read_cards(seen, SEEN.face_up)
    wasted, uncovered = read_cards(seen, SEEN.in_waste), read_cards(seen, SEEN.uncovered)
    talon, bottoms = wasted | read_cards(seen, SEEN.in_stock), read_cards(seen, SEEN.at_bottom)
    this_pass = read_cards(seen, SEEN.reached_this_pass)
    next_pass = read_cards(seen, SEEN.reached_next_pass)
    onto_minor, onto_major = places_to_build(
        uncovered & shown, bottoms, seen[SEEN.empty_columns] > 0
    )
    fits, goes_home = onto_minor | onto_major, (next_in_suit(home) | ACES) & ~home
    passes = 0 if seen[SEEN.last_pass] else 1 if seen[SEEN.passes_left] == 1 else 2

    place, buried = card_row(seen, SEEN.talon_place), card_row(seen, SEEN.face_down_in_column)
    # The talon is one more pile, whose last card lies on top.
    piles, depths = scratch_table(), scratch_table()
    store(piles, 0, choose(talon, _TALON, card_row(seen, SEEN.column)))
    store(depths, 0, choose(talon, _LAST_PLACE - place, card_row(seen, SEEN.covered_by)))
    beneath, above = next_in_piles(piles, depths, 1), next_in_piles(piles, depths, -1)
    is_base = bottoms | read_cards(seen, SEEN.turns_up)
    run = choose(is_base, 2 + at_most(buried, 4), 1 - at_most(buried, 1))
    now = choose(uncovered, 1, choose(wasted, 0, choose(this_pass, 2, 3)))
    thirds = gather(card_row(_THIRDS, 0), place)
    later = choose(next_pass, 2, thirds)
    later = choose(DECK if passes else 0, later, 3)
    where = choose(talon, 16 + 4 * now + later, 1)
    where = choose(shown, 2 + 2 * run + choose(uncovered, 1, 0), where)
    playable = talon & (fits | goes_home)
    shifts = _shifts(seen[SEEN.talon_place :], playable & this_pass)

    write_row(
        out, AT.state, choose(home, 0, where + choose(goes_home, 31, 0) + choose(fits, 62, 0))
    )
    write_row(out, AT.rank, rank_and_distance(home))
    write_row(out, AT.beneath, beneath)
    for index in range(len(_RELATIVES)):
        out[AT.higher + index] = _RELATIVES[index]
    write_row(out, AT.above, above)
    write_row(out, AT.deeper, linked(beneath, beneath))
    write_row(out, AT.shifts, choose(talon, 1 + shifts + 9 * thirds + 27 * passes, 0))
    out[AT.turn] = 3 * passes + seen[SEEN.waste_size] % 3
    out[AT.playable] = min(count(playable & this_pass), 4)
    out[AT.playable + 1] = min(count(playable & next_pass), 4)
    return 1.0


INPUTS = Inputs(
    LAYOUT,
    write,
    replaces=(
        *("home", "face_up", "in_waste", "in_stock", "uncovered", "column", "covered_by"),
        *("face_down_in_column", "reached_this_pass", "reached_next_pass"),
        *("turns_up", "at_bottom", "passes_left", "last_pass"),
    ),
    for_moves=(*(part.name for part in _FOR_MOVES), "talon_place"),
)
