import copy
import pickle
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from card_envs import InputError, make_batch, make_open_spiel
from card_envs.games import GAMES
from tests.cases import TABLES

pyspiel = pytest.importorskip("pyspiel")


def played(game, moves, seed=0):
    random, state = np.random.default_rng(seed), game.new_initial_state()
    while state.is_chance_node() or (len(state.history()) < moves and not state.is_terminal()):
        state.apply_action(random.choice(state.legal_actions()))
    return state


@pytest.mark.slow
@pytest.mark.parametrize("observation", ["features", "raw"])
@pytest.mark.parametrize("name", GAMES)
def test_its_own_simulation_test_passes_and_a_game_is_ours(name, observation):
    options = {"observation": observation} | ({"max_steps": 40} if GAMES[name].solitaire else {})
    game = make_open_spiel(name, **options)
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)

    state, batch = played(game, 1000), make_batch(name, autoreset=False, **options)
    batch.reset([int.from_bytes(bytes(state.history()[:4]))])
    returns = sum(batch.step([action]).rewards[0] for action in state.history()[4:])
    assert state.is_terminal() and batch.finished[0]
    assert state.returns() == pytest.approx(returns.tolist())
    assert state.observation_tensor(0) == batch.observe(0)[0].tolist()


@pytest.mark.parametrize("name", [*TABLES, "klondike", "golf"])
def test_a_resampled_state_differs_only_in_what_the_player_cannot_see(name):
    state, random = played(make_open_spiel(name), 6), np.random.default_rng(0)
    player = state.current_player()
    worlds = [state.resample_from_infostate(player, random.random) for _ in range(4)]
    assert len({str(each) for each in (state, *worlds)}) == 5
    for world in worlds:
        assert world.information_state_string(player) == state.information_state_string(player)
        assert world.information_state_tensor(player) == state.information_state_tensor(player)
        assert world.legal_actions() == state.legal_actions()


@pytest.mark.parametrize("name", TABLES)
def test_an_information_state_names_no_hidden_card_and_forgets_nothing(name):
    game = make_open_spiel(name)
    state = played(game, 0)
    told = set(state.information_state_string(0).split())
    other = game.definition.notation.position(state._moment.record)["hands"][1]
    assert other and not told & set(other)
    before, later = (each.information_state_string(0) for each in (state, played(game, 10)))
    assert later.startswith(before + "\n")


@pytest.mark.parametrize("name", TABLES)
def test_a_learner_that_reads_only_the_reward_before_its_turn_misses_nothing(name):
    from open_spiel.python import rl_environment

    game = make_open_spiel(name, **({"max_hands": 2} if name == "fifty_two" else {}))
    env, random = (
        rl_environment.Environment(game, include_full_state=True),
        np.random.default_rng(0),
    )
    env.seed(0)
    step = env.reset()
    while not step.last():
        assert not any(step.rewards or [])
        step = env.step([random.choice(step.observations["legal_actions"][step.current_player()])])
    assert step.rewards == env.get_state.returns() and any(step.rewards)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_a_state_survives_a_pickle_and_a_copy_and_has_a_playthrough(name):
    from open_spiel.python.algorithms import generate_playthrough

    short = {"max_hands": 1} if name == "fifty_two" else {}
    game = make_open_spiel(name, **({"max_steps": 9} if GAMES[name].solitaire else short))
    state = played(game, 6)
    for each in (game.new_initial_state(), state, state.resample_from_infostate(0, lambda: 0.5)):
        for again in (pickle.loads(pickle.dumps(each)), copy.deepcopy(each)):
            assert again.history() == each.history()
            assert again.information_state_string(0) == each.information_state_string(0)
            action = each.legal_actions()[0]
            assert str(again.child(action)) == str(each.child(action))
    assert "IsTerminal() = True" in generate_playthrough.playthrough(str(game), None, seed=0)


@pytest.mark.slow
def test_a_fresh_process_reads_a_pickled_state():
    state = played(make_open_spiel("golf"), 6)
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    printed = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(state))
    assert printed.decode().strip() == str(state)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *[(name, {}) for name in ("golf", "la_belle_lucie", "go_fish", "fan_tan")],
        ("FiftyTwoBluff-v0", {}),
        *[(name, {"max_steps": 100}) for name in ("klondike", "freecell")],
    ],
)
def test_outcome_sampling_mccfr_runs_where_the_manual_says(name, options):
    from open_spiel.python.algorithms.outcome_sampling_mccfr import OutcomeSamplingSolver

    np.random.seed(0)
    solver = OutcomeSamplingSolver(make_open_spiel(name, **options))
    for _ in range(3):
        solver.iteration()
    tables = np.concatenate([np.ravel(each) for each in solver._infostates.values()])
    assert np.isfinite(tables).all() and tables.any()


def test_a_clone_goes_its_own_way():
    state = played(make_open_spiel("fan_tan"), 8)
    before, clone = str(state), state.clone()
    clone.apply_action(clone.legal_actions()[0])
    assert str(state) == before != str(clone)
    assert str(state.child(state.legal_actions()[0])) == str(clone)


def test_a_game_keeps_its_options_through_its_string_and_a_pickle():
    game = make_open_spiel("klondike", passes=None, draw=1)
    for again in (pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game))):
        assert str(played(again, 30)) == str(played(game, 30))


def test_a_snapshot_of_another_game_is_refused():
    batch = make_batch("golf")
    batch.reset()
    with pytest.raises(InputError, match="the snapshot is of golf"):
        make_open_spiel("fan_tan").state_from(batch.snapshot())


@pytest.mark.slow
def test_the_example_runs_both_algorithms(capsys):
    for module in ("torch", "tree"):
        pytest.importorskip(module)
    example = Path(__file__).parents[2] / "docs" / "examples" / "open_spiel_algorithms.py"
    budget = ["--episodes", "30", "--simulations", "5", "--games", "4", "--search-games", "4"]
    program = runpy.run_path(str(example))
    program["main"](budget)
    lines = capsys.readouterr().out.splitlines()
    assert [line.split(":")[0] for line in lines] == ["random", "NFSP", "IS-MCTS"]

    def positions_met(seed):
        game = make_open_spiel(program["GAME"], **program["OPTIONS"])
        buffer = program["train_nfsp"](game, 8, seed)[0]._rl_agent.replay_buffer
        return buffer.experience.info_state[: len(buffer)].tolist()  # The rest was never written.

    assert positions_met(1) == positions_met(1) != positions_met(2)
