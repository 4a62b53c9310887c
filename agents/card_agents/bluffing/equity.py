"""The chance that a hand wins the showdown, with all cards from one deck."""

import math
from typing import Any, NamedTuple

import numpy as np

from card_agents.bluffing.charts import (
    MOST_OPPONENTS,
    best_discard,
    charts_for,
    opponents_chart,
    shape_strengths,
)
from card_agents.bluffing.shapes import DRAWS, sum_over_completions, totals_by_kept
from card_envs.cards import DECK, only
from card_envs.compiled import Array, kernel, routine
from card_envs.compiled.chance import below, branch, scramble
from card_envs.compiled.primitives import count, nth, scratch
from card_envs.engine.inputs import read_seed
from card_envs.games.fifty_two.options import MOST_DRAWN, MOST_WILDS
from card_envs.options import Flag, Whole
from card_envs.poker import HAND_SIZE, evaluate_hands, hand_strength, read_hands, read_ranks


class Equity(NamedTuple):
    """One entry for each hand."""

    chance: Array  # Of winning. A tie counts as its share of the pot.
    error: Array  # The standard error of that.
    discard: Array  # [..., 5]: which of the given cards the best discard throws.
    exact: bool


@routine
def _random_cards(deck: int, number: int, key: int) -> int:
    """`number` cards of a set, or all that it has."""
    cards = 0
    for place in range(min(number, count(deck))):
        cards |= only(nth(deck & ~cards, below(branch(key, place), count(deck) - place)))
    return cards


@kernel
def _sample(
    hands: Array,
    discards: Array,
    opponents: int,
    wild_ranks: int,
    chart: Array,
    max_draw: int,
    samples: int,
    seed: int,
    moments: Array,
) -> None:
    table = scratch()
    for index in range(len(hands)):
        for sample in range(samples):
            key = branch(branch(scramble(seed), hands[index]), sample)
            # The seat matters at a full table, where late drawers get the others' discards.
            own_seat = below(branch(key, 0), opponents + 1)
            deck, thrown = DECK & ~hands[index], 0
            for seat in range(opponents + 1):
                table[seat] = hands[index]
                if seat != own_seat:
                    table[seat] = _random_cards(deck, HAND_SIZE, branch(key, 1 + seat))
                    deck &= ~table[seat]
            best = tied = 0
            for seat in range(opponents + 1):
                discard = discards[index]
                if seat != own_seat:
                    discard = best_discard(table[seat], wild_ranks, chart, max_draw)
                drawn = _random_cards(deck, count(discard), branch(key, -1 - 2 * seat))
                short = count(discard) - count(drawn)
                if short:
                    drawn |= _random_cards(thrown, short, branch(key, -2 - 2 * seat))
                    deck, thrown = thrown, 0
                deck, thrown = deck & ~drawn, thrown | discard
                table[seat] = hand_strength(table[seat] & ~discard | drawn, wild_ranks)
                tied = 1 if table[seat] > best else tied + int(table[seat] == best)
                best = max(best, table[seat])
            if table[own_seat] == best:
                moments[0, index] += 1 / tied
                moments[1, index] += 1 / (tied * tied)


@kernel
def _sum_over_other_cards(hands: Array, wild_ranks: int, sums: Array, found: Array) -> None:
    totals = scratch()
    for index in range(len(hands)):
        totals_by_kept(hands[index], wild_ranks, sums, totals)
        found[index] = totals[0]


def _against_every_hand(hands: Array, strengths: Array, wild_ranks: int) -> Array:
    by_shape, halves = shape_strengths(wild_ranks), np.empty(len(hands), np.int64)
    order = np.argsort(strengths)
    distinct, starts = np.unique(strengths[order], return_index=True)
    for strength, rows in zip(distinct, np.split(order, starts)[1:], strict=True):
        sums, found = 1 + np.sign(strength - by_shape), np.empty(len(rows), np.int64)
        sum_over_completions(wild_ranks, sums)
        _sum_over_other_cards(hands[rows], wild_ranks, sums, found)
        halves[rows] = found
    chances: Array = halves / (2 * DRAWS[HAND_SIZE])
    return chances


def hand_equity(
    hands: Any,
    opponents: int = 1,
    *,
    wilds: Any = ("5", "9", "Q"),
    max_draw: int = MOST_DRAWN,
    drawn: bool = False,
    samples: int = 2000,
    seed: int = 0,
) -> Equity:
    """Each hand's chance against opponents with random hands, who all draw and show.

    `hands` is what `card_envs.poker.evaluate_hands` takes. A hand makes its best discard first,
    unless it has `drawn` already. The result is exact against one opponent with `max_draw=0`,
    and otherwise comes from `samples` deals for each hand.
    """
    opponents = Whole(1, MOST_OPPONENTS).check("opponents", opponents)
    max_draw = Whole(0, MOST_DRAWN).check("max_draw", max_draw)
    samples, seed = Whole(2, 10**8).check("samples", samples), read_seed(seed)
    wild_ranks, cards = read_ranks(wilds), read_hands(hands)
    if count(wild_ranks) > MOST_WILDS:
        raise ValueError(f"at most {MOST_WILDS} ranks are wild, not {count(wild_ranks)}")
    strengths = evaluate_hands(cards, wilds).reshape(-1)
    shape, each_card = cards.shape[:-1], 1 << cards.astype(np.int64).reshape(-1, HAND_SIZE)
    sets = each_card.sum(axis=1)

    discards = np.zeros_like(sets)
    if not Flag().check("drawn", drawn) and max_draw:
        appraisal = charts_for(max_draw).appraise(sets, wild_ranks, opponents)
        discards = appraisal.discards[np.arange(len(sets)), appraisal.best_draw]
    if exact := opponents == 1 and max_draw == 0:
        chance, error = _against_every_hand(sets, strengths, wild_ranks), np.zeros(len(sets))
    else:
        moments, chart = np.zeros((2, len(sets))), opponents_chart(wild_ranks)
        _sample(sets, discards, opponents, wild_ranks, chart, max_draw, samples, seed, moments)
        chance, squares = moments / samples
        error = np.sqrt(np.maximum(squares - chance**2, 0)) / math.sqrt(samples - 1)
    thrown = (each_card & discards[:, None] != 0).reshape(cards.shape)
    return Equity(chance.reshape(shape), error.reshape(shape), thrown, exact)
