"""A game of public moves that ends in a showdown or without one, in sequence form.

A *sequence* is a player's own moves so far. Sequence `p` is none yet, for player `p`. A strategy is
an array [sequences, types]: the probability of each sequence's last move.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.chance import fraction
from card_envs.errors import InputError

# The columns of a choice: whose it is, the sequence before it, and the sequences that it makes.
PLAYER, BEFORE, FIRST, STOP = range(4)
# Those of a hand in a showdown: its `Shown`, its number, and the number of its first term.
SEQUENCE, DRAW, DRAWS, HAND, TERM = range(5)


class Shown(NamedTuple):
    """The ways in which a player comes to a showdown, which the others cannot tell apart.

    There are `draws` of them. Each is a *term*, with the next sequence and the next kind of draw.
    """

    sequence: int
    draw: int = 0
    draws: int = 1


class Tree(NamedTuple):
    choices: Array  # Parents first.
    leaves: Array  # [leaves, players]: the last sequence that the others can tell.
    shown: Array  # [leaves, players, columns]. Outside a showdown there are no draws.
    owners: Array  # The player of each sequence.
    terms: Array  # [terms, 2]: the leaf and the sequence.

    @property
    def players(self) -> int:
        return int(self.leaves.shape[1])


class TreeBuilder:
    def __init__(self, players: int) -> None:
        self.numbers: dict[Hashable, int] = {}  # Of the choices, by what their player has seen.
        self._players, self._owners = players, list(range(players))
        self._choices: list[tuple[int, int, int, int]] = []
        self._leaves: list[Sequence[int]] = []
        self._shown: list[list[Shown]] = []

    def choice(self, player: int, seen: Hashable, before: int, moves: int) -> range:
        """The sequences that a player makes at a choice. What looks the same is one choice."""
        number = self.numbers.setdefault(seen, len(self._choices))
        if number == len(self._choices):
            self._choices.append((player, before, len(self._owners), len(self._owners) + moves))
            self._owners += [player] * moves
        if self._choices[number][BEFORE] != before:
            raise InputError("CFR needs players who remember their own moves")
        return range(*self._choices[number][FIRST:])

    def leaf(self, sequences: Sequence[int], shown: Mapping[int, Shown]) -> int:
        """Add an end of the game, with the players who show a hand there."""
        self._leaves.append(sequences)
        self._shown.append([shown.get(player, Shown(0, 0, 0)) for player in range(self._players)])
        return len(self._leaves) - 1

    def tree(self) -> Tree:
        shown = np.array(self._shown).reshape(-1, len(Shown._fields))
        draws = shown[:, DRAWS]
        first_terms = np.cumsum(draws) - draws
        shown = np.column_stack([shown, np.cumsum(draws > 0) - 1, first_terms])
        places = np.arange(len(shown)).repeat(draws)
        sequences = shown[places, SEQUENCE] + np.arange(len(places)) - first_terms[places]
        return Tree(
            np.array(self._choices),
            np.array(self._leaves),
            shown.reshape(len(self._leaves), self._players, -1),
            np.array(self._owners),
            np.column_stack([places // self._players, sequences]),
        )


def normalized(tree: Tree, weights: Array) -> Array:
    """The strategy that makes each choice by these weights, or evenly where it has none."""
    strategy = np.array(weights, np.float32, order="C")
    strategy[: tree.players] = 1
    _normalize(tree.choices, strategy, np.empty_like(strategy[0]))
    return strategy


@kernel
def _normalize(choices: Array, strategy: Array, totals: Array) -> None:
    for choice in choices:
        even = np.float32(1 / (choice[STOP] - choice[FIRST]))
        totals[:] = 0
        for move in range(choice[FIRST], choice[STOP]):
            for kind in range(len(totals)):
                totals[kind] += strategy[move, kind]
        for move in range(choice[FIRST], choice[STOP]):
            shares = strategy[move]
            for kind in range(len(totals)):
                shares[kind] = shares[kind] / totals[kind] if totals[kind] > 0 else even


def best_moves(tree: Tree, values: Array) -> Array:
    """True for the move of the highest value at each choice. Of equal ones it is the first."""
    chosen = np.zeros(values.shape, bool)
    _choose_best(tree.choices, values, chosen)
    return chosen


@kernel
def _choose_best(choices: Array, values: Array, chosen: Array) -> None:
    for choice in choices:
        for kind in range(values.shape[1]):
            best = choice[FIRST]
            for move in range(best + 1, choice[STOP]):
                best = move if values[move, kind] > values[best, kind] else best
            chosen[best, kind] = True


@rule
def sampled_move(strategy: Array, choice: Array, bucket: int, key: int) -> int:
    """The place of a move among those of a choice. The strategy may have any scale."""
    total = 0.0
    for sequence in range(choice[FIRST], choice[STOP]):
        total += strategy[sequence, bucket]
    left, sequence = total * fraction(key), int(choice[FIRST])
    while sequence < choice[STOP] - 1 and left >= strategy[sequence, bucket]:
        left -= strategy[sequence, bucket]
        sequence += 1
    return sequence - int(choice[FIRST])
