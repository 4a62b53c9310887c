"""Hands in buckets, and the model's deal of them.

The hands of a bucket have as many wild cards, and fare alike against weak and strong ranges.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.charts import charts_for, shape_strengths
from card_agents.games.fifty_two.shapes import (
    DRAWS,
    PARTIAL_SHAPES,
    SHAPES,
    WHOLE_HAND,
    distinct_hands,
    kept_of,
    spread_over_completions,
    subset_shapes,
    totals_by_kept,
)
from card_agents.games.fifty_two.theory.ranges import Deal
from card_envs.cards import ALL_RANKS, cards_of_ranks
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import count, scratch
from card_envs.poker import HAND_SIZE

# A showdown is against strong hands, so which cards to throw is chosen as against so many.
DRAWN_AGAINST = 4
_RANGES = 1, 3, 8  # The best of so many random hands.
_OUT_OF_THE_QUESTION = 0.04  # A draw that gives up more equity is not told from a worse one.
_SUITS = 13 * np.arange(4)


class Abstraction(NamedTuple):
    wild_ranks: int
    max_draw: int
    buckets: int
    levels: int  # Of strength at a showdown.


def _keys(hands: Array) -> Array:
    keys: Array = np.sort(hands[..., None] >> _SUITS & ALL_RANKS) @ (1 << _SUITS)
    return keys


@functools.cache
def _sorted_keys() -> tuple[Array, Array]:
    keys = _keys(distinct_hands()[0])
    return np.sort(keys), np.argsort(keys)


def hand_numbers(hands: Array) -> Array:
    """Where these card sets stand among the `distinct_hands`."""
    keys, numbers = _sorted_keys()
    found: Array = numbers[np.minimum(np.searchsorted(keys, _keys(hands)), len(keys) - 1)]
    return found


def discards_of(hands: Array, wild_ranks: int, max_draw: int) -> Array:
    """[hands, max_draw + 1]: the cards that a draw of each size throws in the model."""
    return charts_for(max_draw).appraise(hands, wild_ranks, DRAWN_AGAINST).discards


@kernel
def _rate_draws(hands: Array, discards: Array, wild_ranks: int, chart: Array, out: Array) -> None:
    totals = scratch()
    for index in range(len(hands)):
        totals_by_kept(hands[index], wild_ranks, chart, totals)
        for drawn in range(discards.shape[1]):
            out[index, drawn] = totals[kept_of(hands[index], discards[index, drawn])] / DRAWS[drawn]


@kernel
def _weigh_endings(
    hands: Array, copies: Array, discards: Array, wild_ranks: int, weights: Array
) -> None:
    """For each size of draw, weights whose spreading gives the hands that these end with."""
    shapes = scratch()
    for index in range(len(hands)):
        subset_shapes(hands[index], wild_ranks, shapes)
        for drawn in range(len(weights)):
            kept = subset = kept_of(hands[index], discards[index, drawn])
            while subset <= WHOLE_HAND:
                sign = 1 - 2 * (count(subset ^ kept) & 1)
                weights[drawn, shapes[subset]] += sign * copies[index] / DRAWS[drawn]
                subset = subset + 1 | kept


def _features(wild_ranks: int, max_draw: int) -> Array:
    """[features, hands]: against each range, the equity, and what each size of draw gives up."""
    hands, features = distinct_hands()[0], []
    discards = discards_of(hands, wild_ranks, max_draw)
    for opponents in _RANGES:
        chart, equities = (
            charts_for(max_draw).chart(wild_ranks, opponents),
            np.empty(discards.shape),
        )
        _rate_draws(hands, discards, wild_ranks, chart, equities)
        equities /= equities.max()
        best = equities.max(axis=1)
        features += [best, *np.minimum(best - equities.T, _OUT_OF_THE_QUESTION) / 2]
    return np.array(features)


def _wild_cards(wild_ranks: int) -> Array:
    return np.asarray(np.bitwise_count(distinct_hands()[0] & cards_of_ranks(wild_ranks)))


@functools.lru_cache(maxsize=8)
def bucket_table(wild_ranks: int, max_draw: int, buckets: int) -> Array:
    """The bucket of each distinct hand. Cut by cut, the cell that varies most is halved."""
    features, copies = _features(wild_ranks, max_draw), distinct_hands()[1]

    def cut(cell: Array) -> tuple[float, Array, Array]:
        own, weights = features[:, cell], copies[cell]
        offsets = own - (own * weights).sum(axis=1, keepdims=True) / weights.sum()
        spreads = (offsets**2 * weights).sum(axis=1)
        above = offsets[spreads.argmax()] > 0
        return spreads.sum() if 0 < above.sum() < len(cell) else -1, cell, above

    wild_cards = _wild_cards(wild_ranks)
    cells = [cut(np.flatnonzero(wild_cards == held)) for held in np.unique(wild_cards)]
    while len(cells) < buckets:
        place = max(range(len(cells)), key=lambda place: cells[place][0])
        spread, cell, above = cells[place]
        if spread < 0:
            break
        cells[place : place + 1] = cut(cell[~above]), cut(cell[above])
    table = np.empty(len(copies), np.int16)
    for number, (_, cell, _) in enumerate(cells):
        table[cell] = number
    return table


def _ending_shapes(wild_ranks: int, max_draw: int, table: Array) -> Array:
    """[draws, buckets, whole shapes]: how many of a bucket's hands end with each."""
    hands, copies = distinct_hands()
    discards, found = discards_of(hands, wild_ranks, max_draw), []
    for cell in np.split(np.argsort(table, kind="stable"), np.cumsum(np.bincount(table))[:-1]):
        weights = np.zeros((max_draw + 1, SHAPES))
        _weigh_endings(hands[cell], copies[cell], discards[cell], wild_ranks, weights)
        for row in weights:
            spread_over_completions(wild_ranks, row)
        found.append(weights[:, PARTIAL_SHAPES:].astype(np.float32))
    return np.stack(found, axis=1)


def _levels_of_shapes(wild_ranks: int, shapes: Array, levels: int) -> Array:
    """Levels are narrow among the strong hands, which are the ones that meet."""
    _, order = np.unique(shape_strengths(wild_ranks)[PARTIAL_SHAPES:], return_inverse=True)
    shares = np.bincount(order, shapes.sum(axis=(0, 1), dtype=float))
    ranks = (np.cumsum(shares) - shares / 2) / shares.sum()
    steepness = (ranks + 2 * ranks**4 + ranks**16) / 4
    return np.asarray(np.clip(steepness * levels, 0, levels - 1).astype(np.int64)[order])


class Showdown(NamedTuple):
    level_of: Array  # Each shape of a whole hand.
    endings: Array  # [draws, buckets, levels]: the chance to end with each level.


def showdown_of(abstraction: Abstraction, table: Array) -> Showdown:
    wild_ranks, max_draw, _, levels = abstraction
    shapes = _ending_shapes(wild_ranks, max_draw, table)
    level_of = _levels_of_shapes(wild_ranks, shapes, levels)
    endings = np.array([[np.bincount(level_of, row, levels) for row in rows] for rows in shapes])
    endings = np.maximum(endings, 0)
    return Showdown(level_of, endings / endings.sum(axis=2, keepdims=True))


def deal_of(wild_ranks: int, table: Array, endings: Array, players: int) -> Deal:
    """The players share the deck's wild cards exactly. Their other cards are independent."""
    sizes = np.bincount(table, distinct_hands()[1])
    groups = np.zeros(len(sizes), np.int64)
    groups[table] = _wild_cards(wild_ranks)
    # The priors deal each card wild with one chance. The coupling turns that into one deck.
    wilds, dealt = 4 * count(wild_ranks), HAND_SIZE * players
    chance, marks = wilds / 52, np.arange(groups.max() + 1)
    alone = [math.comb(HAND_SIZE, w) * chance**w * (1 - chance) ** (HAND_SIZE - w) for w in marks]
    priors = np.array(alone)[groups] * sizes / np.bincount(groups, sizes)[groups]
    coupling = [
        math.perm(wilds, held)
        * math.perm(52 - wilds, dealt - held)
        / math.perm(52, dealt)
        / (chance**held * (1 - chance) ** (dealt - held))
        for held in range(min(wilds, dealt) + 1)
    ]
    return Deal.of(priors, groups, marks, np.array(coupling), endings)


@functools.lru_cache(maxsize=4)
def _by_equity(wild_ranks: int, max_draw: int) -> Array:
    equities = charts_for(max_draw).appraise(distinct_hands()[0], wild_ranks).equity
    return np.argsort(equities, kind="stable")


def example_hands(wild_ranks: int, max_draw: int, table: Array, each: int) -> Array:
    """[buckets, each]: hands at even steps of equity through each bucket, in random suits."""
    hands, copies = distinct_hands()
    order = _by_equity(wild_ranks, max_draw)
    order = order[np.argsort(table[order], kind="stable")]
    sizes = np.bincount(table, copies)
    places = (np.cumsum(sizes) - sizes)[:, None] + sizes[:, None] * (np.arange(each) + 0.5) / each
    chosen = hands[order[np.searchsorted(np.cumsum(copies[order]), places)]]
    suits = np.random.default_rng(0).permuted(chosen[..., None] >> _SUITS & ALL_RANKS, axis=-1)
    examples: Array = suits @ (1 << _SUITS)
    return examples
