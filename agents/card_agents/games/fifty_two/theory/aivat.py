"""AIVAT (Burch and others, 2018): how much of a player's chips came by luck.

Each deal, mixed move and draw adds what it turned out to be worth, less what it was worth
beforehand. The model values them, with a stand-in for each agent. Every such term has a mean of 0
whatever the values are, so poor values take away less noise, and add no bias.
"""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from card_agents.agent.base import Agent, Policy, adapted
from card_agents.agent.raw_games import OnFeatures
from card_agents.games.fifty_two.reference_opponents import Bluffer
from card_agents.games.fifty_two.spots import MOVE_OF, MOVES
from card_agents.games.fifty_two.theory.buckets import hand_numbers
from card_agents.games.fifty_two.theory.model import Model, Play, why_unsolved
from card_agents.games.fifty_two.theory.outlook import Cases, TableModel, locate, outlooks
from card_agents.games.fifty_two.theory.probing import is_built_in, probe
from card_agents.games.fifty_two.theory.ranges import Chances, chances_of
from card_agents.games.fifty_two.theory.redealing import branches, luck_of_draws, random_deals
from card_agents.games.fifty_two.theory.solutions import is_at_hand, solution_for
from card_agents.games.fifty_two.theory.stages import StagePolicy, nearest_stages, pots_before_bets
from card_agents.games.fifty_two.theory.tree import normalized
from card_envs.compiled import Array
from card_envs.compiled.records import taken
from card_envs.errors import InputError
from card_envs.games.fifty_two import GAME
from card_envs.games.fifty_two.actions import PAT
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import DRAW

_OTHER_DEALS = 32  # Their mean stands for what a deal is worth beforehand.
_POTS = np.array([1, 2, 3, 5, 10])  # Those that the agents are asked about, in first pots.
_RUNAWAY = 40  # A mean pot, likewise.
_DEALS, _MOVES, _DRAWS = range(-103, -100)  # Branches of a game's key that it never uses.


def require_model(options: Options) -> None:
    if reason := why_unsolved(options):
        raise InputError(f"aivat cannot value these games: {reason}")


def _stand_in(agent: Agent, options: Options) -> Policy:
    """A user's code is asked nothing. It is valued as if it played like one of our agents."""
    own = agent._reader if isinstance(agent, OnFeatures) else adapted(agent, options)
    if is_built_in(own):
        return own
    if not is_at_hand(options):
        return Bluffer(GAME, options, 0)
    return StagePolicy(solution_for(options), options, 0)


class Aivat:
    """Measures the luck of a table's first agent. The others sit to its left, in their order."""

    def __init__(self, agents: Sequence[Agent], options: Options) -> None:
        require_model(options)
        options = replace(options, observation="features")
        self._model = model = Model(options)
        # A player who sees its partner's new cards knows a part of the stock when it discards.
        self._values_draws = not any(agent.shares_cards for agent in agents)
        pots = np.unique(self._numbers(model.players * _POTS))
        self._pots, self._last = model.pots[pots], np.full(len(pots), options.max_hands == 1)

        distinct = list({id(agent): agent for agent in agents}.values())
        self._seating = np.array([distinct.index(agent) for agent in agents])
        self._strategies = np.array([self._strategies_of(each, options, pots) for each in distinct])
        positions = range(model.players if len(distinct) > 1 else 1)
        course = model.course([self._play(position) for position in positions])
        # Where the pot runs away, so would any error in an agent's stages.
        mean_pot = np.average(model.pots, weights=course.visits.sum(axis=0))
        later = model.no_edges if mean_pot > _RUNAWAY * model.players else course.later
        payoffs = [model.payoffs(pot, later) for pot in range(len(model.pots))]
        sure, stakes = map(np.array, zip(*payoffs, strict=True))
        endings = model.deal.endings
        weaker = np.cumsum(endings, axis=2) - endings / 2
        self._table = TableModel(self._strategies, self._seating, sure, stakes, endings, weaker)

    def _strategies_of(self, agent: Agent, options: Options, pots: Array) -> Array:
        wanted = [*zip(pots.tolist(), self._last.tolist(), strict=True)]
        stages = probe(_stand_in(agent, options), options, self._model, wanted)
        tables: Array = stages.strategies[stages.nearest(self._pots, self._last)]
        return np.ascontiguousarray(tables[..., stages.buckets_for(self._model.table)])

    def _numbers(self, pots: Array) -> Array:
        """Those of the model's nearest pots."""
        numbers: Array = np.abs(np.log(pots[:, None] / self._model.pots)).argmin(axis=1)
        return numbers

    def _stages(self, pots: Array) -> Array:
        return nearest_stages(self._pots, self._last, pots, self._last[0])

    def _play(self, position: int) -> Play:
        """The table's play with the player in this position."""
        model, owners = self._model, self._model.tree.owners
        agents = self._seating[(owners - position) % model.players]

        @functools.cache
        def chances(stage: int) -> Chances:
            strategy = self._strategies[agents, stage, np.arange(len(owners))]
            return chances_of(model.tree, model.deal, normalized(model.tree, strategy))

        return lambda pot, last: chances(int(self._stages(model.pots[pot])))

    def __call__(
        self, games: Array, seats: Array, actions: Array, probabilities: Array | None
    ) -> Array:
        """These seats' luck in one decision of each game, and in the deal or draws around it."""
        luck, (cases, scales) = np.zeros(len(games)), self._cases(games, seats)
        if (rows := np.flatnonzero(cases.nodes == 0)).size:
            keys = branches(branches(games["key"][rows], _DEALS), games["hands_played"][rows])
            luck[rows] += self._of_deals(_chosen(cases, rows), keys)
        if probabilities is not None:
            by_move = _by_move(probabilities, self._model.hand.children[cases.nodes] >= 0)
            rows = np.flatnonzero(np.count_nonzero(by_move, axis=1) > 1)
            movers = self._positions(games, games["player"])[rows]
            about = movers, MOVE_OF[actions[rows]], by_move[rows]
            luck[rows] += self._of_moves(_chosen(cases, rows), *about)
        luck *= scales
        if not self._values_draws:
            return luck

        is_last_draw = (games["phase"] == DRAW) & (np.bitwise_count(games["waiting"]) == 1)
        rows = np.flatnonzero(is_last_draw & (games["in_hand"] >> seats & 1 == 1))
        keys = branches(branches(games["key"][rows], _DRAWS), games["hands_played"][rows])
        of_draws = np.empty(len(rows))
        luck_of_draws(taken(games, rows), seats[rows], actions[rows], keys, of_draws)
        luck[rows] += of_draws
        return luck

    def _positions(self, games: Array, seats: Array) -> Array:
        positions: Array = (seats.astype(np.int64) - games["dealer"] - 1) % self._model.players
        return positions

    def _cases(self, games: Array, seats: Array) -> tuple[Cases, Array]:
        """With how much more is at stake in each than in the nearest of the model's pots."""
        model, cap = self._model, self._model.options.match_cap
        pots = pots_before_bets(games["pot"], games["bets_paid"].sum(axis=1), cap)
        stages, (nodes, drawn) = self._stages(pots), np.empty((2, len(games)), np.int64)
        locate(model.hand.children, games, nodes, drawn)
        order = (games["dealer"][:, None] + 1 + np.arange(model.players)) % model.players
        buckets = model.table[hand_numbers(np.take_along_axis(games["dealt"], order, axis=1))]
        keys = branches(branches(games["key"], _MOVES), games["steps"])
        numbers, positions = self._numbers(pots), self._positions(games, seats)
        cases = Cases(stages, numbers, positions, nodes, drawn, buckets, keys)
        return cases, pots / model.pots[numbers] if cap is None else np.ones(len(games))

    def _of_deals(self, cases: Cases, keys: Array) -> Array:
        """The other deals are the same from every seat, so that their noise cancels there too."""
        model, size = self._model, len(keys)
        others = _chosen(cases, np.arange(size).repeat(_OTHER_DEALS))
        keys = branches(keys.repeat(_OTHER_DEALS), np.tile(np.arange(_OTHER_DEALS), size))
        buckets = model.table[hand_numbers(random_deals(keys, model.players, 0)[0])]
        others = others._replace(buckets=buckets, keys=branches(keys, _MOVES))
        usual = outlooks(model.hand, self._table, others).reshape(size, -1).mean(axis=1)
        luck: Array = outlooks(model.hand, self._table, cases) - usual
        return luck

    def _of_moves(self, cases: Cases, movers: Array, made: Array, shares: Array) -> Array:
        hand, (rows, moves) = self._model.hand, np.nonzero(shares)
        before = _chosen(cases, rows)
        after = before._replace(
            nodes=hand.children[before.nodes, moves],
            drawn=before.drawn | np.maximum(moves - PAT, 0) << 2 * movers[rows],
        )
        surprises = (moves == made[rows]) - shares[rows, moves]
        return np.bincount(rows, surprises * outlooks(hand, self._table, after), len(made))


def _by_move(probabilities: Array, legal: Array) -> Array:
    """They are checked, since the moves that they give weight are looked up in compiled code."""
    if np.shape(probabilities) != (shape := (len(legal), len(MOVE_OF))):
        raise InputError(f"aivat needs an agent's probabilities in the shape {shape}")
    shares = np.asarray(probabilities, float) @ np.eye(MOVES)[MOVE_OF] * legal
    totals = shares.sum(axis=1, keepdims=True)
    if not (np.all(np.greater_equal(probabilities, 0)) and np.allclose(totals, 1, atol=1e-3)):
        raise InputError("aivat needs an agent's probabilities to sum to 1 over its legal actions")
    checked: Array = shares / totals
    return checked


def _chosen(cases: Cases, rows: Array) -> Cases:
    return Cases(*(each[rows] for each in cases))
