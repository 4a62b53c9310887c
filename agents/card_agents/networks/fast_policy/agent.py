"""A network of the method `fast_ppo` as an agent."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from card_agents.agent.base import Agent, Policy
from card_agents.agent.hiding import places_of
from card_agents.agent.turn import Turn
from card_agents.networks.fast_policy.encoding import (
    ACTION,
    MOVES,
    Encoded,
    Encoding,
    encode,
    new_encoded,
)
from card_agents.networks.fast_policy.forward import Activations, forward, new_activations, of_seat
from card_agents.networks.fast_policy.from_layouts import encoding_of
from card_agents.networks.fast_policy.inputs import Inputs
from card_agents.networks.fast_policy.layers import copy
from card_agents.networks.fast_policy.weights import Architecture, Plan
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_envs.compiled import Array, kernel, namespace
from card_envs.compiled.primitives import scratch
from card_envs.engine.actions import read_mask
from card_envs.engine.inputs import sample
from card_envs.errors import InputError
from card_envs.options import Options


def architecture_of(config: Config, inputs: Inputs, is_critic: bool = False) -> Architecture:
    """The policy's, or that of the critic which sees every hand."""
    game, options, settings = config.game, config.options, config.tables["fast_ppo"]
    layouts = game.observation_layout(options), game.action_layout(options)
    seats = options.players if is_critic else settings.seats_seen
    encoding = encoding_of(*layouts, inputs, seats, settings.team, has_moves=not is_critic)
    return Architecture(encoding, settings.width, settings.memory and not is_critic)


def hidden_places(config: Config) -> Array:
    layout = config.game.observation_layout(config.options)
    return places_of(config.tables["fast_ppo"].hide, layout)


@functools.cache
def _writer_for(write: Callable[[Array, Array, Any], float]) -> Callable[..., None]:
    rules = namespace(f"inputs_of_{write.__module__}.{write.__qualname__}", write=write)

    @kernel
    def write_inputs(rows: Array, declared_at: int, constants: Any) -> None:
        for row in range(len(rows)):
            rules.write(rows[row], rows[row, declared_at:], constants)

    return write_inputs


class _Network(NamedTuple):
    encoding: Encoding
    plan: Plan
    weights: Array
    seen: Encoded
    found: Activations


@kernel
def _policies(net: _Network, inputs: Array, masks: Array, memories: Array, out: Array) -> None:
    legal, found = scratch(), of_seat(net.found, 0)
    for row in range(len(out)):
        read_mask(masks[row], legal)
        encode(net.encoding, inputs[row], legal, net.seen, 0)
        copy(found.memory, memories[row])
        forward(net.plan, net.weights, net.seen, 0, found, 0)
        copy(memories[row], found.memory)
        for move in range(net.seen.counts[0, MOVES]):
            out[row, net.seen.moves[0, move, ACTION]] = found.policy[0, move]


class FastPolicyAgent(Agent):
    """It reads its turns' observations and masks, and nothing else."""

    _has_worlds = False

    def __init__(
        self,
        checkpoint: Checkpoint,
        config: Config,
        options: Options,
        seed: int,
        inputs_for: Callable[[Options], Inputs],
    ) -> None:
        super().__init__(config.game, options, seed)
        # The inputs keep the meaning that they had in training.
        self._make_inputs = functools.partial(inputs_for, config.options)
        self._settings = settings = config.tables["fast_ppo"]
        self._hidden = hidden_places(config)
        self._architecture = architecture_of(config, self._inputs)
        self._weights = self._architecture.read(checkpoint, "policy")
        self.team_size, self.shares_cards = settings.team, settings.share_cards
        self._memories = np.zeros((0, self._architecture.memory_size), np.float32)

    def play(self, turn: Turn) -> Array:
        policy, memories = self._policy(turn)
        if self.has_memory:
            self._memories[turn.slots] = memories
        if self._settings.greedy:
            return np.asarray(policy.argmax(axis=1))
        return sample(policy, self.random)

    def probabilities_in(self, turn: Turn) -> Array:
        policy, _ = self._policy(turn)
        if self._settings.greedy:
            policy = np.eye(policy.shape[1])[policy.argmax(axis=1)]
        return np.asarray(policy / policy.sum(axis=1, keepdims=True))

    def __getstate__(self) -> dict[str, Any]:
        """The inputs hold functions that cannot be pickled, so they are made anew."""
        return {name: each for name, each in super().__getstate__().items() if name != "_inputs"}

    @functools.cached_property
    def _inputs(self) -> Inputs:
        return self._make_inputs().under(self._settings)

    def _policy(self, turn: Turn) -> tuple[Array, Array]:
        """The probabilities, and each row's memory after this turn."""
        encoding, masks = self._architecture.encoding, np.ascontiguousarray(turn.masks, np.int8)
        rows, size = len(masks), encoding.observation_size
        shapes = np.shape(turn.observations), masks.shape
        if shapes != (expected := ((rows, size), (rows, len(encoding.actions)))):
            raise InputError(
                f"expected observations and masks of the shapes {expected}, not {shapes}"
            )
        inputs, memories = np.tile(encoding.blank, (rows, 1)), self._memories_in(turn)
        seats = self.team_size if self.shares_cards else 1
        by_seat = inputs.reshape(rows, seats, len(encoding.blank) // seats)
        by_seat[:, 0, :size], by_seat[:, 0, size] = turn.observations, turn.member
        if self.shares_cards:
            by_seat[:, 1:, :size] = turn.partners
        views = by_seat.reshape(-1, by_seat.shape[2])
        views[:, self._hidden] = 0
        self._inputs.prepare(views)
        _writer_for(self._inputs.write)(views, encoding.declared_at, self._inputs.constants)
        policy = np.zeros(masks.shape)
        _policies(self._network, inputs, masks, memories, policy)
        if not np.isfinite(policy).all():  # Finite weights can be so large that they overflow.
            raise InputError(f"the network of {self.name} gives NaN, so its training has diverged")
        return policy, memories

    @functools.cached_property
    def _network(self) -> _Network:
        architecture = self._architecture
        room = new_encoded(architecture.encoding, 1), new_activations(architecture, 1, 1)
        return _Network(architecture.encoding, architecture.plan, self._weights, *room)

    def _memories_in(self, turn: Turn) -> Array:
        if not self.has_memory:
            return np.zeros((len(turn.masks), 0), np.float32)
        if (missing := turn.slots.max(initial=-1) + 1 - len(self._memories)) > 0:
            self._memories = np.pad(self._memories, ((0, missing), (0, 0)))
        return np.where(turn.first[:, None], np.float32(0), self._memories[turn.slots])


class FastPolicy(FastPolicyAgent, Policy):
    """One without memory."""
