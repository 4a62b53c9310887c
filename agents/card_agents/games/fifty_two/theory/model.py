"""The whole game as a model: hands that are tied together by the pot, the dealer and their number.

What a player can expect from a pot, beyond an even share of it, is that position's *edge*. Edges
are arrays [positions, pots].
"""

import copy
import functools
import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.theory import buckets
from card_agents.games.fifty_two.theory.cfr import (
    Payoffs,
    Values,
    expected_payoffs,
    response_payoffs,
)
from card_agents.games.fifty_two.theory.hand import Ends, ends_of, hand_of
from card_agents.games.fifty_two.theory.ranges import Chances, Deal
from card_envs.compiled import Array
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.rules import LARGEST_POT
from card_envs.poker import read_ranks

# With more, the tree is too large, or the observation no longer tells who raised when.
_MOST_RAISES = {2: 4, 3: 3, 4: 2}
_MOST_AT_A_SMALL_TABLE = {"coin": 6, "limit": 2}
_EXACT_POTS = 24  # Past these the pots double, and edges are interpolated between them.
_SETTLED = 3e-6  # Edges that change by less, in pots, no longer depend on the hands left.
_LONGEST_GAME = 1000

# What a table's play leads to in a hand, by the number of its pot and whether it is the last.
Play = Callable[[int, bool], Chances]


def why_unsolved(options: Options) -> str | None:
    """Why these options have no model, if they have none."""
    if isinstance(options.wilds, str):
        return f"it needs fixed wilds, not wilds={options.wilds!r}"
    if options.betting != "limit":
        return None
    if options.players not in _MOST_RAISES:
        return (
            f"with betting='limit' it needs at most {max(_MOST_RAISES)} players, "
            f"not {options.players}: the tree of a hand would be too large"
        )
    if options.max_raises > (most := _MOST_RAISES[options.players]):
        cause = "the tree of a hand would be too large"
        if options.players == 3:
            cause = "the observation would not tell who raised when"
        return f"with {options.players} players it needs max_raises of at most {most}: {cause}"
    return None


def is_large(options: Options) -> bool:
    """Whether a hand's tree has thousands of sequences, and so takes more than seconds."""
    return options.players > _MOST_AT_A_SMALL_TABLE[options.betting]


def one_game(options: Options) -> Options:
    """The games of a session are played alike, and the observation changes no rule."""
    return replace(options, observation="features", session_games=1)


class Course(NamedTuple):
    """How a game goes."""

    edges: Array  # At the first hand.
    later: Array  # At the second.
    visits: Array  # [2, pots]: how many hands start with each pot, before the last and as it.


class Model:
    def __init__(self, options: Options) -> None:
        self.options = options = one_game(options)
        self.hand, self.players = hand_of(options), options.players
        self.tree = self.hand.tree
        self.is_large = is_large(options)
        types, levels = (128, 32) if self.is_large else (256, 64)
        # Without a draw to blur them, the hands of one level would all stay or all fold.
        sizes = types, levels if options.max_draw else 4 * levels
        self.abstraction = buckets.Abstraction(read_ranks(options.wilds), options.max_draw, *sizes)
        self.table = buckets.bucket_table(*self.abstraction[:3])
        ends = dict(self._reachable())
        self.pots = np.array(sorted(ends))
        self._ends = [ends[pot] for pot in self.pots]
        self.first_pot = sorted(ends).index(self.players)
        self.no_edges = np.zeros((self.players, len(self.pots)))

    @functools.cached_property
    def showdown(self) -> buckets.Showdown:
        return buckets.showdown_of(self.abstraction, self.table)

    @functools.cached_property
    def deal(self) -> Deal:
        wild_ranks, endings = self.abstraction.wild_ranks, self.showdown.endings
        return buckets.deal_of(wild_ranks, self.table, endings, self.players)

    def with_buckets(self, table: Array) -> "Model":
        """The same model, with another bucket for each distinct hand."""
        other = copy.copy(self)
        other.table = table
        for made_from_the_table in ("showdown", "deal"):
            vars(other).pop(made_from_the_table, None)
        return other

    def _reachable(self) -> Iterator[tuple[float, Ends]]:
        """The pots that the fewest hands lead to, smallest first, and then doublings."""
        options, found = self.options, set[float]()
        waiting = [(1, float(self.players))]
        while waiting and len(found) < _EXACT_POTS:
            hands, pot = heapq.heappop(waiting)
            if pot and pot not in found and hands <= options.max_hands:
                found.add(pot)
                yield pot, (ends := ends_of(self.hand, options, pot))
                for later in np.unique(ends.pots.round(9)).tolist():
                    heapq.heappush(waiting, (hands + 1, later))
        most_paid = 1 + (options.max_raises + 2) * (options.match_cap or math.inf)
        largest = min(options.max_hands * self.players * most_paid, LARGEST_POT)
        pot = max(found)
        while waiting and pot < largest:
            pot = min(2 * pot, largest)
            yield pot, ends_of(self.hand, options, pot)

    def payoffs(self, pot: int, later: Array) -> Payoffs:
        """Those of a hand with the pot of this number, and these edges in the next hand."""
        return self.payoffs_of(self._ends[pot], later)

    def payoffs_of(self, ends: Ends, later: Array) -> Payoffs:
        """The same for a hand with any pot."""
        sure, stakes, pots = ends
        # The deal passes to the left, so each position becomes the one before it.
        edges = np.array([np.interp(pots, self.pots, each) for each in np.roll(later, 1, axis=0)])
        return Payoffs(sure + (pots / self.players + edges * (pots > 0)).T, stakes)

    def _step(self, pot: int, chances: Chances) -> tuple[Array, Array]:
        """Each position's edge from one hand alone, and the chance of each pot to come next."""
        shares = expected_payoffs(chances, self.payoffs(pot, self.no_edges))
        pots, size = self._ends[pot].pots, len(self.pots)
        places, going_on = np.interp(pots, self.pots, range(size)), chances.reached * (pots > 0)
        below = places.astype(np.int64)
        onward = np.bincount(below, going_on * (1 + below - places), size + 1)
        onward += np.bincount(below + 1, going_on * (places - below), size + 1)
        return shares - self.pots[pot] / self.players, onward[:size]

    def course(self, plays: Sequence[Play]) -> Course:
        """`plays` are the table's with one player in each position, or one for all positions.

        The edges are that player's. The visits are those under the first of them.
        """
        pots, players = range(len(self.pots)), self.players
        gains = np.zeros((2, players, len(pots)))
        onward = np.zeros((players, len(pots), len(pots)))
        for position, play in enumerate(plays):
            own = slice(None) if len(plays) == 1 else position
            for pot in pots:
                gains[1, own, pot] = self._step(pot, play(pot, True))[0][own]
                shares, onward[own, pot] = self._step(pot, play(pot, False))
                gains[0, own, pot] = shares[own]
        edges, later = gains[1], self.no_edges
        visits = np.zeros((2, len(pots)))
        visits[1, self.first_pot] = 1
        for _ in range(min(self.options.max_hands, _LONGEST_GAME) - 1):
            later = edges
            edges = gains[0] + np.einsum("pij,pj->pi", onward, np.roll(later, 1, axis=0))
            visits = np.array([visits[0] + visits[1], visits[1] @ onward[0]])
        return Course(edges, later, visits)

    def response(self, play: Play) -> tuple[Array, Array]:
        """The edges of a best response to a table's play, at the first hand and the second."""
        edges, values = self.no_edges, Values(self.tree, self.deal)
        for hands_left in range(1, self.options.max_hands + 1):
            later, edges = edges, np.empty_like(edges)
            for pot in range(len(self.pots)):
                chances, payoffs = play(pot, hands_left == 1), self.payoffs(pot, later)
                edges[:, pot] = response_payoffs(chances, payoffs, values)
            edges -= self.pots / self.players
            if hands_left > 1 and (np.abs(edges - later) < _SETTLED * self.pots).all():
                break
        return edges, later

    def gain_in_one_hand(self, pot: int, chances: Chances, later: Array) -> float:
        """What one player gains by leaving this play for a hand, on average over the positions."""
        payoffs = self.payoffs(pot, later)
        best = response_payoffs(chances, payoffs, Values(self.tree, self.deal))
        return float((best - expected_payoffs(chances, payoffs)).mean())
