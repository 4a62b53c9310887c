"""A game from another package works in every adapter and command, with no further code."""

import io
import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

import card_agents
import card_envs
from card_agents.learning import load_config
from card_agents.records import read_records
from card_agents.solvers import solve
from card_envs import testing
from card_envs.games import GAMES
from card_envs.games.contract import Facts
from card_envs.render import draw
from card_envs.testing import check_game
from tests.learning.tiny import tiny_file

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "tripeaks"
LOOPING = """

@dataclass(frozen=True, kw_only=True)
class Options(Options):
    no_repeat: bool = kit.option(True, kit.Flag(), "no position comes twice")

@rule
def fingerprint(game):
    return kit.branch(game.in_peaks, 0)  # It takes any draw for a repeat.
"""


@pytest.fixture(scope="module")
def peaks(register, tripeaks_source):
    return register("peaks", tripeaks_source)


@pytest.fixture(scope="module")
def high_card(register):
    source = Path(__file__).with_name("high_card.py").read_text(encoding="utf-8")
    return register("high_card", source, solitaire=False)


@pytest.mark.slow
def test_a_solitaire_passes_the_checks_and_has_its_environments(peaks):
    check_game(peaks)
    check_env(gymnasium.make("peaks/Game-v0", render_mode="ansi").unwrapped, skip_render_check=True)
    envs = gymnasium.make_vec("peaks/Game-v0", 3)
    assert envs.reset(seed=0)[1]["action_mask"].shape == (3, 53)


def test_it_gets_plain_move_names_deals_and_pictures(peaks):
    env = gymnasium.make("peaks/Game-v0").unwrapped
    deck = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"]
    env.reset(options={"deal": {"deck": deck}})
    # The bottom row is 6D to 2H, and the waste's top is 3H.
    assert list(env.legal_moves()) == ["play 2H", "draw"]
    env.step(env.legal_moves()["play 2H"])
    assert list(env.legal_moves()) == ["play AH", "draw"]
    assert env.position()["waste_top"] == deck.index("2H")
    assert "waste_top: 2H" in env.information_state()
    assert "waste_top" in env.picture("ansi") and env.picture("svg").startswith("<svg")


@pytest.mark.slow
def test_its_search_beats_random_play_and_its_solver_wins(peaks):
    found, base = (
        card_agents.evaluate(each, peaks, 60) for each in ("search,nodes=1000", "random")
    )
    assert found.against(base)["mean_return_lead_interval"][0] > 0.1
    env = gymnasium.make("peaks/Game-v0", illegal="raise").unwrapped
    env.reset(options={"deal": 1})
    infos = [env.step(env.legal_moves()[move])[4] for move in solve(peaks, 1).moves]
    assert infos[-1]["won"]
    assert card_agents.evaluate("oracle", peaks, 1).win_rate == 1


@pytest.mark.slow
@pytest.mark.parametrize("game", ["peaks", "high_card"])
def test_every_command_takes_it(game, request, run_cli, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    request.getfixturevalue(game)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO("play nothing\nhint\n1\nlog\nquit\n"))
    config = tiny_file(tmp_path, game)

    def output(line):
        status, out, errors = run_cli(*line.split())
        assert status == 0, (line, errors)
        return json.loads(out) if "--json" in line else out

    (listed,) = output(f"list {game} --json")["games"]
    assert listed["name"] == game
    assert {"random", "search"} <= set(listed["agents"])

    trained = output(f"train {config} --out run --json")
    assert trained["steps"] >= load_config(config).steps

    search = "search,nodes=50" + ",run=run" * (game == "high_card")
    agents = f"--agent run --agent {search}"
    results = output(f"eval {game} {agents} --games 6 --record games.jsonl --json")["results"]
    assert [(each["agent"], each["games"]) for each in results] == [
        ("run", 6),
        (search, 6),
    ]

    played = output(f"play {game} --seed 1 --hint random --record games.jsonl")
    assert "Try again: " in played
    assert "random would play" in played
    *evaluated, own = read_records("games.jsonl").games
    assert (len(evaluated), own.seed, own.agents[0]) == (12, 1, "human")
    assert own.moves

    replayed = output("replay games.jsonl --out games.html --json")
    assert [each["ending"] for each in replayed["results"]] == ["terminated"] * 12 + ["unfinished"]
    assert own.moves[0] in (tmp_path / "games.html").read_text(encoding="utf-8")

    (speed,) = output(f"bench {game} --seconds 0.01 --json")["results"]
    assert speed["game"] == game
    assert speed["steps_per_second"] > 0

    output(f"sweep {config} --seeds 1 --serial --out sweep")
    (swept,) = (tmp_path / "sweep" / "runs").glob("*/seed-0")
    moves = [card_agents.evaluate(run, game, 6).returns for run in (swept, "./run")]
    assert np.array_equal(*moves)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Observation")
def test_a_table_game_passes_the_checks_and_has_a_plain_state(high_card):
    check_game(high_card, num_players=4)
    table = pettingzoo.make("aec", "high_card/Game-v0")
    api_test(table, 30)
    table.reset(seed=0)
    seen = [table.observe(agent)["observation"] for agent in table.possible_agents]
    assert np.array_equal(table.state(), np.concatenate(seen))
    result = card_agents.evaluate("search,nodes=500", high_card, 600).summary()
    assert result["mean_return_interval"][0] > 1  # An even share of the three tricks.


def changed(monkeypatch, name, **parts):
    """Give a game other parts of plain Python, for which nothing is compiled anew."""
    monkeypatch.setitem(vars(GAMES[name]), "parts", GAMES[name].parts._replace(**parts))


def rest_of_the_trick(game):
    return (1 << int(game.num_players)) - (1 << int(game.player))


@pytest.mark.slow
def test_seats_that_choose_together_make_one_step_with_their_own_masks(high_card, monkeypatch):
    changed(monkeypatch, high_card, choosing_together=rest_of_the_trick)
    table = pettingzoo.make("parallel", "high_card/Game-v0", illegal="raise")
    seen, _ = table.reset(seed=0)
    for player, each in seen.items():
        hand = np.flatnonzero(each["observation"][:52]).tolist()
        assert np.flatnonzero(each["action_mask"]).tolist() == hand
        assert list(table.legal_moves(player).values()) == hand
    agent = card_agents.load("random", high_card)
    tricks = [sum(table.step(agent.act(table))[1].values()) for _ in range(3)]
    assert tricks == [1, 1, 1] and not table.agents

    changed(monkeypatch, high_card, choosing_together=lambda game: 0b101)
    with pytest.raises(card_envs.InputError, match="must make the next moves"):
        table.reset()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"choosing_together": rest_of_the_trick}, "can see another one's choice"),
        ({"choosing_together": lambda game: 0b101}, "must make the next moves"),
        ({"choosing_together": lambda game: [0, 1]}, "must give seats as bits"),
        ({"facts": lambda options: Facts(is_zero_sum=True)}, "returns of a game add up to 3"),
    ],
)
def test_check_game_catches_a_false_claim_about_the_table(high_card, parts, cause, monkeypatch):
    changed(monkeypatch, high_card, **parts)
    checks = [testing._the_declared_facts_hold, testing._joint_choices_are_secret]
    monkeypatch.setattr(testing, "_CHECKS", checks)
    with pytest.raises(AssertionError, match=cause):
        check_game(high_card)


def test_the_table_game_of_an_earlier_manual_is_still_accepted(register):
    source = Path(__file__).with_name("tricks.py").read_text(encoding="utf-8")
    game = GAMES[register("tricks", source, solitaire=False)]
    record = game.blank(game.options())[0]  # That plays 60 moves as plain Python.
    game.rules.deal(record, np.arange(52), 0)
    hidden, revealed = (draw(game, record, seat, "ansi") for seat in (0, None))
    assert [sum(map(each.count, "♣♦")) for each in (hidden, revealed)] == [5, 15]


def test_a_fingerprint_gives_it_no_repeat(register, tripeaks_source):
    batch = card_envs.make_batch(register("looping", tripeaks_source + LOOPING), 64, seed=0)
    masks = batch.reset().action_mask
    assert masks.any(axis=1).all() and not masks[:, 52].any()


def installed(folder, entry_points):
    """What installing the example leaves: its package, and the entry points beside it."""
    shutil.copytree(EXAMPLE / "tripeaks", folder / "tripeaks")
    (about := folder / "tripeaks-0.1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: tripeaks\nVersion: 0.1.0\n")
    lines = [f"{name} = {value}" for name, value in entry_points.items()]
    (about / "entry_points.txt").write_text("\n".join(["[card_envs.games]", *lines]))

    def run(*arguments):
        variables = os.environ | {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(
            [sys.executable, *arguments], env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    return run


@pytest.mark.slow
def test_the_installed_example_is_found_and_an_edit_to_a_helper_counts(tmp_path):
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    run = installed(tmp_path, project["entry-points"]["card_envs.games"] | {"gone": "not_there"})
    rules, helper = tmp_path / "tripeaks" / "rules.py", tmp_path / "tripeaks" / "helper.py"
    rules.write_text(
        rules.read_text().replace("gap == 1 ", "gap == step() ") + "from .helper import step\n"
    )
    returns = []
    for step in (1, 20):
        helper.write_text(
            f"from card_envs.kit import rule\n@rule\ndef step():\n    return {step}\n"
        )
        line = "-m card_agents eval tripeaks/TriPeaksNoWrap-v0 --agent random --games 50 --json"
        done = run(*line.split())
        assert "gone = 'not_there' is left out" in done.stderr
        returns.append(json.loads(done.stdout)["mean_return"])
    assert returns[0] > 0.1 and returns[1] == 0
    made = "import tripeaks.rules, gymnasium; print(gymnasium.make('tripeaks/TriPeaks-v0').spec.id)"
    assert run("-c", made).stdout.strip() == "tripeaks/TriPeaks-v0"


def test_the_examples_import_only_public_names():
    for path in EXAMPLE.parent.glob("*/*/*.py"):
        lines = path.read_text(encoding="utf-8").splitlines()
        ours = {
            line.split()[1] for line in lines if line.startswith(("from card_", "import card_"))
        }
        assert ours and ours <= {"card_envs", "card_envs.kit"}
