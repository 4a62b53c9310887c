"""The games as the learner meets them."""

import warnings
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnvWrapper

from card_agents.runs.config import Config
from card_envs import IllegalActionWarning, Step, make_sb3
from card_envs.adapters import spaces
from card_envs.adapters.seats import OneSeat
from card_envs.compiled import Array


class _DecidingSeat(OneSeat):
    """Plays on until the learner has a choice. What forced moves earn goes to its last choice."""

    def _play_opponents(self, step: Step) -> Step:
        rows = self._games
        while True:
            if not self.batch.game.solitaire:
                step = super()._play_opponents(step)
            has_one_move = step.action_mask[rows].sum(axis=1, dtype=np.int16) == 1
            rows = rows[has_one_move & ~step.truncated[rows]]
            if not rows.size:
                return step
            forced = np.zeros(len(self._games), bool)
            forced[rows] = True
            step = self.batch.step(self.batch.sample_actions(), where=forced)
            self._owed[rows] += step.rewards[rows, self.seats[rows]]


class TrainingGames(VecEnvWrapper):
    """`make_sb3`'s games with scaled rewards, a tally of endings, and a log of actions.

    The seed and the log bring back games that are under way, so a checkpoint needs no position.
    """

    def __init__(self, config: Config) -> None:
        self._settings = settings = config.tables["ppo"]
        game, options = config.game.name, config.options.as_dict()
        self.games = make_sb3(game, settings.num_envs, **options)
        if settings.skip_forced:
            self.games._table = _DecidingSeat(game, settings.num_envs, None, **options)
            self.games.batch = self.games._table.batch
        # Nothing scales the observations here, so the rollout buffer can keep them as bytes.
        self.games.observation_space = spaces.box(self.games.observation_layout)
        super().__init__(self.games)
        self.start_log(np.empty((0, settings.num_envs)))
        self._endings: list[tuple[bool, float]] = []

    def start_log(self, actions: Array) -> None:
        """Begin a new log with these rows. A view of the log is never overwritten."""
        room = self._settings.checkpoint_steps // self.num_envs + self._settings.n_steps
        self._log = np.zeros((len(actions) + room, self.num_envs), np.int16)
        self._log[: len(actions)] = actions
        self.log = self._log[: len(actions)]

    def reset(self) -> Array:
        """Deal, and play the logged actions."""
        observations = self.games.reset()
        # A log of release 0.1 lacks the games that gave the learner no turn. From the first such
        # game on its actions fit no longer, and training goes on from other positions.
        with warnings.catch_warnings(action="ignore", category=IllegalActionWarning):
            for actions in self.log:
                self.games.step_async(actions)
                observations = self.games.step_wait()[0]
        return observations

    def step_async(self, actions: Array) -> None:
        self.log = self._log[: len(self.log) + 1]
        self.log[-1] = actions
        self.games.step_async(actions)

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, ended, infos = self.games.step_wait()
        self._endings += [(infos[i]["won"], infos[i]["episode"]["r"]) for i in ended.nonzero()[0]]
        return observations, rewards * self._settings.reward_scale, ended, infos

    def take_tally(self) -> dict[str, float | None]:
        """How the games went that have ended since the last call."""
        endings, self._endings = self._endings, []
        won, returned = np.mean(endings, axis=0).tolist() if endings else (None, None)
        return {"games": len(endings), "win_rate": won, "mean_return": returned}
