"""PPO in plain torch. One network plays every seat of a table game, and learns from all seats.

python docs/examples/ppo_all_seats.py --game fan_tan --updates 40
"""

import argparse

import numpy as np
import torch
from torch import nn

import card_agents
import card_envs


class ActorCritic(nn.Module):
    def __init__(self, batch, width=128):
        super().__init__()
        low, high = batch.observation_layout.bounds()
        self.register_buffer("scale", 1 / torch.tensor(np.maximum(high, -low)).clamp(min=1))
        self.body = nn.Sequential(
            nn.Linear(len(high), width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.actor, self.critic = nn.Linear(width, batch.num_actions), nn.Linear(width, 1)

    def forward(self, observations, masks):
        hidden = self.body(torch.as_tensor(observations) * self.scale)
        logits = self.actor(hidden).masked_fill(torch.as_tensor(masks) == 0, -1e9)
        policy = torch.distributions.Categorical(logits=logits, validate_args=False)
        return policy, self.critic(hidden)[:, 0]


@torch.no_grad()
def play(batch, network):
    """Play every game to its end. Each returned turn has a row for each unfinished game."""
    turns, step = [], batch.reset()
    while (games := np.flatnonzero(~batch.finished)).size:
        turn = {"game": games, "seat": step.player[games]}
        turn |= {"observation": step.observation[games], "mask": step.action_mask[games]}
        policy, values = network(turn["observation"], turn["mask"])
        chosen = policy.sample()
        actions = np.zeros(batch.num_envs, np.int64)
        actions[games] = chosen.numpy()
        step = batch.step(actions)
        turn |= {"action": chosen.numpy(), "log_chance": policy.log_prob(chosen).numpy()}
        turns.append(turn | {"value": values.numpy(), "rewards": step.rewards[games]})
    return turns


def add_advantages(turns, num_games, num_seats, gae_lambda=0.8):
    """Compute generalized advantage estimates (GAE) along each seat's own turns, undiscounted.

    An action's reward is everything that its seat receives until that seat acts again, including
    what the other players' moves pay it.
    """
    paid, next_value, next_advantage = np.zeros((3, num_games, num_seats))
    for turn in reversed(turns):
        paid[turn["game"]] += turn["rewards"]
        own = turn["game"], turn["seat"]
        advantage = paid[own] + next_value[own] - turn["value"] + gae_lambda * next_advantage[own]
        paid[own], next_value[own], next_advantage[own] = 0, turn["value"], advantage
        turn["advantage"] = advantage.astype(np.float32)


def learn(network, optimizer, turns, epochs=2, minibatch=512, clip=0.2):
    data = {key: torch.as_tensor(np.concatenate([t[key] for t in turns])) for key in turns[0]}
    targets = data["value"] + data["advantage"]
    advantages = (data["advantage"] - data["advantage"].mean()) / (data["advantage"].std() + 1e-8)
    for _ in range(epochs):
        for rows in torch.randperm(len(targets)).split(minibatch):
            policy, values = network(data["observation"][rows], data["mask"][rows])
            ratio = (policy.log_prob(data["action"][rows]) - data["log_chance"][rows]).exp()
            clipped = ratio.clamp(1 - clip, 1 + clip)
            gain = torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
            error = (values - targets[rows]).square().mean()
            optimizer.zero_grad()
            (0.5 * error - gain - 0.01 * policy.entropy().mean()).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--game", default="fan_tan")
    parser.add_argument("--updates", type=int, default=40)
    parser.add_argument("--games", type=int, default=2000, help="of each evaluation")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(arguments)

    torch.set_num_threads(1)
    torch.manual_seed(args.seed)
    batch = card_envs.make_batch(args.game, 256, seed=args.seed, autoreset=False)
    network = ActorCritic(batch)
    optimizer = torch.optim.Adam(network.parameters(), lr=1e-3)

    @torch.no_grad()
    def act(observations, masks):
        return network(observations, masks)[0].sample().numpy()

    def report(when):
        figures = card_agents.evaluate(act, args.game, args.games).summary()
        low, high = figures["win_rate_interval"]
        print(f"{when}: wins {figures['win_rate']:.1%} ({low:.1%} to {high:.1%})")

    report("before")
    for _ in range(args.updates):
        turns = play(batch, network)
        add_advantages(turns, batch.num_envs, batch.num_players)
        learn(network, optimizer, turns)
    report("after")


if __name__ == "__main__":
    main()
