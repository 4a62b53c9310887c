"""Best-first search, which keeps every position and finds short lines."""

import functools
from typing import Any, Protocol

from card_agents.search.exact.moves import MOST_MOVES, UNPRUNED, SolvingMethod, Tactics
from card_agents.search.exact.table import enter
from card_agents.search.exact.workspace import (
    PAUSED,
    UNKNOWN,
    WON,
    Kernel,
    Workspace,
    exhausted,
    spare_steps,
)
from card_envs.compiled import kernel, rule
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


def best_first(tactics: BestFirstTactics) -> SolvingMethod:
    return SolvingMethod(tactics, _kernel_for, _NOTES)


@rule
def _write_line(space: Workspace, row: int) -> None:
    """The actions that lead to the position in this row."""
    notes = space.notes
    space.rounds[0].length = length = int(notes[row, _DEPTH])
    for place in range(length - 1, -1, -1):
        space.line[place] = notes[row, _ACTION]
        row = int(notes[row, _PARENT])


@functools.cache
def _kernel_for(definition: Game, tactics: BestFirstTactics) -> Kernel:
    sim = sim_for(definition)

    @kernel
    def solve(space: Workspace, tries: int) -> int:
        """Each move of the tactics must be a single action, and no move may lower the score.

        The higher the seed, the less a line's length counts.
        """
        games, notes, table, history, line, rounds = space
        this = rounds[0]
        level, seed, limit = this.level, this.seed, this.limit
        # The line is written last, so until then it lends its room.
        queues, moves = line[:_QUEUES], line[_QUEUES : _QUEUES + MOST_MOVES]
        if not this.nodes:
            for queue in range(_QUEUES):
                queues[queue] = -1
            notes[0, _DEPTH], this.nodes, this.score = 0, 1, sim.score(games[0], 0)
        parent, nodes, verdict = this.row, this.nodes, PAUSED
        best = 0  # No queue before it holds a position.
        while tries > 0:
            if sim.winners(games[parent]):
                verdict, this.best_row = WON, parent
                break
            if level == UNPRUNED:
                size = list_actions(sim.legal_moves(games[parent]), moves)
            else:
                size = tactics.list_moves(games[parent], level, this.for_score, moves)
            if size and games[parent].steps >= this.last_step:
                this.is_cut, size = True, 0
            tries -= max(size, 1)
            depth = int(notes[parent, _DEPTH]) + 1
            for index in range(size):
                if nodes >= limit or depth > len(line):
                    verdict = UNKNOWN
                    break
                games[nodes] = games[parent]
                game = games[nodes]
                sim.play(game, int(moves[index]))
                game.steps += 1
                key = tactics.fingerprint(game)
                if key == tactics.fingerprint(games[0]) or (
                    len(history) and has_seen(history, key)
                ):
                    continue
                if enter(table, key, spare_steps(this, game.steps) if level == UNPRUNED else 0):
                    queue = tactics.estimate(game, depth >> seed)
                    if seed:
                        queue += below(branch(key, seed), _JITTER)
                    queue = min(queue, _QUEUES - 1)
                    notes[nodes, _PARENT], notes[nodes, _ACTION] = parent, moves[index]
                    notes[nodes, _DEPTH], notes[nodes, _BEHIND] = depth, queues[queue]
                    queues[queue], best = nodes, min(best, queue)
                    if this.for_score and sim.score(game, 0) > this.score:
                        this.score, this.best_row = sim.score(game, 0), nodes
                    nodes += 1
            if verdict == UNKNOWN:
                break
            while best < _QUEUES and queues[best] < 0:
                best += 1
            if best == _QUEUES:
                verdict = exhausted(this)
                break
            parent = int(queues[best])
            queues[best] = notes[parent, _BEHIND]

        this.row, this.nodes = parent, nodes
        if verdict != PAUSED:
            _write_line(space, this.best_row)
        return verdict

    return solve
