"""The three ways to value a decision's moves: an equilibrium, a search's worlds, and a solver."""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from card_agents.evaluation.table import restored
from card_agents.games import solver_for, support_for
from card_agents.registry import load
from card_agents.search.leaves import LeafValue, Rollouts
from card_agents.search.planner import Decision
from card_agents.search.search import Search, Trials
from card_envs import Snapshot
from card_envs.compiled import Array
from card_envs.engine.snapshot import forget_hidden, joined, with_features
from card_envs.games import Game
from card_envs.options import Options

EQUILIBRIUM, SEARCH, SOLVER = "equilibrium", "search", "solver"
WORLDS_AT_A_TABLE, WORLDS_IN_A_SOLITAIRE = 200, 32
SOLVER_NODES = 200_000  # After each legal move.
_LEAVES_AT_ONCE = 4096
_VALUE_OF_A_VERDICT = {"won": 1.0, "lost": 0.0, "unknown": math.nan}


class Grade(NamedTuple):
    """Of one decision. The arrays go by action, and hold NaN where nothing is known."""

    method: str
    values: Array
    best: int  # The action that the others are compared with, or -1 if it is not known.
    errors: Array | None = None  # The standard errors of the values,
    loss_errors: Array | None = None  # and of their distances from the best action's.
    off_path: bool = False


def has_equilibrium(game: Game, options: Options) -> bool:
    known = support_for(game)
    return known.action_values is not None and known.measures_luck(options)


def grade_decisions(positions: list[Snapshot], worlds: int | None, seed: int) -> Iterator[Grade]:
    """Each snapshot holds one game, and all have the same options."""
    game, options = positions[0].game, positions[0].game.with_features(positions[0].options)
    if (make := support_for(game).action_values) and has_equilibrium(game, options):
        batch = restored(with_features(joined(positions)))
        step = batch.current()
        values, off_path = make(options)(step.observation, step.action_mask, batch.records)
        for row, is_off in zip(values, off_path.tolist(), strict=True):
            yield Grade(EQUILIBRIUM, row, _best_of(row), off_path=is_off)
    else:
        usual = WORLDS_IN_A_SOLITAIRE if game.solitaire else WORLDS_AT_A_TABLE
        yield from map(_SearchGrader(game, options, worlds or usual, seed), positions)


def _best_of(values: Array) -> int:
    return -1 if np.isnan(values).all() else int(np.nanargmax(values))


class _SearchGrader:
    def __init__(self, game: Game, options: Options, worlds: int, seed: int) -> None:
        search = load(SEARCH, game.name, seed, **options.as_dict())
        assert isinstance(search, Search)
        game.require_sound_worlds(options)
        self._game, self._search, self._worlds = game, search, worlds
        # A table's own leaf value may hold a bonus that steadies the search, and is no return.
        self._leaf_value: LeafValue = (
            search.leaf_value if game.solitaire else Rollouts(game, options, search.heuristic)
        )
        self._solver = functools.cache(lambda: solver_for(game, SOLVER_NODES))

    def __call__(self, position: Snapshot) -> Grade:
        known = with_features(position)[0]
        forget_hidden(known)
        step = restored(known).current()
        decision = Decision(*known.copy_of_one(0), step.observation[0], step.action_mask[0])
        actions = np.flatnonzero(decision.mask)
        is_open = self._search.lies_open(decision.records[0])
        if not is_open:
            self._search.prepare(decision)
        trials = self._search.trials(decision, [[action] for action in actions.tolist()])
        values, errors, loss_errors = np.full((3, len(decision.mask)), np.nan)
        if is_open:
            values[actions] = trials.sample(self._solved, np.arange(len(actions)), 1).values[0]
            is_settled = (values == 1).any() or (values[actions] == 0).all()
            return Grade(SOLVER, values, _best_of(values) if is_settled else -1)

        # The highest of some noisy means is too high. So other worlds choose the best move.
        choosing, valuing = (self._sample(trials, len(actions)) for _ in range(2))
        if not len(choosing) or len(valuing) < 2:
            return Grade(SEARCH, values, -1)
        best, root = int(choosing.mean(axis=0).argmax()), decision.records[0]
        won_so_far = 0 if self._game.solitaire else self._game.rules.score(root, int(root.player))
        values[actions] = valuing.mean(axis=0) - won_so_far
        errors[actions] = _standard_errors(valuing)
        loss_errors[actions] = _standard_errors(valuing - valuing[:, [best]])
        return Grade(SEARCH, values, int(actions[best]), errors, loss_errors)

    def _sample(self, trials: Trials, moves: int) -> Array:
        """[worlds, moves], without the worlds in which a move could not be valued."""
        most = _LEAVES_AT_ONCE // moves
        sizes = (min(most, self._worlds - done) for done in range(0, self._worlds, most))
        values = np.vstack([trials.sample(self._leaf_value, np.arange(moves), n)[0] for n in sizes])
        decided: Array = values[~np.isnan(values).any(axis=1)]
        return decided

    def _solved(self, leaves: Array, seat: int) -> tuple[Array, int]:
        verdicts = [self._solver().solve(leaf).verdict for leaf in leaves[0]]
        return np.array([[_VALUE_OF_A_VERDICT[verdict] for verdict in verdicts]]), 0


def _standard_errors(samples: Array) -> Array:
    errors: Array = samples.std(axis=0, ddof=1) / math.sqrt(len(samples))
    return errors
