"""Equity and the best discard by look-up, quick enough for every decision of a long run.

A chart is exact about the hand's own draw and about the hands that opponents end with. It
ignores only that the players' cards come from one deck; `hand_equity` does not.
"""

import functools
from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.shapes import (
    DRAWS,
    PARTIAL_SHAPES,
    SHAPES,
    SUBSETS,
    WHOLE_HAND,
    discarded,
    distinct_hands,
    fill_strengths,
    kept_of,
    spread_over_completions,
    subset_shapes,
    sum_over_completions,
    totals_by_kept,
)
from card_envs.cards import ALL_RANKS
from card_envs.compiled import Array, kernel, routine, rule
from card_envs.compiled.primitives import count, scratch
from card_envs.games.fifty_two.options import MOST_PLAYERS, MOST_WILDS
from card_envs.poker import HAND_SIZE

MOST_OPPONENTS = MOST_PLAYERS - 1
_CERTAIN = 1 << 36  # A chance of 1. Whole numbers keep the sums exact.
_STEPS = 2048  # Of equity, between which percentiles are interpolated.
_WILD_SETS = np.flatnonzero(np.bitwise_count(np.arange(ALL_RANKS + 1)) <= MOST_WILDS)
_PLACES = np.zeros(ALL_RANKS + 1, np.int16)
_PLACES[_WILD_SETS] = np.arange(len(_WILD_SETS))


class Appraisal(NamedTuple):
    """What some hands are worth before the draw."""

    equity: Array  # With the best discard.
    percentile: Array  # The share of all hands with less equity. Against one opponent only.
    best_draw: Array  # How many cards the best discard has.
    discards: Array  # [hands, max_draw + 1]: the best card set of each size.


@routine
def best_keeps(cards: int, wild_ranks: int, sums: Array, max_draw: int, keeps: Array) -> float:
    """A hand's equity. Fills in the best subset for each size of draw, and then the best size."""
    totals = scratch()
    totals_by_kept(cards, wild_ranks, sums, totals)
    # A total and its subset are one number, so `max` finds the first of the best with no branch.
    marks = scratch()
    for drawn in range(HAND_SIZE + 1):
        marks[drawn] = -1
    for kept in range(SUBSETS):
        drawn = HAND_SIZE - count(kept)
        marks[drawn] = max(marks[drawn], int(totals[kept]) * SUBSETS + WHOLE_HAND - kept)
    best, best_draw = -1.0, 0
    for drawn in range(max_draw + 1):
        keeps[drawn] = WHOLE_HAND - (marks[drawn] & WHOLE_HAND)
        mean = (marks[drawn] >> HAND_SIZE) / DRAWS[drawn]
        best_draw += (drawn - best_draw) * (mean > best)
        best = max(best, mean)
    keeps[max_draw + 1] = best_draw
    return best / _CERTAIN


@rule
def best_discard(cards: int, wild_ranks: int, sums: Array, max_draw: int) -> int:
    keeps = scratch()
    best_keeps(cards, wild_ranks, sums, max_draw, keeps)
    return discarded(cards, keeps[keeps[max_draw + 1]])


@kernel
def _weigh_draws(
    hands: Array, copies: Array, wild_ranks: int, sums: Array, max_draw: int, weights: Array
) -> None:
    """Weigh the sets that all hands keep, so that spreading them gives the hands they end with."""
    keeps, shapes = scratch(), scratch()
    for index in range(len(hands)):
        best_keeps(hands[index], wild_ranks, sums, max_draw, keeps)
        subset_shapes(hands[index], wild_ranks, shapes)
        drawn = keeps[max_draw + 1]
        kept = subset = keeps[drawn]
        while subset <= WHOLE_HAND:
            sign = 1 - 2 * (count(subset ^ kept) & 1)
            weights[shapes[subset]] += sign * copies[index] / DRAWS[drawn]
            subset = subset + 1 | kept


class ChartTables(NamedTuple):
    sums: Array
    percentiles: Array


@rule
def appraise_one(
    tables: ChartTables, cards: int, wild_ranks: int, opponents: int, max_draw: int, keeps: Array
) -> tuple[float, float]:
    """A hand's equity and percentile. It fills in `keeps` as `best_keeps` does."""
    place = _PLACES[wild_ranks]
    equity = best_keeps(cards, wild_ranks, tables.sums[place, opponents - 1], max_draw, keeps)
    step = min(int(equity * _STEPS), _STEPS - 1)
    low, high = tables.percentiles[place, step], tables.percentiles[place, step + 1]
    return equity, low + (high - low) * (equity * _STEPS - step)


@kernel
def _appraise(
    hands: Array,
    wilds: Array,
    opponents: Array,
    tables: ChartTables,
    equities: Array,
    ranks: Array,
    best_draws: Array,
    discards: Array,
) -> None:
    keeps, max_draw = scratch(), discards.shape[1] - 1
    for index in range(len(hands)):
        cards = hands[index]
        found = appraise_one(tables, cards, wilds[index], opponents[index], max_draw, keeps)
        equities[index], ranks[index] = found
        best_draws[index] = keeps[max_draw + 1]
        for drawn in range(max_draw + 1):
            discards[index, drawn] = discarded(cards, keeps[drawn])


@kernel
def _equities_after(
    hands: Array, wilds: Array, discards: Array, sums: Array, equities: Array
) -> None:
    totals = scratch()
    for index in range(len(hands)):
        cards, kept = hands[index], kept_of(hands[index], discards[index])
        totals_by_kept(cards, wilds[index], sums[_PLACES[wilds[index]], 0], totals)
        equities[index] = totals[kept] / DRAWS[count(discards[index])] / _CERTAIN


def shape_strengths(wild_ranks: int) -> Array:
    strengths = np.zeros(SHAPES, np.int64)
    fill_strengths(wild_ranks, strengths)
    return strengths


def _sums_of(chances: Array, wild_ranks: int) -> Array:
    sums: Array = np.rint(chances * _CERTAIN).astype(np.int64)
    sum_over_completions(wild_ranks, sums)
    return sums


def _chances_against(weights: Array, wild_ranks: int) -> Array:
    """Each shape's chance against a hand drawn by these weights, with a tie as half a win."""
    spread_over_completions(wild_ranks, weights)
    weights[:PARTIAL_SHAPES] = 0
    _, order = np.unique(shape_strengths(wild_ranks), return_inverse=True)
    shares = np.bincount(order, weights) / weights.sum()
    chances: Array = np.clip(np.cumsum(shares) - shares / 2, 0, 1)[order]
    return chances


def opponents_chart(wild_ranks: int) -> Array:
    """The chart by which opponents are taken to draw: against a hand as it was dealt."""
    return _sums_of(_chances_against(np.eye(1, SHAPES)[0], wild_ranks), wild_ranks)


class Charts:
    """The charts for one `max_draw`, each made when a hand first needs it."""

    def __init__(self, max_draw: int) -> None:
        self.max_draw = max_draw
        # Zeros take no memory until they are written.
        self._sums = np.zeros((len(_WILD_SETS), MOST_OPPONENTS, SHAPES), np.int64)
        self._percentiles = np.zeros((len(_WILD_SETS), _STEPS + 1))
        self._made = np.zeros((ALL_RANKS + 1, MOST_OPPONENTS + 1), bool)

    @property
    def tables(self) -> ChartTables:
        return ChartTables(self._sums, self._percentiles)

    def make_all(self, wilds: Array, most_opponents: int) -> None:
        """For compiled code, which reads the `tables` itself."""
        for wild_ranks in np.unique(wilds[~self._made[wilds, 1 : most_opponents + 1].all(axis=1)]):
            for opponents in range(1, most_opponents + 1):
                self.chart(int(wild_ranks), opponents)

    def appraise(self, hands: Array, wilds: Array | int, opponents: Array | int = 1) -> Appraisal:
        """Appraise card sets of five, which are not checked, each under its own wild ranks."""
        size = len(hands)
        hands, wilds, opponents = (np.full(size, c, np.int64) for c in (hands, wilds, opponents))
        self._make_missing(wilds, opponents)
        discards = np.empty((size, self.max_draw + 1), np.int64)
        found = Appraisal(np.empty(size), np.empty(size), np.empty(size, np.int64), discards)
        _appraise(hands, wilds, opponents, self.tables, *found)
        return found

    def equity_after(self, hands: Array, wilds: Array | int, discards: Array | int) -> Array:
        """Each hand's equity against one opponent, if it gives up these of its cards."""
        size = len(hands)
        hands, wilds, discards = (np.full(size, c, np.int64) for c in (hands, wilds, discards))
        self._make_missing(wilds, np.ones_like(wilds))
        _equities_after(hands, wilds, discards, self._sums, equities := np.empty(size))
        return equities

    def chart(self, wild_ranks: int, opponents: int) -> Array:
        if not self._made[wild_ranks, opponents]:
            self._make(wild_ranks, opponents)
        sums: Array = self._sums[_PLACES[wild_ranks], opponents - 1]
        return sums

    def _make_missing(self, wilds: Array, opponents: Array) -> None:
        if (missing := ~self._made[wilds, opponents]).any():
            for wild_ranks, rivals in np.unique([wilds[missing], opponents[missing]], axis=1).T:
                self._make(int(wild_ranks), int(rivals))

    def _make(self, wild_ranks: int, opponents: int) -> None:
        place = _PLACES[wild_ranks]
        if opponents > 1:
            chances = self.chart(wild_ranks, 1) / _CERTAIN
            chances[:PARTIAL_SHAPES] = 0
        else:
            weights, chart = np.zeros(SHAPES), opponents_chart(wild_ranks)
            _weigh_draws(*distinct_hands(), wild_ranks, chart, self.max_draw, weights)
            chances = _chances_against(weights, wild_ranks)
        self._sums[place, opponents - 1] = _sums_of(chances**opponents, wild_ranks)
        self._made[wild_ranks, opponents] = True
        if opponents == 1:
            hands, copies = distinct_hands()
            equities = self.appraise(hands, wild_ranks).equity
            counts, _ = np.histogram(equities, _STEPS, (0, 1), weights=copies)
            self._percentiles[place, 1:] = np.cumsum(counts) / counts.sum()


charts_for = functools.cache(Charts)
