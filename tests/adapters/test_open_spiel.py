import pickle
import runpy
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


@pytest.mark.parametrize("observation", ["features", "raw"])
@pytest.mark.parametrize("name", GAMES)
def test_its_own_simulation_test_passes_and_a_game_is_ours(name, observation):
    options = {"observation": observation} | ({"max_steps": 40} if GAMES[name].solitaire else {})
    game = make_open_spiel(name, **options)
    pyspiel.random_sim_test(game, num_sims=1, serialize=False, verbose=False)

    state, batch = played(game, 1000), make_batch(name, autoreset=False, **options)
    batch.reset([int.from_bytes(bytes(state.history()[:4]))])
    returns = sum(batch.step([action]).rewards[0].copy() for action in state.history()[4:])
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


def test_the_example_runs_both_algorithms(capsys):
    for module in ("torch", "tree"):
        pytest.importorskip(module)
    example = Path(__file__).parents[2] / "docs" / "examples" / "open_spiel_algorithms.py"
    budget = ["--episodes", "30", "--simulations", "5", "--games", "4", "--search-games", "4"]
    runpy.run_path(str(example))["main"](budget)
    lines = capsys.readouterr().out.splitlines()
    assert [line.split(":")[0] for line in lines] == ["random", "NFSP", "IS-MCTS"]
