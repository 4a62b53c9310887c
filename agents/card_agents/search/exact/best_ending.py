"""Making the most of a solitaire that the solver has not won."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from card_agents.agent.base import Agent, ask
from card_agents.agent.loop_guard import can_loop
from card_agents.agent.turn import Turn
from card_agents.search.exact.solver import Solver, scoring_progress
from card_envs import Snapshot
from card_envs.compiled import Array
from card_envs.engine.single import BatchOfOne
from card_envs.games import Game
from card_envs.options import Options

_ONLY_ROW = np.zeros(1, np.int64)
_LONGEST_TAIL = 2000  # Steps after a line, where `max_steps` allows far more.


class _Ending(NamedTuple):
    won: bool
    score: float
    # The action for each record on the way. A record holds its step, so none comes twice.
    actions: dict[bytes, int]


class BestEnding(Agent):
    """Plays the solver's line to the highest score, or a simpler agent's game if that ends higher.

    No game can be given up, and the moves after a line may cost cards again. So each line is
    judged by how it ends, with the simpler agent playing on.
    """

    def __init__(
        self, game: Game, options: Options, seed: int, solver: Solver, simpler: type[Agent]
    ) -> None:
        super().__init__(game, options, seed)
        self._solver, self._simpler = solver, simpler
        self._actions: dict[int, dict[bytes, int]] = {}  # By slot.
        self._batch = BatchOfOne(game.name, illegal="raise", **options.as_dict())

    def play(self, turn: Turn) -> Array:
        records, actions = turn.snapshot.records, np.empty(len(turn.slots), np.int64)
        for row, slot in enumerate(turn.slots.tolist()):
            record = records[row : row + 1].tobytes()
            action = self._actions.get(slot, {}).get(record)
            if action is None or not turn.masks[row, action]:
                self._actions[slot] = self._best_ending(turn.snapshot[row]).actions
                action = self._actions[slot][record]
            actions[row] = action
        return actions

    def _best_ending(self, start: Snapshot) -> _Ending:
        position = start.records[0], start.histories[0]
        line = self._solver.best_line(*position)
        endings = [self._play_out(start, line.actions.tolist())]
        has_fallen = endings[0].score < line.score
        if has_fallen:
            to_an_end = self._solver.best_line(*position, endings_only=True)
            endings.append(self._play_out(start, to_an_end.actions.tolist()))
        if has_fallen or line.verdict == "unknown":
            endings.append(self._play_out(start, []))
        return max(endings, key=lambda ending: (ending.won, ending.score))

    def _play_out(self, start: Snapshot, line: Sequence[int]) -> _Ending:
        batch, simpler = self._batch, self._simpler(self.game, self.options, self.seed)
        step, actions = batch.restore(start), dict[bytes, int]()
        for place in range(len(line) + _LONGEST_TAIL):
            if batch.finished[0]:
                break
            if place < len(line) and not step.action_mask[0, line[place]]:
                line = line[:place]  # `no_repeat` bars it.
            is_on_line = place < len(line)
            # To keep out of loops later, the agent must have seen the line's positions too.
            if not is_on_line or can_loop(start.options):
                action = int(ask(simpler, batch, step, _ONLY_ROW)[0][0])
            if is_on_line:
                action = line[place]
            actions[batch.records.tobytes()] = action
            step = batch.play(action)
        score = start.game.rules.score(scoring_progress(start.game, batch.state_of(0)), 0)
        return _Ending(bool(step.won[0]), float(score), actions)
