import pickle
import sys

import numpy as np
import pytest

import card_agents
import card_envs
from card_agents.agent.base import Policy
from card_agents.agent.turn import plain_turn
from card_agents.bluffing import exploitability, self_play
from card_agents.games.fifty_two.equilibrium_agent import Equilibrium
from card_agents.games.fifty_two.theory import solutions, solving
from card_agents.games.fifty_two.theory.model import Model
from card_agents.games.fifty_two.theory.probing import stages_of
from card_envs.games.fifty_two.actions import FOLD, PAT, STAY
from card_envs.games.fifty_two.options import Options

pytestmark = pytest.mark.slow

LIMIT = {"num_players": 2, "betting": "limit", "match_cap": 8}
GUTS = {"max_draw": 0, "max_hands": 1, "wilds": ()}


def in_model(agent, game="fifty_two", **options):
    (row,) = exploitability(agent, game, response_hands=0, **options)
    assert row["kind"] == "exact within buckets"
    return row["chips_a_game"]


def as_function(policy):
    return lambda observations, masks: policy.play(plain_turn(observations, masks))


def against_stand_in(policy):
    """What the model's best response wins from the stages that probing makes of a policy."""
    model = Model(policy.options)
    edges, _ = model.response(stages_of(policy, policy.options, model).play_in(model))
    return edges[:, model.first_pot].mean()


@pytest.mark.parametrize("players", range(2, 7))
def test_in_one_shot_guts_it_stays_as_often_as_theory_says(players):
    batch = card_envs.make_batch("fifty_two", 40_000, seed=0, num_players=players, **GUTS)
    batch.reset()
    stays = card_agents.load("equilibrium", "fifty_two", num_players=players, **GUTS).act(batch)
    assert (stays == STAY).mean() == pytest.approx(1 - 2 ** (-1 / (players - 1)), abs=0.015)


@pytest.mark.parametrize("game", ["FiftyTwo-v0", "FiftyTwoBluff-v0"])
def test_the_shipped_solutions_hold_in_todays_model(game, monkeypatch):
    monkeypatch.setattr(solutions, "solve", None)
    assert -1e-5 < in_model("equilibrium", game) < 0.005


@pytest.mark.parametrize(
    "options",
    [{"num_players": 2, "declare": "sequential"}, LIMIT, {"num_players": 3, "max_hands": 2}],
    ids=str,
)
def test_it_is_all_but_unexploitable_in_the_whole_game(options):
    assert -1e-5 < in_model("equilibrium", **options) < 0.002


@pytest.mark.parametrize("rival", ["random", "heuristic", "tight", "loose", "bluffer"])
def test_with_real_cards_it_beats_the_other_agents_at_a_table_of_two(rival):
    result = card_agents.evaluate("equilibrium", "fifty_two", 6000, opponents=rival, **LIMIT)
    assert result.summary()["mean_return_interval"][0] > 0


def test_it_plays_what_its_tables_say():
    """Asked like any agent, through observations and the pots that they show."""
    player = card_agents.load("equilibrium", "fifty_two", **LIMIT)

    class Wrapped(Policy):
        play, probabilities_in = player.play, player.probabilities_in

    assert against_stand_in(Wrapped(player.game, player.options, 0)) < 0.005


def test_only_equilibrium_itself_gets_the_exact_figure(monkeypatch):
    monkeypatch.setattr(sys.modules[exploitability.__module__], "_FEW_RESPONSE_HANDS", 100)

    def player():
        return card_agents.load("equilibrium", "fifty_two", **LIMIT)

    class Subclass(Equilibrium):
        def play(self, turn):
            return turn.masks.argmax(axis=1)

    subclass, patched = Subclass(player().game, player().options, 0), player()
    subclass.name, patched.move_weights = "equilibrium", lambda spots, seen: 1.0 * spots.legal
    for other in (subclass, patched, as_function(player())):
        assert exploitability(other, "fifty_two", response_hands=0, **LIMIT) == []
    for ours in ("random", "heuristic", "tight"):
        (row,) = exploitability(ours, "fifty_two", response_hands=0, **LIMIT)
        assert row["kind"] == "lower bound"
    assert in_model(player(), **LIMIT) == in_model("equilibrium", **LIMIT)


def test_from_those_who_never_stay_one_wins_every_ante_of_the_longest_game():
    """The response lets the pot ride until the last hand, and takes it there."""

    def folds(observations, masks):
        return np.where(masks[:, FOLD], FOLD, PAT)

    agent = card_agents.load(folds, "fifty_two", num_players=3, max_hands=7)
    assert against_stand_in(agent) == pytest.approx(2 * 7, abs=1e-4)


def test_the_model_foretells_what_a_response_wins_with_real_cards():
    options = LIMIT | {"max_hands": 20}
    tight = card_agents.load("tight", "fifty_two", **options)
    foretold = against_stand_in(tight)
    # As a function it is a user's agent, which the response knows only from real games.
    for agent in (tight, as_function(tight)):
        (bound,) = exploitability(agent, "fifty_two", response_hands=60_000, **options)
        assert bound["kind"] == "lower bound"
        assert bound["chips_a_game_low"] < foretold < 1.1 * bound["chips_a_game_high"]


def test_where_the_pot_runs_away_the_lower_bound_has_a_median_and_no_interval():
    (bound,) = exploitability("random", "fifty_two", response_hands=9000, num_players=3)
    assert bound["chips_a_game_low"] is bound["chips_a_hand_low"] is None
    assert bound["chips_a_game_median"] is not None


def test_the_model_deals_the_wild_cards_from_one_deck():
    """Three players who all stay with two wild cards or more, against sampled deals."""
    options = Options(num_players=3, max_hands=1)

    def two_wilds(observations, masks):
        stays = layout.split(observations)["wild_cards"][:, 0] >= 2
        return np.where(masks[:, STAY], np.where(stays, STAY, FOLD), PAT)

    batch = card_envs.make_batch("fifty_two", 50_000, seed=0, **options.as_dict())
    layout, model = batch.observation_layout, Model(options)
    agent = card_agents.load(two_wilds, "fifty_two", **options.as_dict())
    chances = stages_of(agent, options, model).play_in(model)(0, True)
    all_stay = chances.reached[(chances.won > 0).all(axis=1)].sum()
    batch.reset()
    wilds = sum(1 << 13 * suit + rank for suit in range(4) for rank in (4, 8, 11))
    sampled = (np.bitwise_count(batch.records["hands"][:, :3] & wilds) >= 2).all(axis=1).mean()
    assert chances.reached.sum() == pytest.approx(1, abs=1e-5)
    assert all_stay == pytest.approx(sampled, abs=0.002)  # Independent hands would give 0.034.


def test_a_solution_is_cached_and_a_damaged_one_is_solved_again(tmp_path, monkeypatch):
    monkeypatch.setenv("CARD_ENVS_CACHE", str(tmp_path))

    def loaded():
        solutions._solution.cache_clear()
        return card_agents.load("equilibrium", "fifty_two", num_players=2, **GUTS).stages.strategies

    first = loaded()
    (file,) = tmp_path.glob("*/*")
    file.write_bytes(file.read_bytes()[:-9])
    assert np.array_equal(loaded(), first)
    monkeypatch.setattr(solutions, "solve", None)
    assert np.array_equal(loaded(), first)


def test_a_solve_that_fell_short_says_so_also_from_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CARD_ENVS_CACHE", str(tmp_path))
    monkeypatch.setattr(solving, "_MOST_ITERATIONS", 1)
    monkeypatch.setattr(solving, "_FEWEST_ITERATIONS", 1)
    for _ in range(2):
        solutions._solution.cache_clear()
        with pytest.warns(UserWarning, match="no nearer"):
            card_agents.load("equilibrium", "fifty_two", num_players=2, **GUTS)
        monkeypatch.setattr(solutions, "solve", None)
    solutions._solution.cache_clear()


def test_without_room_for_the_cache_it_warns_and_plays(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CARD_ENVS_CACHE", str(tmp_path / "file"))
    solutions._solution.cache_clear()
    with pytest.warns(UserWarning, match="could not be cached"):
        card_agents.load("equilibrium", "fifty_two", num_players=2, **GUTS)


def test_a_pickle_leaves_the_tables_out_and_plays_on():
    player = card_agents.load("equilibrium", "FiftyTwoSession-v0")
    batch = card_envs.make_batch("FiftyTwoSession-v0", 200, seed=0)
    batch.reset()
    assert len(saved := pickle.dumps(player)) < 20_000
    assert np.array_equal(pickle.loads(saved).act(batch), player.act(batch))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"wilds": "random"}, "fixed wilds"),
        ({"betting": "limit"}, "at most 4 players, not 6"),
        ({"betting": "limit", "num_players": 4, "max_raises": 3}, "max_raises of at most 2"),
    ],
)
def test_options_out_of_reach_are_refused(options, reason):
    with pytest.raises(ValueError, match=reason):
        card_agents.load("equilibrium", "fifty_two", **options)


def test_self_play_grows_less_exploitable():
    player = self_play(100_000, "fifty_two", checks=2, response_hands=1000, max_hands=1, **LIMIT)
    assert [row["kind"] for row in player.curve] == ["lower bound"] * 2
    early = self_play(3000, "fifty_two", checks=0, max_hands=1, **LIMIT)
    assert against_stand_in(player) < against_stand_in(early) / 3
