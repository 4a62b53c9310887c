"""PPO with action masks and memory, in one file that needs only PyTorch and Gymnasium.

Copy it and change it. `learn` takes any vector environment that has flat observations, gives
`info["action_mask"]`, and resets in the next step, as is Gymnasium's default.

PPO is from Schulman et al. (2017), and masking the logits from Huang and Ontañón (2022).
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import NormalizeReward
from torch import Tensor, nn


@dataclass(frozen=True)
class Settings:
    num_envs: int = 128
    rollout: int = 16  # Gradients go back through so many steps. The memory itself goes on.
    minibatches: int = 4
    epochs: int = 1
    width: int = 128
    memory_size: int = 64
    learning_rate: float = 3e-3
    gamma: float = 0.99
    gae_lambda: float = 0.5  # Low, since the luck of the cards drowns a long return.
    clip: float = 0.2
    entropy_weight: float = 0.01
    value_weight: float = 0.5
    max_gradient_norm: float = 0.5
    # The memory's two parts. Without one, that part is wiped before each step.
    keeps_state: bool = True
    action_decay: float = 0.85  # Of the trace of its own actions. 0 keeps none.


class Network(nn.Module):
    """An encoder and a GRU. The heads see both, so the GRU has to carry only the past.

    No observation tells what the agent did, so its input also has a fading trace of its actions.
    """

    def __init__(self, observed: int, actions: int, settings: Settings) -> None:
        super().__init__()
        self.settings, self.num_actions = settings, actions
        width, inputs = settings.width, observed + actions
        # The large epsilon keeps a rare input from being blown up.
        self.standardise = nn.BatchNorm1d(inputs, eps=0.05, affine=False).eval()
        self.encoder = nn.Sequential(_layer(inputs, width), nn.ReLU())
        self.gru = nn.GRUCell(width, settings.memory_size)
        both = width + settings.memory_size
        self.actor = nn.Sequential(_layer(both, width), nn.ReLU(), _layer(width, actions, 0.01))
        self.critic = nn.Sequential(_layer(both, width), nn.ReLU(), _layer(width, 1, 1))
        # Many an action has an input that is about it alone, which this finds at once.
        self.shortcut = _layer(inputs, actions, 0)

    def forward(
        self, inputs: Tensor, masks: Tensor, first: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Log-probabilities, values and the GRU's last state, for inputs of [steps, games, ...]."""
        inputs = self.standardise(inputs.flatten(0, 1)).view_as(inputs)
        encoded = self.encoder(inputs)
        kept = (~first & self.settings.keeps_state).unsqueeze(-1)
        states = []
        for seen, keep in zip(encoded, kept, strict=True):
            state = self.gru(seen, state * keep)
            states.append(state)
        both = torch.cat([encoded, torch.stack(states)], dim=-1)
        logits = self.actor(both) + self.shortcut(inputs)
        # Not minus infinity, which would make the entropy NaN.
        logits = logits.masked_fill(~masks, -1e9)
        return logits.log_softmax(dim=-1), self.critic(both).squeeze(-1), state

    def track(self, inputs: Tensor) -> None:
        """Move the inputs' running means and variances towards those of these."""
        self.standardise.train()(inputs.flatten(0, 1))
        self.standardise.eval()

    def blank_memory(self, games: int) -> tuple[Tensor, Tensor]:
        """The GRU's state, and the trace."""
        return torch.zeros(games, self.settings.memory_size), torch.zeros(games, self.num_actions)

    def traced(self, trace: Tensor, actions: Tensor) -> Tensor:
        return trace.scatter(1, actions[:, None], 1) * self.settings.action_decay


def _layer(inputs: int, outputs: int, gain: float = 2**0.5) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


class Rollout(NamedTuple):
    """Each part is [steps, games, ...]."""

    inputs: Tensor
    masks: Tensor
    first: Tensor  # An episode begins here.
    last: Tensor  # An episode is over here, and the action is ignored.
    actions: Tensor
    log_probabilities: Tensor
    values: Tensor
    rewards: Tensor
    terminated: Tensor


def play(env: Any, network: Network, length: int, seed: int) -> Iterator[tuple[Any, ...]]:
    """Endless rollouts, each with the GRU's state before it and the values after it."""
    observations, info = env.reset(seed=seed)
    first = torch.ones(env.num_envs, dtype=torch.bool)
    last, (state, trace) = ~first, network.blank_memory(env.num_envs)
    while True:
        steps, start = [], state
        for number in range(length + 1):
            trace = trace * ~first[:, None]
            inputs = torch.cat([torch.tensor(observations).float(), trace], dim=1)
            masks = torch.tensor(info["action_mask"]).bool()
            with torch.no_grad():
                logs, values, later = network(inputs[None], masks[None], first[None], state)
            if number == length:
                break
            actions = sample(logs[0])
            observations, rewards, terminated, truncated, info = env.step(actions.numpy())
            chosen = logs[0].gather(1, actions[:, None])[:, 0]
            outcome = torch.tensor(rewards, dtype=torch.float32), torch.tensor(terminated)
            steps.append((inputs, masks, first, last, actions, chosen, values[0], *outcome))
            first, last = last, torch.tensor(terminated | truncated)
            state, trace = later, network.traced(trace, actions)
        yield Rollout(*map(torch.stack, zip(*steps, strict=True))), start, values[0]


def sample(log_probabilities: Tensor) -> Tensor:
    """By the cumulative sums, which is several times as fast as `torch.multinomial`."""
    sums = log_probabilities.exp().cumsum(dim=1)
    return (sums < (1 - torch.rand(len(sums), 1)) * sums[:, -1:]).sum(dim=1)


def advantages_of(rollout: Rollout, next_values: Tensor, settings: Settings) -> Tensor:
    """GAE. The step after a truncation shows the last position, whose value stands for the rest."""
    advantages, ahead = torch.zeros_like(rollout.values), torch.zeros_like(next_values)
    for step in reversed(range(len(advantages))):
        future = next_values * ~rollout.terminated[step] + settings.gae_lambda * ahead
        ahead = rollout.rewards[step] + settings.gamma * future - rollout.values[step]
        advantages[step] = ahead = ahead * ~rollout.last[step]
        next_values = rollout.values[step]
    return advantages


def loss_of(
    network: Network, rollout: Rollout, state: Tensor, advantages: Tensor, settings: Settings
) -> Tensor:
    logs, values, _ = network(rollout.inputs, rollout.masks, rollout.first, state)
    played = ~rollout.last
    chosen = logs.gather(2, rollout.actions[..., None])[..., 0]
    ratios = (chosen - rollout.log_probabilities).exp()
    scaled = (advantages - advantages[played].mean()) / (advantages[played].std() + 1e-8)
    clipped = ratios.clamp(1 - settings.clip, 1 + settings.clip)
    gain = torch.minimum(ratios * scaled, clipped * scaled)
    error = (values - rollout.values - advantages) ** 2
    entropy = -(logs.exp() * logs).sum(dim=2)
    losses: Tensor = settings.value_weight * error - settings.entropy_weight * entropy - gain
    return losses[played].mean()


def learn(
    env: Any, steps: int, seed: int, settings: Settings, show: Callable[[Network], Any] = id
) -> Network:
    """Train for at most so many steps. `show` gets the network after each update."""
    if env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP) != AutoresetMode.NEXT_STEP:
        raise ValueError("the environment must reset in the next step, as is Gymnasium's default")
    torch.manual_seed(seed)
    network = Network(env.single_observation_space.shape[0], env.single_action_space.n, settings)
    optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)
    rollouts = play(NormalizeReward(env, settings.gamma), network, settings.rollout, seed)
    steps_left = steps
    while steps_left >= env.num_envs * settings.rollout:
        optimizer.param_groups[0]["lr"] = settings.learning_rate * steps_left / steps
        rollout, state, next_values = next(rollouts)
        steps_left -= int((~rollout.last).sum())
        advantages = advantages_of(rollout, next_values, settings)
        for _ in range(settings.epochs):
            # A minibatch is some games' whole rollouts, so that their memory can be run again.
            for games in torch.randperm(env.num_envs).chunk(settings.minibatches):
                some = Rollout(*(part[:, games] for part in rollout))
                loss = loss_of(network, some, state[games], advantages[:, games], settings)
                optimizer.zero_grad()
                loss.backward()  # type: ignore[no-untyped-call]
                nn.utils.clip_grad_norm_(network.parameters(), settings.max_gradient_norm)
                optimizer.step()
        network.track(rollout.inputs)
        show(network)
    return network


class RecurrentAgent:
    """Plays the likeliest action, with a memory for each game and seat."""

    def __init__(self, network: Network) -> None:
        self.network = network

    def start(self, setting: Any) -> None:
        self.states, self.traces = self.network.blank_memory(setting.num_slots)

    @torch.no_grad()
    def play(self, turn: Any) -> Any:
        slots, first = turn.slots, torch.tensor(turn.first)
        trace = self.traces[slots] * ~first[:, None]
        inputs = torch.cat([torch.tensor(turn.observations).float(), trace], dim=1)
        seen = inputs[None], torch.tensor(turn.masks).bool()[None], first[None]
        logs, _, self.states[slots] = self.network(*seen, self.states[slots])
        actions = logs[0].argmax(dim=1)
        self.traces[slots] = self.network.traced(trace, actions)
        return actions.numpy()


def train(task: Any, seed: int, **changes: Any) -> RecurrentAgent:
    settings = Settings(**changes)
    env = task.make_vec(min(settings.num_envs, max(task.steps // settings.rollout, 1)))
    agent_of = functools.cache(RecurrentAgent)  # In self-play a new one would lose its memory.
    network = learn(env, task.steps, seed, settings, lambda each: task.checkpoint(agent_of(each)))
    return RecurrentAgent(network)
