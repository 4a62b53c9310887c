"""The part of a row that Klondike and FreeCell share."""

from card_agents.games.shared.column_features import (
    BENEATH,
    CHILDREN,
    HIGHER,
    NOBODY,
    PARENTS,
    TWIN,
    UNCOVERED,
    put,
    put_pair,
)
from card_agents.networks.move_features import FACTS
from card_envs.compiled import Array, routine, rule
from card_envs.games.shared.alternating import ONTO_MAJOR, ONTO_MINOR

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
