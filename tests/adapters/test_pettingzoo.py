import copy
import pickle
import random

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

import card_envs
from card_envs.games import GAMES
from tests.cases import TABLES, id_of, make

pytestmark = [
    pytest.mark.filterwarnings("ignore::card_envs.IllegalActionWarning"),
    pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo.test"),
    pytest.mark.filterwarnings("ignore:reset ignores the unknown option 'options'"),
]


def table_sizes(game):
    seats = GAMES[game].options_class.kinds()["num_players"]
    return [seats.low, GAMES[game].options().players, seats.high]


def parallel(**options):
    return pettingzoo.make("parallel", id_of("fifty_two"), **options)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "players"), [(g, n) for g in TABLES for n in table_sizes(g)])
def test_pettingzoos_checkers_pass(game, players):
    env = make(game, num_players=players)
    api_test(env, num_cycles=100)
    seed_test(lambda: make(game, num_players=players), num_cycles=50)
    env.reset(seed=0)
    assert env.state() in env.state_space


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"betting": "limit", "wilds": "dealer"}])
@pytest.mark.parametrize("players", table_sizes("fifty_two"))
def test_pettingzoos_parallel_checkers_pass(players, options):
    env = parallel(num_players=players, **options)
    parallel_api_test(env, num_cycles=200)
    parallel_seed_test(lambda: parallel(num_players=players, **options), num_cycles=50)
    assert env.state() in env.state_space


@pytest.mark.parametrize(("game", "added"), [("fifty_two", 0), ("go_fish", 1), ("fan_tan", 1)])
def test_a_parallel_table_adds_wait_only_if_the_game_has_none(game, added):
    env = pettingzoo.make("parallel", id_of(game))
    assert env.action_space("player_0").n == make(game).action_space("player_0").n + added
    parallel_api_test(env, num_cycles=20)


@pytest.mark.parametrize("game", TABLES)
def test_every_seat_collects_its_own_rewards_and_only_the_actor_has_a_mask(game):
    for seed in range(5):
        env, rng = make(game), random.Random(seed)
        env.reset(seed=seed)
        batch = card_envs.make_batch(game, seed=seed, autoreset=False)
        step, expected = batch.reset(), 0
        assert not any(env.rewards.values())
        collected, won = dict.fromkeys(env.agents, 0.0), {}
        for agent in env.agent_iter():
            observation, reward, terminated, truncated, info = env.last()
            collected[agent] += reward
            assert terminated == step.terminated[0] and not truncated
            for other in env.agents:
                mask = env.observe(other)["action_mask"]
                assert mask.any() == (other == agent and not terminated)
                assert np.array_equal(mask, env.infos[other]["action_mask"])
            if terminated:
                won[agent] = info["won"]
                env.step(None)
                continue
            action = rng.choice(observation["action_mask"].nonzero()[0])
            env.step(action)
            step = batch.step([action])
            expected = expected + step.rewards[0]
        assert list(collected.values()) == pytest.approx(expected)
        assert [won[agent] for agent in collected] == step.won[0].tolist()


def test_the_coins_are_one_joint_step_and_idle_seats_wait():
    env = parallel(num_players=3, illegal="raise")
    observations, _ = env.reset(seed=0)
    coin = env.legal_moves("player_0")
    assert set(coin) == {"stay", "fold"}
    assert all(each["action_mask"].sum() == 2 for each in observations.values())
    choices = {"player_0": coin["stay"], "player_1": coin["fold"], "player_2": coin["stay"]}
    observations, rewards, terminations, _, _ = env.step(choices)
    assert set(rewards.values()) == {-1.0} and not any(terminations.values())
    idle = [agent for agent in env.agents if set(env.legal_moves(agent)) == {"wait"}]
    assert len(idle) == 2 and "player_1" in idle
    assert observations["player_1"]["action_mask"].sum() == 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda actions: actions.pop("player_2"), "no action for player_2"),
        (lambda actions: actions.update(player_7=0), "unknown player 'player_7'"),
        (lambda actions: actions.update(player_2=999), "outside the action space"),
        (lambda actions: actions.update(player_2=GAMES["fifty_two"].rules.WAIT), "masked"),
    ],
)
def test_a_bad_joint_step_changes_nothing(spoil, message):
    env = parallel(num_players=3, illegal="raise")
    env.reset(seed=0)
    before, actions = env.position(), dict.fromkeys(env.agents, env.legal_moves()["stay"])
    spoil(actions)
    with pytest.raises(ValueError, match=message):
        env.step(actions)
    assert env.position() == before


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("game", TABLES)
def test_a_table_copied_in_mid_game_plays_on_alike(game, clone):
    env = make(game)
    env.reset(seed=2)
    env.step(min(env.legal_moves().values()))
    twin = clone(env)
    for each in (env, twin):
        each.step(max(each.legal_moves().values()))
    assert twin.position() == env.position()
    assert twin.information_state("player_1") == env.information_state(1)


@pytest.mark.parametrize("game", TABLES)
def test_a_table_needs_a_reset_and_a_possible_number_of_players(game):
    with pytest.raises(card_envs.ResetNeededError):
        make(game).step(0)
    with pytest.raises(ValueError, match="num_players must be"):
        make(game, num_players=table_sizes(game)[-1] + 1)
