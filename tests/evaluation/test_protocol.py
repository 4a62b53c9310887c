import csv
import json

import numpy as np
import pytest

import card_agents
from card_agents.evaluation.protocol import TABLE_SEEDS
from card_agents.solvers.verdicts import known_verdicts
from card_agents.stats.intervals import clustered_wilson, interquartile_mean, wilson
from card_envs.games import GAMES
from tests.cases import make


def first_legal(observations, masks):
    return masks.argmax(axis=1)


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (3, 10), (10, 10), (710, 10_000)])
def test_wilsons_interval_is_scipys(wins, games):
    stats = pytest.importorskip("scipy.stats")
    theirs = stats.binomtest(wins, games).proportion_ci(method="wilson")
    assert wilson(wins, games) == pytest.approx(theirs)


def test_seats_that_always_agree_count_as_one_game():
    shares = np.arange(400) % 4 == 0
    assert clustered_wilson(shares * 1.0, 4) == pytest.approx(wilson(100, 400), abs=1e-3)


def test_the_interquartile_mean_ignores_outliers():
    middle, (low, high) = interquartile_mean(np.array([-100, 1, 2, 3, 4, 5, 6, 100]))
    assert low < middle == 3.5 < high


def test_a_solitaire_is_played_on_the_numbered_deals():
    result, env = card_agents.evaluate(first_legal, "golf", 20, first_deal=5), make("golf")
    for deal, expected in zip(range(5, 25), result.returns[:, 0], strict=True):
        total, over, (_, info) = 0, False, env.reset(options={"deal": deal})
        while not over:
            _, reward, over, _, info = env.step(info["action_mask"].argmax())
            total += reward
        assert total == pytest.approx(expected)


def test_a_deal_that_is_over_at_once_counts_as_lost():
    result = card_agents.evaluate("random", "freecell", 300, cells=0)
    over = result.steps == 0
    assert over.any()
    assert result.won.size == 300
    assert not result.won[over].any()


def test_a_table_deal_is_played_from_every_seat():
    result = card_agents.evaluate(first_legal, "fan_tan", 10, opponents=first_legal)
    assert result.returns.shape == (3, 4)
    table, totals = make("fan_tan"), np.zeros(4)
    table.reset(seed=TABLE_SEEDS + 1)
    while table.legal_moves():
        table.step(min(table.legal_moves().values()))
        totals += list(table.rewards.values())
    assert result.returns[0].tolist() == totals.tolist()


def test_the_seed_changes_the_agent_and_not_the_cards():
    def returns(agent, seed):
        return card_agents.evaluate(agent, "golf", 50, seed=seed).returns.tolist()

    assert returns("random", 0) == returns("random", 0) != returns("random", 1)
    assert returns(first_legal, 0) == returns(first_legal, 1)


def test_the_oracle_wins_just_the_deals_that_are_stored_as_winnable():
    result, golf = card_agents.evaluate("oracle", "golf", 40), GAMES["golf"]
    verdicts = known_verdicts(golf, golf.options(), result.deals)
    assert result.won[:, 0].tolist() == (verdicts == "won").tolist()


def test_a_paired_comparison_needs_the_same_deals():
    one, other = (card_agents.evaluate("random", "golf", 10, first_deal=n) for n in (1, 2))
    assert one.against(one)["mean_return_lead_interval"] == (0, 0)
    with pytest.raises(ValueError, match="same deals"):
        one.against(other)


def test_eval_prints_json_and_writes_both_kinds_of_file(run_cli, tmp_path):
    files = "--out", tmp_path / "a.csv", "--out", tmp_path / "a.json"
    agents = "--agent", "random", "--agent", "heuristic"
    status, out, _ = run_cli("eval", "golf", *agents, "--games", 200, "--json", *files)
    printed, saved = json.loads(out), json.loads((tmp_path / "a.json").read_text())
    assert status == 0
    assert printed["results"] == saved["results"]
    assert printed["leads"][0]["mean_return_lead_interval"][0] > 0
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for row, result, deals in zip(rows, printed["results"], saved["by_deal"], strict=True):
        assert float(row["win_rate"]) == result["win_rate"] == np.mean(deals["won"])
        assert result["winnable_won"] == result["wins"] / result["winnable_deals"]
        assert {"versions", "options", "seed", "format_version"} <= set(row)


def test_eval_imports_a_function_from_the_current_folder(run_cli, tmp_path, monkeypatch):
    (tmp_path / "my_policy.py").write_text("def act(seen, masks):\n    return masks.argmax(1)\n")
    monkeypatch.chdir(tmp_path)
    _, out, _ = run_cli("eval", "golf", "--agent", "my_policy:act", "--games", 50, "--json")
    expected = card_agents.evaluate(first_legal, "golf", 50).mean_return
    assert json.loads(out)["mean_return"] == expected


def test_cross_play_has_each_agent_against_each(run_cli):
    agents = "--agent", "random", "--agent", "heuristic"
    _, out, _ = run_cli("eval", "go_fish", *agents, "--cross-play", "--games", 400, "--json")
    (_, random_gets), (heuristic_gets, _) = json.loads(out)["cross_play"]["mean_return"]
    assert random_gets < 0 < heuristic_gets


def test_list_and_bench_cover_the_games(run_cli):
    assert [each["name"] for each in json.loads(run_cli("list", "--json")[1])["games"]] == [*GAMES]
    assert "must_play" in run_cli("list", "golf")[1]
    _, out, _ = run_cli("bench", "golf", "fan_tan", "--seconds", 0.01, "--json")
    assert [each["game"] for each in json.loads(out)["results"]] == ["golf", "fan_tan"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("eval gulf --agent random", "golf"),
        ("eval golf --agent randum", "random"),
        ("eval golf --agent random -o warp=true", "wrap"),
        ("eval golf --agent random -o wrap", "NAME=VALUE"),
        ("eval golf --agent random --games 0", "games"),
        ("eval golf --agent random --opponent random", "one player"),
        ("eval golf --agent random --nodes 5", "--nodes"),
        ("eval golf --agent random --out results.txt", ".csv"),
        ("eval golf --agent no_such_module:act", "no_such_module"),
        ("eval golf --agent runs/nothing", "runs/nothing"),
        ("eval go_fish --agent oracle", "oracle"),
        ("eval go_fish --agent random --opponent random --opponent random", "3 seats"),
        ("bench golf --num-envs 99999999999", "num_envs"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(run_cli, line, cause):
    status, out, err = run_cli(*line.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
