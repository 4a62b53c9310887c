"""What each legal action is worth against `equilibrium`, by what its player can know.

The opponents hold the ranges that their public moves show. The player holds its real five cards,
and plays best from the next decision on. So the losses of a game's moves add up to what the
player gives away in it, compared with a best response.
"""

import functools
from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two import shapes
from card_agents.games.fifty_two.shapes import (
    PARTIAL_SHAPES,
    SHAPES,
    kept_of,
    sum_over_completions,
    totals_by_kept,
)
from card_agents.games.fifty_two.spots import MOVE_OF, read_spots
from card_agents.games.fifty_two.theory.cfr import Payoffs, Values
from card_agents.games.fifty_two.theory.hand import ends_of
from card_agents.games.fifty_two.theory.model import Model, one_game
from card_agents.games.fifty_two.theory.ranges import Deal, Ranges
from card_agents.games.fifty_two.theory.solutions import solution_for
from card_agents.games.fifty_two.theory.stages import pots_before_bets
from card_agents.games.fifty_two.theory.tree import (
    BEFORE,
    DRAW,
    DRAWS,
    FIRST,
    SEQUENCE,
    STOP,
    TERM,
    Tree,
    normalized,
)
from card_envs.cards import cards_of_ranks
from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.primitives import count, scratch
from card_envs.compiled.vectors import BLOCK, filled, load, total
from card_envs.games.fifty_two.actions import DISCARDS, PAT, WILD, discarded_by
from card_envs.games.fifty_two.options import MOST_DRAWN, Options
from card_envs.games.fifty_two.view import AT

# Every hand makes every move at least this often, so that any line has a range behind it.
TREMBLE = 1e-5
_HEADROOM = 2.0**90  # Chances are so many times too large, or a dozen trembles would round to 0.
_NEGLIGIBLE = 1e-8  # Later choices that come more rarely are left out.
_MOST_MOVES = MOST_DRAWN + 1  # At a choice.
_DISCARD_SIZES = np.bitwise_count(DISCARDS).astype(np.int64)
_FIRST_OF_SIZE = np.searchsorted(_DISCARD_SIZES, range(_MOST_MOVES + 1))
_DECISIONS_AT_ONCE = 2048


class Valued(NamedTuple):
    values: Array  # [decisions, actions]: antes from here to the game's end. NaN if not legal.
    off_path: Array  # The opponents have made moves that `equilibrium` does not make.


class _Outlook(NamedTuple):
    """What the opponents bring to a stage, for a player of each group and final level."""

    arrivals: Array  # [leaves, players, groups]
    wins: Array  # [terms, groups, levels]
    at_choices: Array  # [sequences, groups]: the chance that they come to the sequence's choice.
    off_path: Array  # Likewise: it is mostly by trembles that they come.


class _OwnTree(NamedTuple):
    """Each player's choices, linked from the sequence before them."""

    choices: Array
    following: Array  # The choices in the order of the sequences before them,
    firsts: Array  # and where those after each sequence begin.
    drawn: Array  # How many cards each sequence's last move draws.

    @classmethod
    def of(cls, tree: Tree) -> "_OwnTree":
        following = np.argsort(tree.choices[:, BEFORE], kind="stable")
        firsts = np.searchsorted(tree.choices[following, BEFORE], range(len(tree.owners) + 1))
        drawn = np.zeros(len(tree.owners), np.int64)
        for way in range(_MOST_MOVES):
            shown = tree.shown[tree.shown[..., DRAWS] > way]
            drawn[shown[:, SEQUENCE] + way] = shown[:, DRAW] + way
        return cls(tree.choices, following, firsts, drawn)


class ActionValues:
    def __init__(self, options: Options) -> None:
        self._stages, self._model = solution_for(options), Model(options)
        model = self._model
        self._later = model.course([self._stages.play_in(model)]).later
        self._groups, self._levels = len(model.deal.marks), model.deal.endings.shape[2]
        self._outlooks: dict[int, _Outlook] = {}
        self._ends = functools.lru_cache(256)(functools.partial(ends_of, model.hand, model.options))
        self._own_tree = _OwnTree.of(model.tree)
        # For each level: how many whole hands of that level hold a set of cards of each shape.
        self._holding = np.zeros((self._levels, SHAPES), np.int64)
        self._holding[model.showdown.level_of, np.arange(PARTIAL_SHAPES, SHAPES)] = 1
        for sums in self._holding:
            sum_over_completions(model.abstraction.wild_ranks, sums)

    def __call__(self, observations: Array, masks: Array, records: Array) -> Valued:
        """For decisions with the `features` observation. Of the records it reads only the bets."""
        options, rows = self._model.options, np.arange(len(masks))
        stages, starts = self._stages.find(observations, options)
        pots = pots_before_bets(records["pot"], records["bets_paid"].sum(axis=1), options.match_cap)
        hands = read_spots(observations, masks, options).hand
        groups = np.bitwise_count(hands & cards_of_ranks(self._model.abstraction.wild_ranks))
        # A move's place among those of its choice.
        places = np.cumsum(masks != 0, axis=1) - 1
        places[:, PAT:] = np.maximum(MOVE_OF[PAT:] - PAT, 0)

        values, off_path = np.zeros(masks.shape), np.zeros(len(masks), bool)
        kinds = np.column_stack([stages, pots.round(6), observations[:, AT.hands_left] == 1])
        kinds, kind_of = np.unique(kinds, axis=0, return_inverse=True)
        for number, (stage, pot, is_last) in enumerate(kinds.tolist()):
            outlook, own = self._outlook(int(stage)), rows[kind_of == number]
            later = self._model.no_edges if is_last else self._later
            sure, stakes = self._model.payoffs_of(self._ends(pot), later)
            worth = self._worth(outlook.arrivals, outlook.wins, Payoffs(sure / pot, stakes / pot))
            for some in np.array_split(own, -(-len(own) // _DECISIONS_AT_ONCE)):
                decisions = starts[some], groups[some], hands[some], places[some]
                values[some] = self._sums(outlook, worth, *decisions)
            chances = outlook.at_choices[starts[own], groups[own], None]
            values[own] *= pot / np.where(chances > 0, chances, np.nan)
            off_path[own] = outlook.off_path[starts[own], groups[own]]
        # The payoffs count from the hand's start, but bets that are paid are gone.
        values += (records["bets_paid"][rows, records["player"]] * records["bet_size"])[:, None]
        return Valued(np.where(masks != 0, values, np.nan), off_path)

    def _sums(
        self,
        outlook: _Outlook,
        worth: Array,
        starts: Array,
        groups: Array,
        hands: Array,
        places: Array,
    ) -> Array:
        """Each action's value, times the chance that the opponents come to its choice."""
        tree, groups = self._model.tree, groups.astype(np.int64)
        endings = np.empty((len(hands), len(DISCARDS), self._levels), np.float32)
        _find_endings(hands, self._model.abstraction.wild_ranks, self._holding, endings)
        choices = np.searchsorted(tree.choices[:, FIRST], starts)
        room = np.empty(len(tree.owners), np.float32), np.empty(len(tree.owners), np.int64)
        by_move = np.zeros((len(hands), _MOST_MOVES), np.float32)
        decisions = choices, groups, endings
        _play_best(self._own_tree, worth, outlook.at_choices, *decisions, *room, by_move)
        sums = np.take_along_axis(by_move, np.clip(places, 0, _MOST_MOVES - 1), axis=1)
        # A draw is its player's last move, and each discard has endings of its own.
        draws = np.minimum(starts[:, None] + _DISCARD_SIZES, len(tree.owners) - 1)
        sums[:, PAT:WILD] = (worth[draws, groups[:, None]] * endings).sum(axis=2)
        return sums

    def _worth(self, arrivals: Array, wins: Array, payoffs: Payoffs) -> Array:
        """[sequences, groups, levels]: what the leaves right after each sequence pay."""
        worth = np.zeros((len(self._model.tree.owners), *wins.shape[1:]), np.float32)
        _add_leaves(self._model.tree, *payoffs, arrivals, wins, worth)
        return worth

    def _outlook(self, stage: int) -> _Outlook:
        if stage not in self._outlooks:
            strategy = normalized(self._model.tree, self._stages.strategies[stage])
            *_, on_path = self._facing(strategy)
            arrivals, wins, at_choices = self._facing(
                normalized(self._model.tree, np.maximum(strategy, TREMBLE))
            )
            self._outlooks[stage] = _Outlook(arrivals, wins, at_choices, on_path < at_choices / 2)
        return self._outlooks[stage]

    def _facing(self, strategy: Array) -> tuple[Array, Array, Array]:
        tree, deal, shape = self._model.tree, self._model.deal, (self._groups, self._levels)
        # A player whose type is its number of wild cards, and the level with which it will end.
        groups, levels = np.indices(shape).reshape(2, -1)
        endings = np.tile(np.eye(self._levels)[levels], (len(deal.endings), 1, 1))
        known = Deal.of(
            np.ones(len(groups)), groups, deal.marks, deal.coupling * _HEADROOM, endings
        )
        ranges = Ranges(tree, deal, strategy)
        wins = ranges.wins_of(known).reshape(-1, *shape)

        paying_one = Payoffs(np.ones(tree.leaves.shape), np.zeros(tree.leaves.shape))
        chances = Values(tree, deal._replace(priors=np.zeros(self._groups, np.float32)))
        chances.replace(self._worth(ranges.arrivals, wins, paying_one)[..., 0])
        for player in range(tree.players):
            chances.respond(player)
        return ranges.arrivals, wins, chances.table


@functools.lru_cache(maxsize=1)
def values_for(options: Options) -> ActionValues:
    return ActionValues(options)


def action_values_for(options: Options) -> ActionValues:
    return values_for(one_game(options))


@kernel
def _find_endings(hands: Array, wild_ranks: int, holding: Array, endings: Array) -> None:
    """For each hand and each discard, the chance to end with each level."""
    totals, keeps = scratch(), scratch()
    for row in range(len(hands)):
        for draw in range(len(DISCARDS)):
            keeps[draw] = kept_of(hands[row], discarded_by(PAT + draw, hands[row], wild_ranks))
        for level in range(len(holding)):
            totals_by_kept(hands[row], wild_ranks, holding[level], totals)
            for draw in range(len(DISCARDS)):
                ways = shapes.DRAWS[count(DISCARDS[draw])]
                endings[row, draw, level] = totals[keeps[draw]] / ways


@kernel
def _add_leaves(
    tree: Tree, sure: Array, stakes: Array, arrivals: Array, wins: Array, worth: Array
) -> None:
    for leaf in range(len(tree.leaves)):
        for player in range(tree.leaves.shape[1]):
            shown, stake = tree.shown[leaf, player], np.float32(stakes[leaf, player])
            for group in range(worth.shape[1]):
                paid = np.float32(sure[leaf, player]) * arrivals[leaf, player, group]
                if not shown[DRAWS]:
                    row = worth[tree.leaves[leaf, player], group]
                    for level in range(len(row)):
                        row[level] += paid
                for way in range(shown[DRAWS]):
                    row, won = worth[shown[SEQUENCE] + way, group], wins[shown[TERM] + way, group]
                    for level in range(len(row)):
                        row[level] += paid + stake * won[level]


@kernel
def _play_best(
    own: _OwnTree,
    worth: Array,
    at_choices: Array,
    starts: Array,
    groups: Array,
    endings: Array,
    values: Array,
    queue: Array,
    by_move: Array,
) -> None:
    """The value of each move at the choices `starts`, with the best moves and discards after it."""
    choices = own.choices
    for row in range(len(starts)):
        queue[0], size, done, group = starts[row], 1, 0, groups[row]
        least = _NEGLIGIBLE * at_choices[choices[queue[0], FIRST], group]
        while done < size:
            for sequence in range(choices[queue[done], FIRST], choices[queue[done], STOP]):
                drawn = own.drawn[sequence]
                values[sequence] = _with_best_discard(worth[sequence, group], endings[row], drawn)
                for place in range(own.firsts[sequence], own.firsts[sequence + 1]):
                    queue[size] = own.following[place]
                    size += at_choices[choices[queue[size], FIRST], group] > least
            done += 1
        for place in range(size - 1, 0, -1):
            choice, best = choices[queue[place]], -np.inf
            for sequence in range(choice[FIRST], choice[STOP]):
                best = max(best, values[sequence])
            values[choice[BEFORE]] += best
        for sequence in range(choices[queue[0], FIRST], choices[queue[0], STOP]):
            by_move[row, sequence - choices[queue[0], FIRST]] = values[sequence]


@rule
def _with_best_discard(by_level: Array, endings: Array, drawn: int) -> float:
    best = -np.inf
    for draw in range(_FIRST_OF_SIZE[drawn], _FIRST_OF_SIZE[drawn + 1]):
        sums = filled(0, np.float32)
        for level in range(0, len(by_level), BLOCK):
            sums = sums + load(by_level, level) * load(endings[draw], level)
        best = max(best, total(sums))
    return best
