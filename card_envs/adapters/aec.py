"""A table game in PettingZoo's turn-by-turn interface."""

from typing import Any

import numpy as np
from pettingzoo import AECEnv

from card_envs.adapters.table import METADATA, TableAdapter
from card_envs.compiled import Array
from card_envs.engine.batch import Step
from card_envs.engine.locks import locked
from card_envs.errors import ResetNeededError


class TableEnv(TableAdapter, AECEnv[str, dict[str, Array], Any]):
    """A table game in PettingZoo's turn-by-turn API, as `pettingzoo.make("aec", id)` gives it.

    Args:
        game: A game's name or an environment id. `pettingzoo.make` fills it in.
        render_mode: `"ansi"`, `"svg"`, `"rgb_array"`, `"human"` or None.
        **options: The game's options, and also `illegal` (by default `"lenient"`) and `starts`.

    Attributes:
        observation_layout: The named parts of an observation.
        action_layout: The named groups of actions.
        state_layout: The named parts of `state()`.
    """

    metadata = METADATA

    def __init__(self, game: str, render_mode: str | None = None, **options: Any) -> None:
        self._open(game, render_mode, options)
        self._seat_players(self.batch.num_actions)
        self.agents: list[str] = []
        self._no_moves = np.zeros(self.batch.num_actions, np.int8)
        self._no_moves.flags.writeable = False  # The idle seats' infos share it.
        self._to_act: str | None = None

    @locked
    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        step = self.batch.begin(seed, options)
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: self._info(self._no_moves) for agent in self.agents}
        self._skip_agent_selection: Any = None
        self._pass_turn(step)

    def step(self, action: Any) -> None:
        with self.batch._lock:
            if not self.agents:
                raise ResetNeededError("no game is under way: call reset() before the next step")
            agent = self.agent_selection
            if self.terminations[agent]:
                self._was_dead_step(action)
                return
            step = self.batch.play(action)
            self.rewards = dict(zip(self.agents, step.rewards[0].tolist(), strict=True))
            self._cumulative_rewards[agent] = 0.0
            if any(self.rewards.values()):
                self._accumulate_rewards()
            self.infos[agent] = self._info(self._no_moves, illegal=step.illegal.item())
            self._pass_turn(step)

    def observe(self, agent: str) -> dict[str, Array]:
        with self.batch._lock:
            if agent == self._to_act:
                return self._seen(agent, self._observation, self._mask)
            observation = self.batch.observe(self._seat_of(agent))[0]
            return self._seen(agent, observation, self._no_moves)

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise ResetNeededError("no game is under way: call reset() first")
        return super().last(observe)

    @staticmethod
    def _info(mask: Array, won: bool = False, illegal: bool = False) -> dict[str, Any]:
        return {"action_mask": mask, "won": won, "illegal": illegal}

    def _pass_turn(self, step: Step) -> None:
        self.agent_selection = agent = self.possible_agents[step.player.item()]
        if step.terminated.item():
            self._to_act = None
            self.terminations = dict.fromkeys(self.agents, True)
            for each, won in zip(self.agents, step.won[0].tolist(), strict=True):
                self.infos[each] = self.infos[each] | {"won": won}
        else:
            self._to_act = agent
            self._observation, self._mask = step.observation[0].copy(), step.action_mask[0].copy()
            self.infos[agent] = self._info(self._mask.copy(), illegal=self.infos[agent]["illegal"])
        if self.render_mode == "human":
            self.render()
