"""A table game in PettingZoo's Parallel interface, where secret choices are one joint step.

The game gives `WAIT`, the action of an idle seat, and `choosing_together(game)`: the seats
that now choose at once, as bits, or 0. They all have the same legal moves, and nobody sees
anything of one's choice until the last has chosen, so the engine can take them one by one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pettingzoo import ParallelEnv

from card_envs.adapters.table import METADATA, TableAdapter
from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.engine.batch import Step
from card_envs.engine.locks import locked
from card_envs.errors import InputError, InputTypeError, ResetNeededError
from card_envs.games.contract import Simultaneous

ByAgent = dict[str, Any]


class ParallelTableEnv(TableAdapter, ParallelEnv[str, dict[str, Array], Any]):
    metadata = METADATA

    def __init__(self, game: str, render_mode: str | None = None, **options: Any) -> None:
        self._seat_players(game, render_mode, options)
        self.metadata["is_parallelizable"] = True
        self.agents: list[str] = []
        self._wait = self._simultaneous.WAIT

    @locked
    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        step = self.batch.begin(seed, options)
        self.agents = self.possible_agents.copy()
        return self._shown(step, illegal=set())

    @locked
    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        chosen = self._read(actions)
        illegal = {seat for seat, action in enumerate(chosen) if not self._masks[seat, action]}
        for seat in illegal:
            self.batch.meet_masked(chosen[seat], 0)
        step, totals = self.batch.current(), np.zeros(len(chosen))
        for _ in self._acting:
            step = self.batch.play(chosen[step.player.item()])
            totals += step.rewards[0]
        everyone, over = self.possible_agents, step.terminated.item()
        if over:
            self.agents = []
        observations, infos = self._shown(step, illegal)
        rewards = dict(zip(everyone, totals.tolist(), strict=True))
        terminations, truncations = dict.fromkeys(everyone, over), dict.fromkeys(everyone, False)
        return observations, rewards, terminations, truncations, infos

    @locked
    def legal_moves(self, agent: str | None = None) -> dict[str, int]:
        """The legal moves of one player; by default, of those who are not idle."""
        moves = super().legal_moves()
        idle = agent is not None and moves and self._seat_of(agent) not in self._acting
        return {"wait": self._wait} if idle else moves

    @locked
    def joint_actions(self, choose: Any) -> dict[str, int]:
        """Ask `choose(batch, step)` for each acting seat in turn, and leave the game as it was."""
        actions = dict.fromkeys(self.agents, self._wait)
        snapshot, step = self.batch.snapshot(), self.batch.current()
        try:
            for _ in self._acting:
                actions[self.possible_agents[step.player.item()]] = int(choose(self.batch, step)[0])
                step = self.batch.step(step.action_mask.argmax(axis=1))
        finally:
            self.batch.restore(snapshot)
        return actions

    @property
    def _simultaneous(self) -> Simultaneous:
        game = self.batch.game
        if game.parts.simultaneous is None:
            raise InputError(f"{game.title} has no Parallel API, since no seats choose at once")
        return game.parts.simultaneous

    def _read(self, actions: Mapping[str, Any]) -> list[int]:
        if not self.agents:
            raise ResetNeededError("no game is under way: call reset() before the next step")
        if not isinstance(actions, Mapping):
            raise InputTypeError(f"actions are a dict by player, not {type(actions).__name__}")
        for agent in actions:
            self._seat_of(agent)
        if missing := [agent for agent in self.agents if agent not in actions]:
            raise InputError(
                f"no action for {', '.join(missing)}; an idle player's is wait, {self._wait}"
            )
        return [inputs.read_action(actions[each], self.batch.num_actions) for each in self.agents]

    def _shown(self, step: Step, illegal: set[int]) -> tuple[ByAgent, ByAgent]:
        seats = range(self.batch.num_players)
        together = self._simultaneous.choosing_together(self.batch.state_of(0))
        self._acting = [seat for seat in seats if (together >> seat) & 1] or [step.player.item()]
        self._masks = np.zeros((len(seats), self.batch.num_actions), np.int8)
        if self.agents:
            self._masks[:, self._wait] = 1
            self._masks[self._acting] = step.action_mask[0]
        observations, infos = {}, {}
        for seat, agent in enumerate(self.possible_agents):
            mask, observation = self._masks[seat], self.batch.observe(seat)[0]
            observations[agent] = self._seen(agent, observation, mask)
            flags = {"won": step.won.item(seat), "illegal": seat in illegal}
            infos[agent] = {"action_mask": mask.copy(), **flags}
        if self.render_mode == "human":
            self.render()
        return observations, infos
