import itertools

import numpy as np
import pytest

from card_agents.bluffing.report import text
from card_agents.bluffing.report.plots import draw_panels
from card_agents.stats.figures import figures

pictures = pytest.importorskip("card_agents.bluffing.report.pictures", exc_type=ImportError)


def pot_row(doublings, cases, gain):
    return {
        **{"channel": "draw", "definition": "threshold"},
        **{"pot_from": 2**doublings, "pot_below": 2 ** (doublings + 1)},
        **dict.fromkeys(("chances", "bluffs", "first_bluffs"), cases),
        **figures("attempt_rate", 0.2, 0.1, 0.3),
        **figures("success_rate"),
        **figures("gain_a_game", gain, gain - 1, gain + 1),
    }


def test_a_far_point_is_shown_and_flattens_no_other_and_many_pots_keep_their_labels_apart():
    rows = [pot_row(doublings, 1000, 1) for doublings in range(2, 23)]
    figure = draw_panels(
        pictures.by_level([*rows, pot_row(23, 40, 900), pot_row(24, 3, -900)], "pot")
    )
    figure.draw_without_rendering()
    _, gains = figure.axes
    assert gains.get_ylim()[0] < -900 < 900 < gains.get_ylim()[1]
    heights = (gains.transData + gains.transAxes.inverted()).transform([(0, 0), (0, 1)])[:, 1]
    assert heights[1] - heights[0] > 0.1
    boxes = [label.get_window_extent() for label in gains.get_xticklabels()]
    assert len(boxes) > 3
    assert not any(one.overlaps(other) for one, other in itertools.pairwise(boxes))
    assert draw_panels(pictures.by_level([], "pot")) is None


@pytest.mark.parametrize("weak_cases", [3, 40])
@pytest.mark.parametrize("interval", [(0.2, 0.9), ()])
def test_the_plot_of_short_draws_shows_the_bluffs_of_rare_hands(weak_cases, interval):
    def row(equity, cases, *rate):
        place = {"channel": "draw", "equity_from": equity, "equity_below": equity + 0.05}
        return place | {"decisions": cases} | figures("aggression_rate", *rate)

    rows = [row(0.3, weak_cases, 0.6, *interval), row(0.8, 5000, 0, 0, 0.01)]
    axes, _ = draw_panels(pictures.aggression(rows, 0.5)).axes
    assert 0.6 in np.concatenate([each.lines[0].get_ydata() for each in axes.containers])
    assert axes.get_ylim()[0] < 0 < 0.6 < axes.get_ylim()[1]
    assert axes.get_xlim()[0] < 0.3


def test_an_interval_around_zero_is_undecided_and_says_how_much_it_allows():
    row = {"bluffs": 100, "first_bluffs": 100, **figures("gain_a_game", -0.9, -4.5, 2.7)}
    assert text.verdict(row) == "undecided: they may cost 4.50 or gain 2.70"


def test_each_kind_of_exploitability_has_a_column_that_names_its_game():
    exact = {
        "kind": "exact within buckets",
        **figures("chips_a_hand", 1),
        **figures("chips_a_game"),
    }
    bound = exact | {"kind": "lower bound", "game": "long one", "games": 1, "response_hands": 1}
    heading, *_ = text.exploitability_cells([exact, bound])
    assert heading[1:] == ["exact within buckets: one hand", "lower bound: long one"]
