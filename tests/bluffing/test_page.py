import itertools

import pytest

from card_agents.bluffing import summary
from card_agents.stats import figures

pictures = pytest.importorskip("card_agents.bluffing.pictures", exc_type=ImportError)


def pot_row(doublings, cases, gain):
    return {
        **{"channel": "draw", "definition": "threshold"},
        **{"pot_from": 2**doublings, "pot_below": 2 ** (doublings + 1)},
        **dict.fromkeys(("chances", "bluffs", "first_bluffs"), cases),
        **figures("attempt_rate", 0.2, 0.1, 0.3),
        **figures("success_rate"),
        **figures("gain_a_game", gain, gain - 1, gain + 1),
    }


def test_few_cases_set_no_scale_and_many_pots_keep_their_labels_apart():
    rows = [pot_row(doublings, 1000, 1) for doublings in range(2, 23)]
    figure = pictures.by_level([*rows, pot_row(23, 40, 900), pot_row(24, 3, -900)], "pot")
    figure.draw_without_rendering()
    _, gains = figure.axes
    assert -1 < gains.get_ylim()[0] < gains.get_ylim()[1] < 3
    assert [line.get_marker() for line in gains.lines if line.get_marker() in "^v"] == ["^"]
    boxes = [label.get_window_extent() for label in gains.get_xticklabels()]
    assert len(boxes) > 3
    assert not any(one.overlaps(other) for one, other in itertools.pairwise(boxes))
    assert pictures.by_level([pot_row(2, 3, 1)], "pot") is None


def test_an_interval_around_zero_is_undecided_and_says_how_much_it_allows():
    row = {"bluffs": 100, "first_bluffs": 100, **figures("gain_a_game", -0.9, -4.5, 2.7)}
    assert summary.verdict(row) == "undecided: they may cost 4.50 or gain 2.70"


def test_each_kind_of_exploitability_has_a_column_that_names_its_game():
    exact = {
        "kind": "exact within buckets",
        **figures("chips_a_hand", 1),
        **figures("chips_a_game"),
    }
    bound = exact | {"kind": "lower bound", "game": "long one", "games": 1, "response_hands": 1}
    heading, *_ = summary.exploitability_cells([exact, bound])
    assert heading[1:] == ["exact within buckets: one hand", "lower bound: long one"]
