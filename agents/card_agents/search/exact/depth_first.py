"""Depth-first search, which keeps one table entry for each position and nothing else."""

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
    action_of,
    length_of,
    promising,
    write_actions,
)
from card_agents.search.exact.table import enter, withdraw
from card_envs.compiled import Array, kernel, namespace, routine, rule
from card_envs.compiled.chance import below, branch
from card_envs.engine.actions import MOST_ACTIONS, list_actions
from card_envs.engine.history import has_seen
from card_envs.engine.sim import sim_for
from card_envs.games import Game

_JITTER = 24


class DepthFirstTactics(Tactics, Protocol):
    def identify(self, game: Any, /) -> tuple[int, int]:
        """A key and a slack.

        Of two positions with one key, that with no less slack can be won whenever the other can.
        """

    def progress(self, game: Any, /) -> int:
        """Highest in a won game. Without a win, the line leads to the most progress."""


@dataclass(frozen=True)
class DepthFirst:
    tactics: DepthFirstTactics
    most_moves: int = MOST_MOVES

    @property
    def notes(self) -> int:
        """The moves of one position on the path, and last how many are still to be tried."""
        return self.most_moves + 1

    def rows_needed(self, nodes: int) -> int:
        return min(nodes + 1, 1 << 13)

    def kernel_for(self, game: Game) -> Callable[..., tuple[int, int, int]]:
        return _kernel_for(search_for(game, self.tactics))


@functools.cache
def plain_method(definition: Game) -> DepthFirst:
    """For a game with no tactics of its own: every legal move, in every position."""
    sim = sim_for(definition)

    @rule
    def list_moves(game: Any, level: int, moves: Array) -> int:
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
        progress=sim.winners,
    )
    return DepthFirst(tactics, MOST_ACTIONS)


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


@functools.cache
def search_for(definition: Game, tactics: DepthFirstTactics) -> Any:
    """A module whose `run` searches, for compiled callers."""
    sim = sim_for(definition)

    @routine
    def depth_first(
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

        After a win the table keeps only positions that were searched to their end, so a game
        without cycles can use it again.
        """
        depth, nodes, length, furthest = -1, 0, 0, -1
        verdict, untried = LOST, notes.shape[1] - 1
        while True:
            game = games[depth + 1]
            repeats = False
            if depth >= 0:
                notes[depth, untried] -= 1
                move = int(notes[depth, notes[depth, untried]])
                games[depth + 1] = games[depth]
                for place in range(length_of(move)):
                    sim.play(game, action_of(move, place))
                    if len(history):
                        repeats |= has_seen(history, tactics.fingerprint(game))
            key, slack = tactics.identify(game)
            if level == UNPRUNED:
                key, slack = tactics.fingerprint(game), 0

            if not repeats and enter(table, key, slack):
                depth += 1
                nodes += 1
                if len(line) and tactics.progress(game) > furthest:
                    furthest, length = tactics.progress(game), 0
                    for row in range(depth):
                        length = write_actions(int(notes[row, notes[row, untried]]), line, length)
                if sim.winners(game):
                    for row in range(0 if level == UNPRUNED else depth + 1):
                        withdraw(table, tactics.identify(games[row])[0])
                    return WON, nodes, length
                if level == UNPRUNED:
                    size = list_actions(sim.legal_moves(game), notes[depth])
                else:
                    size = tactics.list_moves(game, level, notes[depth])
                if nodes >= limit:
                    return UNKNOWN, nodes, length
                if size and depth + 1 == len(games):
                    verdict, size = UNKNOWN, 0
                _sort(notes[depth], size, key ^ seed if seed else 0)
                notes[depth, untried] = size

            while depth >= 0 and not notes[depth, untried]:
                depth -= 1
            if depth < 0:
                return verdict, nodes, length

    return namespace(f"depth_first_of_{definition.name}", run=depth_first)


@functools.cache
def _kernel_for(search: Any) -> Callable[..., tuple[int, int, int]]:
    @kernel
    def solve(
        games: Array,
        notes: Array,
        table: Array,
        history: Array,
        line: Array,
        level: int,
        seed: int,
        limit: int,
    ) -> tuple[int, int, int]:
        found: tuple[int, int, int] = search.run(
            games, notes, table, history, line, level, seed, limit
        )
        return found

    return solve
