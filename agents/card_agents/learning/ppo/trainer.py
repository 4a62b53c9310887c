"""MaskablePPO, alone at a solitaire or against its own past at a table.

Training goes in periods of `checkpoint_steps`. Each deals new games and fixes its opponents, and
each update seeds itself from the run's seed and step count. So no generator's state is stored.
"""

import copy
import math
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule, set_random_seed

from card_agents.agent.base import Agent
from card_agents.learning.opponents import load_opponents
from card_agents.learning.policy import CardPolicy
from card_agents.learning.ppo.games import TrainingGames
from card_agents.learning.trainer import Update
from card_agents.learning.with_torch import optimizer_arrays, restore_optimizer
from card_agents.networks.policy.actors import MlpActor, load_weights, new_actor, weights_of
from card_agents.networks.policy.agent import ActorAgent
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_agents.runs.settings import SELF
from card_envs.compiled import Array

_PASSED_ON = (
    *("learning_rate", "n_steps", "batch_size", "n_epochs", "gamma", "gae_lambda"),
    *("clip_range", "ent_coef", "vf_coef", "max_grad_norm"),
)
_UPDATE, _DEALS, _OPPONENTS = range(3)


def new_model(config: Config, games: Any) -> MaskablePPO:
    network, settings = config.tables["network"], config.tables["ppo"]
    shape: dict[str, Any] = {
        "net_arch": {"pi": [network.width] * 2, "vf": [network.value_width] * 2}
    }
    if network.policy == "cards":
        shape = {
            "observation_layout": games.observation_layout,
            "action_layout": games.action_layout,
            "width": network.width,
            "value_width": network.value_width,
        }
    model = MaskablePPO(
        CardPolicy if network.policy == "cards" else "MlpPolicy",
        games,
        policy_kwargs=shape | {"optimizer_kwargs": {"eps": 1e-5, "fused": True}},
        seed=config.seed,
        device="cpu",
        **{name: getattr(settings, name) for name in _PASSED_ON},
    )
    model.set_logger(Logger(None, []))
    return model


class PpoTrainer:
    if_diverged = "lower learning_rate or reward_scale"

    def __init__(self, config: Config) -> None:
        self.config, self.settings = config, config.tables["ppo"]
        rollout = self.settings.rollout_steps
        self.checkpoint_steps = rollout * math.ceil(self.settings.checkpoint_steps / rollout)
        self._is_in_period = False
        self.games = TrainingGames(config)
        self.model = new_model(config, self.games)
        self.actor: torch.nn.Module
        policy = self.model.policy
        if isinstance(policy, CardPolicy):
            self.actor, self.critic = policy.actor, policy.critic
        else:
            self.actor = MlpActor(*policy.mlp_extractor.policy_net, policy.action_net)
            self.critic = torch.nn.Sequential(*policy.mlp_extractor.value_net, policy.value_net)
        self.pool: list[torch.nn.Module] = []

    def compile(self) -> None:
        self.games.reset()

    def update(self, steps: int, share_done: float) -> Update:
        """Play one rollout and learn from it."""
        if not self._is_in_period:
            self.start_period(steps - steps % self.checkpoint_steps)
        set_random_seed(self._seed(steps, _UPDATE))
        rate = self.settings.learning_rate * (1 - share_done if self.settings.anneal else 1)
        self.model.lr_schedule = ConstantSchedule(rate)
        rollout = self.settings.rollout_steps
        self.model.learn(rollout, reset_num_timesteps=False, log_interval=2)
        if (steps + rollout) % self.checkpoint_steps == 0:
            self._end_period()
        return Update(rollout, self.games.take_tally(), dict(self.model.logger.name_to_value))

    def start_period(self, steps: int) -> None:
        """Seat the opponents and deal the games of the period that starts at this step."""
        if not self.config.game.solitaire:
            self.games.games.set_opponents(*self._opponents(steps))
        self.games.seed(self._seed(steps, _DEALS))
        self.model.set_env(self.games)  # The next rollout then starts with a reset.
        self._is_in_period = True

    def _end_period(self) -> None:
        self.games.start_log(self.games.log[:0])
        self._join_pool()
        self._is_in_period = False

    def _join_pool(self) -> None:
        if not self.config.game.solitaire and (size := self.config.tables["self_play"].pool_size):
            self.pool = [*self.pool, copy.deepcopy(self.actor)][-size:]

    def arrays(self) -> dict[str, Array]:
        arrays = weights_of(self.actor, "actor") | weights_of(self.critic, "critic")
        for number, frozen in enumerate(self.pool):
            arrays |= weights_of(frozen, f"pool.{number}")
        arrays |= optimizer_arrays(self.model.policy.optimizer)
        return {name: array.copy() for name, array in arrays.items()} | {"actions": self.games.log}

    def start_from(self, checkpoint: Checkpoint) -> None:
        self._load_weights(checkpoint)
        self._join_pool()

    def _load_weights(self, checkpoint: Checkpoint) -> None:
        load_weights(self.actor, checkpoint, "actor")
        load_weights(self.critic, checkpoint, "critic")

    def restore(self, checkpoint: Checkpoint) -> None:
        self._load_weights(checkpoint)
        self.pool = []
        while checkpoint.under(prefix := f"pool.{len(self.pool)}"):
            self.pool.append(new_actor(self.config))
            load_weights(self.pool[-1], checkpoint, prefix)
        restore_optimizer(self.model.policy.optimizer, checkpoint)
        self.games.start_log(checkpoint.arrays["actions"])

    def _opponents(self, steps: int) -> tuple[list[Agent | None], list[float] | None]:
        """Who plays in a period, and their weights. The frozen copies share that of `self`."""
        game, options = self.config.game, self.config.options
        self_play = self.config.tables["self_play"]
        seeds = (self._seed(steps, _OPPONENTS + number) for number in range(1000))
        copies: list[Agent | None] = [
            ActorAgent(game, options, next(seeds), frozen, greedy=False) for frozen in self.pool
        ]
        named, weights = load_opponents(self.config, self_play, self.config.seed), self_play.shares
        for agent in filter(None, named):
            agent.reseed(next(seeds))
        # None is random play, which is how the learner plays before its first update.
        if SELF not in self_play.opponents and not self_play.opponent_weights:
            return copies + named or [None], None
        copies = copies or [None]
        shared: list[list[Agent | None]] = [copies if agent is None else [agent] for agent in named]
        shares = [w / len(some) for some, w in zip(shared, weights, strict=True) for _ in some]
        return [agent for some in shared for agent in some], shares

    def _seed(self, steps: int, purpose: int) -> int:
        """Below 2**32, where no evaluation deal has its seed."""
        return int(np.random.SeedSequence([self.config.seed, purpose, steps]).generate_state(1)[0])
