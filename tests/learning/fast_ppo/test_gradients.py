"""The hand-written gradient is that of the loss. One kernel serves for all layouts."""

import numpy as np
import pytest

from card_agents.learning.fast_ppo.loss import (
    DECISION,
    Learner,
    Loss,
    Trajectories,
    _thin_out,
    learn,
)
from card_agents.learning.fast_ppo.optimizer import Optimizer
from card_agents.networks.fast_policy.backward import new_errors
from card_agents.networks.fast_policy.encoding import MOVES, encode, new_encoded
from card_agents.networks.fast_policy.forward import new_activations
from card_agents.networks.fast_policy.from_layouts import encoding_of
from card_agents.networks.fast_policy.inputs import Inputs
from card_agents.networks.fast_policy.layers import floats
from card_agents.networks.fast_policy.weights import Architecture
from card_envs.compiled import kernel
from card_envs.engine.actions import read_mask
from card_envs.games.contract import ACTION_KINDS
from card_envs.layout import CARDS, ONE, Layout, Link, Part
from tests.learning.fast_ppo import reference

STEPS, ROOM = 6, 8
LOSS = Loss(
    0.9, 0.8, 1.5, 0.2, 0.7, 0.3, 0.1, 0.4, small_error=0.0, return_unit=2.0, advantage_size=1.5
)
PLAIN = Part("few", (3,), "", 2, -2), Part("all", (2,), "", 127, -128), Part("one", ONE, "", 3, 3)
BY_CARD = Part("state", CARDS, "", 4), Part("any", (2, 52), "", 127, -128)
CARD_ACTIONS = Layout(Part("draw", ONE, ""), Part("play", (2, 52), ""))
FURTHER = Layout(Link("next", CARDS, ""), Part("hint", CARDS, "", 3, -1))
# Observations, actions and further inputs.
LAYOUTS = {
    "cards": (Layout(*BY_CARD, *PLAIN), CARD_ACTIONS, Inputs()),
    "links": (Layout(*BY_CARD), CARD_ACTIONS, Inputs(FURTHER, for_moves=("hint",))),
    "ranks": (
        Layout(Part("held", (2, 13), "", 4), *PLAIN),
        Layout(Part("ask", (3, 13), "")),
        Inputs(),
    ),
    "no cards": (Layout(*PLAIN), Layout(Part("bet", (5,), "")), Inputs()),
    "unseen cards": (Layout(*PLAIN), CARD_ACTIONS, Inputs()),
    "one action": (Layout(*BY_CARD), Layout(Part("go", ONE, "")), Inputs()),
    "kinds": (
        Layout(*PLAIN),
        Layout(Part("discard", (9,), "")),
        Inputs(Layout(Part(ACTION_KINDS, (9,), "", 2))),
    ),
}


@kernel
def learn_second_trajectory(learner, loss, kept, is_over):
    seat = len(kept.lengths) - 1  # As literals, these would compile `learn` anew.
    learn(learner, loss, kept, seat, seat, seat, seat == 0, is_over, loss.magnet)


def random_rows(encoding, observations, inputs, random, seats=1):
    """As in a game, most values stay from one step to the next."""
    seen, row = new_encoded(encoding, 2 * ROOM), encoding.blank.copy()
    for step in range(STEPS + 1):
        for own in row.reshape(seats, -1):
            for start, layout in (0, observations), (encoding.declared_at, inputs.layout):
                fresh = random.integers(*layout.bounds(), endpoint=True)
                places = np.flatnonzero(random.random(layout.size) < (0.05 if step else 1))
                own[start + places] = fresh[places]
        mask, legal = random.random(len(encoding.actions)) < 0.3, np.zeros(5, np.int64)
        mask[:2] = True
        read_mask(mask, legal)
        encode(encoding, row, legal, seen, ROOM + step)
    return seen


def random_network(encoding, has_memory, random):
    optimizer = Optimizer(architecture := Architecture(encoding, 32, has_memory), 2, random)
    weights = architecture.new_weights(random)
    parts = architecture.layout.split(weights[: architecture.layout.size])
    parts["moments"][:] = [[10], [0.05]]
    weights += random.normal(0, 0.05, len(weights))
    optimizer.set_weights(weights)
    optimizer.average += random.normal(0, 0.03, len(weights))
    return optimizer


@pytest.mark.slow
@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize(
    ("has_memory", "has_critic", "is_over"),
    [(False, False, True), (False, True, False), (True, False, False), (True, True, True)],
)
def test_the_gradient_is_what_autograd_finds(name, has_memory, has_critic, is_over):
    (observations, _, inputs), random = LAYOUTS[name], np.random.default_rng(0)
    actor = critic = random_network(encoding_of(*LAYOUTS[name]), has_memory, random)
    plan = actor.architecture
    seen, all_hands = random_rows(plan.encoding, observations, inputs, random), None
    if has_critic:
        critic = random_network(
            encoding_of(*LAYOUTS[name], seats=2, has_moves=False), False, random
        )
        all_hands = random_rows(critic.architecture.encoding, observations, inputs, random, 2)
    memory, rows = floats(2, plan.memory_size), range(ROOM, ROOM + STEPS + (not is_over))
    memory[:] = random.normal(0, 0.3, memory.shape)

    nets = {
        each: reference.parts_of(each.architecture, each.network.weights)
        for each in (actor, critic)
    }
    policies, values = reference.play(plan, nets[actor], seen, rows, memory[1])
    magnets, _ = reference.play(
        plan, reference.parts_of(plan, actor.average), seen, rows, memory[1]
    )
    if has_critic:
        _, values = reference.play(critic.architecture, nets[critic], all_hands, rows, [])
    decisions = np.zeros(2 * ROOM, DECISION)
    for step, row in enumerate(rows):
        move = random.integers(seen.counts[row, MOVES])
        log_ratio = (0.5, -0.5, 0.1)[step % 3]  # Past both ends of the clip range, and inside it.
        made = decisions[row]
        made["move"], made["log_probability"] = move, policies[step][move].item() - log_ratio
        made["scale"], made["reward"] = random.uniform(0.5, 2), 20 * (-1) ** step
    reference.loss_of(LOSS, decisions[rows], policies, magnets, values, STEPS).backward()

    all_hands = all_hands or new_encoded(plan.encoding, 0)
    lengths = np.array([0, STEPS])
    kept = Trajectories(ROOM, lengths, decisions, seen, all_hands, memory, floats(*memory.shape))
    learner = Learner(
        *(actor.network, critic.network, actor.average),
        *(new_activations(plan, 3, ROOM), new_errors(plan, ROOM)),
        *(new_activations(critic.architecture, 1, ROOM), new_errors(critic.architecture, ROOM)),
        *(np.zeros(ROOM), np.zeros((2, 16))),
    )
    learn_second_trajectory(learner, LOSS, kept, is_over)

    for optimizer, net in nets.items():
        layout, (other_shard, gradient) = optimizer.architecture.layout, optimizer.network.gradient
        found = layout.split(gradient[: layout.size])
        assert found["second"].any() and not other_shard.any()
        for part in set(net) - {"moments"}:
            expected = 0 if net[part].grad is None else net[part].grad.numpy()
            tolerance = 1e-4 * (1 + np.abs(expected).max(initial=0))
            np.testing.assert_allclose(found[part], expected, atol=tolerance, err_msg=part)


def test_thinning_keeps_the_mean_and_the_large_errors():
    errors, small = np.array([0.01, -0.5, -0.07, 0, 0.19, 0.2, -0.002, 3]), 0.2
    thinned = np.tile(errors, (1000, 1))
    for row, mark in zip(thinned, (np.arange(1000) + 0.5) * small / 1000, strict=True):
        assert 0 <= _thin_out(row, small, mark) < small
    is_large = np.abs(errors) >= small
    np.testing.assert_allclose(thinned.mean(axis=0), errors, atol=small / 1000)
    assert (thinned[:, is_large] == errors[is_large]).all()
    assert set(np.abs(thinned[:, ~is_large]).ravel()) == {0, small}
