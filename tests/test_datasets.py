import subprocess
import sys

import numpy as np
import pytest

from card_agents import load
from card_agents.evaluation.protocol import TABLE_SEEDS
from card_envs import make_one_seat
from card_envs.games import GAMES

minari = pytest.importorskip("minari")
from card_agents.datasets import make_dataset  # noqa: E402

LOWEST = "tests.test_datasets:lowest"


def lowest(observations, masks):
    return masks.argmax(axis=1)


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    return tmp_path / "minari"


def assert_replays(dataset):
    """The recovered environment, given each episode's seed and actions, shows what was stored."""
    env = dataset.recover_environment()
    seeds = [each["seed"] for each in dataset.storage.get_episode_metadata(range(len(dataset)))]
    for seed, episode in zip(seeds, dataset, strict=True):
        observation, info = env.reset(seed=seed)
        steps = [env.step(action) for action in episode.actions]
        observations, rewards, terminations, truncations, infos = zip(*steps, strict=True)
        assert np.array_equal(episode.observations, [observation, *observations])
        assert episode.rewards == pytest.approx(rewards)
        assert episode.terminations.tolist() == list(terminations)
        assert episode.truncations.tolist() == list(truncations)
        assert terminations[-1] or truncations[-1]
        for key in ("action_mask", "won"):
            assert np.array_equal(episode.infos[key], [each[key] for each in (info, *infos)])
        assert episode.infos["action_mask"][np.arange(len(episode)), episode.actions].all()
        assert episode.observations[-1] in dataset.observation_space


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_every_episode_replays_in_the_recovered_environment(game):
    opponent = None if GAMES[game].solitaire else LOWEST
    make_dataset(f"{game}/random-v0", "random", game, 4, opponent=opponent)
    dataset = minari.load_dataset(f"{game}/random-v0")
    assert dataset.total_episodes == 4
    assert list(minari.list_local_datasets()) == [f"{game}/random-v0"]
    assert_replays(dataset)


def test_a_game_that_ends_before_the_seats_turn_is_an_episode_too():
    dataset = make_dataset("short-v0", "random", "go_fish", 30, opponent=LOWEST, num_players=6)
    seeds = [each["seed"] for each in dataset.storage.get_episode_metadata(range(30))]
    assert seeds == list(range(seeds[0], seeds[0] + 30))
    assert any(np.array_equal(*each.observations) for each in dataset if len(each) == 1)
    assert dataset[0].observations.dtype == np.int8
    assert_replays(dataset)


class Dice:
    def start(self, setting):
        self.random = np.random.default_rng(setting.seed)

    def play(self, turn):
        return (turn.masks * (1 + self.random.random(turn.masks.shape))).argmax(axis=1)


def uniform(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "opponent"),
    [
        ("fan_tan", None),
        ("fan_tan", Dice),
        ("go_fish", uniform),
        ("go_fish", "search,nodes=200"),
        ("FiftyTwoBluff-v0", "bluffer"),
        ("FiftyTwoBluff-v0", "learned"),
    ],
)
def test_an_episode_replays_against_an_opponent_that_uses_chance(game, opponent):
    assert_replays(make_dataset("table-v0", "random", game, 5, opponent=opponent))


def test_a_loaded_agent_plays_under_the_options_that_are_given():
    dataset = make_dataset("wrap-v0", load("heuristic", "golf"), "golf", 2, wrap=True)
    assert dataset.recover_environment().unwrapped.batch.options.wrap
    assert_replays(dataset)


def test_the_oracles_wins_are_stored_with_the_options():
    dataset = make_dataset("oracle-v0", "oracle", "card_envs/GolfWrap-v0", 4)
    assert dataset.storage.metadata["algorithm_name"] == "oracle"
    assert dataset.recover_environment().unwrapped.batch.options.wrap
    assert any(episode.infos["won"][-1] for episode in dataset)
    assert_replays(dataset)


def test_a_game_cut_off_at_the_step_limit_is_a_truncation():
    dataset = make_dataset("short-v0", "random", "klondike", 3, max_steps=5)
    assert [episode.truncations.tolist() for episode in dataset] == [[False] * 4 + [True]] * 3
    assert_replays(dataset)


@pytest.mark.slow
def test_a_fresh_process_recovers_the_environments():
    make_dataset("golf-v0", "random", "golf", 1)
    make_dataset("table-v0", "random", "fan_tan", 1, num_players=5)
    script = """
import minari
for name in ("golf-v0", "table-v0"):
    env = minari.load_dataset(name).recover_environment()
    env.step(env.reset(seed=0)[1]["action_mask"].argmax())
    print(env.unwrapped.batch.num_players)
"""
    command = [sys.executable, "-W", "error::UserWarning", "-c", script]
    assert subprocess.check_output(command, text=True).split() == ["1", "5"]


def test_a_seed_fixes_the_recovered_tables_random_opponents():
    env = make_dataset("table-v0", "random", "fan_tan", 1).recover_environment()
    assert env.observation_space == make_one_seat("fan_tan").observation_space

    def play():
        seen, info = [], env.reset(seed=3)[1]
        while info["action_mask"].any():
            observation, *_, info = env.step(info["action_mask"].argmax())
            seen.append(observation.tolist())
        return seen

    assert play() == play()


def test_seeds_repeat_and_share_no_deal_with_each_other_training_or_evaluation(monkeypatch):
    monkeypatch.setattr("card_agents.datasets._BATCH", 2)
    seeds, actions = [], []
    for number, seed in enumerate((0, 0, 1, 2**32 - 1)):
        dataset = make_dataset(f"golf-v{number}", "random", "golf", 5, seed=seed)
        seeds += [each["seed"] for each in dataset.storage.get_episode_metadata(range(5))]
        actions.append([episode.actions.tolist() for episode in dataset])
    assert actions[0] == actions[1] != actions[2]
    assert len(set(seeds)) == 15
    assert all(2**32 <= seed < TABLE_SEEDS for seed in seeds)


def test_a_data_set_is_never_overwritten():
    make_dataset("golf-v0", "random", "golf", 2)
    with pytest.raises(ValueError, match="golf-v0 exists"):
        make_dataset("golf-v0", "random", "golf", 3)
    assert minari.load_dataset("golf-v0").total_episodes == 2


def test_an_agent_that_fails_leaves_nothing_behind(root):
    with pytest.raises(ValueError, match="masked"):
        make_dataset("golf/bad-v0", lambda _, masks: masks.argmin(axis=1), "golf", 2)
    assert list(root.iterdir()) == []


@pytest.mark.parametrize(
    ("dataset_id", "arguments", "cause"),
    [
        ("golf", {}, "looks like"),
        ("../golf-v0", {}, "looks like"),
        ("data/golf-v0", {}, "'data'"),
        ("golf-v0", {"episodes": 0}, "episodes must be"),
        ("golf-v0", {"seed": 2**32}, "seed must be"),
        ("golf-v0", {"opponent": "random"}, "takes no opponent"),
        ("golf-v0", {"opponent": lambda seen, masks: lowest(seen, masks)}, "name its opponent"),
        ("golf-v0", {"warp": True}, "did you mean 'wrap'"),
    ],
)
def test_bad_arguments_are_refused_by_name(dataset_id, arguments, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        make_dataset(dataset_id, "random", "golf", **arguments)


def test_minaris_folder_may_be_a_relative_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", "relative")
    assert len(make_dataset("golf/random-v0", "random", "golf", 2)) == 2
