"""`rank` and its command, on real games."""

import base64
import csv
import json
import re
import shutil
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from card_agents import Agent, evaluate, load
from card_agents.learning import train
from card_agents.multiagent.ranking import rank, slow_pairs
from card_agents.runs.run import Run
from card_envs import Batch
from card_envs.errors import InputError
from card_envs.games import find_game
from tests.learning.tiny import tiny
from tests.multiagent.rank_agents import CYCLE, JACK, KING, Slow, kuhn_player, lowest

SLOW, LOWEST = (f"tests.multiagent.rank_agents:{name}" for name in ("Slow", "lowest"))


@pytest.fixture(autouse=True)
def without_other_tests_modules(tmp_path_factory, monkeypatch):
    """Those tests edit and delete their files, which would make a ranking's jobs stale."""
    scratch = str(tmp_path_factory.getbasetemp())
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(scratch):
            monkeypatch.delitem(sys.modules, name)


def payoff(found, agent, opponent, key="payoff"):
    names = found.payoffs["agents"]
    return found.payoffs[key][names.index(agent)][names.index(opponent)]


def ratings(found):
    return {row["agent"]: [row["rating"], *row["rating_interval"]] for row in found.ranking}


def flags(*agents):
    return [word for agent in agents for word in ("--agent", agent)]


def results_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("result.json")}


def words_in_pictures(page):
    pictures = map(base64.b64decode, re.findall(r"svg\+xml;base64,([^\"]+)", page))
    return [" ".join(ElementTree.fromstring(each).itertext()) for each in pictures]


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(Slow, "decisions", 0)
    return Slow


@pytest.mark.slow
def test_a_planted_cycle_is_found_and_copies_shift_nothing(kuhn):
    agents = CYCLE | {"never": kuhn_player([], [])}
    found = rank(agents, kuhn)
    (cycle,) = found.cycles
    assert "bluffer folder caller" in " ".join(cycle * 2)
    assert payoff(found, "bluffer", "folder") == pytest.approx(1 / 4, abs=0.05)
    assert payoff(found, "bluffer", "folder", "games") == 2000
    assert [row["rating"] < 0 for row in found.ranking] == [False, False, False, True]
    assert "bluffer beats folder by 0.2" in str(found)

    copies = {"same": CYCLE["folder"], "alike": kuhn_player([KING], [KING])}
    with_copies = ratings(rank(agents | copies, kuhn))
    for name, figures in ratings(found).items():
        assert with_copies[name] == pytest.approx(figures)
    assert with_copies["same"] == with_copies["folder"] == pytest.approx(with_copies["alike"])


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
def test_a_table_of_equals_has_no_cycle(kuhn, players):
    equals = [load("random", kuhn, seed, num_players=players) for seed in range(6)]
    found = rank(equals, kuhn)
    assert np.count_nonzero(found.payoffs["payoff"]) > 24  # They did play differently.
    assert found.cycles == [] and found.about["options"]["num_players"] == players
    assert {row["rating_interval"][1] for row in found.ranking} == {0}
    assert len(set(found.payoffs["agents"])) == 6


@pytest.mark.slow
@pytest.mark.parametrize(("players", "games"), [(2, 300), (3, 150)])
def test_a_payoff_comes_from_two_evaluations_and_omits_what_all_seats_get(
    kuhn, players, games, monkeypatch
):
    one, other = kuhn_player([KING, JACK], [KING]), kuhn_player([], [KING])

    def half_the_difference():
        there = evaluate(one, kuhn, games, opponents=other, num_players=players)
        back = evaluate(other, kuhn, games, opponents=one, num_players=players)
        return (there.mean_return - back.mean_return) / 2

    def by_rank():
        found = rank({"one": one, "other": other}, kuhn, 300, num_players=players)
        return payoff(found, "one", "other")

    def step_that_pays_all_for_a_bet(batch, actions, step=Batch.step, **keywords):
        bonus = 5.0 * actions * ~batch.finished
        made = step(batch, actions, **keywords)
        return made._replace(rewards=made.rewards + bonus[:, None])

    expected = half_the_difference()
    assert by_rank() == pytest.approx(expected) and expected > 0
    monkeypatch.setattr(Batch, "step", step_that_pays_all_for_a_bet)
    assert by_rank() == pytest.approx(expected)
    assert players == 2 or half_the_difference() < 0  # Plain returns would favour the idle one.


@pytest.mark.slow
def test_heavy_tails_get_a_note_and_no_interval():
    found = rank(["random", "heuristic"], "FiftyTwo-v0", games=240)
    assert found.about["heavy_tails"] and "match_cap" in str(found)
    assert [row["rating_interval"] for row in found.ranking] == [None, None]
    assert payoff(found, "random", "heuristic", "payoff_interval") is None


@pytest.mark.slow
def test_finished_pairs_are_reused_but_never_those_of_other_settings(kuhn, run_cli, tmp_path):
    asked = "rank", kuhn, "--json", "--out", tmp_path / "mine.json", *flags("random", LOWEST)
    first = json.loads(run_cli(*asked)[1])
    assert first == json.loads((tmp_path / "mine.json").read_text())
    kept = results_in(tmp_path / "mine-games")
    assert len(kept) == 1

    more = flags(LOWEST.replace("lowest", "highest"), "random")
    _, output, errors = run_cli(*asked[:2], *more, *asked[2:])
    assert "2 jobs to do" in errors and kept.items() < results_in(tmp_path).items()
    assert output == run_cli(*asked[:3], *more, *asked[5:])[1]
    assert json.loads(output)["payoffs"]["agents"].count("random") == 2
    for other in (("--seed", 1), ("-o", "num_players=3"), ("--first-deal", 2), ("--games", 90)):
        assert json.loads(run_cli(*asked, *other)[1])["payoffs"] != first["payoffs"]
    assert json.loads(run_cli(*asked)[1]) == first


@pytest.mark.slow
def test_the_games_of_a_function_are_never_taken_from_a_folder(kuhn, tmp_path):
    folds = rank(["random", lambda _, masks: 0 * masks[:, 0]], kuhn, folder=tmp_path)
    bets = rank(["random", lambda _, masks: 1 * masks[:, 1]], kuhn, folder=tmp_path)
    assert payoff(folds, "<lambda>", "random") < 0 < payoff(bets, "<lambda>", "random")


@pytest.mark.slow
def test_all_points_of_a_run_are_ranked_and_another_network_plays_anew(
    run_cli, tmp_path, monkeypatch
):
    pytest.importorskip("sb3_contrib")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setattr("card_agents.jobs.running._WORTH_RAY", 1)
    config = tiny("go_fish", options={"num_players": 2})
    steps = list(train(config, "a").series())
    asked = "rank", "go_fish", "--games", 40, "--json", *flags("a@all", "random")
    first = json.loads(run_cli(*asked, "--out", "page.html")[1])
    points = {row["agent"]: (row["run"], row["steps"]) for row in first["ranking"]}
    assert points == {f"a@{each}": ("a", each) for each in steps} | {"random": (None, None)}
    assert len(steps) > 1 and first["options"]["num_players"] == 2
    assert "training steps" in words_in_pictures((tmp_path / "page.html").read_text())[0]

    shutil.rmtree("a")
    assert list(train(config.replace(seed=1), "a").series()) == steps
    _, output, errors = run_cli(*asked, "--folder", "page-games")
    assert "the network of a@" in errors
    assert json.loads(output) == json.loads(run_cli(*asked)[1]) != first

    assert "many agents" in run_cli("eval", "go_fish", "--agent", "a@all")[2]
    for path in Run("a").checkpoints():
        path.unlink()
    assert "has no checkpoint yet" in run_cli(*asked)[2]


@pytest.mark.slow
def test_names_stay_text(kuhn, tmp_path):
    names = ["<script>alert(1)</script>", r"=$\nonsense{$", "牌\x1b[0m"]
    found = rank(dict(zip(names, CYCLE.values(), strict=True)), kuhn)
    found.write(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;alert(1)&lt;/script&gt; beats =$" in page
    (heat_map,) = words_in_pictures(page)
    assert names[0] in heat_map and names[1] in heat_map
    assert "\x1b" not in page + str(found)
    found.write(tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8") as file:
        assert f"'{names[1]}" in [row["agent"] for row in csv.DictReader(file)]


@pytest.mark.slow
def test_the_default_fits_a_slow_agents_limit_and_is_announced(kuhn, slow, capsys):
    found = rank([slow, "random", lowest], kuhn, max_decisions=500)
    trial, announced = capsys.readouterr().err.splitlines()
    assert trial.startswith("A trial asks the slow Slow for")
    figure = int(re.search(r"about (\d+) decisions. The limit is 500", announced)[1])
    assert 300 < slow.decisions <= 500 and figure == pytest.approx(slow.decisions, rel=0.2)
    assert np.unique(found.payoffs["games"]).tolist() == [0, found.about["games"]]


@pytest.mark.slow
def test_too_many_games_for_a_slow_agent_are_refused(kuhn, slow):
    for games, limit in ((10**6, 1000), (None, 5)):
        with pytest.raises(InputError, match="--max-decisions"):
            rank([slow, "random"], kuhn, games, max_decisions=limit)
    assert slow.decisions == 0
    with pytest.raises(InputError, match="the limit is 1,000"):
        rank([slow, "random"], kuhn, 2000, max_decisions=1000)
    assert 0 < slow.decisions < 100


@pytest.mark.slow
def test_a_slow_agent_is_stopped_at_the_limit_and_goes_on_later(kuhn, slow, tmp_path, monkeypatch):
    asked = [SLOW, "random", LOWEST], kuhn, 200
    whole, needed = rank(*asked), slow.decisions
    slow.decisions = 0
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="limit of 300 decisions"):
        patch.setattr(slow_pairs, "slow_decisions", lambda _: 1)  # The trial's games were short.
        stopped = rank(*asked, max_decisions=300, folder=tmp_path)
    assert 280 < slow.decisions <= 300 < needed
    assert 0 < stopped.about["games"] < 200 and "--max-decisions" in str(stopped)
    assert rank(*asked, folder=tmp_path) == whole
    assert slow.decisions < needed + 30  # Only the job that was stopped has been played twice.


def test_bad_input_is_refused_before_any_game(run_cli, tmp_path):
    (tmp_path / "notes.txt").touch()
    two = flags("random", "heuristic")
    for arguments, message in [
        (("golf", *two), "card-envs eval golf"),
        (("go_fish", *two[:2]), "at least two"),
        (("go_fish", *two * 51), "up to 100"),
        (("go_fish", *two, "--agent", tmp_path / "missing@all"), "no such folder"),
        (("go_fish", *two, "--games", 0), "games must be"),
        (("go_fish", *two, "--games", 10**8), "ask for fewer"),
        (("go_fish", *two, "--max-decisions", 0), "max_decisions must be"),
        (("go_fish", *two, "--out", tmp_path / "page.pdf"), "ends in .html"),
        (("go_fish", *two, "--folder", tmp_path), "a ranking needs a folder of its own"),
    ]:
        status, _, errors = run_cli("rank", *arguments)
        assert status == 2 and message in errors, errors
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]

    team = Agent(find_game("go_fish"), find_game("go_fish").options(), 0)
    team.team_size = 2
    with pytest.raises(InputError, match="is a team of 2"):
        rank([team, "random"], "go_fish")
