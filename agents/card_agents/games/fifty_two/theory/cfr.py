"""Discounted CFR and exact best responses, for any number of players."""

from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.theory.ranges import Chances, Deal, Ranges
from card_agents.games.fifty_two.theory.tree import (
    BEFORE,
    DRAWS,
    FIRST,
    PLAYER,
    SEQUENCE,
    STOP,
    TERM,
    Tree,
    best_moves,
    normalized,
)
from card_envs.compiled import Array, kernel

_NEGLIGIBLE = np.float32(1e-25)  # Smaller regrets are dropped, since denormal numbers are slow.


class Payoffs(NamedTuple):
    """Both are [leaves, players]. Only a player in a showdown has a stake."""

    sure: Array
    stakes: Array  # What winning the showdown adds.


class Values:
    """What each sequence is worth to each type, weighted by the chance that the others come."""

    def __init__(self, tree: Tree, deal: Deal) -> None:
        self._tree, self._deal = tree, deal
        self.table = np.zeros((len(tree.owners), len(deal.priors)), np.float32)
        self._reached = np.zeros(len(tree.owners), bool)  # The other rows hold zeros.

    def collect(self, chances: Chances | Ranges, payoffs: Payoffs, player: int) -> None:
        """Start a player's values as those of the leaves that directly follow each sequence."""
        found = chances.arrivals, chances.wins
        _collect(self._tree, self._deal, player, *payoffs, *found, self.table, self._reached)

    def respond(self, player: int) -> float:
        """Add what follows each sequence under best play. Gives what the player then expects."""
        _back_up_best(self._tree, player, self.table, self._reached)
        return float(self.table[player] @ self._deal.priors)

    def regret(self, player: int, strategy: Array, regrets: Array, iteration: int) -> None:
        """Add the strategy's regrets, and match the strategy to them."""
        discount = np.float32(1 / (1 + iteration**-1.5))
        room = np.empty_like(self._deal.priors)
        _regret(self._tree, player, self.table, self._reached, discount, room, regrets, strategy)

    def replace(self, table: Array) -> None:
        self.table[:], self._reached[:] = table, True


def expected_payoffs(chances: Chances, payoffs: Payoffs) -> Array:
    expected: Array = chances.reached @ payoffs.sure + (chances.won * payoffs.stakes).sum(axis=0)
    return expected


def response_payoffs(chances: Chances, payoffs: Payoffs, values: Values) -> Array:
    """What each player expects from a best response. `values` then holds its moves' worth."""
    expected = np.zeros(chances.won.shape[1])
    for player in range(len(expected)):
        values.collect(chances, payoffs, player)
        expected[player] = values.respond(player)
    return expected


class DiscountedCfr:
    """Discounted CFR (Brown and Sandholm, 2019), with the exponents 3/2, 0 and 2.

    Players converge faster by turns. Those who update `together` stay equal where their seats are.
    """

    def __init__(self, tree: Tree, deal: Deal, together: bool = False) -> None:
        self.iterations, self._tree, players = 0, tree, range(tree.players)
        self._turns = [[*players]] if together else [[player] for player in players]
        self._regrets, self._played = np.zeros((2, len(tree.owners), len(deal.priors)), np.float32)
        self._strategy = normalized(tree, self._regrets)
        self._ranges, self._values = Ranges(tree, deal, self._strategy), Values(tree, deal)

    def run(self, payoffs: Payoffs, iterations: int) -> None:
        for _ in range(iterations):
            self.iterations += 1
            for movers in self._turns:
                for player in movers:
                    self._ranges.face(player)
                    self._values.collect(self._ranges, payoffs, player)
                    self._values.regret(player, self._strategy, self._regrets, self.iterations)
                for player in movers:
                    self._ranges.follow(player, self._strategy)
            _add_times(self._played.ravel(), self._ranges.reach.ravel(), self.iterations**2)

    def average(self, rarest: float = 0) -> Array:
        """The mean strategy. Where a type comes more rarely than that, the latest one's best."""
        tree, weights = self._tree, self._played
        moves = tree.choices[:, STOP] - tree.choices[:, FIRST]
        before = np.r_[: tree.players, tree.choices[:, BEFORE].repeat(moves)]
        comes = weights[before] > rarest * weights[0]
        return normalized(tree, np.where(comes, weights, best_moves(tree, self._strategy)))


@kernel
def _add_times(totals: Array, values: Array, times: int) -> None:
    for place in range(len(totals)):
        totals[place] += np.float32(times) * values[place]


@kernel
def _collect(
    tree: Tree,
    deal: Deal,
    player: int,
    sure: Array,
    stakes: Array,
    arrivals: Array,
    wins: Array,
    values: Array,
    reached: Array,
) -> None:
    for sequence in range(len(reached)):
        if tree.owners[sequence] == player:
            if reached[sequence]:
                values[sequence][:] = 0
            reached[sequence] = False
    for leaf in range(len(tree.leaves)):
        chances, shown = arrivals[leaf, player], tree.shown[leaf, player]
        if not chances.sum():
            continue
        row, payoff = values[tree.leaves[leaf, player]], np.float32(sure[leaf, player])
        reached[tree.leaves[leaf, player]] = True
        for kind in range(len(row)):
            row[kind] += payoff * chances[deal.groups[kind]]
        for way in range(shown[DRAWS]):
            row, won = values[shown[SEQUENCE] + way], wins[shown[TERM] + way]
            reached[shown[SEQUENCE] + way], stake = True, np.float32(stakes[leaf, player])
            for kind in range(len(row)):
                row[kind] += stake * won[kind]


@kernel
def _back_up_best(tree: Tree, player: int, values: Array, reached: Array) -> None:
    for choice in tree.choices[::-1]:
        if choice[PLAYER] == player and reached[choice[FIRST] : choice[STOP]].any():
            reached[choice[BEFORE]] = True
            last = choice[STOP] - 1
            # A choice has two to four moves, and to read one twice does no harm.
            first, second = values[choice[FIRST]], values[min(choice[FIRST] + 1, last)]
            third, fourth = values[min(choice[FIRST] + 2, last)], values[last]
            before = values[choice[BEFORE]]
            for kind in range(len(before)):
                before[kind] += max(first[kind], second[kind], third[kind], fourth[kind])


@kernel
def _regret(
    tree: Tree,
    player: int,
    values: Array,
    reached: Array,
    discount: np.float32,
    room: Array,
    regrets: Array,
    strategy: Array,
) -> None:
    zero, half, types = np.float32(0), np.float32(0.5), len(room)
    for choice in tree.choices[::-1]:
        moves = range(choice[FIRST], choice[STOP])
        if choice[PLAYER] != player or not reached[choice[FIRST] : choice[STOP]].any():
            continue
        reached[choice[BEFORE]], before = True, values[choice[BEFORE]]
        room[:] = 0  # The choice's value.
        for move in moves:
            worth, shares = values[move], strategy[move]
            for kind in range(types):
                room[kind] += worth[kind] * shares[kind]
        for kind in range(types):
            before[kind] += room[kind]
        for move in moves:
            worth, regret = values[move], regrets[move]
            for kind in range(types):
                grown = regret[kind] + (worth[kind] - room[kind])
                grown *= discount if grown > 0 else half
                regret[kind] = grown if abs(grown) > _NEGLIGIBLE else zero
        room[:] = 0  # The sum of its positive regrets.
        for move in moves:
            regret = regrets[move]
            for kind in range(types):
                room[kind] += max(regret[kind], zero)
        for move in moves:
            regret, shares = regrets[move], strategy[move]
            for kind in range(types):
                matched = max(regret[kind], zero) / room[kind]
                shares[kind] = matched if room[kind] > 0 else shares[kind]
