"""Depth-first search, which keeps one table entry for each position and nothing else."""

import functools
from collections.abc import Callable
from typing import Any

from card_agents.solvers.moves import (
    LOST,
    MOST_MOVES,
    UNKNOWN,
    UNPRUNED,
    WON,
    action_of,
    length_of,
    list_actions,
    promising,
    write_actions,
)
from card_agents.solvers.table import enter, withdraw
from card_envs.compiled import Array, kernel, routine
from card_envs.compiled.chance import below, branch
from card_envs.compiled.primitives import count
from card_envs.engine.history import has_seen

# A row of notes: the moves of one position on the path, and how many are still to be tried.
_UNTRIED, NOTES = MOST_MOVES, MOST_MOVES + 1
_JITTER = 24


def rows_needed(nodes: int) -> int:
    return min(nodes + 1, 1 << 13)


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
def search_for(tactics: Any) -> Callable[..., tuple[int, int, int]]:
    rules = tactics.rules

    @kernel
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

        Without a win the line leads to the most cards home. After one, the table keeps only
        positions that were searched to their end, so a game without cycles can use it again.
        """
        depth, nodes, length, most_home = -1, 0, 0, -1
        verdict = LOST
        while True:
            game = games[depth + 1]
            repeats = False
            if depth >= 0:
                notes[depth, _UNTRIED] -= 1
                move = int(notes[depth, notes[depth, _UNTRIED]])
                games[depth + 1] = games[depth]
                for place in range(length_of(move)):
                    rules.play(game, action_of(move, place))
                    if len(history):
                        repeats |= has_seen(history, tactics.fingerprint(game))
            key, slack = tactics.identify(game)
            if level == UNPRUNED:
                key, slack = tactics.fingerprint(game), 0

            if not repeats and enter(table, key, slack):
                depth += 1
                nodes += 1
                if len(line) and count(game.home) > most_home:
                    most_home, length = count(game.home), 0
                    for row in range(depth):
                        length = write_actions(int(notes[row, notes[row, _UNTRIED]]), line, length)
                if rules.winners(game):
                    for row in range(0 if level == UNPRUNED else depth + 1):
                        withdraw(table, tactics.identify(games[row])[0])
                    return WON, nodes, length
                if level == UNPRUNED:
                    size = list_actions(rules.legal_moves(game), notes[depth])
                else:
                    size = tactics.list_moves(game, level, notes[depth])
                if nodes >= limit:
                    return UNKNOWN, nodes, length
                if size and depth + 1 == len(games):
                    verdict, size = UNKNOWN, 0
                _sort(notes[depth], size, key ^ seed if seed else 0)
                notes[depth, _UNTRIED] = size

            while depth >= 0 and not notes[depth, _UNTRIED]:
                depth -= 1
            if depth < 0:
                return verdict, nodes, length

    return depth_first
