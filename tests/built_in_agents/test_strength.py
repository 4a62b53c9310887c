"""No agent gets weaker. Each is held to a floor on the first tuning deals.

The score is the share won of a solitaire, and the mean return at a table.
"""

import pytest

import card_agents
from card_agents.games.fan_tan.heuristic_agent import FanTanHeuristic
from card_agents.games.go_fish.heuristic_agent import GoFishHeuristic

pytestmark = pytest.mark.slow

KLONDIKE, UNLIMITED = "KlondikeNoRepeat-v0", "KlondikeUnlimitedNoRepeat-v0"
OPEN, ONE_PASS = "KlondikeOpenNoRepeat-v0", "KlondikeDrawOneOnePassNoRepeat-v0"
FREECELL, BLUFF = "FreeCellSupermoveNoRepeat-v0", "FiftyTwoBluff-v0"

# These always make the same moves, so a floor is one standard error under what was measured.
# fmt: off
FIXED = [
    # agent       game              opponents    games   measured  error
    ("heuristic", KLONDIKE,         None,        10_000, 0.0882,   0.0028),
    ("heuristic", UNLIMITED,        None,        5000,   0.2678,   0.0063),
    ("heuristic", FREECELL,         None,        2000,   0.6305,   0.0108),
    ("heuristic", "golf",           None,        10_000, 0.0472,   0.0021),
    ("heuristic", "la_belle_lucie", None,        5000,   0.1584,   0.0052),
    ("heuristic", "go_fish",        "random",    20_000, 0.3797,   0.0032),
    ("heuristic", "fan_tan",        "random",    20_000, 4.392,    0.042),
    ("heuristic", BLUFF,            "random",    20_000, 6.045,    0.160),
    ("learned",   KLONDIKE,         None,        6000,   0.1185,   0.0042),
    ("learned",   ONE_PASS,         None,        6000,   0.0545,   0.0029),
    ("learned",   UNLIMITED,        None,        2000,   0.4205,   0.0110),
    ("learned",   OPEN,             None,        2000,   0.4435,   0.0111),
    ("learned",   FREECELL,         None,        1000,   0.9590,   0.0063),
    ("learned",   "golf",           None,        10_000, 0.0796,   0.0027),
    ("learned",   "la_belle_lucie", None,        2000,   0.1950,   0.0089),
    ("learned",   "go_fish",        "heuristic", 20_000, 0.0144,   0.0024),
    ("learned",   "fan_tan",        "heuristic", 12_000, 0.211,    0.037),
    ("learned",   BLUFF,            "heuristic", 3000,   1.211,    0.152),
]

# A search may draw other random numbers, so a floor is 2.5 errors under the mean of several seeds.
# The error is that of its lead over `heuristic`, whose score on the same deals is given too.
# FreeCell's search is the solver, and may lose five more of its deals.
SEARCHES = [
    # game             opponents    nodes   games measured error   heuristic
    (KLONDIKE,         None,        1000,   600,  0.1525,  0.0136, 0.087),
    (UNLIMITED,        None,        1000,   280,  0.459,   0.028,  0.289),
    (OPEN,             None,        4000,   200,  0.6075,  0.035,  0.300),
    (FREECELL,         None,        20_000, 200,  0.995,   0.010,  0.675),
    ("golf",           None,        3000,   1000, 0.130,   0.0097, 0.048),
    ("la_belle_lucie", None,        5000,   1000, 0.214,   0.0105, 0.158),
    (BLUFF,            "heuristic", 2000,   1200, 1.298,   0.215,  0.0),
]
# fmt: on


def score(agent, game, opponents, games):
    result = card_agents.evaluate(agent, game, games, opponents=opponents, first_deal=10**9)
    return result.mean_return if opponents else result.win_rate


@pytest.mark.parametrize("row", FIXED, ids=lambda row: f"{row[0]}-{row[1]}")
def test_heuristic_and_learned_keep_their_strength(row):
    *match, measured, error = row
    assert score(*match) >= measured - error


@pytest.mark.parametrize("row", SEARCHES, ids=lambda row: row[0])
def test_search_keeps_its_strength(row):
    game, opponents, nodes, games, measured, error, _ = row
    assert score(f"search,nodes={nodes}", game, opponents, games) >= measured - 2.5 * error


@pytest.mark.parametrize(
    ("game", "nodes", "floor"), [("go_fish", 4000, -0.02), ("fan_tan", 8000, -0.25)]
)
def test_search_often_departs_from_a_good_heuristic_and_does_no_harm(game, nodes, floor):
    """Its lead is too small to show quickly. A copy of the heuristic breaks even in every deal."""
    result = against_heuristic(f"search,nodes={nodes}", game, 800)
    assert (abs(result.returns.sum(axis=1)) > 1e-9).mean() > 0.25
    assert result.mean_return > floor


@pytest.mark.parametrize(
    ("game", "heuristic", "floor"),
    [("go_fish", GoFishHeuristic, 0.5), ("fan_tan", FanTanHeuristic, 2)],
)
def test_search_clearly_improves_on_a_poor_heuristic(game, heuristic, floor, monkeypatch):
    """Every rule of thumb is reversed, for the opponents and in the search's rollouts."""
    reversed_weights = type(heuristic.weights)(*(-weight for weight in heuristic.weights))
    monkeypatch.setattr(heuristic, "weights", reversed_weights)
    assert against_heuristic("heuristic", game, 200).mean_return == pytest.approx(0, abs=1e-9)
    assert against_heuristic("search,nodes=8000", game, 200).mean_return > floor


def against_heuristic(agent, game, games):
    return card_agents.evaluate(agent, game, games, opponents="heuristic", first_deal=10**9)
