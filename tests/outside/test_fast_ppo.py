"""A game from another package, and what it declares for `fast_ppo`."""

import itertools
import pickle
from pathlib import Path

import numba.core.event
import numpy as np
import pytest

import card_agents
import card_envs
from card_agents.games import support_for
from card_agents.learning import load_config, train
from tests.outside.test_contract import edited

pytestmark = pytest.mark.slow
NUMBERS = itertools.count()
SOURCE, TABLE = (
    Path(__file__).with_name(n).read_text("utf-8") for n in ("recall.py", "high_card.py")
)
PART = 'Part("is_odd", ONE,'


@pytest.fixture(scope="module")
def recall(register):
    return register("recall", SOURCE)


def trained(game, folder, options, threads=1, **settings):
    config = load_config(game, method="fast_ppo", steps=60_000, eval_games=4, threads=threads)
    return train(config.replace(options=options, fast_ppo={"batch_size": 256, **settings}), folder)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def input_layout", "def other", r"must have a function input_layout\(options\)"),
        ("def describe_inputs", "def other", r"a function describe_inputs\(observation, out\)"),
        ("@rule\ndef describe_inputs", "def describe_inputs", "describe_inputs .* must be marked"),
        ("@rule\ndef return_scale", "def return_scale", "return_scale .* must be marked"),
        ("return_scale(observation)", "return_scale()", r"must take \(observation\)"),
        (PART, 'Part("is_odd", (70_000,),', "input_layout must have 1 to 65,536 places"),
        (PART, 'Part("same", ONE,', "same in input_layout .* observation_layout has it"),
        (PART, 'Part("action_kinds", ONE,', "action_kinds in input_layout needs another name"),
        (PART, 'kit.Link("is_odd", ONE,', "Link is_odd must have rows of 52"),
        ("observation[0] & 1", "2", "describe_inputs writes 2, .* bounds of is_odd"),
        ("out[0] +=", "out[1] +=", "describe_inputs, run as plain Python, raised IndexError"),
        ("out[0] += observation[0] & 1", "observation[1] = 0", "must not change the observation"),
        *(
            ("else 2.0", f"else {scale}", "return_scale must give a finite number above 0, not")
            for scale in ("0", "-1.0", "1e999", "1e999 * 0", "None")
        ),
    ],
)
def test_a_faulty_declaration_is_named_before_anything_compiles(old, new, cause, register):
    name = f"faulty_inputs{next(NUMBERS)}"
    with (
        numba.core.event.install_recorder("numba:compile") as compiled,
        pytest.raises(card_envs.InputError, match=f"'{name}' breaks the contract: .*{cause}"),
    ):
        card_envs.make_batch(register(name, edited(SOURCE, old, new))).reset()
    assert not compiled.buffer


def test_a_table_game_may_declare_a_scale_alone(register):
    added = "\n@kit.rule\ndef return_scale(observation):\n    return 1 + observation[52:].sum()\n"
    game = card_envs.games.find_game(register("scaled_table", TABLE + added, solitaire=False))
    options = game.rules.Options()
    game.parts.try_out(options)
    inputs = support_for(game).inputs(options)
    assert inputs.write(np.ones(200, np.int8), np.zeros(64, np.int8), inputs.constants) == 53


@pytest.mark.parametrize(
    ("wait", "memory", "win_rate"), [(0, False, 1), (3, False, 0.5), (3, True, 1)]
)
def test_it_learns_from_further_inputs_and_remembers_only_with_memory(
    wait, memory, win_rate, recall, tmp_path
):
    trained(recall, tmp_path, {"wait": wait}, memory=memory)
    agent = pickle.loads(pickle.dumps(card_agents.load(tmp_path, recall, wait=wait)))
    result = card_agents.evaluate(agent, recall, 1000, wait=wait)
    assert result.win_rate == pytest.approx(win_rate, abs=0.06)


@pytest.mark.parametrize("memory", [False, True])
@pytest.mark.parametrize("options", [{"answers": 1}, {"fault": 3}, {"wait": 9, "max_steps": 2}])
def test_games_with_little_or_nothing_to_choose_still_train(options, memory, recall, tmp_path):
    assert trained(recall, tmp_path, options, memory=memory).latest().steps >= 60_000


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("fault", "cause"), [(1, "score gives a value"), (2, "return_scale must")])
def test_a_rare_fault_stops_the_run(fault, cause, threads, recall, tmp_path):
    with pytest.raises(card_envs.InputError, match=f"'recall' breaks the contract: {cause}"):
        trained(recall, tmp_path, {"fault": fault}, threads)
