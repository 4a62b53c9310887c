"""MaskablePPO of sb3-contrib, on a plain network."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

GAMMA, ENTROPY = 0.99, 0.01


class WithShortcut(BaseFeaturesExtractor):
    """Standardised inputs, and what two layers make of them.

    Many an action has an input that is about it alone, which the heads thus find at once.
    """

    def __init__(self, space: spaces.Box, width: int) -> None:
        inputs = space.shape[0]
        super().__init__(space, inputs + width)
        # The large epsilon keeps a rare input from being blown up.
        self.standardise = nn.BatchNorm1d(inputs, eps=0.05, affine=False, momentum=0.025)
        self.layers = nn.Sequential(
            nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        if self.training:  # Only to move the running means and variances, which always apply.
            self.standardise.train()(observations)
        inputs = self.standardise.eval()(observations)
        return torch.cat([inputs, self.layers(inputs)], dim=1)


class Sampling:
    """An agent that gives the policy's probabilities."""

    def __init__(self, policy: Any) -> None:
        self.policy = policy

    @torch.no_grad()
    def __call__(self, observations: Any, masks: Any) -> Any:
        self.policy.set_training_mode(False)
        found = self.policy.get_distribution(torch.tensor(observations), masks.astype(bool))
        return found.distribution.probs.numpy()


def train(
    task: Any,
    seed: int,
    learning_rate: float = 6e-3,
    gae_lambda: float = 0.7,
    width: int = 64,
    num_envs: int = 512,
    rollout: int = 8,
    minibatches: int = 4,
) -> Any:
    torch.distributions.Distribution.set_default_validate_args(False)  # The checks are slow.
    num_envs = min(num_envs, max(task.steps // (100 * rollout), 1), task.steps)
    env = VecNormalize(task.make_sb3(num_envs), norm_obs=False, gamma=GAMMA)
    model = MaskablePPO(
        "MlpPolicy",
        env,
        learning_rate=lambda share_left: learning_rate * share_left,
        n_steps=rollout,
        batch_size=max(num_envs * rollout // minibatches, 2),
        n_epochs=1,
        gamma=GAMMA,
        gae_lambda=gae_lambda,
        ent_coef=ENTROPY,
        policy_kwargs={
            "features_extractor_class": WithShortcut,
            "features_extractor_kwargs": {"width": width},
            "net_arch": {"pi": [], "vf": []},
            "activation_fn": nn.ReLU,
        },
        seed=seed,
        device="cpu",
    )
    # A model is scored by its likeliest move, but an agent that never mixes is easy to exploit.
    agent = Sampling(model.policy) if task.track == "self_play" else model
    model.learn(task.steps, callback=lambda *_: task.checkpoint(agent))
    return agent
