import numpy as np
import pytest
import torch
from click.testing import CliRunner

import card_agents
import card_envs
from card_agents.agent.turn import plain_turn
from card_agents.games import GameSupport, support_for
from card_agents.learning import Config, load_config, train
from card_agents.learning.ppo.trainer import PpoTrainer
from card_agents.runs.checkpoint import read_checkpoint
from card_agents.runs.run import write_config
from card_envs.games import GAMES
from tests.learning.tiny import tiny
from tools.ship import main as ship_command
from tools.ship import ship

TABLE_GAMES = ["go_fish", "fan_tan", "fifty_two"]


@pytest.fixture(scope="module")
def klondike(tmp_path_factory):
    return train(tiny("klondike", options={"draw": 1}), tmp_path_factory.mktemp("run")).folder


def test_a_run_plays_under_its_own_options_but_for_those_given(klondike):
    with pytest.warns(UserWarning, match="trained with passes=3"):
        options = card_agents.load(klondike, "klondike", passes=1).options
    assert (options.draw, options.no_repeat, options.passes) == (1, True, 1)


def test_a_run_does_not_loop_without_no_repeat(klondike):
    masked = card_agents.evaluate(klondike, "klondike", 30, max_steps=200)
    guarded = card_agents.evaluate(klondike, "klondike", 30, max_steps=200, no_repeat=False)
    assert (guarded.returns >= masked.returns).all()


def test_another_game_or_other_spaces_are_refused_with_both_named(klondike, tmp_path):
    with pytest.raises(ValueError, match="for klondike, not for golf"):
        card_agents.load(klondike, "golf")
    train(tiny("fan_tan"), tmp_path)
    for agent in (tmp_path, "learned"):
        with pytest.raises(ValueError, match=r"num_players=4.*num_players=5"):
            card_agents.load(agent, "fan_tan", num_players=5)


def test_a_checkpoint_of_another_shape_is_named(tmp_path):
    train(tiny("golf"), tmp_path)
    (tmp_path / "config.toml").write_text(tiny("golf", network={"width": 9}).as_toml())
    with pytest.raises(ValueError, match="safetensors does not hold its config's network"):
        card_agents.load(tmp_path, "golf")


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["cards", "mlp"])
@pytest.mark.parametrize("greedy", [False, True])
def test_a_loaded_run_weighs_moves_as_the_trained_policy_does(tmp_path, policy, greedy):
    config = tiny(
        "fan_tan", network={"policy": policy, "greedy": greedy}, ppo={"learning_rate": 0.1}
    )
    learner = PpoTrainer(config)
    learner.restore(train(config, tmp_path).latest())
    learner.start_period(0)
    seen, masks = learner.games.reset(), learner.games.games.action_masks()
    with torch.no_grad():
        expected = learner.model.policy.get_distribution(torch.tensor(seen), masks).distribution
    probabilities = expected.probs.numpy()
    probabilities = np.eye(53)[probabilities.argmax(axis=1)] if greedy else probabilities
    assert card_agents.load(tmp_path, "fan_tan").probabilities_in(
        plain_turn(seen, masks)
    ) == pytest.approx(probabilities, abs=1e-5)


@pytest.mark.slow
def test_a_shipped_run_plays_as_its_folder_does(tmp_path, monkeypatch):
    run = train(load_config("fifty_two", method="fast_ppo", steps=20_000), tmp_path / "run")
    ship(run, path := tmp_path / "fifty_two.safetensors")
    assert {name.split(".")[0] for name in read_checkpoint(path).arrays} == {"policy"}
    shipped = GameSupport(networks=[path], inputs=support_for(GAMES["fifty_two"]).inputs)
    monkeypatch.setattr("card_agents.trained.support_for", lambda game: shipped)
    own = card_agents.evaluate(run.folder, "fifty_two", 40)
    shipped = card_agents.evaluate("learned", "fifty_two", 40, **own.options)
    assert np.array_equal(own.returns, shipped.returns)


@pytest.mark.parametrize(("game", "method"), [("golf", "td"), ("go_fish", "fast_ppo")])
def test_no_run_of_ppo_is_shipped(tmp_path, game, method):
    write_config(tmp_path, load_config(game))
    refusal = CliRunner().invoke(ship_command, [str(tmp_path), game])
    assert f"only networks of {method}" in refusal.output


@pytest.mark.parametrize("game", TABLE_GAMES)
def test_the_shipped_networks_are_small_and_come_with_their_configs(game):
    paths = support_for(GAMES[game]).networks
    assert 0 < sum(path.stat().st_size for path in paths) <= 10**6
    for path in paths:
        assert Config.of(read_checkpoint(path).metadata["config"]) == load_config(path.stem)


@pytest.mark.slow
@pytest.mark.parametrize("game", [*TABLE_GAMES, "FiftyTwoBluff-v0"])
def test_learned_beats_random_play(game):
    summary = card_agents.evaluate("learned", game, 1000).summary()
    # Where pots have no cap, a mean return may get no interval.
    lowest = summary["mean_return"] if game == "fifty_two" else summary["mean_return_interval"][0]
    assert lowest > 0


@pytest.mark.parametrize("game", TABLE_GAMES)
def test_learned_moves_alike_when_hidden_cards_change(game):
    batch = card_envs.make_batch(game, 64, seed=0)
    batch.reset()
    for _ in range(9):
        step = batch.step(batch.sample_actions())
    before = card_agents.load("learned", game).act(batch)
    batch.resample_hidden(step.player, seed=1)
    assert np.array_equal(card_agents.load("learned", game).act(batch), before)
