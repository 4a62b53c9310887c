"""Classes, objects and models work wherever an agent is taken."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import card_agents
import card_envs
from tests.agent.test_turn import Counter

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
INSTANCE = Counter()


def lowest(observations, masks):
    return masks.argmax(axis=1)


class Player(card_agents.Agent):
    def play(self, turn):
        return turn.masks.argmax(axis=1)


class Model:
    def predict(self, observation, state=None, episode_start=None, action_masks=None):
        return action_masks.argmax(axis=1), None


class FunctionWithPlay:
    def __call__(self, observations, masks):
        return self.play(observations, masks)

    def play(self, observations, masks):
        return masks.argmax(axis=1)


class PlayerWithChoose:
    def play(self, turn):
        return self.choose(turn.masks)

    def choose(self, masks):
        return masks.argmax(axis=1)


KINDS = [
    FunctionWithPlay(),
    PlayerWithChoose(),
    Counter,
    INSTANCE,
    Player,
    Model(),
    f"{__name__}:Counter",
    f"{__name__}:INSTANCE",
]


@pytest.mark.slow
@pytest.mark.parametrize("agent", KINDS, ids=range(len(KINDS)))
def test_every_kind_plays_as_the_function_does(agent):
    def results(each):
        alone = card_agents.evaluate(each, "golf", 20).returns
        against = card_agents.evaluate("random", "fan_tan", 8, opponents=each).returns
        vec = card_envs.make_sb3("fan_tan", 4, seed=0, opponents=each)
        vec.reset()
        return alone, against, [vec.step(vec.action_masks().argmax(axis=1))[0] for _ in range(30)]

    pytest.importorskip("stable_baselines3")
    assert all(map(np.array_equal, results(agent), results(lowest)))


@pytest.mark.parametrize("opponents", ["random", ["heuristic", "search,nodes=50", None]])
def test_named_opponents_follow_the_environments_seed(opponents):
    def observations(seed):
        env = card_envs.make_one_seat("fan_tan", opponents)
        info = env.reset(seed=seed)[1]
        seen = []
        for _ in range(8):
            observation, _, _, _, info = env.step(info["action_mask"].argmax())
            seen.append(observation)
        return np.array(seen)

    assert np.array_equal(observations(1), observations(1))
    assert not np.array_equal(observations(1), observations(2))


def test_a_method_named_choose_is_never_handed_the_games():
    class LikeAnOpponent:
        def choose(self, batch, step, rows):
            raise AssertionError("it saw the true cards")

    class Chooser(LikeAnOpponent, card_agents.Agent):
        pass

    for agent in (Chooser, LikeAnOpponent, LikeAnOpponent()):
        with pytest.raises(TypeError, match=r"play\(turn\)"):
            card_agents.evaluate(agent, "golf", 2)
        with pytest.raises(TypeError, match=r"play\(turn\)"):
            card_envs.make_sb3("fan_tan", 8, seed=0, opponents=agent).reset()


def test_a_loaded_agent_tells_its_probabilities():
    def evenly(observations, masks):
        return masks / masks.sum(axis=1, keepdims=True)

    env = gymnasium.make("card_envs/Golf-v0")
    mask = env.reset(seed=0)[1]["action_mask"]
    for agent in ("random", evenly):
        found = card_agents.load(agent, "golf").probabilities(env)
        assert found == pytest.approx(mask / mask.sum())
    with pytest.raises(ValueError, match="lowest gives actions"):
        card_agents.load(lowest, "golf").probabilities(env)

    batch = card_envs.make_batch("FiftyTwoBluff-v0", 16, seed=0, autoreset=False)
    step, agent = batch.reset(), card_agents.load("bluffer", "FiftyTwoBluff-v0")
    while not batch.finished.any():
        step = batch.step(agent.act(batch))
    found = agent.probabilities(batch)
    assert found.sum(axis=1) == pytest.approx(1.0 - batch.finished)
    assert not found[step.action_mask == 0].any()


@pytest.mark.parametrize("name", ["bluffer,rate=0.5", "learned"])
def test_asking_for_probabilities_changes_no_move(name):
    def moves(asks):
        batch = card_envs.make_batch("FiftyTwoBluff-v0", 8, seed=0)
        batch.reset()
        agent = card_agents.load(name, "FiftyTwoBluff-v0")
        for _ in range(20):
            if asks:
                agent.probabilities(batch)
            yield (actions := agent.act(batch)).tolist()
            batch.step(actions)

    assert list(moves(asks=True)) == list(moves(asks=False))


def test_what_is_no_agent_is_refused():
    class NeedsArguments(Counter):
        def __init__(self, width):
            super().__init__()

    with pytest.raises(TypeError, match="NeedsArguments needs arguments"):
        card_agents.load(NeedsArguments, "golf")
    with pytest.raises(TypeError, match=r"object with play\(turn\)"):
        card_agents.load(object(), "golf")
    with pytest.raises(ValueError, match="no function, class or agent 'Nobody'"):
        card_agents.load(f"{__name__}:Nobody", "golf")
    with pytest.raises(ValueError, match="plays golf, not klondike"):
        card_agents.load(card_agents.load("random", "golf"), "klondike")


def test_a_masked_model_plays_its_likeliest_legal_actions():
    contrib = pytest.importorskip("sb3_contrib")
    model = contrib.MaskablePPO("MlpPolicy", card_envs.make_sb3("golf", 2), seed=0)

    def by_hand(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    own, expected = (card_agents.evaluate(each, "golf", 30) for each in (model, by_hand))
    assert own.agent == "MaskablePPO"
    assert np.array_equal(own.returns, expected.returns)
    with pytest.raises(ValueError, match=r"the model takes observations of shape .* klondike"):
        card_agents.load(model, "klondike")


def test_a_recurrent_model_gets_back_each_seats_own_state():
    contrib = pytest.importorskip("sb3_contrib")
    model = contrib.RecurrentPPO("MlpLstmPolicy", card_envs.make_sb3("go_fish", 2), seed=0)
    predict, states, calls = model.predict, {}, []

    def watched(observation, state=None, episode_start=None, deterministic=False):
        actions, after = predict(observation, state, episode_start, deterministic)
        calls.append((state, episode_start, after))
        return actions, after

    model.predict = watched
    batch, agent = card_envs.make_batch("go_fish", 3, seed=0), card_agents.load(model, "go_fish")
    step, carried = batch.reset(), 0
    for _ in range(60):
        actions = agent.act(batch)
        before, starts, after = calls[-1]
        for game, seat in enumerate(step.player.tolist()):
            assert starts[game] == ((game, seat) not in states)
            if not starts[game]:
                assert np.array_equal(before[1][:, game], states[game, seat])
                carried += 1
            states[game, seat] = after[1][:, game]
        step = batch.step(actions)
        assert not step.illegal.any()
        states = {key: each for key, each in states.items() if not step.terminated[key[0]]}
    assert carried > 50


@pytest.mark.slow
def test_the_labs_control_keeps_an_agents_memory():
    """It bets once, at its second decision. A control that forgot would count from the start."""
    pytest.importorskip("pyarrow")
    from card_agents.bluffing import measure_bluffs

    class BetsOnce(Counter):
        def play(self, turn):
            passive = np.where(turn.masks[:, 1], 1, super().play(turn))
            own_moves = turn.observations[:, self.settings[-1].observation_layout.slices["phase"]]
            assert not (turn.first & (own_moves[:, 1] == 0)).any()  # A game starts with betting.
            return np.where((self.counts[turn.slots] > 1) & (turn.masks[:, 4] == 1), 4, passive)

    report = measure_bluffs(BetsOnce, opponents="loose", hands=1500, response_hands=0)
    assert report.about["agent"] == "BetsOnce"
    assert any(row["bluffs"] > 20 for row in report.tables["bluffs"])


def test_a_class_makes_a_data_set_and_can_be_its_opponent(tmp_path, monkeypatch):
    pytest.importorskip("minari")
    from card_agents.datasets import make_dataset

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    data = make_dataset("own-v0", Counter, "fan_tan", episodes=2, opponent=Counter)
    for episode in data:
        assert np.array_equal(episode.actions, episode.infos["action_mask"][:-1].argmax(axis=1))
    assert data.recover_environment().reset(seed=0)[1]["action_mask"].any()


@pytest.mark.slow
def test_the_example_agents_run_through_the_command(run_cli, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(EXAMPLES)
    agents = "random", "search_agent:SearchAgent", "recurrent_agent:RecurrentAgent"
    flags = [word for agent in agents for word in ("--agent", agent)]
    status, out, _ = run_cli("eval", "golf", *flags, "--games", 64, "--json")
    assert status == 0
    assert [each["agent"] for each in json.loads(out)["results"]] == list(agents)
    assert json.loads(out)["leads"][0]["mean_return_lead_interval"][0] > 0


def test_a_function_or_a_model_can_be_slow_too():
    def function(observations, masks):
        return lowest(observations, masks)

    for agent in (function, Model()):
        assert not card_agents.load(agent, "golf").slow
        agent.slow = True
        assert card_agents.load(agent, "golf").slow
