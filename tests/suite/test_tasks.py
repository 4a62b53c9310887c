"""What a training function is given, and what it cannot do with that."""

import copy
import pickle

import numpy as np
import pytest

import card_agents
from card_agents.evaluation.protocol import TABLE_SEEDS
from card_agents.games.golf.heuristic_agent import GolfHeuristic
from card_agents.learning.fast_ppo.trainer import FastPpoTrainer
from card_agents.runs.run import add_checkpoint, write_config
from card_agents.solvers.oracle import Oracle
from card_agents.suite.algorithms.fast_ppo import config_for
from card_agents.suite.anchors import _learned_blind
from card_agents.suite.curves import Schedule, area_under, points_of
from card_agents.suite.limits import BudgetSpentError
from card_agents.suite.methods import OURS, Method
from card_agents.suite.scoring import admitted, against_opponents, measure
from card_agents.suite.specs import FIRST_DEALS, TEST, TUNE, find_tasks
from card_agents.suite.tasks import Task
from card_envs import InputError

TEST_DEAL, TUNING_DEAL = FIRST_DEALS[TEST], FIRST_DEALS[TUNE]


def lowest(observations, masks):
    return masks.argmax(axis=1)


def spec_of(name, **changes):
    return find_tasks([name])[0]._replace(**{"games": 20, "exploit_steps": 10} | changes)


@pytest.fixture
def task_of(tmp_path):
    def make(name, steps=1000, split=TEST, **changes):
        return Task(spec_of(name, **changes), steps, 0, split, tmp_path)

    return make


@pytest.mark.parametrize("name", ["Golf-v0", "FanTan-v0"])
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_step_is_an_action_that_a_game_receives(task_of, name, mode):
    task, ignored, waiting = task_of(name), 0, 0
    env = task.make_vec(8, autoreset_mode=mode)
    env.reset()
    for _ in range(60):
        ignored += waiting
        _, _, terminated, truncated, _ = env.step(env.sample_actions())
        waiting = (terminated | truncated).sum()
    assert ignored and task.steps_spent == 8 * 60 - ignored * (mode == "NextStep")


def test_all_environments_and_their_copies_spend_from_one_budget(task_of):
    pytest.importorskip("stable_baselines3")
    task = task_of("GoFishSelfPlay")
    vector, sb3, batch = task.make_vec(2), task.make_sb3(3), task.make_batch(4)
    for env in (vector, sb3, batch):
        env.reset()
    for env in (vector, sb3, copy.deepcopy(vector)):
        env.step(env.batch.sample_actions())
    batch.step(batch.sample_actions(), where=[True, True, True, False])
    task.spend(10)
    assert task.steps_spent == 2 + 3 + 2 + 3 + 10
    with pytest.raises(TypeError, match="would go uncounted"):
        pickle.dumps(vector)


@pytest.mark.parametrize("make", ["make_vec", "make_batch"])
def test_the_step_that_would_pass_the_budget_moves_nothing_and_the_next_is_refused(task_of, make):
    task = task_of("GoFishSelfPlay", steps=10)
    env = getattr(task, make)(4)
    batch = getattr(env, "batch", env)
    env.reset()
    for _ in range(2):
        env.step(env.sample_actions())
    before = batch.steps.tolist()
    env.step(env.sample_actions())
    assert task.steps_spent == 10 and batch.steps.tolist() == before
    with pytest.raises(BudgetSpentError, match="would pass the budget of 10"):
        env.step(env.sample_actions())


def test_stable_baselines3_is_stopped_before_the_budget(task_of):
    pytest.importorskip("stable_baselines3")
    task = task_of("Golf-v0", steps=5)
    env = task.make_sb3(4)
    env.reset()
    assert task.checkpoint(lowest)
    env.step(env.batch.sample_actions())
    assert not task.checkpoint(lowest)
    with pytest.raises(BudgetSpentError):
        env.step(env.batch.sample_actions())
    assert task.steps_spent == 4 and env.batch.steps.tolist() == [1] * 4


def test_a_tasks_games_follow_the_runs_seed_and_split_and_its_rules_are_fixed(task_of):
    def dealt(task):
        return task.make_vec(2).reset()[0].tolist()

    one = task_of("Golf-v0")
    assert dealt(one) == dealt(task_of("Golf-v0")) != dealt(one)
    assert dealt(task_of("Golf-v0")) != dealt(task_of("Golf-v0", split=TUNE))
    with pytest.raises(InputError, match=r"rules are fixed.*not 'thoughtful'"):
        one.make_vec(2, thoughtful=True)
    with pytest.raises(InputError, match="make_batch is for self-play"):
        one.make_batch(2)


def by_options(task, deal):
    env = task.make_sb3(2)
    env.set_options({"deal": deal})
    env.reset()


def by_seed(task, deal):
    env = task.make_sb3(2)
    env.seed(TABLE_SEEDS + deal)
    env.reset()


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("Golf-v0", lambda task, deal: task.make_vec(2).reset(options={"deal": deal})),
        ("Golf-v0", lambda task, deal: task.make_vec(2).reset(options={"deal": [7, deal]})),
        ("Golf-v0", lambda task, deal: task.make_vec(2, starts=range(deal, deal + 1))),
        ("Golf-v0", lambda task, deal: task.make_vec(2).set_starts(np.array([deal]))),
        ("Golf-v0", lambda task, deal: task.make_sb3(2).env_method("set_starts", [deal])),
        ("Golf-v0", by_options),
        ("FanTan-v0", by_seed),
        ("FanTan-v0", lambda task, deal: task.make_vec(2).reset(seed=[1, TABLE_SEEDS + deal])),
        ("GoFishSelfPlay", lambda task, deal: task.make_batch(2).reset(TABLE_SEEDS + deal)),
    ],
)
def test_the_deals_that_score_a_run_are_refused(task_of, name, start):
    pytest.importorskip("stable_baselines3")
    start(task_of(name), TEST_DEAL - 1)
    for split, deal in ((TEST, TEST_DEAL), (TUNE, TEST_DEAL + 9999), (TUNE, TUNING_DEAL)):
        with pytest.raises(InputError, match=f"deal {deal:,} is one of the"):
            start(task_of(name, split=split), deal)


def test_the_splits_and_the_opponents_have_deals_of_their_own_and_the_fifths_cover_them():
    spec = spec_of("FiftyTwoSession", games=40)
    test, tune = (against_opponents(lowest, spec, split, 0).deals for split in (TEST, TUNE))
    assert test.tolist() == [*range(TEST_DEAL, TEST_DEAL + 20)] and tune[0] == TUNING_DEAL
    fifths = [against_opponents(lowest, spec, TEST, 0, fifth).deals for fifth in range(5)]
    assert sorted(np.concatenate(fifths)) == test.tolist()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_hidden_part_is_zero_in_training_and_in_scoring(task_of, mode):
    pytest.importorskip("stable_baselines3")
    seen = []

    def watcher(observations, masks):
        seen.append(observations)
        return lowest(observations, masks)

    task = task_of("Golf-v0", hide=("in_stock",))
    vector, sb3 = task.make_vec(2, autoreset_mode=mode), task.make_sb3(2)
    seen += vector.reset()[0], sb3.reset()
    for _ in range(60):
        observations, *_, info = vector.step(vector.sample_actions())
        floats, *_, infos = sb3.step(sb3.batch.sample_actions())
        seen += observations, floats, *(each for each in info.get("final_obs", ()) if np.ndim(each))
        seen += [each["terminal_observation"] for each in infos if "won" in each]
    spec = spec_of("Golf-v0", hide=("in_stock",))
    measure(admitted(watcher, spec, 0), spec, TEST, 0)
    parts = vector.observation_layout.split(np.vstack(seen))
    assert parts["stock_size"].any() and not parts["in_stock"].any()


@pytest.mark.parametrize(
    "agent",
    [
        "oracle",
        "learned",
        "search,nodes=5",
        card_agents.load("heuristic", "golf"),
        GolfHeuristic,
        Oracle,
        "card_agents.solvers.oracle:Oracle",
    ],
)
def test_a_built_in_agent_is_no_result(agent):
    with pytest.raises(InputError, match="is a built-in agent"):
        admitted(agent, spec_of("Golf-v0"), 0)


def test_in_self_play_the_opponent_is_the_latest_agent_and_never_one_of_ours(task_of):
    task, asked = task_of("GoFishSelfPlay", steps=10**6), []
    env = task.make_vec(8)
    assert task.opponents is None
    task.checkpoint(lambda observations, masks: asked.append(1) or lowest(observations, masks))
    env.reset()
    assert asked
    for seat in (
        lambda: task.make_vec(2, opponents=["heuristic"]),
        lambda: env.set_opponents("search"),
    ):
        with pytest.raises(InputError, match="meets only its own agents"):
            seat()


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_the_opponent_with_memory_is_scored_without_a_warning(task_of):
    class Player:
        def start(self, setting):
            pass

        def play(self, turn):
            return lowest(turn.observations, turn.masks)

    task, player = task_of("FiftyTwoSelfPlay", steps=800), Player()
    env = task.make_vec(8, autoreset_mode="SameStep")
    task.checkpoint(player)
    env.reset()
    for _ in range(3):
        env.step(env.sample_actions())
        task.checkpoint(player)
    assert [*task._checkpoints.curve] == [8]


@pytest.mark.slow
def test_the_blind_learner_is_tried_with_its_likeliest_move_and_by_sampling(tmp_path):
    spec = spec_of("Golf-v0")
    greedy, sampling = (
        {against_opponents(agent, spec, TUNE, seed).mean_return for seed in range(3)}
        for agent in _learned_blind(spec, tmp_path).values()
    )
    assert len(greedy) == 1 < len(sampling)


def test_a_run_as_the_latest_agent_is_loaded_again_and_an_own_pool_stays(task_of, tmp_path):
    task = task_of("FiftyTwoSelfPlay", steps=10**6)
    config = config_for(task, 0, {})
    write_config(folder := tmp_path / "run", config)
    mirror, pool, seated = task.make_vec(2), task.make_vec(2), []
    pool.set_opponents([lowest, "random"])
    for steps in (1, 1, 2):
        add_checkpoint(folder, FastPpoTrainer(config).arrays(), steps, 0)
        task.checkpoint(str(folder))
        seated += mirror._table._opponents
    assert seated[0] is seated[1] is not seated[2] and len(pool._table._opponents) == 2


def test_no_info_tells_which_of_the_tasks_opponents_plays(task_of):
    pytest.importorskip("stable_baselines3")
    task = task_of("FiftyTwoSessionMemory")
    sb3, own = task.make_sb3(16), task.make_vec(16, opponents=["random", "tight"])
    sb3.reset()
    assert {info["seating"].max() for info in sb3.reset_infos} == {0}
    assert task.make_vec(16).reset()[1]["seating"].max() == 0
    assert own.reset()[1]["seating"].max() == 1


def test_no_setting_of_fast_ppo_lifts_a_tasks_guards(task_of):
    task = task_of("FiftyTwoSessionMemory")
    assert config_for(task, 0, {"hide": "pot"}).tables["fast_ppo"].hide == (*task.hidden, "pot")
    with pytest.raises(InputError, match="meets only its own agents"):
        config_for(task_of("FiftyTwoSelfPlay"), 0, {"opponents": ["self", "heuristic"]})


@pytest.mark.parametrize("stride", [3, 40, 700, 9000, 60_000])
@pytest.mark.parametrize("warm_up", [0, 600, 6000])
def test_a_point_gets_the_nearest_agent_that_is_not_much_later(stride, warm_up):
    points = points_of(spec_of("Golf-v0"), 100_000)[:-1]
    strides = np.random.default_rng(stride).integers(stride // 2, stride, 200_000 // stride)
    calls, schedule = (warm_up + np.cumsum(strides)).tolist(), Schedule(points)
    scored = {point: spent for spent in calls for point in schedule.due(spent)}
    assert all(spent <= 1.1 * point for point, spent in scored.items())
    for point in (point for point in points if stride < 0.05 * point and warm_up < point):
        assert scored[point] == next(spent for spent in calls if spent >= point)


def test_a_call_that_would_be_late_is_not_waited_for():
    schedule = Schedule([100, 300, 1000])
    assert [schedule.due(spent) for spent in (0, 260, 520, 780, 1040)] == [
        [],
        [300],
        [],
        [],
        [1000],
    ]


def test_the_area_is_the_curves_mean_height_and_needs_every_point():
    assert area_under({10: 0.0, 20: 1.0, 50: 1.0}, [10, 20, 50]) == (5 + 30) / 40
    assert area_under({20: 1.0, 50: 1.0}, [10, 20, 50]) is None


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ppo", "dqn", "recurrent_ppo", "fast_ppo"])
def test_a_reference_learns_within_its_budget_and_has_a_curve(tmp_path, name):
    pytest.importorskip("sb3_contrib")
    about = {"options": {"num_players": 2, "max_hands": 1}, "opponents": ("loose",), "games": 2000}
    spec = spec_of("FiftyTwoSession", game="FiftyTwoBluff-v0", **about)
    task = Task(spec._replace(games=4), 12_000, 0, TEST, tmp_path)
    agent = Method(name).load()(task, 0, **({"batch_size": 32} if name == "dqn" else {}))
    mine, blind = (against_opponents(each, spec, TEST, 0).mean_return for each in (agent, "random"))
    assert 0.8 * task.steps < task.steps_spent <= task.steps and mine > blind + 0.5
    assert len(task._checkpoints.curve) >= 3


@pytest.mark.slow
@pytest.mark.parametrize("steps", [1, 17, 300])
@pytest.mark.parametrize("name", OURS)
def test_a_reference_keeps_to_any_budget(task_of, name, steps):
    pytest.importorskip("sb3_contrib")
    task = task_of("Golf-v0", steps, games=2)
    agent = Method(name).load()(task, 0)
    assert task.steps_spent <= steps
    assert against_opponents(agent, spec_of("Golf-v0", games=2), TEST, 0).mean_return > 0
