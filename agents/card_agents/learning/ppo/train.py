"""MaskablePPO, alone at a solitaire or against its own past at a table.

Training goes in periods of `checkpoint_steps`. Each deals new games and fixes its opponents, and
each update seeds itself from the run's seed and step count. So no generator's state is stored.
"""

import copy
import functools
import math
from typing import Any

import numpy as np

from card_agents.agent.base import Agent
from card_agents.learning.config import Config
from card_agents.learning.policy import CardPolicy
from card_agents.learning.ppo.games import TrainingGames
from card_agents.learning.session import TrainingSession
from card_agents.networks.actors import MlpActor, load_weights, new_actor, weights_of
from card_agents.networks.agents import ActorAgent
from card_agents.networks.checkpoint import Checkpoint
from card_agents.registry import load
from card_envs.compiled import Array
from card_envs.errors import needs_extra

with needs_extra("train"):
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.logger import Logger
    from stable_baselines3.common.utils import ConstantSchedule, set_random_seed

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
    def __init__(self, config: Config) -> None:
        self.config, self.settings = config, config.tables["ppo"]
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

    def start_period(self, steps: int) -> None:
        """Seat the opponents and deal the games of the period that starts at this step."""
        if not self.config.game.solitaire:
            self.games.games.set_opponents(self._opponents(steps))
        self.games.seed(self._seed(steps, _DEALS))
        self.model.set_env(self.games)  # The next rollout then starts with a reset.

    def end_period(self) -> None:
        self.games.actions.clear()
        if not self.config.game.solitaire and (size := self.config.tables["self_play"].pool_size):
            self.pool = [*self.pool, copy.deepcopy(self.actor)][-size:]

    def update(self, steps: int, share_done: float) -> dict[str, float]:
        """Play one rollout and learn from it. Gives MaskablePPO's own statistics."""
        set_random_seed(self._seed(steps, _UPDATE))
        rate = self.settings.learning_rate * (1 - share_done if self.settings.anneal else 1)
        self.model.lr_schedule = ConstantSchedule(rate)
        self.model.learn(self.settings.rollout_steps, reset_num_timesteps=False, log_interval=2)
        return dict(self.model.logger.name_to_value)

    def arrays(self) -> dict[str, Array]:
        return self.networks() | self.log(len(self.games.actions))

    def log(self, steps: int) -> dict[str, Array]:
        """The actions of the period's first so many steps."""
        actions = np.array(self.games.actions[:steps], np.int16)
        return {"actions": actions.reshape(-1, self.settings.num_envs)}

    def networks(self) -> dict[str, Array]:
        arrays = weights_of(self.actor, "actor") | weights_of(self.critic, "critic")
        for number, frozen in enumerate(self.pool):
            arrays |= weights_of(frozen, f"pool.{number}")
        for number, moments in self.model.policy.optimizer.state_dict()["state"].items():
            arrays |= {f"optimizer.{number}.{k}": value.numpy() for k, value in moments.items()}
        return arrays

    def restore(self, checkpoint: Checkpoint) -> None:
        load_weights(self.actor, checkpoint, "actor")
        load_weights(self.critic, checkpoint, "critic")
        self.pool = []
        while checkpoint.under(prefix := f"pool.{len(self.pool)}"):
            self.pool.append(new_actor(self.config.design))
            load_weights(self.pool[-1], checkpoint, prefix)
        optimizer = self.model.policy.optimizer
        state = optimizer.state_dict()
        for name, value in checkpoint.under("optimizer").items():
            number, moment = name.split(".")
            state["state"].setdefault(int(number), {})[moment] = torch.tensor(value)
        optimizer.load_state_dict(state)
        self.games.actions = list(checkpoint.arrays["actions"])

    def _opponents(self, steps: int) -> list[Agent | None]:
        game, options = self.config.game, self.config.options
        self_play = self.config.tables["self_play"]
        seeds = (self._seed(steps, _OPPONENTS + number) for number in range(1000))
        opponents: list[Agent | None] = [
            ActorAgent(game, options, next(seeds), frozen, greedy=False) for frozen in self.pool
        ]
        for name in self_play.opponents:
            opponents.append(load(name, game.name, next(seeds), **options.as_dict()))
        return opponents or [None]  # Before its first update the learner is a random player.

    def _seed(self, steps: int, purpose: int) -> int:
        """Below 2**32, where no evaluation deal has its seed."""
        return int(np.random.SeedSequence([self.config.seed, purpose, steps]).generate_state(1)[0])


def train(session: TrainingSession) -> None:
    trainer = PpoTrainer(session.config)
    rollout = trainer.settings.rollout_steps
    period = rollout * math.ceil(trainer.settings.checkpoint_steps / rollout)
    trainer.games.reset()  # Compiles the game before the clock starts.
    if session.checkpoint:
        trainer.restore(session.checkpoint)
    session.start_clock()
    trainer.start_period(session.steps - session.steps % period)
    while not session.over:
        log_so_far = functools.partial(trainer.log, len(trainer.games.actions))
        with session.updating(trainer.networks(), log_so_far):
            details = trainer.update(session.steps, session.share_done)
        session.check_finite(trainer.networks().values(), "lower learning_rate or reward_scale")
        session.count(rollout, trainer.games.take_tally(), details)
        if session.steps % period == 0:
            trainer.end_period()
            trainer.start_period(session.steps)
            session.save(trainer.arrays())
    session.save(trainer.arrays())
