"""The networks of `mmd`: an actor for every seat, its magnet, and a critic that sees all hands."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from card_agents.games.fifty_two.mmd_agent import ILLEGAL
from card_agents.games.fifty_two.network_inputs import input_size
from card_agents.games.fifty_two.spots import MOVES
from card_agents.learning.mmd.tables import hidden_size
from card_agents.learning.with_torch import optimizer_arrays, restore_optimizer
from card_agents.networks.policy.perceptron import shapes
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.settings import MMD
from card_envs.compiled import Array

Layers = dict[str, Tensor]
_RARE = -7.0  # The log of the probability below which a move gets no help from exploration.
_NEVER = -30.0  # Probabilities stay above its exponential, since denormal numbers are slow.
_ROWS_IN_CACHE = 2048


class Samples(NamedTuple):
    """A row for each decision. Values are in the pot that the hand began with."""

    inputs: Tensor  # The actor's, and then those of the critic alone.
    legal: Tensor
    policy: Tensor  # As it was played, but for exploration.
    moves: Tensor
    move_values: Tensor  # [decisions, moves], to the player who acts.
    returns: Tensor  # [decisions, seats], of the move that was made.
    weights: Tensor


def _new_weights(random: np.random.Generator, inputs: int, width: int, outputs: int) -> Layers:
    spreads = {"first": (2 / inputs) ** 0.5, "second": (2 / width) ** 0.5}
    return {
        name: torch.tensor(random.normal(0, spreads.get(name, 0), shape), dtype=torch.float32)
        for name, shape in shapes(inputs, width, outputs).items()
    }


def _forward(weights: Layers, inputs: Tensor) -> Tensor:
    hidden = torch.addmm(weights["first_bias"], inputs, weights["first"]).relu_()
    hidden = torch.addmm(weights["second_bias"], hidden, weights["second"]).relu_()
    return torch.addmm(weights["last_bias"], hidden, weights["last"])


def _log_policy(logits: Tensor, legal: Tensor) -> Tensor:
    # Over so short a row the softmax is several times as quick down the columns.
    return (logits + ILLEGAL * (1 - legal)).T.contiguous().log_softmax(0).T


class Learner:
    def __init__(self, settings: MMD, players: int, seed: int) -> None:
        self.settings, self.players = settings, players
        random, seen = np.random.default_rng(seed), input_size(players)
        self.actor = _new_weights(random, seen, settings.width, MOVES)
        self.magnet = {name: each.clone() for name, each in self.actor.items()}
        self.critic = _new_weights(
            random, seen + hidden_size(players), settings.value_width, MOVES * players
        )
        learned = [each.requires_grad_() for each in (*self.actor.values(), *self.critic.values())]
        self.optimizer = torch.optim.Adam(learned, fused=True)

    @torch.no_grad()
    def policy(self, inputs: Array, legal: Array) -> Array:
        logits = _forward(self.actor, torch.from_numpy(inputs))
        logs = _log_policy(logits, torch.from_numpy(legal)).clamp_(min=_NEVER)
        policy: Array = logs.exp().contiguous().numpy() * legal
        return policy

    @torch.no_grad()
    def values(self, inputs: Array) -> Array:
        """[decisions, moves, seats], with the seats counted from the player to act."""
        parts = torch.split(torch.from_numpy(inputs), _ROWS_IN_CACHE)
        values = torch.cat([_forward(self.critic, part) for part in parts])
        return values.view(len(inputs), MOVES, self.players).numpy()

    def descend(self, samples: Samples, learning_rate: float, entropy: float) -> float:
        """One step of Adam for the actor and the critic. Gives the critic's loss."""
        logits = _forward(self.actor, samples.inputs[:, : input_size(self.players)])
        gain = (logits * self._ascent(logits, samples, entropy)).sum() / len(logits)
        values = _forward(self.critic, samples.inputs).view(len(logits), MOVES, self.players)
        made = samples.moves[:, None, None].expand(-1, 1, self.players)
        loss = (values.gather(1, made)[:, 0] - samples.returns).square().mean()
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.optimizer.zero_grad()
        torch.autograd.backward(loss - gain)
        self.optimizer.step()
        return loss.item()

    @torch.no_grad()
    def _ascent(self, logits: Tensor, samples: Samples, entropy: float) -> Tensor:
        """The policy gradient in the logits, over all moves, with both regularizers."""
        legal, exploration = samples.legal, self.settings.exploration
        logs = _log_policy(logits, legal)
        magnet = _log_policy(
            _forward(self.magnet, samples.inputs[:, : input_size(self.players)]), legal
        )
        values = samples.move_values - entropy * logs - self.settings.magnet * (logs - magnet)
        # Weighed as it is explored, a move that has become unlikely can still come back quickly.
        explored = (1 - exploration) * samples.policy + exploration * legal / legal.sum(1, True)
        shares = torch.where(logs < _RARE, samples.policy, explored)
        baseline = (shares * values).sum(1, True) / shares.sum(1, True)
        return shares * (values - baseline) * samples.weights[:, None]

    @torch.no_grad()
    def move_magnet(self) -> None:
        for name, each in self.magnet.items():
            each.lerp_(self.actor[name], self.settings.magnet_rate)

    def arrays(self) -> dict[str, Array]:
        arrays = optimizer_arrays(self.optimizer)
        for prefix, weights in self._networks().items():
            arrays |= {f"{prefix}.{name}": each.detach().numpy() for name, each in weights.items()}
        return arrays

    @torch.no_grad()
    def restore(self, checkpoint: Checkpoint) -> None:
        for prefix, weights in self._networks().items():
            own_shapes = {name: tuple(each.shape) for name, each in weights.items()}
            for name, array in checkpoint.layers(prefix, own_shapes).items():
                weights[name].copy_(torch.tensor(array))
        restore_optimizer(self.optimizer, checkpoint)

    def _networks(self) -> dict[str, Layers]:
        """A checkpoint's `actor` is what plays. That is the magnet, the actor's moving average."""
        return {"actor": self.magnet, "latest": self.actor, "critic": self.critic}
