"""Best-first search, which keeps every position and finds short lines."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from card_agents.search.exact.moves import (
    LOST,
    MOST_MOVES,
    UNKNOWN,
    UNPRUNED,
    WON,
    Tactics,
)
from card_agents.search.exact.table import enter
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import below, branch
from card_envs.engine.actions import list_actions
from card_envs.engine.history import has_seen
from card_envs.engine.sim import sim_for
from card_envs.games import Game

# A row of notes tells how its position was reached, and which waits behind it in its queue.
_PARENT, _ACTION, _DEPTH, _BEHIND, _NOTES = range(5)
# There is a queue for each estimate. The newest position is the first in its queue.
_QUEUES = 2048
_JITTER = 12


class BestFirstTactics(Tactics, Protocol):
    def estimate(self, game: Any, moves_made: int, /) -> int:
        """The better a position, the lower."""


@dataclass(frozen=True)
class BestFirst:
    tactics: BestFirstTactics
    notes: int = _NOTES

    def rows_needed(self, nodes: int) -> int:
        return nodes + 1

    def kernel_for(self, game: Game) -> Callable[..., tuple[int, int, int]]:
        return _kernel_for(game, self.tactics)


@functools.cache
def _kernel_for(definition: Game, tactics: BestFirstTactics) -> Callable[..., tuple[int, int, int]]:
    sim = sim_for(definition)

    @kernel
    def best_first(
        games: Array,
        notes: Array,
        table: Array,
        history: Array,
        line: Array,
        level: int,
        seed: int,
        limit: int,
    ) -> tuple[int, int, int]:
        """Search from `games[0]`, and return the verdict, the nodes and the length of `line`.

        Each move of the tactics must be a single action. The higher the seed, the less a
        line's length counts.
        """
        # The line is written last, so until then it lends its room.
        queues, moves = line[:_QUEUES], line[_QUEUES : _QUEUES + MOST_MOVES]
        for queue in range(_QUEUES):
            queues[queue] = -1
        notes[0, _DEPTH] = 0
        parent, nodes, best = 0, 1, _QUEUES
        while not sim.winners(games[parent]):
            if level == UNPRUNED:
                size = list_actions(sim.legal_moves(games[parent]), moves)
            else:
                size = tactics.list_moves(games[parent], level, moves)
            depth = int(notes[parent, _DEPTH]) + 1
            for index in range(size):
                if nodes >= limit or depth > len(line):
                    return UNKNOWN, nodes, 0
                games[nodes] = games[parent]
                game = games[nodes]
                sim.play(game, int(moves[index]))
                key = tactics.fingerprint(game)
                if key == tactics.fingerprint(games[0]) or (
                    len(history) and has_seen(history, key)
                ):
                    continue
                if enter(table, key, 0):
                    queue = tactics.estimate(game, depth >> seed)
                    if seed:
                        queue += below(branch(key, seed), _JITTER)
                    queue = min(queue, _QUEUES - 1)
                    notes[nodes, _PARENT], notes[nodes, _ACTION] = parent, moves[index]
                    notes[nodes, _DEPTH], notes[nodes, _BEHIND] = depth, queues[queue]
                    queues[queue], best = nodes, min(best, queue)
                    nodes += 1
            while best < _QUEUES and queues[best] < 0:
                best += 1
            if best == _QUEUES:
                return LOST, nodes, 0
            parent = int(queues[best])
            queues[best] = notes[parent, _BEHIND]

        length = int(notes[parent, _DEPTH])
        for place in range(length - 1, -1, -1):
            line[place] = notes[parent, _ACTION]
            parent = int(notes[parent, _PARENT])
        return WON, nodes, length

    return best_first
