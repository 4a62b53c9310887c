"""The search: each candidate is tried in the same worlds, and sequential halving picks one.

It knows no game. A game's subclass may bring macro moves, a heuristic for the rollouts, another
value for the leaves, and its own way to draw the worlds. At a table, a trained policy can play the
rollouts instead.
"""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.heuristic import Heuristic
from card_agents.agent.turn import Turn, plain_turn
from card_agents.search.exact.solver import NODES, scoring_progress
from card_agents.search.halving import Sample, best_candidate
from card_agents.search.leaves import LeafValue, Rollouts
from card_agents.search.planner import Decision, Plan, Planner, decision_of
from card_agents.search.policy_rollouts import games_like, moves_of, roll_out
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch, scramble
from card_envs.compiled.primitives import copy_record, scratch
from card_envs.engine.actions import is_legal
from card_envs.engine.inputs import read_seed
from card_envs.engine.sim import sim_for
from card_envs.games import Game
from card_envs.options import Kind, Options

_END = -1  # It fills a plan's row after the last action.
_CONFIDENCE_IN_A_POLICY = 1.0
_FEWEST_FITTING_WORLDS = 16  # Fewer would tell less than a shuffle does.


# Fills an array with the worlds from a number up, and gives the nodes that it spent. A number
# always stands for the same world.
WorldSource = Callable[[int, Array], int]


class _Loops(NamedTuple):
    resample: Callable[..., int]
    follow: Callable[..., None]


@functools.cache
def _loops_for(definition: Game) -> _Loops:
    sim = sim_for(definition)

    @kernel
    def resample(root: Array, key: int, first_number: int, worlds: Array) -> int:
        for index in range(len(worlds)):
            copy_record(worlds[index], root[0])
            sim.resample(worlds[index], int(root[0].player), branch(key, first_number + index))
        return 0

    @kernel
    def follow(worlds: Array, plans: Array, leaves: Array) -> None:
        """A plan ends early in a world where a card that it turned up makes the rest illegal."""
        legal, no_history = scratch(), scratch()[:0]
        for world in range(len(worlds)):
            for candidate in range(len(plans)):
                leaf = leaves[world, candidate]
                copy_record(leaf, worlds[world])
                for action in plans[candidate]:
                    if action == _END:
                        break
                    sim.legal_actions(leaf, no_history, legal)
                    if not is_legal(legal, action):
                        break
                    sim.play(leaf, action)
                    leaf.steps += 1

    return _Loops(resample, follow)


def _in_turn(games: Array, first_number: int, worlds: Array) -> int:
    """A `WorldSource` of games that are at hand."""
    worlds[:] = games[np.arange(first_number, first_number + len(worlds)) % len(games)]
    return 0


class Trials:
    """Tries the candidates of one decision, in worlds that no earlier sample has used."""

    def __init__(
        self, game: Game, decision: Decision, candidates: list[Plan], source: WorldSource
    ) -> None:
        longest = max(map(len, candidates))
        rows = [plan + [_END] * (longest - len(plan)) for plan in candidates]
        self._plans, self._follow = np.array(rows, np.int64), _loops_for(game).follow
        self._root, self._source, self._drawn = decision.records[0], source, 0

    def sample(self, leaf_value: LeafValue, alive: Array, size: int) -> Sample:
        worlds = np.empty(size, self._root.dtype)
        spent = self._source(self._drawn, worlds)
        self._drawn += size
        leaves = np.empty((size, len(alive)), worlds.dtype)
        self._follow(worlds, self._plans[alive], leaves)
        values, nodes = leaf_value(leaves, int(self._root.player))
        return Sample(values, spent + leaves.size + nodes)


class Search(Planner):
    """By default it has every legal action, random rollouts, and worlds as a shuffle gives them."""

    settings: ClassVar[dict[str, Kind]] = {"nodes": NODES}
    default_nodes: ClassVar[int] = 20_000
    heuristic_class: ClassVar[type[Heuristic] | None] = None
    # Its `candidates` may have several actions or none, and see to it that nothing loops.
    has_macro_moves: ClassVar[bool] = False
    # See `best_candidate`.
    confidence: float = 0.0
    takes_a_policy: ClassVar[bool] = True
    policy: Agent | None = None  # It takes the heuristic's place.

    def __init__(self, game: Game, options: Options, seed: int, nodes: int | None = None) -> None:
        super().__init__(game, options, seed)
        self.nodes = nodes or self.default_nodes

    def follow(self, policy: Agent) -> None:
        """Let this policy play the rollouts, and keep its move unless another is clearly better."""
        self.policy, self.confidence = policy, _CONFIDENCE_IN_A_POLICY

    def candidates(self, decision: Decision) -> list[Plan]:
        """The plans to compare. The first wins ties: it is the policy's or heuristic's move."""
        actions = np.flatnonzero(decision.mask).tolist()
        if (adviser := self.policy or self.heuristic) and len(actions) > 1:
            adviser.random = self.random
            turn = plain_turn(decision.observation[None], decision.mask[None])
            advised = moves_of(adviser, turn)[0]
            actions.sort(key=lambda action: bool(action != advised))
        return [[action] for action in actions]

    def lies_open(self, game: Any) -> bool:
        """Whether a solitaire's record has no hidden card, and no shuffle to come."""
        return False

    def prepare(self, decision: Decision) -> None:
        """Change the decision's record to what `leaf_value` expects."""

    def world_source(self, decision: Decision, key: int) -> WorldSource:
        is_small = self.game.facts(self.options).all_deals is not None
        if self.policy and is_small and decision.records[0].steps:
            fitting = games_like(decision, self.policy, self.nodes)
            if len(fitting) >= _FEWEST_FITTING_WORLDS:
                return functools.partial(_in_turn, fitting)
        # In a solitaire, a win alone would tell too few rollouts apart.
        root = scoring_progress(self.game, decision.records)
        return functools.partial(_loops_for(self.game).resample, root, key)

    @functools.cached_property
    def leaf_value(self) -> LeafValue:
        return Rollouts(self.game, self.options, self.heuristic)

    @functools.cached_property
    def heuristic(self) -> Heuristic | None:
        kind = self.heuristic_class
        return kind(self.game, self.options, self.seed) if kind else None

    @functools.cached_property
    def fallback(self) -> Agent:
        return self.heuristic or super().fallback

    def play(self, turn: Turn) -> Array:
        if self.has_macro_moves:
            return super().play(turn)
        decisions = (decision_of(turn, row) for row in range(len(turn.masks)))
        return np.array([self.plan(decision)[0] for decision in decisions], np.int64)

    def plan(self, decision: Decision) -> Plan:
        candidates = self.candidates(decision)
        if len(candidates) < 2:
            return candidates[0] if candidates else []
        trials = self.trials(decision, candidates)
        value = self.leaf_value
        if self.policy:
            value = functools.partial(roll_out, self.policy, value)
        sample = functools.partial(trials.sample, value)
        return candidates[best_candidate(len(candidates), sample, self.nodes, self.confidence)]

    def trials(self, decision: Decision, candidates: list[Plan]) -> Trials:
        key = branch(scramble(read_seed(self.seed)), int(decision.records[0].steps))
        return Trials(self.game, decision, candidates, self.world_source(decision, key))
