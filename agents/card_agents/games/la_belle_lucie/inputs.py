"""What the policy network reads of La Belle Lucie, beyond the observation."""

from typing import Any

import numpy as np

from card_agents.agent.heuristic import read_cards
from card_agents.games.shared.card_graph import (
    RANKS_AND_DISTANCES,
    rank_and_distance,
)
from card_agents.games.shared.pile_inputs import (
    GAPS,
    distance_from_home,
    gap,
    linked,
    most_beneath,
    next_in_piles,
)
from card_agents.networks.fast_policy.inputs import Inputs
from card_agents.networks.value.graph import IN_SUIT, IN_SUIT_LINKS
from card_envs.cards import KINGS, previous_in_suit
from card_envs.compiled import Array, routine
from card_envs.compiled.primitives import count
from card_envs.compiled.vectors import (
    at_least,
    at_most,
    card_row,
    choose,
    where_positive,
    write_row,
)
from card_envs.games.la_belle_lucie.view import AT as SEEN
from card_envs.layout import CARDS, ONE, Layout, Link, Part

_FOR_EVERY_CARD = (
    Part("state", CARDS, "how it lies, how near it is to home, and whether it could move", 120),
    Part("rank", CARDS, "and how many of its suit are home", RANKS_AND_DISTANCES),
    Part("gap_beneath", CARDS, "to the card beneath, in rank and suit", GAPS),
    Part("gap_deeper", CARDS, "to the second card beneath", GAPS),
    Link("beneath", CARDS, "the card that it lies on"),
    IN_SUIT[1],
)
_FOR_MOVES = (
    IN_SUIT[0],
    Link("deeper", CARDS, "the second card beneath"),
    Link("place_of_beneath", CARDS, "the card on which the one beneath could go"),
    Link("comes_on_beneath", CARDS, "the card that could go on the one beneath"),
    Link("under_place", CARDS, "the card beneath the one on which it could go"),
    Link("deeper_under_place", CARDS, "the card beneath that"),
    Part("need", CARDS, "how soon a card beneath is needed, and the cycles that are left", 41),
    Part("place_need", CARDS, "the same for the card on which it could go", 41),
    Part("place_gap", CARDS, "that card's `gap_beneath`", GAPS),
    Part("place_gap_deeper", CARDS, "that card's `gap_deeper`", GAPS),
)
LAYOUT = Layout(*_FOR_EVERY_CARD, *_FOR_MOVES, Part("cards_home", ONE, "on the foundations", 52))
AT = LAYOUT.starts()
_LINKS = np.concatenate([IN_SUIT_LINKS, np.zeros(12, np.int8)])


@routine
def write(seen: Array, out: Array, _: Any) -> float:
    home, tops = read_cards(seen, SEEN.home), read_cards(seen, SEEN.uncovered)
    depth, distance = card_row(seen, SEEN.covered_by), distance_from_home(home)
    beneath = next_in_piles(seen[SEEN.column :], seen[SEEN.covered_by :], 1)
    lower, higher = card_row(_LINKS, 0), card_row(_LINKS, 52)
    deeper = linked(beneath, beneath)
    is_loose = at_most(at_least(beneath - higher, higher - beneath), 1)
    lies_on = where_positive(beneath, choose(KINGS, 1, 2 + is_loose), 0)
    state = 1 + lies_on + 4 * at_most(depth, 2) + 12 * at_most(distance, 4)
    need = most_beneath(beneath, 13 - distance) + 14 * min(seen[SEEN.cycles_left], 2)
    gap_beneath, gap_deeper = gap(beneath), gap(deeper)

    write_row(out, AT.state, choose(home, 0, state + choose(previous_in_suit(tops), 60, 0)))
    write_row(out, AT.rank, rank_and_distance(home))
    write_row(out, AT.gap_beneath, gap_beneath)
    write_row(out, AT.gap_deeper, gap_deeper)
    write_row(out, AT.beneath, beneath)
    write_row(out, AT.higher, higher)
    write_row(out, AT.lower, lower)
    write_row(out, AT.deeper, deeper)
    write_row(out, AT.place_of_beneath, linked(beneath, higher))
    write_row(out, AT.comes_on_beneath, linked(beneath, lower))
    write_row(out, AT.under_place, linked(higher, beneath))
    write_row(out, AT.deeper_under_place, linked(higher, deeper))
    write_row(out, AT.need, need)
    write_row(out, AT.place_need, linked(higher, need))
    write_row(out, AT.place_gap, linked(higher, gap_beneath))
    write_row(out, AT.place_gap_deeper, linked(higher, gap_deeper))
    out[AT.cards_home] = count(home)
    return 1.0


INPUTS = Inputs(
    LAYOUT,
    write,
    replaces=(
        *("home", "uncovered", "column", "covered_by", "at_bottom"),
        *("next_home", "covers_next_home"),
    ),
    for_moves=tuple(part.name for part in _FOR_MOVES),
)
