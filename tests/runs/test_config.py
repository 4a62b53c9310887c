import dataclasses
import pickle
import runpy
import tomllib
from pathlib import Path

import pytest

from card_agents.learning import Config, load_config, train
from card_agents.runs.config import packaged_configs
from card_agents.runs.settings import PPO, TD
from card_envs.errors import InputError
from card_envs.games import GAMES, find_preset

TABLE_GAMES = [name for name, game in GAMES.items() if not game.solitaire]
CLEAN = 'game = "klondike"\nsteps = 1000000\n[options]\npasses = "none"\n[ppo]\ngamma = 0.9\n'
CLEAN_TD = 'game = "golf"\nmethod = "td"\nsteps = 1000\n[td]\n'


def read(tmp_path, text):
    path = tmp_path / "mine.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(path)


@pytest.mark.parametrize("name", sorted({*GAMES, *packaged_configs()}))
def test_a_packaged_config_survives_being_written_and_pickled(name):
    config = load_config(name)
    assert name.startswith(config.game.name)
    assert (
        Config.of(tomllib.loads(config.as_toml())) == config == pickle.loads(pickle.dumps(config))
    )


def test_the_baselines_use_the_options_that_learning_needs():
    assert load_config("klondike").options == GAMES["klondike"].options(no_repeat=True)
    game, bluff = find_preset("card_envs/FiftyTwoBluff-v0")
    assert load_config("fifty_two").options == game.options(**bluff)


def test_an_id_gives_its_own_options_and_its_games_settings():
    config = load_config("card_envs/FreeCellSingle-v0")
    assert config.options == GAMES["freecell"].options(group_moves="single")
    assert config.tables == load_config("freecell").tables


def test_changes_merge_into_tables_and_one_budget_replaces_the_other():
    config = load_config("klondike", steps=5, options={"draw": 1}, **{"ppo.gamma": "0.5"})
    assert (config.steps, config.minutes) == (5, None)
    assert (config.options.draw, config.options.no_repeat) == (1, True)
    assert config.tables["ppo"].gamma == 0.5


def test_another_method_starts_from_its_defaults_for_the_game_and_keeps_the_rest():
    ppo = load_config("klondike", seed=3, ppo={"gamma": 0.5})
    td, usual = ppo.replace(method=" TD "), {"gamma": 1.0, "learning_rate": 3e-3}
    assert td == dataclasses.replace(ppo, method="td", tables={"td": TD(**usual)})
    assert td.replace(method="ppo").tables["ppo"] == PPO()
    changed = ppo.replace(method="td", **{"td.gamma": "0.25"})
    assert changed.replace(method="td").tables["td"].gamma == 0.25
    assert Config.of(tomllib.loads(changed.as_toml())) == changed
    with pytest.raises(ValueError, match="method must be 'ppo' or 'td'"):
        ppo.replace(method="dt")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace('"klondike"', "“klondike”").replace(" = ", "\xa0= "),
        CLEAN.replace("1000000", "1e6").replace("0.9", '"0.9"').replace("none", "None"),
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, saved):
    config = read(tmp_path, saved)
    assert config == read(tmp_path, CLEAN)
    assert (config.steps, config.options.passes) == (10**6, None)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (CLEAN.replace("gamma", "gama"), r"\[ppo\] key 'gama' \(did you mean 'gamma'"),
        (CLEAN.replace("[ppo]", "[poo]"), "key 'poo'"),
        (CLEAN.replace("passes", "pases"), "option 'pases'"),
        (CLEAN.replace("steps", "step"), "key 'step'"),
        (CLEAN.replace("0.9", "0,9"), "not valid TOML.*line 6"),
        (CLEAN.replace("0.9", "nan"), "gamma must be"),
        (CLEAN + "num_envs = 100000000", "num_envs must be"),
        (CLEAN + "num_envs = 65536\nn_steps = 65536", "past the limit"),
        (CLEAN + "batch_size = 1000", "must divide"),
        (CLEAN + "[self_play]", "one player"),
        ("minutes = 1\n" + CLEAN, "either steps or minutes"),
        ("seed = 4294967296\n" + CLEAN, "seed must be"),
        ("network = 3\n" + CLEAN, "network must be a table"),
        ("format_version = 2\nnovelty = 1\n" + CLEAN, "format_version 2"),
        (CLEAN + "[td]", r"\[td\] is for method = 'td', not 'ppo'"),
        (CLEAN_TD + "[network]", r"\[network\] is for method = 'ppo', not 'td'"),
        (CLEAN_TD + "lambda = 0.5", r"\[td\] key 'lambda' \(did you mean 'td_lambda'"),
        (CLEAN_TD + "width = 48", "width must be 32 or 64"),
        (CLEAN_TD + "games = 0", "games must be"),
        (CLEAN_TD + "learning_rate = nan", "learning_rate must be"),
        (CLEAN_TD + "td_lambda = 1.5", "td_lambda must be"),
        (CLEAN_TD + "exploration = true", "exploration must be"),
        (CLEAN_TD + 'max_steps = "none"', "max_steps must be"),
        (CLEAN_TD + "checkpoint_steps = 0", "checkpoint_steps must be"),
        *((CLEAN_TD.replace("golf", game), f"for solitaires, not {game}") for game in TABLE_GAMES),
        ("", "'game' is missing"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, text, named):
    with pytest.raises((ValueError, TypeError), match=f"mine.toml.*{named}"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "offered"),
    [("golf_learned", "from golf, golf_td, a .toml file"), ("gulf", "mean 'golf'.*klondike")],
)
def test_an_unknown_config_of_a_game_is_offered_only_that_games_configs(name, offered):
    with pytest.raises(ValueError, match=offered) as refused:
        load_config(name)
    assert "mean 'go_fish" not in str(refused.value)


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ('opponents = ["self", "random"]\nopponent_weights = [1]', "so 2 and not 1"),
        ('opponents = ["self"]\nopponent_weights = [0]', "a number above 0"),
        ('opponents = ["self"]\nopponent_weights = [nan]', "each of opponent_weights must be"),
        ('opponents = ["random"]\nopponent_weights = [2]', "add 'self' to opponents"),
        ('opponents = ["self"]\npool_size = 0', "needs frozen copies"),
        ('opponents = [""]', "each of opponents must be"),
        ('opponents = ["heuristc"]', "did you mean 'heuristic'"),
        ('opponents = ["absent:act"]', "cannot import the agent absent:act"),
    ],
)
def test_a_mistake_in_the_opponents_is_named_before_a_folder_is_made(tmp_path, keys, named):
    with pytest.raises(InputError, match=named):
        train(read(tmp_path, f'game = "fan_tan"\nsteps = 1\n[self_play]\n{keys}'), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_docs_give_each_key_with_its_default():
    tables = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "fill_tables.py"))
    page = tables["METHODS_PAGE"].read_text(encoding="utf-8")
    assert all(tables["table_of_keys"](name) in page for name in tables["KEYS"]), (
        "run tools/fill_tables.py"
    )
