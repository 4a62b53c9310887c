import numpy as np
import pytest

import card_agents
from card_agents.learning import load_config
from card_envs import make_batch

BLUFF, TUNING = "FiftyTwoBluff-v0", 10**9


@pytest.mark.parametrize(
    ("game", "options", "config"),
    [
        ("FiftyTwo-v0", {}, "fifty_two_mmd"),
        ("FiftyTwoSession-v0", {}, "fifty_two_bluff_mmd"),
        ("FiftyTwo-v0", {"num_players": 2}, "fifty_two_two_players_mmd"),
        (BLUFF, {"num_players": 2}, "fifty_two_bluff_two_players_mmd"),
        ("FiftyTwo-v0", {"num_players": 2, "betting": "limit"}, "fifty_two_bluff_two_players_mmd"),
    ],
)
def test_the_network_is_chosen_by_players_and_then_by_betting(game, options, config):
    agent = card_agents.load("learned", game, **options)
    assert agent._trained_options == load_config(config).options


def test_a_network_that_knows_only_the_other_betting_says_so():
    with pytest.warns(UserWarning, match="trained with betting='limit'"):
        card_agents.load("learned", "fifty_two", num_players=4)


def test_betting_every_hand_loses():
    result = card_agents.evaluate(
        "bluffer,rate=1", BLUFF, 2000, opponents="learned", first_deal=TUNING
    )
    assert result.summary()["mean_return_interval"][1] < 0


def test_it_names_wilds_and_plays_the_raw_observation_as_it_does_features():
    def probabilities(observation):
        options = {"wilds": "dealer", "observation": observation}
        with pytest.warns(UserWarning, match="wilds='dealer'"):
            agent = card_agents.load("learned", BLUFF, **options)
        batch = make_batch(BLUFF, 16, seed=0, illegal="raise", **options)
        batch.reset()
        for _ in range(12):
            batch.step(agent.act(batch))
        return agent.probabilities(batch)

    features = probabilities("features")
    assert features.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(probabilities("raw"), features)
