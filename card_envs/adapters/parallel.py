"""A table game in PettingZoo's Parallel interface, where secret choices are one joint step.

An idle seat plays `wait`. If the game has no such action, it comes after the game's own. A game may
give `choosing_together(game)`: the seats that now choose at once, as bits, or 0. Nobody sees
anything of one's choice until the last has chosen, so the engine can take them one by one.
"""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any, TypeVar

import numpy as np
from pettingzoo import ParallelEnv

from card_envs.adapters.table import METADATA, TableAdapter
from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.engine.batch import Batch, Step
from card_envs.engine.locks import locked
from card_envs.errors import InputError, InputTypeError, ResetNeededError
from card_envs.games.declared_facts import OUT_OF_TURN, seats_to_act

ByAgent = dict[str, Any]
_Seen = TypeVar("_Seen")


class ParallelTableEnv(TableAdapter, ParallelEnv[str, dict[str, Array], Any]):
    metadata = METADATA

    def __init__(self, game: str, render_mode: str | None = None, **options: Any) -> None:
        self._open(game, render_mode, options)
        own_wait = self.batch.game.parts.wait
        self._wait = self.batch.num_actions if own_wait is None else own_wait
        self._seat_players(self._num_actions)
        self.metadata["is_parallelizable"] = True
        self.agents: list[str] = []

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
            action = chosen[step.player.item()]
            if action == self.batch.num_actions:  # It is masked, but the engine does not know it.
                action = self.batch.sample_actions().item()
            step = self.batch.play(action)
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
        if agent is None or not moves:
            return moves
        if (seat := self._seat_of(agent)) not in self._acting:
            return {"wait": self._wait}
        return self._in_each_turn(lambda batch, step: batch.legal_moves(0))[seat]

    @locked
    def joint_actions(self, choose: Callable[[Batch, Step], Array]) -> dict[str, int]:
        """Ask `choose(batch, step)` for each acting seat in turn, and leave the game as it was."""
        actions = dict.fromkeys(self.agents, self._wait)
        for seat, chosen in self._in_each_turn(choose).items():
            actions[self.possible_agents[seat]] = int(chosen[0])
        return actions

    @property
    def _num_actions(self) -> int:
        return max(self.batch.num_actions, self._wait + 1)

    def _in_each_turn(self, look: Callable[[Batch, Step], _Seen]) -> dict[int, _Seen]:
        """What `look` finds at the turn of each acting seat. The choices on the way are undone."""
        step = self.batch.current()
        found = {step.player.item(): look(self.batch, step)}
        if len(self._acting) > 1:
            snapshot, journal = self.batch.snapshot(), self.batch.journal
            with ExitStack() as undoing:
                if journal:
                    undoing.enter_context(journal.paused())
                undoing.callback(self.batch.restore, snapshot)
                while len(found) < len(self._acting):
                    step = self.batch.step(step.action_mask.argmax(axis=1))
                    if (seat := step.player.item()) in found or step.terminated.item():
                        break
                    found[seat] = look(self.batch, step)
        if sorted(found) != self._acting:
            name = self.batch.game.name
            raise InputError(f"the game {name!r} breaks the contract: {OUT_OF_TURN}")
        return found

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
        return [inputs.read_action(actions[each], self._num_actions) for each in self.agents]

    def _shown(self, step: Step, illegal: set[int]) -> tuple[ByAgent, ByAgent]:
        batch, won = self.batch, step.won[0].tolist()
        self._masks = np.zeros((batch.num_players, self._num_actions), np.int8)
        self._acting = seats_to_act(batch.game, batch.state_of(0)) if self.agents else []
        if self.agents:
            self._masks[:, self._wait] = 1
            for seat, mask in self._in_each_turn(lambda _, at: at.action_mask[0].copy()).items():
                self._masks[seat] = 0
                self._masks[seat, : len(mask)] = mask
        observations, infos = {}, {}
        for seat, agent in enumerate(self.possible_agents):
            mask, observation = self._masks[seat], self.batch.observe(seat)[0]
            observations[agent] = self._seen(agent, observation, mask)
            flags = {"won": won[seat], "illegal": seat in illegal}
            infos[agent] = {"action_mask": mask.copy(), **flags}
        if self.render_mode == "human":
            self.render()
        return observations, infos
