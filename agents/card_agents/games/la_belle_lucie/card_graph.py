"""La Belle Lucie as the value network sees it."""

import numpy as np

from card_agents.games.la_belle_lucie.tactics import list_moves
from card_agents.games.shared.card_graph import (
    RANKS_AND_DISTANCES,
    copy_links,
    follow,
    neighbours_in_columns,
    next_home_in_suit,
    rank_and_distance,
    rank_gap,
    suit_gap,
)
from card_agents.networks.value.graph import IN_SUIT, IN_SUIT_LINKS, CardGraph
from card_agents.search.exact.moves import NARROW
from card_envs.cards import KINGS, CardSet, previous_in_suit
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count
from card_envs.compiled.vectors import (
    Vector,
    at_least,
    at_most,
    card_row,
    choose,
    where_positive,
    write_row,
)
from card_envs.games.la_belle_lucie.rules import LaBelleLucie
from card_envs.games.shared.solitaire import next_home, tops
from card_envs.layout import CARDS, ONE, Layout, Link, Part

LAYOUT = Layout(
    Part("state", CARDS, "how it lies, what covers it, and whether it could move", 127),
    *IN_SUIT,
    Link("beneath", CARDS, "the card that it lies on"),
    Link("above", CARDS, "the card that lies on it"),
    Link("place_of_above", CARDS, "the card on which that one could go"),
    Link("on_its_place", CARDS, "the card that covers the next higher of its suit"),
    Link("next_home", CARDS, "the card of its suit that goes home next"),
    Part("rank", CARDS, "and how many of its suit are home", RANKS_AND_DISTANCES),
    Part("gap_beneath", CARDS, "to the card beneath, in rank and suit", 51),
    Part("gap_deeper", CARDS, "to the second card beneath", 51),
    Part("turn", CARDS, "its distance from home, and the cycles that are left", 103),
    Part("cycles_left", ONE, "and whether a redeal is about to be shown", 7),
    Part("cards_left", ONE, "in the fans", 52),
    Part("cards_redealt", ONE, "by a redeal that is about to be shown", 52),
)
AT = LAYOUT.starts()
_HIGHER = np.concatenate([IN_SUIT_LINKS[52:], np.zeros(12, np.int8)])
_UNSEEN = 1


@rule
def turned_up(before: LaBelleLucie, after: LaBelleLucie) -> CardSet:
    return before.in_columns if after.cycle != before.cycle else 0


@rule
def _gap(links: Vector) -> Vector:
    return rank_gap(links) + 26 * at_most(suit_gap(links), 1)


@routine
def describe(game: LaBelleLucie, turned: CardSet, out: Array) -> None:
    known, higher = game.in_columns & ~turned, card_row(_HIGHER, 0)
    beneath, above = neighbours_in_columns(game, known)
    off_its_place = at_least(beneath - higher, higher - beneath)
    lies_on = choose(game.bottoms, 0, choose(KINGS, 1, 2 + at_most(off_its_place, 1)))
    # A built card moves only to go home, so it is one cover that no other move lifts.
    is_stuck = where_positive(lies_on - 2, choose(0, 0, 0), 1)
    stuck_above = where_positive(above, 1 + follow(above, is_stuck), 0)
    depth = at_most(card_row(game.depth, 0), 3)
    cover = where_positive(above, 2 * depth + stuck_above - 2, 0)
    wanted = choose(next_home(game), 32, 0) + choose(previous_in_suit(tops(game) & known), 64, 0)
    distance = 13 - rank_gap(next_home_in_suit(game.home))
    turn = 2 * min(game.cycles - game.cycle, 3) + (turned != 0)

    state = choose(known, 2 + lies_on + 4 * cover, _UNSEEN) + wanted
    write_row(out, AT.state, choose(game.home, 0, state))
    copy_links(out, AT.lower, IN_SUIT_LINKS)
    write_row(out, AT.beneath, beneath)
    write_row(out, AT.above, above)
    write_row(out, AT.place_of_above, follow(above, higher))
    write_row(out, AT.on_its_place, follow(higher, above))
    write_row(out, AT.next_home, next_home_in_suit(game.home))
    write_row(out, AT.rank, rank_and_distance(game.home))
    write_row(out, AT.gap_beneath, _gap(beneath))
    write_row(out, AT.gap_deeper, _gap(follow(beneath, beneath)))
    write_row(out, AT.turn, choose(game.home, 0, distance + 13 * turn))
    out[AT.cycles_left], out[AT.cards_left] = turn, count(game.in_columns)
    out[AT.cards_redealt] = count(turned)


@routine
def worth_rating(game: LaBelleLucie, moves: Array) -> int:
    """Cards go home at once, and free moves are made without thought."""
    return list_moves(game, NARROW, True, moves)


GRAPH = CardGraph(LAYOUT, describe, turned_up, worth_rating)
