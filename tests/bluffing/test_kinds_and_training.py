"""Pure bluffs and semi-bluffs, bluffs over a run's training, and plots for print."""

import json

import pytest

from card_agents.bluffing import read_log
from card_agents.learning import load_config, train
from tests.bluffing.planted import Planted, briefly, is_near, measured, row_of, rows_of


def test_a_weak_hand_with_a_wild_card_is_a_semi_bluff_and_none_is_without_a_draw(tmp_path):
    about = {"opponents": "tight", "control": False, "num_players": 2, "max_hands": 1}
    opener = Planted(lambda spots, seen: 0.3, num_players=2, max_hands=1)
    report = measured(opener, 4000, log=tmp_path / "log", **about)
    log = read_log(tmp_path / "log").read().to_pandas()
    bluffs = log[log.studied & log.threshold_bluff & (log.channel == "bet")]
    assert set(bluffs.bluff_kind[bluffs.wild_cards == 1]) == {"semi"}
    assert set(bluffs.bluff_kind[bluffs.equity < 0.22]) == {"pure"}
    assert row_of(report, "bluffs")["semi_bluff_share"] == (bluffs.bluff_kind == "semi").mean()
    for table, name, levels in (
        ("by_kind", "bluff_kind", ["pure", "semi"]),
        ("by_wild_cards", "wild_cards", [0, 1]),
    ):
        rows = rows_of(report, table, spot="opening")
        assert [row[name] for row in rows] == levels
        assert all(is_near(row, "attempt_rate", 0.3) for row in rows)
    no_draw = measured("bluffer", 500, max_draw=0, **about)
    assert row_of(no_draw, "bluffs")["semi_bluff_share"] == 0


@pytest.mark.slow
def test_grades_show_without_a_control_that_too_many_bluffs_cost_chips():
    table = {"num_players": 2, "max_hands": 1}
    agent = Planted(lambda spots, seen: spots.equity < 0.5, **table)
    report = measured(agent, 20_000, opponents="equilibrium", grades=True, **table)
    rows = rows_of(report, "by_equity")
    assert all(row["graded_gain"] is not None for row in rows)
    whole = row_of(report, "bluffs")
    assert whole["graded_gain_high"] < 0
    assert (
        whole["graded_gain_high"] - whole["graded_gain_low"]
        < (whole["gain_a_game_high"] - whole["gain_a_game_low"]) / 5
    )


@pytest.mark.slow
def test_each_point_of_a_run_is_measured_and_each_plot_is_saved(run_cli, tmp_path):
    options = {"num_players": 2, "max_hands": 1}
    config = load_config(
        "FiftyTwoBluff-v0", method="fast_ppo", steps=9000, eval_games=40, options=options
    )
    run = train(config, tmp_path / "run")
    flags = "-o", "num_players=2", "-o", "max_hands=1", "--hands", 200, "--no-control", "--json"
    with briefly():
        command = "bluff", "--agent", f"{run.folder}@all", *flags, "--plots", tmp_path / "plots"
        status, output, _ = run_cli(*command)
        assert "is not empty" in run_cli(*command)[2]
    rows = [row for row in json.loads(output)["by_training"] if row["spot"] == "opening"]
    assert status == 0 and sorted({row["training_steps"] for row in rows}) == [*run.series()]
    assert len({row["attempt_rate"] for row in rows}) > 2
    plot = (tmp_path / "plots" / "by_training-opening_attempt_rate.pdf").read_bytes()
    assert plot.startswith(b"%PDF") and b"/Type3" not in plot and b"/Image " not in plot
