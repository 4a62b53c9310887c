"""Hands in buckets, by their equity's percentile and the size of their best discard."""

import functools

import numpy as np

from card_agents.games.fifty_two.charts import charts_for
from card_agents.games.fifty_two.shapes import distinct_hands
from card_envs.cards import members, only
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch, shuffle_deck
from card_envs.compiled.primitives import scratch
from card_envs.games.fifty_two.options import MOST_DRAWN
from card_envs.poker import HAND_SIZE, hand_strength

_DEALS, _CHUNK = 2**20, 2**16


def levels(max_draw: int) -> int:
    return 50 if max_draw else 200


def bucket_count(max_draw: int) -> int:
    return levels(max_draw) * (max_draw + 1)


def buckets_of(percentile: Array, best_draw: Array, max_draw: int) -> Array:
    level = np.minimum(percentile * levels(max_draw), levels(max_draw) - 1).astype(np.int64)
    buckets: Array = level * (max_draw + 1) + best_draw
    return buckets


def _all_buckets(wild_ranks: int, max_draw: int) -> Array:
    appraisal = charts_for(max_draw).appraise(distinct_hands()[0], wild_ranks)
    return buckets_of(appraisal.percentile, appraisal.best_draw, max_draw)


def bucket_shares(wild_ranks: int, max_draw: int) -> Array:
    copies = distinct_hands()[1]
    counts = np.bincount(_all_buckets(wild_ranks, max_draw), copies, bucket_count(max_draw))
    shares: Array = counts / copies.sum()
    return shares


def example_hands(wild_ranks: int, max_draw: int, each: int) -> tuple[Array, Array]:
    """So many random hands from each bucket that holds any, [hands, 5], and their buckets."""
    (hands, copies), buckets = distinct_hands(), _all_buckets(wild_ranks, max_draw)
    random, chosen = np.random.default_rng(0), []
    for bucket in np.unique(buckets):
        inside = buckets == bucket
        chosen += random.choice(
            hands[inside], each, p=copies[inside] / copies[inside].sum()
        ).tolist()
    suits, ranks = np.divmod([members(hand) for hand in chosen], 13)
    renamed = random.permuted(np.tile(np.arange(4), (len(chosen), 1)), axis=1)
    return 13 * np.take_along_axis(renamed, suits, 1) + ranks, np.unique(buckets).repeat(each)


@kernel
def _deal_pairs(key: int, hands: Array, draws: Array) -> None:
    """Two hands to a deal, and for each the cards that every size of draw would bring."""
    deck = scratch()
    for row in range(len(hands)):
        if row % 2 == 0:
            shuffle_deck(deck, branch(key, row))
        top = row % 2 * (HAND_SIZE + MOST_DRAWN)
        hands[row] = draws[row, 0] = 0
        for place in range(HAND_SIZE):
            hands[row] |= only(deck[top + place])
        for drawn in range(MOST_DRAWN):
            draws[row, drawn + 1] = draws[row, drawn] | only(deck[top + HAND_SIZE + drawn])


@kernel
def _count_showdowns(ends: Array, buckets: Array, wild_ranks: int, edges: Array) -> None:
    strengths, sizes = scratch(), ends.shape[1]
    for row in range(0, len(ends), 2):
        for end in range(2 * sizes):
            strengths[end] = hand_strength(ends[row + end // sizes, end % sizes], wild_ranks)
        for own in range(sizes):
            for other in range(sizes):
                advantage = strengths[own] - strengths[sizes + other]
                edges[buckets[row], buckets[row + 1], own, other] += int(advantage > 0) - int(
                    advantage < 0
                )


@functools.lru_cache(maxsize=8)
def showdowns(wild_ranks: int, max_draw: int) -> tuple[Array, Array]:
    """`cfr.Duel`'s `dealt` and `edges`, counted over a million deals from one deck.

    The kind of a showdown is `(max_draw + 1) * the first player's draw + the second's`.
    """
    size, sizes = bucket_count(max_draw), max_draw + 1
    dealt, edges = np.zeros((size, size)), np.zeros((size, size, sizes, sizes), np.int32)
    hands, draws = np.empty(2 * _CHUNK, np.int64), np.empty((2 * _CHUNK, MOST_DRAWN + 1), np.int64)
    for chunk in range(_DEALS // _CHUNK):
        _deal_pairs(branch(0, chunk), hands, draws)
        appraisal = charts_for(max_draw).appraise(hands, wild_ranks)
        buckets = buckets_of(appraisal.percentile, appraisal.best_draw, max_draw)
        ends = hands[:, None] & ~appraisal.discards | draws[:, :sizes]
        _count_showdowns(ends, buckets, wild_ranks, edges)
        np.add.at(dealt, (buckets[::2], buckets[1::2]), 1)
    # Each deal also counts with the seats changed.
    both = (edges - edges.transpose(1, 0, 3, 2)).transpose(2, 3, 0, 1).reshape(-1, size, size)
    return (dealt + dealt.T) / (2 * _DEALS), np.ascontiguousarray(both) / (2 * _DEALS)
