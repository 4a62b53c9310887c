"""A solitaire's search on a value network.

A beam finds the best lines up to the next new card. If the budget allows, they are then tried in
resampled worlds: first up to the card after that, and the closest rivals further still.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from card_agents.agent.base import Agent
from card_agents.networks.value.agent import ValueAgent
from card_agents.networks.value.model import Model
from card_agents.networks.value.network import Network
from card_agents.networks.value.value_function import ValueFunction
from card_agents.search.beam import ROOT, Beam, Shape, beam_for, new_beam, write_line
from card_agents.search.exact.moves import SolvingMethod
from card_agents.search.exact.solver import DEFAULT_MEMORY, MEMORY, NODES, Solver
from card_agents.search.halving import Sample, best_candidate
from card_agents.search.leaves import LeafValue, in_slices
from card_agents.search.planner import Decision, Plan
from card_agents.search.search import Search
from card_envs.compiled import Array, kernel
from card_envs.compiled.primitives import scratch
from card_envs.engine.actions import read_mask
from card_envs.games import Game
from card_envs.options import Kind, Options

_SURE = 0.99  # In a world, a position of this value is not searched any further.
_LONGEST_BEAM, _LONGEST_BEAM_IN_A_WORLD = 1 << 17, 4000  # In nodes, so that Ctrl-C is heard.
_NODES_FOR_WIDTH, _NODES_IN_A_WORLD = 125, 50  # About what a beam costs.
_LONGEST_LINE = 1 << 14  # In actions.


class BeamLine(NamedTuple):
    plan: Plan
    value: float
    shows: bool  # It ends by turning a card up.


class _Loops(NamedTuple):
    find_lines: Callable[..., tuple[int, int]]
    look_ahead: Callable[..., tuple[int, int]]


@functools.cache
def _loops_for(beams: Any) -> _Loops:
    @kernel
    def find_lines(
        beam: Beam, network: Network, shape: Shape, mask: Array, history: Array, lines: Array
    ) -> tuple[int, int]:
        legal = scratch()
        read_mask(mask, legal)
        ends, rated = beams.search(beam, network, shape, legal, history)
        for end in range(ends):
            write_line(beam, beam.ends[end], lines[end])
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
    """It serves any solitaire. A game may add a solver, other worlds and leaves."""

    settings: ClassVar[dict[str, Kind]] = {"nodes": NODES, "memory": MEMORY}
    has_macro_moves = True
    widest, lines, width_in_a_world = 64, 8, 4
    # How far behind the best a line may be, to be tried in worlds and then to be tried further.
    margins = 0.25, 0.1
    least_doubt = 0.15
    depth = 3  # How many cards further that goes.
    head_start = 64  # The first look counts as so many of those worlds.
    method: ClassVar[SolvingMethod | None] = (
        None  # Of the game's solver. None tries every legal move.
    )
    solver_nodes_a_node = 1  # A solver's nodes cost far less than the network's.

    def __init__(
        self,
        game: Game,
        options: Options,
        seed: int,
        value_function: ValueFunction,
        nodes: int | None = None,
        memory: int = DEFAULT_MEMORY,
    ) -> None:
        super().__init__(game, options, seed, nodes)
        self.value_function, self.memory = value_function, memory

    @functools.cached_property
    def solver(self) -> Solver:
        nodes = min(self.nodes * self.solver_nodes_a_node, int(NODES.high))
        return Solver(self.game, self.method, nodes, self.memory)

    def solved(self, decision: Decision) -> Plan | None:
        """A solver's plan, where one holds in every world."""
        return None

    def prepare(self, decision: Decision) -> None:
        self.value_function.as_in_training(decision.records)

    def worlds_at_first(self, game: Any) -> int:
        return 16

    @functools.cached_property
    def leaf_value(self) -> LeafValue:
        return self.looking_ahead(self.depth)

    @functools.cached_property
    def fallback(self) -> Agent:
        return ValueAgent(self.game, self.options, self.seed, self.value_function)

    def plan(self, decision: Decision) -> Plan:
        if (solved := self.solved(decision)) is not None:
            return solved
        self.prepare(decision)
        lines, spent = self.best_lines(decision)
        if not lines:
            return []
        # What a choice can win or lose shrinks as the game's result becomes clear.
        best, worlds = lines[0].value, self.worlds_at_first(decision.records[0])
        doubt, left = 2 * math.sqrt(best * (1 - best)), max(self.nodes - spent, 0)
        affordable = lines[: left // (worlds * _NODES_IN_A_WORLD)]
        rivals = [line for line in affordable if line.value > best - self.margins[0] * doubt]
        if len(rivals) < 2 or doubt < self.least_doubt or not any(line.shows for line in rivals):
            return lines[0].plan

        trials = self.trials(decision, [line.plan for line in rivals])
        first = trials.sample(self.looking_ahead(1), np.arange(len(rivals)), worlds)
        values, left = first.values.mean(axis=0), int((left - first.nodes) * doubt)
        close = np.argsort(-values, kind="stable")
        close = close[values[close] >= values.max() - self.margins[1] * doubt]
        if left < first.nodes:
            return rivals[int(close[0])].plan

        def sample(alive: Array, size: int) -> Sample:
            return trials.sample(self.leaf_value, close[alive], size)

        head_starts = self.head_start * values[close]
        return rivals[int(close[best_candidate(len(close), sample, left, 0.0, head_starts)])].plan

    def best_lines(self, decision: Decision) -> tuple[list[BeamLine], int]:
        """The best first, and the nodes that it took to find them."""
        beam, rows = self._beam, self._rows_of_actions
        beam.games[ROOT] = decision.records[0]
        width = min(max(self.nodes // _NODES_FOR_WIDTH, 1), self.widest)
        shape = Shape(width, self.lines, 1.0, _LONGEST_BEAM)
        position = np.ascontiguousarray(decision.mask, np.int8), decision.history
        ends, spent = self._loops.find_lines(
            beam, self.value_function.network, shape, *position, rows
        )
        lines = [
            BeamLine(row[1 : 1 + row[0]].tolist(), float(beam.values[end]), bool(beam.shows[end]))
            for end, row in zip(beam.ends[:ends], rows, strict=False)
        ]
        return lines, spent

    def looking_ahead(self, depth: int) -> LeafValue:
        """A leaf is worth its best line, after `depth - 1` such lines have been played."""
        shape = Shape(self.width_in_a_world, 1, _SURE, _LONGEST_BEAM_IN_A_WORLD)
        about = self._beam, self.value_function.network, shape, depth

        def values_of(leaves: Array, seat: int) -> tuple[Array, int]:
            values = np.empty(leaves.shape)
            flat = leaves.reshape(-1), values.reshape(-1)
            return values, in_slices(self._loops.look_ahead, *flat, *about)

        return values_of

    @property
    def model(self) -> Model:
        return self.value_function.model

    @functools.cached_property
    def _loops(self) -> _Loops:
        return _loops_for(beam_for(self.model))

    @functools.cached_property
    def _beam(self) -> Beam:
        width = max(self.widest, self.width_in_a_world)
        return new_beam(self.model, self.value_function.network, width, self.lines)

    @functools.cached_property
    def _rows_of_actions(self) -> Array:
        return np.zeros((self.lines, _LONGEST_LINE), np.int16)
