"""TorchRL's PPO on Go Fish through PettingZoo, with one network shared by the seats.

python docs/examples/torchrl_pettingzoo.py --iterations 20
"""

import argparse

import pettingzoo
import torch
from pettingzoo.utils import BaseWrapper
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.envs import MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import card_agents
import card_envs  # noqa: F401 (registers the ids)

ID, OPTIONS = "card_envs/GoFish-v0", {"reward": "pairs"}
SEEN = "agents", "observation", "observation"


class WithoutInfos(BaseWrapper):
    """TorchRL fails on a mask that is both in the observation and in the info."""

    @property
    def infos(self):
        return {agent: {} for agent in self.env.infos}


class Asker(nn.Module):
    """Scores each question from what is known of its player and rank. All share the weights."""

    def __init__(self, observation_layout):
        super().__init__()
        self.parts = [observation_layout.slices[name] for name in ("known", "possible")]
        self.score = nn.Sequential(nn.Linear(2, 16), nn.Tanh(), nn.Linear(16, 1))

    def forward(self, observations):
        features = torch.stack([observations[..., part] for part in self.parts], dim=-1)
        return self.score(features.float())[..., 0]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--iterations", type=int, default=20)
    parser.add_argument("--steps", type=int, default=300, help="of each iteration")
    parser.add_argument("--games", type=int, default=2000, help="of each evaluation")
    args = parser.parse_args(arguments)

    torch.set_num_threads(1)
    torch.manual_seed(0)
    table = WithoutInfos(pettingzoo.make("aec", ID, illegal="raise", **OPTIONS))
    env = PettingZooWrapper(
        table, use_mask=True, group_map=MarlGroupMapType.ALL_IN_ONE_GROUP, seed=0
    )
    layout = table.unwrapped.observation_layout
    asker, value = Asker(layout), nn.Linear(layout.size, 1)
    value.register_forward_pre_hook(lambda _, inputs: inputs[0] / 52)
    actor = ProbabilisticActor(
        TensorDictModule(asker, [SEEN], [("agents", "logits")]),
        in_keys={"logits": ("agents", "logits"), "mask": ("agents", "action_mask")},
        out_keys=[("agents", "action")],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(value, [SEEN], [("agents", "state_value")])
    keys = {name: ("agents", name) for name in ("reward", "done", "terminated", "advantage")}
    keys |= {"value": ("agents", "state_value"), "value_target": ("agents", "value_target")}
    gae = GAE(gamma=1.0, lmbda=0.5, value_network=critic)
    gae.set_keys(**keys)
    ppo = ClipPPOLoss(actor, critic, entropy_bonus=False)
    ppo.set_keys(**keys, action=("agents", "action"), sample_log_prob=("agents", "action_log_prob"))
    optimizer = torch.optim.Adam(ppo.parameters(), lr=2e-2)

    @torch.no_grad()
    def act(observations, masks):
        logits = asker(torch.tensor(observations))
        return MaskedCategorical(logits, mask=torch.tensor(masks).bool()).sample().numpy()

    def report(when):
        figures = card_agents.evaluate(act, ID, args.games, **OPTIONS).summary()
        low, high = figures["win_rate_interval"]
        print(f"{when}: wins {figures['win_rate']:.1%} ({low:.1%} to {high:.1%})")

    report("before")
    for _ in range(args.iterations):
        with torch.no_grad():
            data = gae(env.rollout(args.steps, actor, break_when_any_done=False))
        # Every seat has its own reward at every step, but only the seat to act chose an action.
        data["agents", "advantage"] *= data["agents", "mask"][..., None]
        for _ in range(8):
            losses = ppo(data)
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"]).backward()
            optimizer.step()
    report("after")


if __name__ == "__main__":
    main()
