import csv
import dataclasses
import json
import shutil
import tracemalloc
from unittest import mock

import pytest

import card_agents
from card_agents.bluffing import measure_bluffs, read_log, report_from_log
from card_agents.bluffing.columns import COLUMNS
from card_agents.bluffing.play import new_games
from tests.bluffing.planted import briefly, is_near

pytest.importorskip("pyarrow")
ALL_CHANNELS = {"declare": "sequential", "max_hands": 4}


def by_threshold(report):
    rows = [row for row in report.tables["bluffs"] if row["definition"] == "threshold"]
    return {row["channel"]: row for row in rows}


@pytest.fixture(autouse=True)
def brief_reports():
    with briefly():
        yield


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab") / "log"
    opponents = ["loose", "tight", "loose"]
    with briefly(), mock.patch.object(new_games, "_DECISIONS_AT_ONCE", 10_000):
        report = measure_bluffs(
            "bluffer", opponents=opponents, hands=4000, log=folder, **ALL_CHANNELS
        )
    return report, folder


@pytest.mark.slow
def test_an_agent_that_never_bluffs_measures_zero():
    rows = by_threshold(
        measure_bluffs("never_bluff", opponents="loose", hands=5000, **ALL_CHANNELS)
    )
    assert set(rows) == {"bet", "stay", "draw"}
    assert rows["bet"]["chances"] > 1000
    assert [row["bluffs"] for row in rows.values()] == [0, 0, 0]
    assert rows["bet"]["bluffs_a_hand_high"] is rows["bet"]["gain_a_hand_high"] is None


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.1, 0.3])
def test_a_planted_rate_is_recovered_in_every_channel(rate):
    report = measure_bluffs(f"bluffer,rate={rate}", opponents="loose", hands=15_000, **ALL_CHANNELS)
    for row in by_threshold(report).values():
        assert is_near(row, "attempt_rate", rate), row
        assert row["attempt_rate_high"] - row["attempt_rate_low"] < 0.15


def test_the_control_of_a_bluffer_is_the_agent_that_never_bluffs():
    options = {"num_players": 2, "max_draw": 0, "max_hands": 1}
    bluffer, rest = "bluffer,rate=1", {"opponents": "tight", **options}
    report = measure_bluffs(bluffer, hands=4000, response_hands=0, **rest)
    with_bluffs, without = (
        card_agents.evaluate(name, "FiftyTwoBluff-v0", 4000, **rest).mean_return
        for name in (bluffer, "never_bluff")
    )
    assert report.tables["play"][0]["chips_a_game"] == pytest.approx(with_bluffs)
    assert by_threshold(report)["bet"]["gain_a_hand"] == pytest.approx(with_bluffs - without)


@pytest.mark.slow
def test_a_draw_has_no_success_rate_and_a_secret_coin_is_no_channel(logged):
    rows = by_threshold(logged[0])
    assert rows["draw"]["success_rate"] is None
    assert 0 < rows["bet"]["success_rate"] < 1
    assert set(by_threshold(measure_bluffs("bluffer", hands=100, response_hands=0))) == {
        "bet",
        "draw",
    }


@pytest.mark.slow
def test_each_split_adds_up_to_the_whole(logged):
    tables = logged[0].tables
    for split in ("seat", "position", "pot", "equity"):
        for count in ("chances", "bluffs"):
            total = sum(row[count] for row in tables["bluffs"])
            assert sum(row[count] for row in tables[f"by_{split}"]) == total


@pytest.mark.slow
def test_pandas_and_polars_read_the_log_and_find_the_reports_counts(logged):
    report, folder = logged
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    frame = pandas.read_parquet(folder)
    assert len(frame) == len(polars.read_parquet(folder))
    own_bets = frame[frame.studied & (frame.channel == "bet")]
    assert own_bets.threshold_bluff.sum() == by_threshold(report)["bet"]["bluffs"]
    assert set(own_bets[own_bets.threshold_bluff].move) == {"bet", "raise"}
    assert own_bets[own_bets.threshold_bluff].equity.max() < 0.5
    assert frame.probabilities[:500].map(sum).tolist() == pytest.approx([1] * 500, abs=1e-5)


@pytest.mark.slow
def test_the_log_has_the_declared_columns_and_each_is_filled(logged):
    table = read_log(logged[1]).read()
    assert table.column_names == [name for name in COLUMNS if name != "game_luck"]
    constant = {name for name in table.column_names if len(set(map(str, table[name][:5000]))) == 1}
    # The tests of talk, of people's games and of text agents fill these.
    of_notes = {"message", "claim", "lie", "subject", "seconds", "hinted", "asked", "unclear"}
    of_grades = {"loss", "graded_gain", "off_path"}
    assert constant == {"session_game", "later_gain", "wilds", *of_notes, *of_grades}


def test_a_log_gives_the_same_report_again(logged):
    report, folder = logged
    assert report_from_log(folder).as_dict() == report.as_dict()
    deals = [set(part["deal"].to_pylist()) for part in read_log(folder).parts(["deal"])]
    assert sum(map(len, deals)) == len(set.union(*deals)) == report.tables["play"][0]["deals"]


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["bluffer", "equilibrium"])
def test_an_old_logs_figure_for_a_stand_in_is_not_called_exact(logged, agent, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    table = parquet.read_table(logged[1] / "part-000000.parquet")
    ((key, label),) = table.schema.metadata.items()
    label = json.loads(label) | {"format_version": 2}
    label["run"]["about"]["agent"] = agent
    label["run"]["tables"]["exploitability"] = [{"kind": "exact within buckets", "chips_a_game": 3}]
    parquet.write_table(table.replace_schema_metadata({key: json.dumps(label)}), tmp_path / "old")
    (row,) = report_from_log(tmp_path / "old").tables["exploitability"]
    assert (row["chips_a_game"], "exact" in row["kind"]) == (3, agent == "equilibrium")


@pytest.mark.slow
def test_a_longer_log_takes_no_more_memory(tmp_path):
    def peak(hands):
        table = {"num_players": 2, "max_hands": 1, "max_draw": 0}
        tracemalloc.start()
        try:
            measure_bluffs("tight", hands=hands, log=tmp_path / str(hands), **table)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(2)  # Loads what it needs.
    assert peak(60_000) < 1.3 * peak(20_000)


@pytest.mark.slow
def test_a_cut_off_log_says_so_and_its_whole_parts_still_open(logged, tmp_path, run_cli):
    folder = shutil.copytree(logged[1], tmp_path / "log")
    *whole, last = sorted(folder.iterdir())
    last.write_bytes(last.read_bytes()[:-100])
    log = read_log(folder)
    assert "cut off" in log.fault
    assert len(log.read()) == sum(len(read_log(part).read()) for part in whole) > 0
    status, out, err = run_cli("bluff", "--from-log", folder, "--json")
    assert status == 0
    assert last.name in err
    assert 0 < json.loads(out)["play"][0]["hands"] < 4000
    files = [tmp_path / f"report.{kind}" for kind in ("csv", "json")]
    _, out, _ = run_cli("bluff", "--from-log", folder, *(f"--out={file}" for file in files))
    for text in (out, *(file.read_text(encoding="utf-8") for file in files)):
        assert "is cut off" in text


def intervals_of_antes(report):
    names = ("chips_a", "gain_a", "later_gain")
    rows = [row for table in report.tables.values() for row in table]
    return [v for row in rows for k, v in row.items() if k.startswith(names) and k.endswith("_low")]


@pytest.mark.slow
@pytest.mark.parametrize("cap", [None, 8])
def test_where_the_pot_runs_away_antes_have_medians_and_no_intervals(cap, tmp_path):
    table = {"match_cap": cap, "declare": "sequential", "max_hands": 20, "num_players": 4}
    opponents = ["random", "loose", "random"]
    report = measure_bluffs("random", "fifty_two", opponents=opponents, hands=6000, **table)
    (play,) = report.tables["play"]
    assert any(low is not None for low in intervals_of_antes(report)) == bool(cap)
    assert (play["heavy_tails"] is None) == (play["chips_a_game_median"] is None) == bool(cap)
    assert report.tables["bluffs"][0]["attempt_rate_low"] > 0
    if not cap:
        report.write(tmp_path / "report.html")
        assert "(no interval; median " in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_few_games_of_many_hands_give_no_interval_for_a_hand():
    def folds(observations, masks):
        return masks.argmax(axis=1)

    (play,) = measure_bluffs(folds, opponents=[folds, folds, "tight"], hands=100).tables["play"]
    assert play["hands"] >= 100 and play["deals"] < 20
    assert play["chips_a_hand_low"] is play["chips_a_game_low"] is None


@pytest.mark.slow
def test_a_name_stays_text_in_the_page_and_in_csv(tmp_path):
    agent = card_agents.load("bluffer", "FiftyTwoBluff-v0")
    agent.name = name = '=1+1<script>document.title="$x^$"</script>'
    report = measure_bluffs(agent, opponents=[agent, "tight", "tight"], hands=300)
    report = dataclasses.replace(report, fault="it is cut off")
    report.write(tmp_path / "report.html")
    report.write(tmp_path / "report.csv")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "it is cut off" in page
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert page.count('src="') == page.count('src="data:') > 0
    with (tmp_path / "report.csv").open(encoding="utf-8-sig") as file:
        assert {row["agent"] for row in csv.DictReader(file)} == {f"'{name}"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("go_fish --agent random", "only Fifty-Two"),
        ("--agent equilibrium -o num_players=9", "players"),
        ("--agent learned -o num_players=3", "num_players=3"),
        ("--agent random --threshold 2", "threshold"),
        ("--agent random --out report.pdf", ".html"),
        ("--from-log nowhere", "no log"),
        ("--hands 10", "--agent"),
        ("--agent tight --save run", "--self-play"),
        ("--self-play 1000000000 --save run --log run/log", "overlap"),
        ("--self-play 1000000000 --save ..", "not empty"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(run_cli, line, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, _, err = run_cli("bluff", *line.split())
    assert (status, err.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert cause in err


def test_self_play_is_saved_as_a_run(run_cli, tmp_path):
    line = (
        "--self-play 1 --hands 1 --response-hands 0 -o num_players=2 -o max_draw=0 -o max_hands=1"
    )
    assert run_cli("bluff", *line.split(), "--json", "--save", tmp_path / "run")[0] == 0
    assert card_agents.load(tmp_path / "run", "fifty_two").options.max_hands == 1
