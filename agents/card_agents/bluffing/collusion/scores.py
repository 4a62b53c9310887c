"""How much each player's choices depend on each other player's hidden hand.

An honest choice rests on the player's own cards and the public moves. So among choices that are
alike in those, it has no correlation with another's hand. This is a test of conditional
independence, in which strata and a linear regression take out what the player knew.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from card_agents.bluffing.collusion.choices import QUESTIONS, WILD_KIND, Play
from card_agents.bluffing.columns import Columns
from card_agents.bluffing.play.ledger import rows_of
from card_envs.compiled import Array

_LEVELS = 6  # Of a player's own equity. The lower half of them are the weak hands.
_FEWEST_OF_EACH = 20  # A link needs so many answers of yes, and so many of no.
_DUST = 1e-6  # What rounding leaves of a product that should be 0.


class Link(NamedTuple):
    """How one player's answers to one question go with the equity of one other player."""

    mover: int
    other: int
    question: str
    is_strong: bool  # The mover's own hand.
    # Of the answer and the equity, summed for each shuffle, since hands with the same cards are
    # not independent. At an honest table their mean is 0.
    products: Array

    @property
    def standard_errors(self) -> float:
        """How far the products' sum lies from 0."""
        return float(self.products.sum() / np.linalg.norm(self.products))


def links_in(play: Play) -> Iterator[Link]:
    """Every link for which the mover made enough choices."""
    hands, choices = play
    equity, players = hands["equity"], hands["equity"].shape[1]
    levels = np.searchsorted(np.quantile(equity, np.arange(1, _LEVELS) / _LEVELS), equity)
    shuffles, worth = np.unique(hands["shuffle"], return_inverse=True)[1], _worth_of_cards(hands)
    is_strong = levels[choices["hand"], choices["place"]] >= _LEVELS // 2

    kinds = itertools.product(range(players), enumerate(QUESTIONS), (False, True))
    for mover, (number, question), strong in kinds:
        chosen = (choices["place"] == mover) & (choices["question"] == number)
        own = rows_of(choices, chosen & (is_strong == strong))
        if min(own["yes"].sum(), (~own["yes"]).sum()) < _FEWEST_OF_EACH:
            continue
        rows = own["hand"]
        known = own["history"], own["position"], own["pot"], own["has_past"]
        strata = _strata(*known, levels[rows, mover], hands["kinds"][rows, mover, WILD_KIND])
        # The mover's own equity and worth stand for the cards that the others cannot have.
        values = np.c_[own["yes"], equity[rows] * own["still_in"], worth[rows, mover]]
        centred = _centred(values, strata)
        for other in np.delete(np.arange(players), mover).tolist():
            # What a move says of a hand may change with earlier hands, and an honest player may
            # know that. The strata do not hold that knowledge, so such choices are left out.
            is_fair = ~(own["has_past"] & own["has_moved"][:, other])
            if is_fair.sum() < 2 * _FEWEST_OF_EACH:
                continue
            products = _products(centred[is_fair], 1 + other)
            sums = np.bincount(shuffles[rows[is_fair]], products, shuffles.max() + 1)
            if np.abs(sums).max() > _DUST:
                yield Link(mover, other, question, strong, sums.astype(np.float32))


def score_of(links: Sequence[Link]) -> float:
    """One number for some links, which is about standard normal at an honest table.

    The score test's statistic is chi-squared, and Wilson and Hilferty's cube root makes it normal.
    """
    products = np.array([link.products for link in links], float)
    totals = products.sum(axis=1)
    weights, _, freedom, _ = np.linalg.lstsq(products @ products.T, totals)
    variance = 2 / (9 * int(freedom))
    return (math.cbrt(totals @ weights / freedom) - (1 - variance)) / math.sqrt(variance)


def _worth_of_cards(hands: Columns) -> Array:
    """[hands, places]: the sum of what each card adds to a hand's equity, on average."""
    kinds, equity = hands["kinds"], hands["equity"]
    worth = np.linalg.lstsq(kinds[:, 0].astype(float), equity[:, 0])[0]
    return np.stack([kinds[:, place] @ worth for place in range(equity.shape[1])], axis=1)


def _strata(*columns: Array) -> Array:
    """A number for each row, which the rows share that are equal in all columns."""
    strata = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        kinds, numbers = np.unique(column, return_inverse=True)
        strata = np.unique(strata * len(kinds) + numbers, return_inverse=True)[1]
    return strata


def _centred(values: Array, strata: Array) -> Array:
    """Each row less the mean of the earlier rows in its stratum (Helmert's contrasts).

    Their products add up to the covariance within strata. But unlike those about a stratum's own
    mean, they are uncorrelated, so their squares give the right variance in a small stratum too.
    """
    order = np.argsort(strata, kind="stable")
    firsts, ordered = np.searchsorted(strata[order], strata[order]), values[order]
    earlier, before = (np.arange(len(order)) - firsts)[:, None], ordered.cumsum(axis=0) - ordered
    means = (before - before[firsts]) / np.maximum(earlier, 1)
    centred = np.empty_like(values)
    centred[order] = (ordered - means) * np.sqrt(earlier / (earlier + 1))
    return centred


def _products(centred: Array, column: int) -> Array:
    """The answer times one equity, each without what the other columns explain of it.

    All hands come from one deck. So a cheat's moves follow a third player's hand a little, until
    its partner's hand is taken out.
    """
    both, rest = centred[:, [0, column]], np.delete(centred, [0, column], axis=1)
    residuals = both - rest @ np.linalg.lstsq(rest, both)[0]
    return np.asarray(residuals.prod(axis=1))
