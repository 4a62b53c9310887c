"""Torch's `lazy` device stands in for a GPU: it too refuses NumPy, and tensors of the CPU."""

import copy

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch._lazy import ts_backend

import card_agents
import card_envs
from card_agents.learning import train
from card_agents.learning.policy import CardPolicy
from card_agents.networks.policy.actors import probabilities, weights_of
from tests.learning.tiny import tiny


@pytest.fixture(scope="module")
def lazy():
    ts_backend.init()
    return "lazy"


def trained_on(device):
    env = card_envs.make_sb3("golf", 4)
    layouts = {"observation_layout": env.observation_layout, "action_layout": env.action_layout}
    model = MaskablePPO(
        CardPolicy,
        env,
        policy_kwargs=layouts | {"width": 8, "value_width": 8},
        learning_rate=0.5,
        n_steps=4,
        batch_size=16,
        n_epochs=1,
        # The lazy device takes a Python float for float64, and then fails in a softmax's gradient.
        ent_coef=torch.tensor(0.01).to(device),
        seed=0,
        device=device,
    )
    # Unlike a GPU, the lazy device makes new parameters of those that are moved to it.
    model.policy.optimizer = torch.optim.SGD(model.policy.parameters())
    return model.learn(32), env


@pytest.mark.slow
def test_the_card_policy_learns_and_plays_on_another_device_as_on_the_cpu(lazy):
    (here, env), (there, _) = trained_on("cpu"), trained_on(lazy)
    assert there.policy.device.type == lazy
    ours, theirs = (weights_of(model.policy, "policy") for model in (here, there))
    assert ours["policy.actor.card_head"].any()
    assert all(np.allclose(ours[name], theirs[name], atol=1e-5) for name in ours)

    seen, masks = env.reset(), env.action_masks()
    assert masks[np.arange(4), there.predict(seen, action_masks=masks)[0]].all()
    assert there.predict(seen)[0].shape == (4,)
    moved = copy.deepcopy(here.policy.actor).to(lazy)
    expected = probabilities(here.policy.actor, seen, masks)
    assert probabilities(moved, seen, masks) == pytest.approx(expected)


def test_a_run_and_its_agent_keep_to_the_cpu_under_another_default_device(tmp_path):
    def result(folder):
        run = train(tiny("golf"), folder)
        return card_agents.evaluate(run.folder, "golf", 20).mean_return

    with torch.device("meta"):  # It holds no values, so nothing can have been computed there.
        elsewhere = result(tmp_path / "meta")
    assert elsewhere == result(tmp_path / "cpu")
