"""The arrays that the compiled loop works in. They are made once, so memory use stays flat."""

import numpy as np

from card_agents.learning.fast_ppo.loop import Workspace
from card_agents.learning.fast_ppo.loss import DECISION, Learner, Trajectories
from card_agents.learning.fast_ppo.optimizer import Optimizer
from card_agents.networks.fast_policy.backward import new_errors
from card_agents.networks.fast_policy.encoding import new_encoded
from card_agents.networks.fast_policy.forward import new_activations
from card_agents.networks.fast_policy.layers import floats
from card_agents.networks.fast_policy.weights import Architecture
from card_envs.compiled import Array
from card_envs.errors import InputError

_MOST_GIB, _COPIES_OF_WEIGHTS = 8, 5
_APART = 16  # Rows of so many float64 share no cache line, so threads do not hold each other up.


def check_size(networks: list[Architecture], rows: int, shards: int) -> None:
    size = 0
    for network in networks:
        size += rows * sum(array.nbytes for array in new_encoded(network.encoding, 1))
        size += 4 * network.layout.size * (_COPIES_OF_WEIGHTS + shards)
    if size > _MOST_GIB * 2**30:
        raise InputError(
            f"this run could need {size / 2**30:,.1f} GiB of memory, and the limit is "
            f"{_MOST_GIB}: lower n_steps, num_envs or width"
        )


def new_tallies(shards: int) -> Array:
    return np.zeros((shards, _APART))


def new_trajectories(
    actor: Architecture, critic: Architecture, count: int, room: int
) -> Trajectories:
    return Trajectories(
        room,
        np.zeros(count, np.int64),
        np.zeros(count * room, DECISION),
        new_encoded(actor.encoding, count * room),
        new_encoded(critic.encoding, 0 if critic is actor else count * room),
        floats(count, actor.memory_size),
        floats(count, actor.memory_size),
    )


def new_thread(
    actor: Optimizer, critic: Optimizer, tallies: Array, players: int, seats_seen: int, room: int
) -> tuple[Learner, Workspace]:
    learner = Learner(
        actor.network,
        critic.network,
        actor.average,
        new_activations(actor.architecture, players + 1, room),
        new_errors(actor.architecture, room),
        new_activations(critic.architecture, 1, room),
        new_errors(critic.architecture, room),
        np.zeros(room),
        tallies,
    )
    inputs, rewards = critic.architecture.encoding.blank.copy(), np.zeros(players + _APART)
    return learner, Workspace(inputs.reshape(seats_seen, -1), inputs, rewards[:players])
