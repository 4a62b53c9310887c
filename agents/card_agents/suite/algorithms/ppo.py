"""MaskablePPO of sb3-contrib, on a plain network."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize

NUM_ENVS, ROLLOUT, MINIBATCHES, EPOCHS = 128, 16, 4, 2
WIDTH, LEARNING_RATE, ENTROPY = 128, 1e-3, 0.01
GAMMA, GAE_LAMBDA = 0.97, 0.8


class Scaled(BaseFeaturesExtractor):
    """Counts seldom come near their bounds, so each is divided by its bound's square root."""

    def __init__(self, space: spaces.Box) -> None:
        super().__init__(space, space.shape[0])
        self.scale = torch.tensor(np.maximum(space.high, 1), dtype=torch.float32).rsqrt()

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations * self.scale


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
            "features_extractor_class": Scaled,
            "net_arch": [WIDTH, WIDTH],
            "activation_fn": torch.nn.ReLU,
        },
        seed=seed,
        device="cpu",
    )
    # It always finishes a rollout, so the budget is rounded down to whole ones.
    return model.learn(task.steps - task.steps % (num_envs * ROLLOUT))
