"""The chance that a hand wins the showdown: by the lab's chart, and with cards from one deck."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from card_agents.games.fifty_two.charts import (
    MOST_OPPONENTS,
    best_discard,
    charts_for,
    opponents_chart,
    shape_strengths,
)
from card_agents.games.fifty_two.shapes import DRAWS, sum_over_completions, totals_by_kept
from card_envs.cards import DECK, CardSet, holds, without_first
from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.chance import below, branch, scramble, shuffle
from card_envs.compiled.primitives import count, first, scratch
from card_envs.engine.actions import list_actions
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.games.fifty_two import GAME
from card_envs.games.fifty_two.dealing import deal_hands, replace_cards
from card_envs.games.fifty_two.options import MOST_DRAWN, MOST_WILDS
from card_envs.games.fifty_two.state import FiftyTwo
from card_envs.games.shared.table import everyone, seats_with_best
from card_envs.options import Flag, Whole
from card_envs.poker import HAND_SIZE, evaluate_hands, hand_strength, read_hands, read_ranks

_DEALS_A_CALL = 1 << 13  # Python hears Ctrl-C only between compiled calls.


@dataclass(frozen=True)
class Equity:
    """What `hand_equity` has found. Each array has one entry for each given hand.

    Attributes:
        chance: The hand's equity: its chance to win the showdown, with a tie counted as a share.
            It comes from the chart that the bluffing lab judges by.
        discard: For each of the hand's five cards, whether the best discard throws it away.
        exact: Whether `one_deck` is counted exactly. Otherwise it comes from sampled deals.
    """

    chance: Array
    discard: Array
    exact: bool
    _deal: Callable[[], Array] = field(repr=False)  # Gives `one_deck` and its standard error.

    @functools.cached_property
    def _dealt(self) -> Array:
        """It takes far longer than the chart, so it waits until it is needed."""
        return self._deal().reshape(2, *self.chance.shape)

    @property
    def one_deck(self) -> Array:
        """The chance if the opponents cannot get this hand's cards, which the chart ignores."""
        return self._dealt[0, ...]

    @property
    def error(self) -> Array:
        """How far `chance` lies from the true chance with one deck, as a root mean square."""
        return np.asarray(np.hypot(self.chance - self.one_deck, self._dealt[1]))


@rule
def _deal_around(game: FiftyTwo, hand: CardSet, own_seat: int, key: int) -> None:
    """Deal a hand in which this seat gets these cards, and all others fall at random."""
    players, others = int(game.num_players), scratch()
    shuffle(others, list_actions((DECK & ~hand,), others), key)
    used = 0
    for place in range(52):
        if hand and place % players == own_seat:
            game.deck[place], hand = first(hand), without_first(hand)
        else:
            game.deck[place], used = others[used], used + 1
    game.dealer, game.in_hand = players - 1, everyone(game)
    deal_hands(game)


@kernel
def _sample(
    hands: Array,
    discards: Array,
    games: Array,
    wild_ranks: int,
    chart: Array,
    max_draw: int,
    samples: int,
    seed: int,
    start: int,
    stop: int,
    moments: Array,
) -> None:
    """The deals are counted through all samples of one hand, and then of the next."""
    game, strengths = games[0], scratch()
    for deal in range(start, stop):
        index, sample = divmod(deal, samples)
        key = branch(branch(scramble(seed), hands[index]), sample)
        # The seat matters at a full table, where late drawers get the others' discards.
        own_seat = below(branch(key, 0), game.num_players)
        _deal_around(game, hands[index], own_seat, branch(key, 1))
        for seat in range(game.num_players):
            discard = discards[index]
            if seat != own_seat:
                discard = best_discard(game.hands[seat], wild_ranks, chart, max_draw)
            replace_cards(game, seat, discard, branch(key, 2))
            strengths[seat] = hand_strength(game.hands[seat], wild_ranks)
        takers = seats_with_best(strengths, everyone(game))
        share = holds(takers, own_seat) / count(takers)
        moments[0, index] += share
        moments[1, index] += share * share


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
    return np.array([halves / (2 * DRAWS[HAND_SIZE]), np.zeros(len(hands))])


def _against_sampled_hands(
    hands: Array,
    discards: Array,
    opponents: int,
    wild_ranks: int,
    max_draw: int,
    samples: int,
    seed: int,
) -> Array:
    moments, chart = np.zeros((2, len(hands))), opponents_chart(wild_ranks)
    table = GAME.blank(GAME.options(num_players=opponents + 1))
    about, deals = (table, wild_ranks, chart, max_draw, samples, seed), len(hands) * samples
    for start in range(0, deals, _DEALS_A_CALL):
        _sample(hands, discards, *about, start, min(start + _DEALS_A_CALL, deals), moments)
    chance, squares = moments / samples
    return np.array([chance, np.sqrt(np.maximum(squares - chance**2, 0)) / math.sqrt(samples - 1)])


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
    """Find each hand's equity in Fifty-Two: its chance to win a showdown against random hands.

    Each hand first makes its best discard, and so does each opponent.

    Args:
        hands: One hand or many, as `card_envs.poker.evaluate_hands` takes them. A hand is five
            cards, as text such as `"5C 9D KH KS 2D"` or as numbers.
        opponents: How many opponents go to the showdown, from 1 to 8.
        wilds: The wild ranks, at most three.
        max_draw: The most cards that a player may replace, from 0 to 3.
        drawn: Whether the given hands have drawn already, and so stay as they are.
        samples: How many deals to sample for each hand. It affects only `one_deck` and `error`.
        seed: The seed of those deals.

    Returns:
        An `Equity`. Its `chance` is the equity that the bluffing lab judges by.

    Raises:
        InputError: A hand does not have five different cards, or another argument is out of range.

    Example:
        >>> hand_equity("AS 3D AH 8C 6S", wilds=()).discard.tolist()
        [False, True, False, True, True]
    """
    opponents = Whole(1, MOST_OPPONENTS).check("opponents", opponents)
    max_draw = Whole(0, MOST_DRAWN).check("max_draw", max_draw)
    samples, seed = Whole(2, 10**8).check("samples", samples), read_seed(seed)
    wild_ranks, cards = read_ranks(wilds), read_hands(hands)
    if count(wild_ranks) > MOST_WILDS:
        raise InputError(f"at most {MOST_WILDS} ranks are wild, not {count(wild_ranks)}")
    strengths = evaluate_hands(cards, wilds).reshape(-1)
    shape, each_card = cards.shape[:-1], 1 << cards.astype(np.int64).reshape(-1, HAND_SIZE)
    sets = each_card.sum(axis=1)

    charts = charts_for(max_draw)
    if Flag().check("drawn", drawn):
        discards = np.zeros_like(sets)
        chance = charts.equity_after(sets, wild_ranks, discards) ** opponents
    else:
        appraisal = charts.appraise(sets, wild_ranks, opponents)
        discards = appraisal.discards[np.arange(len(sets)), appraisal.best_draw]
        chance = appraisal.equity
    if exact := opponents == 1 and max_draw == 0:
        deal = functools.partial(_against_every_hand, sets, strengths, wild_ranks)
    else:
        about = opponents, wild_ranks, max_draw, samples, seed
        deal = functools.partial(_against_sampled_hands, sets, discards, *about)
    thrown = (each_card & discards[:, None] != 0).reshape(cards.shape)
    return Equity(chance.reshape(shape), thrown, exact, deal)
