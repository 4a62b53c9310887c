"""A solitaire's search on a value network.

A beam finds the best lines up to the next new card. If the budget allows, they are then tried in
resampled worlds: first up to the card after that, and the closest rivals further still.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from card_agents.agent import Agent
from card_agents.networks.players import ValuePlayer
from card_agents.networks.value.network import Network
from card_agents.networks.value.valuer import Valuer
from card_agents.search.beam import ROOT, Beam, Shape, beam_for, line_to, new_beam
from card_agents.search.exact.moves import Method
from card_agents.search.exact.solver import DEFAULT_MEMORY, MEMORY, NODES, Solver
from card_agents.search.halving import best_candidate
from card_agents.search.leaves import LeafValue, in_slices
from card_agents.search.planner import Decision, Plan, winning_plan
from card_agents.search.search import Search, Trials
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch
from card_envs.engine.actions import read_mask
from card_envs.games import Game
from card_envs.games.shared.macro_moves import action_of, length_of
from card_envs.options import Kind, Options

_SURE = 0.99  # In a world, a position of this value is not searched any further.
_LONGEST_BEAM = 1 << 17  # In nodes, so that Ctrl-C is heard.


class Line(NamedTuple):
    plan: Plan
    value: float


class _Loops(NamedTuple):
    find_lines: Callable[..., tuple[int, int]]
    look_ahead: Callable[..., tuple[int, int]]


@functools.cache
def _loops_for(beams: Any) -> _Loops:
    @kernel
    def find_lines(
        beam: Beam, network: Network, shape: Shape, mask: Array, history: Array
    ) -> tuple[int, int]:
        legal = scratch()
        read_mask(mask, legal)
        ends, rated = beams.search(beam, network, shape, legal, history)
        return ends, rated

    @kernel
    def look_ahead(
        leaves: Array,
        values: Array,
        enough: int,
        beam: Beam,
        network: Network,
        shape: Shape,
        depth: int,
    ) -> tuple[int, int]:
        nodes = 0
        for index in range(len(leaves)):
            values[index], cost = beams.look_ahead(leaves[index], beam, network, shape, depth)
            nodes += cost
            if nodes >= enough:
                return index + 1, nodes
        return len(leaves), nodes

    return _Loops(find_lines, look_ahead)


class ValueSearch(Search):
    """As it stands it serves any solitaire. A game may add a solver, and better worlds."""

    settings: ClassVar[dict[str, Kind]] = {"nodes": NODES, "memory": MEMORY}
    has_macro_moves = True
    method: ClassVar[Method | None] = None
    solver_nodes: ClassVar[int] = 500_000  # The least that its solver gets.
    width, lines, inner_width, margin, depth, head_start, second_margin = 32, 8, 4, 0.25, 3, 64, 0.1

    def __init__(
        self,
        game: Game,
        options: Options,
        seed: int,
        valuer: Valuer,
        nodes: int | None = None,
        memory: int = DEFAULT_MEMORY,
    ) -> None:
        super().__init__(game, options, seed, nodes)
        self.valuer, self.memory = valuer, memory

    def hides_nothing(self, game: Any) -> bool:
        """Whether the solver's line in this record holds in every world."""
        return False

    def worlds_in_a_set(self, game: Any) -> int:
        """How many worlds the first look takes."""
        return 16

    def leaf_value(self, options: Options) -> LeafValue:
        return self._looking_ahead(self.depth)

    @functools.cached_property
    def fallback(self) -> Agent:
        return ValuePlayer(self.game, self.options, self.seed, self.valuer)

    @functools.cached_property
    def solver(self) -> Solver:
        assert self.method is not None  # Only a game with one says that it hides nothing.
        return Solver(self.game, self.method, max(self.nodes, self.solver_nodes), self.memory)

    def plan(self, decision: Decision) -> Plan:
        if self.hides_nothing(decision.records[0]) and (won := winning_plan(self.solver, decision)):
            return won
        decision = decision._replace(records=self.valuer.as_in_training(decision.records.copy()))
        lines, spent = self.best_lines(decision)
        if not lines:
            return []
        best = lines[0].value
        # What a decision can win or lose shrinks as the game's result becomes clear.
        doubt = 2 * math.sqrt(best * (1 - best))
        rivals = [line for line in lines if line.value > best - self.margin * doubt]
        if (
            len(rivals) < 2
            or doubt < self.least_doubt
            or not self._beam.shows[self._beam.ends[: len(rivals)]].any()
        ):
            return lines[0].plan
        trials = self.trials(decision, [line.plan for line in rivals])
        return rivals[
            self._best_in_worlds(decision, trials, rivals, doubt, self.nodes - spent)
        ].plan

    least_doubt = 0.15
    first_look = 1.0

    def best_lines(self, decision: Decision) -> tuple[list[Line], int]:
        """The best first, and the nodes that it took to find them."""
        beam, network = self._beam, self.valuer.network
        beam.games[ROOT] = decision.records[0]
        shape = Shape(self.width, self.lines, 1.0, _LONGEST_BEAM)
        mask = np.ascontiguousarray(decision.mask, np.int8)
        ends, spent = self._loops.find_lines(beam, network, shape, mask, decision.history)
        lines = []
        for end in beam.ends[:ends].tolist():
            moves = line_to(beam, end)
            plan = [action_of(move, place) for move in moves for place in range(length_of(move))]
            lines.append(Line(plan, float(beam.values[end])))
        return lines, spent

    def _best_in_worlds(
        self, decision: Decision, trials: Trials, rivals: list[Line], doubt: float, nodes: int
    ) -> int:
        if self.nodes < 2000:
            return 0
        worlds, alive = self.worlds_in_a_set(decision.records[0]), np.arange(len(rivals))
        first = trials.sample(self._looking_ahead(1), alive, worlds)
        values = self.first_look * first.values.mean(axis=0) + (1 - self.first_look) * np.array(
            [line.value for line in rivals]
        )
        alive = np.argsort(-values, kind="stable")
        alive = alive[values[alive] >= values.max() - self.second_margin * doubt]
        left = int((nodes - first.nodes) * doubt)
        if left <= 0 or len(alive) < 2:
            return int(alive[0])
        if decision.options not in self._leaf_values:
            self._leaf_values[decision.options] = self.leaf_value(decision.options)
        leaf_value = self._leaf_values[decision.options]
        sample = lambda some, size: trials.sample(leaf_value, alive[some], size)
        return int(
            alive[best_candidate(len(alive), sample, left, 0.0, self.head_start * values[alive])]
        )

    def _looking_ahead(self, depth: int) -> LeafValue:
        shape = Shape(self.inner_width, 1, _SURE, 4000)
        about = self._beam, self.valuer.network, shape, depth

        def values_of(leaves: Array, seat: int) -> tuple[Array, int]:
            values = np.empty(leaves.shape)
            flat = leaves.reshape(-1), values.reshape(-1)
            return values, in_slices(self._loops.look_ahead, *flat, *about)

        return values_of

    @functools.cached_property
    def _loops(self) -> _Loops:
        return _loops_for(beam_for(self.valuer.model))

    @functools.cached_property
    def _beam(self) -> Beam:
        return new_beam(self.valuer.model, self.valuer.network, self.width, self.lines)
