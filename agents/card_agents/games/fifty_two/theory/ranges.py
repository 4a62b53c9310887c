"""What each player holds at each leaf of a tree, and so the chance to get there and to win.

Each player is dealt one of a few *types*, and all are worked on at once. The types are independent,
but for their *marks*: a deal's chance is the product of its types' priors, times a coupling that
depends on the sum of their marks. In Fifty-Two a mark counts the wild cards.
"""

from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.theory.tree import (
    BEFORE,
    DRAW,
    DRAWS,
    FIRST,
    HAND,
    PLAYER,
    SEQUENCE,
    STOP,
    TERM,
    Tree,
)
from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.vectors import BLOCK, filled, load, store, total
from card_envs.games.fifty_two.options import MOST_PLAYERS

_AT, _BELOW = range(2)


def _tie_breaks() -> Array:
    """Equal levels are settled by lot. Gauss's points and weights integrate over it exactly."""
    table = np.zeros((MOST_PLAYERS + 1, (MOST_PLAYERS + 1) // 2, 2), np.float32)
    for hands in range(1, MOST_PLAYERS + 1):
        points, weights = np.polynomial.legendre.leggauss((hands + 1) // 2)
        table[hands, : len(points)] = np.column_stack([points + 1, weights]) / 2
    return table


_TIE_BREAKS = _tie_breaks()


class Deal(NamedTuple):
    priors: Array
    groups: Array  # Of each type. The types of a group have one mark.
    marks: Array  # Of each group.
    coupling: Array  # By the sum of the marks, which lies below 32.
    endings: Array  # [draws, types, levels]: the chance of each level of strength, weakest first.

    @classmethod
    def of(
        cls, priors: Array, groups: Array, marks: Array, coupling: Array, endings: Array
    ) -> "Deal":
        """With the types and sizes that the kernels take."""
        endings = np.pad(endings, ((0, 0), (0, 0), (0, -endings.shape[2] % BLOCK)))
        whole = (np.array(each, np.int64) for each in (groups, marks))
        reals = (np.array(each, np.float32, order="C") for each in (coupling, endings))
        return cls(np.array(priors, np.float32), *whole, *reals)


class Chances(NamedTuple):
    """What a strategy for all players leads to."""

    arrivals: Array  # [leaves, players, groups]: that the others come there, if the player does.
    wins: Array  # [terms, types]: that they come, and that the player wins the showdown.
    reached: Array  # Of each leaf.
    won: Array  # [leaves, players]: that it is reached, and that the player wins its showdown.


class Ranges:
    """The ranges of one strategy for all players. `follow` and `face` keep them up to date."""

    def __init__(self, tree: Tree, deal: Deal, strategy: Array) -> None:
        self.tree, self.deal = tree, deal
        (_, types, levels), groups = deal.endings.shape, len(deal.marks)
        hands = np.count_nonzero(tree.shown[..., DRAWS])
        self.reach = np.zeros((len(tree.owners), types), np.float32)  # With the priors.
        self.reach[: tree.players] = deal.priors
        self.arrivals = np.zeros((*tree.leaves.shape, groups), np.float32)
        self.wins = np.zeros((len(tree.terms), types), np.float32)
        self._masses = np.zeros((len(tree.owners), groups), np.float32)
        self._levels = np.zeros((hands, 2, groups, levels), np.float32)
        self._at_leaves = np.unique(tree.leaves)
        for player in range(tree.players):
            self.follow(player, strategy)

    def follow(self, player: int, strategy: Array) -> None:
        """Take this as the player's strategy."""
        about = self._at_leaves, self.reach, self._masses, self._levels
        _follow(self.tree, self.deal, player, strategy, *about)

    def face(self, player: int) -> None:
        """Work out the player's `arrivals` and `wins`, from the others' strategies."""
        self._face_as(self.deal, player, self.wins)

    def wins_of(self, hands: Deal) -> Array:
        """Face every player, who holds a type of this other deal. Its groups must be the same."""
        wins = np.zeros((len(self.tree.terms), len(hands.priors)), np.float32)
        for player in range(self.tree.players):
            self._face_as(hands, player, wins)
        return wins

    def _face_as(self, deal: Deal, player: int, wins: Array) -> None:
        room = np.zeros((3, 2 * BLOCK, BLOCK), np.float32)
        _face(self.tree, deal, player, self._masses, self._levels, room, self.arrivals, wins)

    def chances(self) -> Chances:
        tree = self.tree
        reached = (self._masses[tree.leaves[:, 0]] * self.arrivals[:, 0]).sum(axis=1, dtype=float)
        leaves, sequences = tree.terms.T
        won = np.zeros(tree.leaves.shape)
        by_term = np.einsum("ij,ij->i", self.reach[sequences], self.wins)
        np.add.at(won, (leaves, tree.owners[sequences]), by_term)
        return Chances(self.arrivals, self.wins, reached, won)


def chances_of(tree: Tree, deal: Deal, strategy: Array) -> Chances:
    ranges = Ranges(tree, deal, strategy)
    for player in range(tree.players):
        ranges.face(player)
    return ranges.chances()


@kernel
def _follow(
    tree: Tree,
    deal: Deal,
    player: int,
    strategy: Array,
    at_leaves: Array,
    reach: Array,
    masses: Array,
    levels: Array,
) -> None:
    types = len(deal.priors)
    for choice in tree.choices:
        if choice[PLAYER] == player:
            before = reach[choice[BEFORE]]
            for sequence in range(choice[FIRST], choice[STOP]):
                after, shares = reach[sequence], strategy[sequence]
                for kind in range(types):
                    after[kind] = before[kind] * shares[kind]
    for sequence in at_leaves:
        if tree.owners[sequence] == player:
            masses[sequence] = 0
            for kind in range(types):
                if reach[sequence, kind]:
                    masses[sequence, deal.groups[kind]] += reach[sequence, kind]
    for leaf in range(len(tree.leaves)):
        shown = tree.shown[leaf, player]
        if shown[DRAWS] and _holds_any(masses[tree.leaves[leaf, player]]):
            _spread_over_levels(deal, shown, reach, levels[shown[HAND]])


@rule
def _holds_any(values: Array) -> bool:
    held = False
    for value in values:
        held |= value != 0
    return held


@rule
def _spread_over_levels(deal: Deal, shown: Array, reach: Array, levels: Array) -> None:
    for group in range(len(deal.marks)):
        for start in range(0, levels.shape[2], BLOCK):
            store(levels[_AT, group], start, filled(0, np.float32))
    for way in range(shown[DRAWS]):
        masses, endings = reach[shown[SEQUENCE] + way], deal.endings[shown[DRAW] + way]
        for kind in range(len(masses)):
            if masses[kind]:
                row = levels[_AT, deal.groups[kind]]
                for start in range(0, len(row), BLOCK):
                    store(row, start, load(row, start) + load(endings[kind], start) * masses[kind])
    for level in range(1, levels.shape[2]):
        for group in range(len(deal.marks)):
            levels[_BELOW, group, level] = (
                levels[_BELOW, group, level - 1] + levels[_AT, group, level - 1]
            )


@rule
def _sum_out(deal: Deal, masses: Array, coupling: Array) -> None:
    """Leave the coupling as it is for the other players, once this one's mark is summed over."""
    left = filled(0, np.float32)
    for group in range(len(masses)):
        left = left + load(coupling, deal.marks[group]) * masses[group]
    store(coupling, 0, left)


@kernel
def _face(
    tree: Tree,
    deal: Deal,
    player: int,
    masses: Array,
    levels: Array,
    room: Array,
    arrivals: Array,
    wins: Array,
) -> None:
    coupling, players = room[0].reshape(-1), tree.leaves.shape[1]
    for leaf in range(len(tree.leaves)):
        sequences, shown = tree.leaves[leaf], tree.shown[leaf]
        arrivals[leaf, player] = 0
        others_come = True
        for other in range(players):
            others_come &= other == player or _holds_any(masses[sequences[other]])
        if not others_come:
            continue
        for marks in range(len(deal.coupling)):
            coupling[marks] = deal.coupling[marks]
        for other in range(players):
            if other != player and not shown[other, DRAWS]:
                _sum_out(deal, masses[sequences[other]], coupling)
        if shown[player, DRAWS]:
            for start in range(0, levels.shape[3], BLOCK):
                _beat(deal, player, shown, levels, start, coupling, room[1], room[2])
                _add_wins(deal, shown[player], start, room[2], wins)
        for other in range(players):
            if other != player and shown[other, DRAWS]:
                _sum_out(deal, masses[sequences[other]], coupling)
        for group in range(len(deal.marks)):
            arrivals[leaf, player, group] = coupling[deal.marks[group]]


@rule
def _beat(
    deal: Deal,
    player: int,
    shown: Array,
    levels: Array,
    start: int,
    coupling: Array,
    by_marks: Array,
    beaten: Array,
) -> None:
    """For each group and a block of levels: the chance that all others show a weaker hand."""
    hands, groups = 0, len(deal.marks)
    for other in range(len(shown)):
        hands += shown[other, DRAWS] > 0
    for group in range(groups):
        store(beaten[group], 0, filled(0, np.float32))
    for point in range((hands + 1) // 2):
        lot, weight = _TIE_BREAKS[hands, point, 0], _TIE_BREAKS[hands, point, 1]
        for marks in range(len(deal.coupling)):
            store(by_marks[marks], 0, filled(coupling[marks], np.float32))
        for other in range(len(shown)):
            if other != player and shown[other, DRAWS]:
                at, below = levels[shown[other, HAND], _AT], levels[shown[other, HAND], _BELOW]
                for marks in range(len(deal.coupling)):
                    left = filled(0, np.float32)
                    for group in range(groups):
                        weaker = load(below[group], start) + load(at[group], start) * lot
                        left = left + weaker * load(by_marks[marks + deal.marks[group]], 0)
                    store(by_marks[marks], 0, left)
        for group in range(groups):
            more = load(by_marks[deal.marks[group]], 0) * weight
            store(beaten[group], 0, load(beaten[group], 0) + more)


@rule
def _add_wins(deal: Deal, shown: Array, start: int, beaten: Array, wins: Array) -> None:
    for way in range(shown[DRAWS]):
        row, endings = wins[shown[TERM] + way], deal.endings[shown[DRAW] + way]
        for kind in range(len(row)):
            chance = total(load(endings[kind], start) * load(beaten[deal.groups[kind]], 0))
            row[kind] = row[kind] + chance if start else chance
