"""What the games' features share: reading the columns back from an observation."""

import numpy as np

from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import scratch
from card_envs.games.shared.alternating import ONTO_MAJOR, ONTO_MINOR

# `facts` has a row of numbers for each card, and `links` tells which card lies where.
FACTS, LINKS = 20, 3
NOBODY = 52  # Stands for a card that is not there. Its facts are all 0.
# The rows of `links`: the card beneath each card, on top of each column, and in each talon place.
BENEATH, TOP, IN_TALON = range(LINKS)
# The facts that every game has. A game's own follow, from OWN up.
(
    IN_COLUMN,
    UNCOVERED,
    COVERED_BY,
    HOME,
    NEXT_HOME,
    TO_HOME,
    AT_BOTTOM,
    ON_LOWER,
    BLOCKS_SUIT,
    URGENCY_BENEATH,
    OWN,
) = range(11)


def _card(suit: int, rank: int) -> int:
    return 13 * suit + rank if 0 <= rank < 13 else NOBODY


def _by_card(suit_of: tuple[int, ...], ranks_up: int) -> Array:
    return np.array([_card(suit_of[c // 13], c % 13 + ranks_up) for c in range(52)] + [NOBODY])


_SAME, _MINOR, _MAJOR = (0, 1, 2, 3), (1, 0, 0, 1), (2, 3, 3, 2)
HIGHER, LOWER, TWIN = _by_card(_SAME, 1), _by_card(_SAME, -1), _by_card((3, 2, 1, 0), 0)
# The two cards that a card fits on in alternating colours, and the two that fit on it.
PARENTS = np.array([_by_card(_MINOR, 1), _by_card(_MAJOR, 1)])
CHILDREN = np.array([_by_card(_MINOR, -1), _by_card(_MAJOR, -1)])


@routine
def link_columns(observation: Array, column_at: int, covered_at: int, links: Array) -> None:
    """Find what lies on what among the cards that the observation places."""
    by_depth, next_at_depth, last_in_column = scratch(), scratch(), scratch()
    for place in range(20):
        by_depth[place] = last_in_column[place] = links[TOP, place] = NOBODY
    for card in range(53):
        links[BENEATH, card] = NOBODY
    for card in range(52):
        if observation[column_at + card]:
            next_at_depth[card] = by_depth[observation[covered_at + card]]
            by_depth[observation[covered_at + card]] = card
    for depth in range(19, -1, -1):
        card = by_depth[depth]
        while card != NOBODY:
            column = observation[column_at + card]
            links[BENEATH, card] = last_in_column[column]
            last_in_column[column] = links[TOP, column] = card
            card = next_at_depth[card]


@routine
def survey_columns(
    observation: Array, starts: tuple[int, int, int, int], facts: Array, links: Array
) -> None:
    """Fill in the shared facts. `starts` are those of column, covered_by, at_bottom and home."""
    column_at, covered_at, bottom_at, home_at = starts
    link_columns(observation, column_at, covered_at, links)
    for suit in range(4):
        distance = 0
        for card in range(13 * suit, 13 * suit + 13):
            in_column, home = observation[column_at + card] > 0, observation[home_at + card]
            distance += 1 - home
            facts[card, IN_COLUMN] = in_column
            facts[card, UNCOVERED] = in_column and observation[covered_at + card] == 0
            facts[card, COVERED_BY] = min(observation[covered_at + card], 8) * 0.25
            facts[card, HOME] = home
            facts[card, NEXT_HOME] = distance == 1
            facts[card, TO_HOME] = distance * 0.125
            facts[card, AT_BOTTOM] = observation[bottom_at + card]
            facts[card, ON_LOWER] = facts[card, BLOCKS_SUIT] = facts[card, URGENCY_BENEATH] = 0
    stack = scratch()
    for column in range(1, 19):
        size, card = 0, links[TOP, column]
        while card != NOBODY:
            stack[size], size, card = card, size + 1, links[BENEATH, card]
        below, lowest, urgency = 0, 13, 0.0
        for place in range(size - 1, -1, -1):
            card = stack[place]
            rank = card % 13
            facts[card, ON_LOWER] = lowest < rank
            facts[card, BLOCKS_SUIT] = below >> card - rank & (1 << rank) - 1 != 0
            facts[card, URGENCY_BENEATH] = urgency
            below, lowest = below | 1 << card, min(lowest, rank)
            urgency = max(urgency, 0.125 / facts[card, TO_HOME])


@rule
def put(row: Array, at: int, facts: Array, card: int) -> int:
    """Write a card's facts, and return the place after them."""
    source, target = facts[card], row[at : at + FACTS]
    for fact in range(FACTS):
        target[fact] = source[fact]
    return at + FACTS


@rule
def put_pair(row: Array, at: int, facts: Array, pairs: Array, card: int) -> int:
    """Write the sum of two cards' facts, since neither of them comes first."""
    one, other, target = facts[pairs[0, card]], facts[pairs[1, card]], row[at : at + FACTS]
    for fact in range(FACTS):
        target[fact] = one[fact] + other[fact]
    return at + FACTS


@rule
def put_context(row: Array, at: int, context: Array, size: int) -> int:
    target = row[at : at + size]
    for place in range(size):
        target[place] = context[place]
    return at + size


# The rest is the part of a row that Klondike and FreeCell share.
_KINDS = 4
BUILDING_WIDTH = 11 * FACTS + _KINDS + 13


@rule
def has_a_place(facts: Array, card: int) -> float:
    """1 if the card fits on a column's top."""
    return float(max(facts[PARENTS[0, card], UNCOVERED], facts[PARENTS[1, card], UNCOVERED]))


@routine
def describe_building(facts: Array, links: Array, kind: int, card: int, row: Array) -> None:
    builds = kind in (ONTO_MINOR, ONTO_MAJOR)
    target = PARENTS[kind - ONTO_MINOR, card] if builds else NOBODY
    under = links[BENEATH, card]
    at = put(row, 0, facts, card)
    at = put(row, at, facts, under)
    at = put(row, at, facts, links[BENEATH, under])
    at = put(row, at, facts, links[BENEATH, links[BENEATH, under]])
    at = put(row, at, facts, target)
    at = put(row, at, facts, links[BENEATH, target])
    at = put(row, at, facts, TWIN[card])
    at = put(row, at, facts, HIGHER[card])
    at = put_pair(row, at, facts, CHILDREN, card)
    at = put_pair(row, at, facts, PARENTS, card)
    at = put_pair(row, at, facts, CHILDREN, under)
    row[at + kind - (kind >= ONTO_MAJOR)] = 1
    if card != NOBODY:
        row[at + _KINDS + card % 13] = 1
