"""Golf's features. Suits never matter, so they count cards by rank, near the move's own."""

from card_agents.stored.reinforce.columns import BENEATH, NOBODY, link_columns
from card_envs.compiled import Array, routine, rule
from card_envs.games.golf.view import AT

# `facts` has a row for each rank here, with these counts.
TOPS, SECONDS, DEEPER, IN_STOCK, ON_NEXT, ON_PREVIOUS, SURPLUS, REAL = range(8)
_COUNTS = 8
WIDTH = (7 + 5 + 3) * _COUNTS + 13 * 2 + 13 + 2 * 7 + 5 + 3


@routine
def survey(observation: Array, facts: Array, links: Array, context: Array) -> None:
    link_columns(observation, AT.column, AT.covered_by, links)
    for rank in range(13):
        for kind in range(_COUNTS):
            facts[rank, kind] = kind == REAL
    for card in range(52):
        rank, under = card % 13, links[BENEATH, card]
        facts[rank, IN_STOCK] += observation[AT.in_stock + card] * 0.5
        if observation[AT.column + card]:
            depth = observation[AT.covered_by + card]
            facts[rank, min(depth, DEEPER)] += 1 if depth < DEEPER else 0.5
            if depth == 0 and under != NOBODY:
                facts[rank, ON_NEXT] += under % 13 == rank + 1
                facts[rank, ON_PREVIOUS] += under % 13 == rank - 1
    # Each card of a rank needs one of a neighbouring rank to be played on.
    for rank in range(13):
        context[rank] = facts[rank, TOPS] + facts[rank, SECONDS] + 2 * facts[rank, DEEPER]
    for rank in range(13):
        supply = 0.0
        for other in (rank - 1, rank + 1):
            supply += context[other] + 2 * facts[other, IN_STOCK] if 0 <= other < 13 else 0.0
        facts[rank, SURPLUS] = min(supply - context[rank], 4) / 2 if context[rank] else 2


@rule
def _put_ranks(row: Array, at: int, facts: Array, card: int, reach: int, way: int) -> int:
    for step in range(-reach, reach + 1):
        rank = card % 13 + way * step
        if card != NOBODY and 0 <= rank < 13:
            for kind in range(_COUNTS):
                row[at + kind] = facts[rank, kind]
        at += _COUNTS
    return at


@routine
def describe(
    observation: Array, facts: Array, links: Array, context: Array, action: int, row: Array
) -> None:
    card, under = action, links[BENEATH, action]  # The draw's action is NOBODY's number.
    second = links[BENEATH, under]
    # The game is the same with the ranks upside down, so the move's is always a low one.
    way = -1 if card % 13 > 6 else 1
    at = _put_ranks(row, 0, facts, card, 3, way)
    at = _put_ranks(row, at, facts, under, 2, way)
    at = _put_ranks(row, at, facts, second, 1, way)
    for rank in range(13):
        place = at + 2 * (6 + way * (rank - 6))
        row[place], row[place + 1] = context[rank] / 2, facts[rank, IN_STOCK]
    at += 26
    row[at + (6 + way * (card % 13 - 6) if card != NOBODY else 12)] = 1
    at += 13
    for upper, lower in ((card, under), (under, second)):
        if lower != NOBODY:
            row[at + 3 + max(-3, min(3, way * (lower % 13 - upper % 13)))] = 1
        at += 7
    height = 0
    while under != NOBODY:
        height, under = height + 1, links[BENEATH, under]
    row[at + min(height, 4)] = 1
    row[at + 5], row[at + 6] = observation[AT.stock_size] / 8, observation[AT.cards_left] / 16
    row[at + 7] = observation[AT.stock_size] < 3
