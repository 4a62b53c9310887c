"""The environments that a training function is given. They keep it to its `Limits`.

A step is an action of the learner that a game receives, forced and masked ones too. The opponents'
moves are none, and nor is the action that next-step autoreset ignores.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from card_agents.suite.limits import Limits
from card_envs import Batch, Step
from card_envs.adapters.gymnasium_vector import SolitaireVectorEnv
from card_envs.adapters.one_seat_vector import OneSeatVectorEnv
from card_envs.adapters.seats import OneSeat
from card_envs.compiled import Array


class Limited:
    """Comes first among the bases of every kind of environment."""

    _table: OneSeat  # If there are opponents.
    has_tasks_opponents = False

    def __init__(self, limits: Limits, *arguments: Any, **options: Any) -> None:
        self._limits = limits
        limits.refuse_held_out(options.get("starts"))
        limits.refuse_opponents(options.get("opponents"))
        super().__init__(*arguments, **options)

    def set_starts(self, starts: Any) -> None:
        self._limits.refuse_held_out(starts)
        super().set_starts(starts)  # type: ignore[misc]

    def set_opponents(self, opponents: Any, opponent_weights: Any = None) -> None:
        self._limits.refuse_opponents(opponents)
        super().set_opponents(opponents, opponent_weights)  # type: ignore[misc]
        self.has_tasks_opponents, self._table.tells_who_plays = False, True

    def keep_tasks_opponents(self) -> None:
        """Which of these plays is for the learner to find out, so no `info` tells it."""
        self.has_tasks_opponents, self._table.tells_who_plays = True, False


class _LimitedVector(Limited):
    batch: Batch

    def __init__(self, *arguments: Any, seed: int, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._first_seed: int | None = seed  # For a first reset that is given none.

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        deals = options.get("deal") if isinstance(options, Mapping) else None
        self._limits.refuse_held_out(deals, seed)
        seed = self._first_seed if seed is None else seed
        observations, info = super().reset(seed=seed, options=options)  # type: ignore[misc]
        self._first_seed = None
        return self._hidden(observations, info)

    def step(self, actions: Array) -> Any:
        self.batch._require_deal()
        games = self._limits.width = self.batch.num_envs
        if self._limits.allows(games - int(self._ignored().sum())):
            observations, *outcome, info = super().step(actions)  # type: ignore[misc]
        else:
            observations, info = self._latest
            outcome = [np.zeros(games), *np.zeros((2, games), bool)]
            info = {key: value for key, value in info.items() if "final" not in key}
        observations, info = self._hidden(observations, info)
        return observations, *outcome, info

    def _hidden(self, observations: Array, info: dict[str, Any]) -> tuple[Array, dict[str, Any]]:
        if (places := self._limits.hidden_places).size:
            observations[:, places] = 0
            for index in np.flatnonzero(info.get("_final_obs", ())):
                info["final_obs"][index][places] = 0
        self._latest: tuple[Array, dict[str, Any]] = observations, info
        return self._latest

    def _ignored(self) -> Array:
        """The games whose next action is ignored."""
        return self.batch.finished


class LimitedSolitaires(_LimitedVector, SolitaireVectorEnv):
    pass


class LimitedSeats(_LimitedVector, OneSeatVectorEnv):
    def _ignored(self) -> Array:
        return self._ended


class LimitedBatch(Limited, Batch):
    def reset(self, seed: Any = None, deals: Any = None, *more: Any, **named: Any) -> Step:
        self._limits.refuse_held_out(deals, seed)
        return super().reset(seed, deals, *more, **named)

    def step(self, actions: Any, where: Any = None) -> Step:
        self._require_deal()
        self._limits.width = self.num_envs
        live = self._chosen(where) & ~self.finished
        if self._limits.allows(int(live.sum())):
            return super().step(actions, where)
        return self.current()
