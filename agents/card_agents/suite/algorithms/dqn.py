"""DQN with action masks: it explores among the legal actions, and its targets look only at those.

It has double Q-learning (van Hasselt et al. 2016), a dueling head (Wang et al. 2016) and returns
over several steps.
"""

import copy
from typing import Any

import numpy as np
import torch
from gymnasium.wrappers.vector import NormalizeReward
from torch import Tensor, nn

MEMORY = 2**18  # The steps that the replay holds.
SHORTCUT_SCALE = 0.1  # It learns more slowly than the layers, which tuning favoured.
GAMMA, RETURN_STEPS, TARGET_PERIOD = 0.99, 3, 50
LEAST_EPSILON, EXPLORING_SHARE, FIRST_UPDATE = 0.02, 0.3, 16


class Network(nn.Module):
    def __init__(self, inputs: int, actions: int, width: int) -> None:
        super().__init__()
        # The large epsilon keeps a rare input from being blown up.
        self.standardise = nn.BatchNorm1d(inputs, eps=0.05, affine=False).eval()
        self.layers = nn.Sequential(
            nn.Linear(inputs, width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, 1 + actions),
        )
        # Many an action has an input that is about it alone, which this finds at once.
        self.shortcut = nn.Linear(inputs, 1 + actions, bias=False)
        nn.init.zeros_(self.shortcut.weight)

    def forward(self, observations: Tensor, masks: Tensor) -> Tensor:
        """Each action's value, and a very low one for a masked action."""
        inputs = self.standardise(observations.float())
        outputs: Tensor = self.layers(inputs) + SHORTCUT_SCALE * self.shortcut(inputs)
        value, advantages = outputs[:, :1], outputs[:, 1:]
        mean = (advantages * masks).sum(dim=1, keepdim=True) / masks.sum(dim=1, keepdim=True)
        return torch.where(masks, value + advantages - mean, -1e9)

    def track(self, observations: Tensor) -> None:
        """Move the inputs' running means and variances towards those of these."""
        self.standardise.train()(observations.float())
        self.standardise.eval()

    @torch.no_grad()
    def best(self, observations: Any, masks: Any) -> Any:
        return self(torch.tensor(observations), torch.tensor(masks).bool()).argmax(dim=1).numpy()


class Replay:
    """A ring with a row for each step of all the games.

    Under next-step autoreset an episode's last position has a row too, whose action is ignored.
    """

    def __init__(self, rows: int, games: int, size: int, actions: int) -> None:
        self.observations = np.zeros((rows, games, size), np.int8)
        self.masks = np.zeros((rows, games, actions), bool)
        self.actions = np.zeros((rows, games), np.int64)
        self.rewards = np.zeros((rows, games), np.float32)
        self.terminated, self.ignored = np.zeros((2, rows, games), bool)
        self.added = 0

    def add(self, **parts: Any) -> None:
        for name, values in parts.items():
            getattr(self, name)[self.added % len(self.actions)] = values
        self.added += 1

    def sample(self, random: np.random.Generator, size: int) -> list[Tensor]:
        """Positions and actions, their returns, and the later positions with their discounts."""
        rows, games = self.actions.shape
        row = random.integers(max(self.added - rows, 0), self.added - RETURN_STEPS, size) % rows
        game = random.integers(games, size=size)
        played = ~self.ignored[row, game]
        now = later = row[played], game[played]
        returns, discounts = np.zeros(played.sum(), np.float32), np.ones(played.sum(), np.float32)
        for _ in range(RETURN_STEPS):
            goes_on = ~self.ignored[later]
            returns += goes_on * discounts * self.rewards[later]
            discounts *= np.where(goes_on, GAMMA * ~self.terminated[later], 1)
            later = (later[0] + goes_on) % rows, later[1]
        before = self.observations[now], self.masks[now], self.actions[now]
        after = self.observations[later], self.masks[later], discounts
        return [torch.from_numpy(part) for part in (*before, returns, *after)]


def loss_of(network: Network, target: Network, sample: list[Tensor]) -> Tensor:
    observations, masks, actions, returns, *later, discounts = sample
    with torch.no_grad():
        best = network(*later).argmax(dim=1, keepdim=True)
        wanted = returns + discounts * target(*later).gather(1, best)[:, 0]
    values = network(observations, masks).gather(1, actions[:, None])[:, 0]
    return nn.functional.smooth_l1_loss(values, wanted)


def train(
    task: Any,
    seed: int,
    learning_rate: float = 4e-3,
    width: int = 64,
    num_envs: int = 1024,
    batch_size: int = 512,  # An update follows each step of all the games.
) -> Any:
    torch.manual_seed(seed)
    random, games = np.random.default_rng(seed), min(num_envs, max(task.steps // 1000, 1))
    env = NormalizeReward(task.make_vec(games), GAMMA)
    spaces: Any = env.single_observation_space, env.single_action_space
    network = Network(spaces[0].shape[0], spaces[1].n, width)
    target, agent = copy.deepcopy(network), network.best
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    replay = Replay(max(MEMORY // games, FIRST_UPDATE), games, spaces[0].shape[0], spaces[1].n)
    observations, info = env.reset()
    ignored = np.zeros(games, bool)
    while task.checkpoint(agent):
        share, masks = task.steps_spent / task.steps, info["action_mask"]
        explores = random.random(games) < max(1 - share / EXPLORING_SHARE, LEAST_EPSILON)
        at_random = env.unwrapped.sample_actions()  # type: ignore[attr-defined]
        actions = np.where(explores, at_random, agent(observations, masks))
        before = {"observations": observations, "masks": masks, "ignored": ignored}
        observations, rewards, terminated, truncated, info = env.step(actions)
        replay.add(**before, actions=actions, rewards=rewards, terminated=terminated)
        ignored = terminated | truncated
        if replay.added >= FIRST_UPDATE:
            optimizer.param_groups[0]["lr"] = learning_rate * (1 - share)
            optimizer.zero_grad()
            loss_of(network, target, replay.sample(random, batch_size)).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
        if replay.added % TARGET_PERIOD == 0:
            network.track(replay.sample(random, batch_size)[0])
            target.load_state_dict(network.state_dict())
    return agent
