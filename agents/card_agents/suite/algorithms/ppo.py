"""MaskablePPO of sb3-contrib, on a plain network."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

NUM_ENVS, ROLLOUT, MINIBATCHES, EPOCHS = 128, 16, 4, 1
WIDTH, LEARNING_RATE, ENTROPY = 128, 3e-3, 0.01
GAMMA, GAE_LAMBDA = 0.99, 0.5


class WithShortcut(BaseFeaturesExtractor):
    """Standardised inputs, and what two layers make of them.

    Many an action has an input that is about it alone, which the heads thus find at once.
    """

    def __init__(self, space: spaces.Box) -> None:
        inputs = space.shape[0]
        super().__init__(space, inputs + WIDTH)
        # The large epsilon keeps a rare input from being blown up.
        self.standardise = nn.BatchNorm1d(inputs, eps=0.05, affine=False, momentum=0.025)
        self.layers = nn.Sequential(
            nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        )

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        if self.training:  # Only to move the running means and variances, which always apply.
            self.standardise.train()(observations)
        inputs = self.standardise.eval()(observations)
        return torch.cat([inputs, self.layers(inputs)], dim=1)


def train(task: Any, seed: int) -> MaskablePPO:
    num_envs = min(NUM_ENVS, max(task.steps // ROLLOUT, 1))
    env = VecNormalize(task.make_sb3(num_envs), norm_obs=False, gamma=GAMMA)
    model = MaskablePPO(
        "MlpPolicy",
        env,
        learning_rate=lambda share_left: LEARNING_RATE * share_left,
        n_steps=ROLLOUT,
        batch_size=num_envs * ROLLOUT // MINIBATCHES,
        n_epochs=EPOCHS,
        gamma=GAMMA,
        gae_lambda=GAE_LAMBDA,
        ent_coef=ENTROPY,
        policy_kwargs={
            "features_extractor_class": WithShortcut,
            "net_arch": {"pi": [], "vf": [WIDTH]},
            "activation_fn": nn.ReLU,
        },
        seed=seed,
        device="cpu",
    )
    # It always finishes a rollout, so the budget is rounded down to whole ones.
    return model.learn(task.steps - task.steps % (num_envs * ROLLOUT))
