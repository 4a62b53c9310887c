"""The games of a run of `fast_ppo`, and the opponents who take turns in them."""

import math
from collections.abc import Sequence

import numpy as np

from card_agents.agent.base import Agent, ask
from card_agents.learning.fast_ppo.loop import NO_ACTION, Tables
from card_agents.learning.opponents import load_opponents
from card_agents.runs.config import Config
from card_envs import make_batch
from card_envs.adapters.seats import LEARNER
from card_envs.engine.sim import LIVE, TERMINATED

_LONGEST_HISTORY = 10_000  # Positions since the last move that cannot be undone.


class TrainingTables:
    """The compiled loop steps the games of a batch, in which any agent can then be asked."""

    def __init__(self, config: Config, shards: int, given: Sequence[Agent] | None) -> None:
        game, options, settings = config.game, config.options, config.tables["fast_ppo"]
        agents = given or load_opponents(config, settings, config.seed)
        shares, self._seeds_agents = settings.shares, not given  # A given one keeps its own seed.
        self._agents = {number: agent for number, agent in enumerate(agents) if agent is not None}
        # Opponents are asked in many games at once. Without them, a shard needs only one.
        self.count = shards * (math.ceil(settings.num_envs / shards) if self._agents else 1)
        self._batch = make_batch(game.name, self.count, autoreset=False, **options.as_dict())
        for agent in self._agents.values():
            agent.check_fit(self._batch)
        blank, drawn = game.blank(options), np.flatnonzero(shares)
        positions = min(int(blank["max_steps"][0]) or _LONGEST_HISTORY, _LONGEST_HISTORY) + 1
        opponents = [number if number in self._agents else LEARNER for number in drawn]
        self.arrays = Tables(
            *self._batch.lend(positions),
            blank,
            np.zeros((self.count, options.players), np.int64),
            settings.team,
            np.zeros(self.count, np.int64),
            np.array(opponents or [LEARNER]),
            np.cumsum(shares[drawn]),
            np.full(self.count, NO_ACTION),
        )
        self.has_self_play = not game.solitaire and LEARNER in self.arrays.opponents
        self._endings = self.arrays.slots["ending"]

    def clear(self, seeds: np.random.SeedSequence) -> None:
        """Seed the games to come, and the opponents. No evaluation deal has a seed below 2**32."""
        own, *others = seeds.generate_state(1 + len(self._agents)).tolist()
        self._batch.reset(seed=own)
        self._endings[:] = TERMINATED
        for agent, seed in zip(self._agents.values(), others, strict=True):
            if self._seeds_agents:
                agent.reseed(seed)

    @property
    def are_in_play(self) -> bool:
        return bool((self._endings == LIVE).any())

    def ask_opponents(self) -> None:
        if not self._agents:
            return
        step, replies = self._batch.current(), self.arrays.replies
        to_act = self.arrays.seating[np.arange(self.count), step.player]
        is_open = (self._endings == LIVE) & (replies == NO_ACTION)
        for number, agent in self._agents.items():
            if (rows := np.flatnonzero(is_open & (to_act == number))).size:
                replies[rows] = ask(agent, self._batch, step, rows)[0]
