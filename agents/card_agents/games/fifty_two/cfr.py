"""Discounted CFR and exact best responses, for any game of public moves and one private deal.

Each player is dealt one of a few *types* (a card, or a bucket of hands), and all types are worked
on at once. A *sequence* is a player's own moves so far; sequence 0 is none. A strategy is an array
[sequences, types]: the probability of each sequence's last move.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from card_envs.compiled import Array
from card_envs.errors import InputError


class Choice(NamedTuple):
    before: int  # The player's sequence on coming to it.
    moves: slice  # The sequences that its moves make.


class GameTree:
    """The choices that each player can tell apart, parents first, and the ends of the game."""

    def __init__(self, players: int) -> None:
        self.choices: list[dict[Hashable, Choice]] = [{} for _ in range(players)]
        self.sizes = [1] * players
        self.leaves: list[Sequence[int]] = []  # Every player's sequence at each end.

    def choice(self, player: int, seen: Hashable, before: int, moves: int) -> range:
        """The sequences that a player makes at a choice. What looks the same is one choice."""
        size = self.sizes[player]
        choice = self.choices[player].setdefault(seen, Choice(before, slice(size, size + moves)))
        if choice.before != before:
            raise InputError("CFR needs players who remember their own moves")
        self.sizes[player] = max(size, choice.moves.stop)
        return range(choice.moves.start, choice.moves.stop)


class Solvable(Protocol):
    tree: GameTree
    types: int

    def leaf_values(self, player: int, reach: Sequence[Array]) -> Array:
        """[leaves, types]: the player's payoffs, weighted by chance and by the others' reach."""


class Duel:
    """A zero-sum game for two, whose types may depend on each other.

    `dealt[i, j]` is the chance of two types. At a leaf the first player gets `sure`, and wins or
    loses `stake` in one kind of showdown. `edges[kind, i, j]` is `dealt` times the chance of
    winning that showdown less the chance of losing it.
    """

    def __init__(
        self, tree: GameTree, dealt: Array, edges: Array, sure: Array, stake: Array, kind: Array
    ) -> None:
        self.tree, self.types = tree, len(dealt)
        self._terms = [(dealt, np.flatnonzero(sure), sure)] + [
            (edge, np.flatnonzero((kind == number) & (stake != 0)), stake)
            for number, edge in enumerate(edges)
        ]

    def leaf_values(self, player: int, reach: Sequence[Array]) -> Array:
        other = reach[1 - player]
        values = np.zeros_like(other)
        for chances, leaves, payoffs in self._terms:
            values[leaves] += payoffs[leaves, None] * (
                other[leaves] @ (chances if player else chances.T)
            )
        return -values if player else values


class Ladder:
    """A game for any number, whose types are dealt independently and ordered by strength.

    `won` and `lost` are [leaves, players]. They differ for the players in a showdown.
    """

    def __init__(self, tree: GameTree, dealt: Array, won: Array, lost: Array) -> None:
        self.tree, self.types = tree, len(dealt)
        self._dealt, self._won, self._lost = dealt, won, lost

    def leaf_values(self, player: int, reach: Sequence[Array]) -> Array:
        arrives, wins = np.ones((len(self._won), 1)), np.ones_like(reach[0])
        for other in set(range(len(reach))) - {player}:
            mass = reach[other] * self._dealt
            total = mass.sum(axis=1, keepdims=True)
            shows = self._won[:, [other]] != self._lost[:, [other]]
            arrives *= total
            wins *= np.where(shows, np.cumsum(mass, axis=1) - mass / 2, total)
        won, lost = self._won[:, [player]], self._lost[:, [player]]
        values: Array = self._dealt * (lost * arrives + (won - lost) * wins)
        return values


def normalized(tree: GameTree, player: int, weights: Array) -> Array:
    """The strategy that makes each choice by these weights, or evenly where it has none."""
    starts = [0] + [choice.moves.start for choice in tree.choices[player].values()]
    sizes = np.diff([*starts, len(weights)])
    totals = np.repeat(np.add.reduceat(weights, starts), sizes, axis=0)
    even = np.ones_like(weights) / np.repeat(sizes, sizes)[:, None]
    strategy: Array = np.divide(weights, totals, out=even, where=totals > 0)
    return strategy


def _reach(tree: GameTree, player: int, strategy: Array) -> Array:
    reach = strategy.copy()
    for before, moves in tree.choices[player].values():
        reach[moves] *= reach[before]
    return reach


def _move_values(
    game: Solvable, player: int, reach: Sequence[Array], strategy: Array | None
) -> Array:
    """The value of each sequence if the player goes on by a strategy, or else as well as can be."""
    leaves = np.array(game.tree.leaves)
    at_leaves = [each[leaves[:, seat]] for seat, each in enumerate(reach)]
    values = np.zeros_like(reach[player])
    np.add.at(values, leaves[:, player], game.leaf_values(player, at_leaves))
    for before, moves in reversed(game.tree.choices[player].values()):
        if strategy is None:
            values[before] += values[moves].max(axis=0)
        else:
            values[before] += (values[moves] * strategy[moves]).sum(axis=0)
    return values


def payoffs(game: Solvable, strategies: Sequence[Array], respond: bool = False) -> Array:
    """What each player expects: by the strategies or, with `respond`, by a best response."""
    reach = [_reach(game.tree, player, each) for player, each in enumerate(strategies)]
    return np.array(
        [
            _move_values(game, player, reach, None if respond else own)[0].sum()
            for player, own in enumerate(strategies)
        ]
    )


def exploitability(game: Solvable, strategies: Sequence[Array]) -> float:
    """What a best response gains over the strategies, on average over the seats."""
    return float((payoffs(game, strategies, respond=True) - payoffs(game, strategies)).mean())


def solve(game: Solvable, iterations: int) -> list[Array]:
    """The average strategies of discounted CFR (Brown and Sandholm, 2019), with 3/2, 0 and 2."""
    tree, players = game.tree, range(len(game.tree.sizes))
    regrets = [np.zeros((size, game.types)) for size in tree.sizes]
    played = [np.zeros_like(each) for each in regrets]
    strategies = [normalized(tree, player, regrets[player]) for player in players]
    reach = [_reach(tree, player, strategies[player]) for player in players]
    # Two converge faster by turns. More update together, so that equal seats stay equal.
    turns = [[player] for player in players] if len(players) == 2 else [list(players)]
    for iteration in range(1, iterations + 1):
        for movers in turns:
            for player in movers:
                strategy, regret = strategies[player], regrets[player]
                values = _move_values(game, player, reach, strategy)
                for _, moves in tree.choices[player].values():
                    regret[moves] += values[moves] - (values[moves] * strategy[moves]).sum(axis=0)
                regret *= np.where(regret > 0, 1 / (1 + iteration**-1.5), 0.5)
                played[player] += iteration**2 * reach[player]
            for player in movers:
                strategies[player] = normalized(tree, player, np.maximum(regrets[player], 0))
                reach[player] = _reach(tree, player, strategies[player])
    return [normalized(tree, player, played[player]) for player in players]
