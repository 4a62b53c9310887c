import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

import card_agents
import card_envs
from card_agents.learning import load_config, train
from card_agents.learning.ppo.games import TrainingGames
from card_agents.learning.ppo.trainer import new_model
from card_agents.networks.policy.features import Features
from card_envs.cards import NAMES
from card_envs.layout import CARDS, ONE, Layout, Part
from tests.learning.tiny import tiny


def test_a_playable_card_reads_its_own_row_and_its_neighbours():
    seen = Layout(Part("count", ONE, "", 4), Part("marked", CARDS, ""))
    features = Features(seen, Layout(Part("draw", ONE, ""), Part("play", CARDS, "")))
    observations, masks = np.zeros((2, 53), np.int8), np.zeros((2, 53), bool)
    marked = [1 + NAMES.index(name) for name in ("7H", "6H", "JH", "QH", "8S", "6C", "6S", "2D")]
    observations[1, marked], observations[1, 0] = 1, 3
    masks[:, 0] = masks[1, marked[0]] = True
    games, cards, related = features.playable(observations, masks)
    assert (games.tolist(), cards.tolist()) == ([1], [NAMES.index("7H")])
    assert related[0] == pytest.approx([1, 0, 1, 2 / 3, 0, 0, 0, 1, 2])
    by_rank = [0, 1, 0, 0, 0, 3, 1, 1, 0, 0, 1, 1, 0]
    assert (2 * features.summaries(observations)).tolist() == [[0] * 14, [*by_rank, 3]]
    with pytest.raises(ValueError, match="rows of 53 values"):
        features.summaries(observations[:, :9])
    with pytest.raises(ValueError, match="unscaled"):
        features.summaries(observations / 2)
    with pytest.raises(ValueError, match="masks of shape"):
        features.playable(observations, masks[:1])


@pytest.mark.parametrize("policy", ["cards", "mlp"])
@pytest.mark.parametrize("size", [30, 10**6])
def test_training_goes_on_with_huge_logits_and_few_legal_actions(policy, size):
    config = tiny("freecell", **{"network.policy": policy})
    games = TrainingGames(config)
    model = new_model(config, games)
    network = model.policy
    head = network.actor.card_head if policy == "cards" else network.action_net.weight
    torch.nn.init.normal_(head, std=size)
    observations = torch.tensor(games.reset()).repeat(100, 1)
    masks = np.zeros((800, 260), bool)
    masks[np.arange(800), np.random.default_rng(0).integers(260, size=(2, 800))] = True
    masks[::2] = np.eye(260, dtype=bool)[masks[::2].argmax(axis=1)]
    actions, _, log_probabilities = network(observations, action_masks=masks)
    assert masks[np.arange(800), actions].all() and not log_probabilities[::2].any()
    model.learn(128)
    assert all(weights.isfinite().all() for weights in network.parameters())


def test_the_card_policy_samples_by_the_chances_that_it_reports():
    games = TrainingGames(tiny("freecell"))
    policy = new_model(tiny("freecell"), games).policy
    torch.nn.init.normal_(policy.actor.card_head, std=5)
    seen = torch.tensor(games.reset()[:1]).repeat(4000, 1)
    masks = games.games.action_masks()[:1].repeat(4000, axis=0)
    with torch.no_grad():
        actions, _, logs = policy(seen, action_masks=masks)
        reference = policy.get_distribution(seen, masks)
        _, again, entropy = policy.evaluate_actions(seen, actions, torch.tensor(masks))
    shares = np.bincount(actions, minlength=260) / 4000
    assert shares == pytest.approx(reference.distribution.probs[0].numpy(), abs=0.03)
    assert logs.equal(again) and logs.allclose(reference.log_prob(actions), atol=1e-5)
    assert entropy.allclose(reference.entropy(), atol=1e-5)


def test_a_model_with_the_card_policy_saves_and_loads_as_any_other(tmp_path):
    games = card_envs.make_sb3("golf", 8)
    model = new_model(tiny("golf"), games).learn(64)
    model.save(tmp_path / "model")
    loaded = type(model).load(tmp_path / "model", device="cpu")
    assert loaded.policy.actor.card_head.any()
    assert loaded.policy.actor.card_head.equal(model.policy.actor.card_head)


@pytest.mark.slow
def test_a_few_seconds_of_klondike_bring_more_cards_home_than_random_play(tmp_path):
    run = train(load_config("klondike", steps=100_000), tmp_path)
    trained = card_agents.evaluate(run.folder, "klondike", 500)
    random = card_agents.evaluate("random", "klondike", 500, no_repeat=True)
    assert trained.against(random)["mean_return_lead_interval"][0] > 0


@pytest.mark.slow
def test_the_example_script_trains_and_reports(capsys):
    script = runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/train_sb3.py"))
    script["main"](steps=1, games=20)
    trained, random = capsys.readouterr().out.splitlines()[-2:]
    assert trained.startswith("trained: won") and random.startswith("random: won")
