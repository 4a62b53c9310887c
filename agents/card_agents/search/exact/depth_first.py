"""Depth-first search, which keeps one table entry for each position and nothing else."""

import functools
from typing import Any, Protocol

from card_agents.search.exact.moves import MOST_MOVES, UNPRUNED, SolvingMethod, Tactics, promising
from card_agents.search.exact.table import enter, withdraw
from card_agents.search.exact.workspace import (
    PAUSED,
    UNKNOWN,
    WON,
    Kernel,
    Workspace,
    exhausted,
    spare_steps,
)
from card_envs.compiled import Array, kernel, namespace, routine, rule
from card_envs.compiled.chance import below, branch
from card_envs.engine.actions import MOST_ACTIONS, list_actions
from card_envs.engine.history import has_seen
from card_envs.engine.sim import sim_for
from card_envs.games import Game
from card_envs.games.shared.macro_moves import action_of, length_of, write_actions

_JITTER = 24
_LONGEST_PATH = 1 << 13


class DepthFirstTactics(Tactics, Protocol):
    def identify(self, game: Any, /) -> tuple[int, int]:
        """A key and a slack.

        Of two positions with one key, that with no less slack can reach all that the other can.
        """


def depth_first(tactics: DepthFirstTactics, most_moves: int = MOST_MOVES) -> SolvingMethod:
    """A row of notes has the moves of one position on the path, and last how many are untried."""
    return SolvingMethod(tactics, _kernel_for, most_moves + 1, _LONGEST_PATH)


@functools.cache
def plain_method(definition: Game) -> SolvingMethod:
    """For a game with no tactics of its own: every legal move, in every position."""
    sim = sim_for(definition)

    @rule
    def list_moves(game: Any, level: int, for_score: bool, moves: Array) -> int:
        return list_actions(sim.legal_moves(game), moves)

    @rule
    def identify(game: Any) -> tuple[int, int]:
        return sim.fingerprint(game), 0

    tactics = namespace(
        f"tactics_of_{definition.name}",
        list_moves=list_moves,
        fingerprint=sim.fingerprint,
        can_narrow=lambda game: False,
        identify=identify,
    )
    return depth_first(tactics, MOST_ACTIONS)


@routine
def _sort(moves: Array, size: int, seed: int) -> None:
    """Put the most promising move last. A seed other than 0 blurs the promises."""
    for index in range(size):
        move = int(moves[index])
        if seed:
            move = promising(move, below(branch(seed, index), _JITTER))
        place = index
        while place and moves[place - 1] > move:
            moves[place] = moves[place - 1]
            place -= 1
        moves[place] = move


@rule
def _write_path(notes: Array, depth: int, line: Array) -> int:
    """Write the actions of the moves under way, and return how many there are."""
    length, untried = 0, notes.shape[1] - 1
    for row in range(depth):
        length = write_actions(int(notes[row, notes[row, untried]]), line, length)
    return length


@functools.cache
def search_for(definition: Game, tactics: DepthFirstTactics) -> Any:
    """A module whose `run` searches, for compiled callers."""
    sim = sim_for(definition)

    @routine
    def run(space: Workspace, tries: int) -> int:
        """The rows of `games` hold the path to the position at hand.

        After a win the table keeps only positions that were searched to their end, so a game
        without cycles can use it again.
        """
        games, notes, table, history, line, rounds = space
        this, untried = rounds[0], notes.shape[1] - 1
        level, seed = this.level, this.seed
        depth = this.row if this.nodes else -1
        for _ in range(tries):
            game = games[depth + 1]
            is_barred = False
            if depth >= 0:
                notes[depth, untried] -= 1
                move = int(notes[depth, notes[depth, untried]])
                games[depth + 1] = games[depth]
                for place in range(length_of(move)):
                    sim.play(game, action_of(move, place))
                    game.steps += 1
                    if len(history):
                        is_barred |= has_seen(history, tactics.fingerprint(game))
                if game.steps > this.last_step:
                    this.is_cut = is_barred = True
            key, slack = tactics.identify(game)
            if level == UNPRUNED:
                key, slack = tactics.fingerprint(game), spare_steps(this, game.steps)

            if not is_barred and enter(table, key, slack):
                depth += 1
                this.nodes += 1
                is_won, size = sim.winners(game) != 0, 0
                if not is_won and level == UNPRUNED:
                    size = list_actions(sim.legal_moves(game), notes[depth])
                elif not is_won:
                    size = tactics.list_moves(game, level, this.for_score, notes[depth])
                counts = not (this.endings_only and size and game.steps < this.last_step)
                if len(line) and counts and (is_won or sim.score(game, 0) > this.score):
                    this.score, this.length = sim.score(game, 0), _write_path(notes, depth, line)
                if is_won:
                    for row in range(0 if level == UNPRUNED else depth + 1):
                        withdraw(table, tactics.identify(games[row])[0])
                    return WON
                if this.nodes >= this.limit:
                    return UNKNOWN
                if size and depth + 1 == len(games):
                    this.is_cut, size = True, 0
                _sort(notes[depth], size, key ^ seed if seed else 0)
                notes[depth, untried] = size

            while depth >= 0 and not notes[depth, untried]:
                depth -= 1
            if depth < 0:
                return exhausted(this)
        this.row = depth
        return PAUSED

    return namespace(f"depth_first_of_{definition.name}", run=run)


@functools.cache
def _kernel_for(definition: Game, tactics: DepthFirstTactics) -> Kernel:
    search = search_for(definition, tactics)

    @kernel
    def solve(space: Workspace, tries: int) -> int:
        return int(search.run(space, tries))

    return solve
