"""RLlib's PPO on a solitaire, with action masks.

python docs/examples/rllib_masks.py --iterations 20
"""

import argparse

import gymnasium
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.tune import register_env
from torch import nn

import card_agents
import card_envs
from card_agents.sweeps.instance import local_ray


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        inputs = self.observation_space["observation"].shape[0]
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(inputs, 128), nn.Tanh(), nn.Linear(128, outputs))
            for outputs in (int(self.action_space.n), 1)
        )

    def _forward(self, batch, **kwargs):
        seen = batch[Columns.OBS]
        logits = self.actor(seen["observation"].float())
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, -1e9)}

    def compute_values(self, batch, embeddings=None):
        return self.critic(batch[Columns.OBS]["observation"].float())[..., 0]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--env", default="card_envs/Golf-v0")
    parser.add_argument("--iterations", type=int, default=20)
    parser.add_argument("--steps", type=int, default=4000, help="of each iteration")
    parser.add_argument("--runners", type=int, default=0, help="further sampling processes")
    parser.add_argument("--games", type=int, default=2000, help="of each evaluation")
    args = parser.parse_args(arguments)

    torch.set_num_threads(1)
    config = (
        PPOConfig()
        .environment("cards")
        .env_runners(num_env_runners=args.runners, num_envs_per_env_runner=32)
        .rl_module(rl_module_spec=RLModuleSpec(module_class=MaskedModule))
        .training(train_batch_size_per_learner=args.steps, minibatch_size=250, num_epochs=3)
        .training(lr=1e-3, gamma=1.0, lambda_=0.8, use_kl_loss=False)
        .debugging(seed=0)
    )
    with local_ray(num_cpus=args.runners + 1):
        register_env(
            "cards",
            lambda _: card_envs.MaskInObservation(gymnasium.make(args.env, illegal="raise")),
        )
        algorithm = config.build_algo()

        def act(observations, masks):
            seen = {"observation": torch.tensor(observations), "action_mask": torch.tensor(masks)}
            output = algorithm.get_module().forward_inference({Columns.OBS: seen})
            return output[Columns.ACTION_DIST_INPUTS].argmax(dim=1).numpy()

        def report(when):
            figures = card_agents.evaluate(act, args.env, args.games).summary()
            low, high = figures["mean_return_interval"]
            print(f"{when}: mean return {figures['mean_return']:.3f} ({low:.3f} to {high:.3f})")

        report("before")
        for _ in range(args.iterations):
            algorithm.train()
        report("after")
        algorithm.stop()


if __name__ == "__main__":
    main()
