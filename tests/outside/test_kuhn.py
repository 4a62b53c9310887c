"""The example table game, and what a table game may declare."""

import itertools
import pickle

import numba.core.event
import numpy as np
import pettingzoo
import pyspiel
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import card_agents
import card_envs
from card_agents.search.search import Search
from card_envs import testing
from card_envs.games import GAMES
from tests.outside.kuhn_variants import declaring, edited_kuhn

pytestmark = pytest.mark.slow

PASS, BET, WAIT = range(3)
NUMBERS = itertools.count()
DEALS = list(itertools.permutations(range(49, 52), 2))


def test_it_passes_the_checks(kuhn):
    testing.check_game(kuhn)
    assert GAMES[kuhn].is_zero_sum(GAMES[kuhn].options())


def test_only_a_reveal_or_a_showdown_shows_the_other_cards(kuhn):
    table = pettingzoo.make("aec", "kuhn/KuhnForThree-v0").unwrapped
    table.reset(seed=0)
    table.step(BET)
    assert [table.picture("ansi", 0, reveal).count("♠") for reveal in (False, True)] == [1, 3]
    assert table.information_state(1)[1:] == ["player_0 bets"]
    table.step(PASS)
    table.step(BET)
    shown = [line.split()[0] for line in table.information_state(1) if "shows" in line]
    assert shown == ["player_0", "player_2"]


@pytest.mark.parametrize("players", [2, 3])
def test_open_spiel_is_told_what_it_knows_of_its_own_kuhn_poker(kuhn, players):
    ours = card_envs.make_open_spiel(kuhn, num_players=players)
    theirs = pyspiel.load_game("kuhn_poker", {"players": players})
    for figure in "min_utility", "max_utility", "utility_sum", "max_game_length":
        assert getattr(ours, figure)() == getattr(theirs, figure)()
    assert ours.get_type().utility == pyspiel.GameType.Utility.ZERO_SUM
    pyspiel.random_sim_test(ours, num_sims=5, serialize=False, verbose=False)


def test_a_game_that_declares_nothing_is_not_taken_for_zero_sum(kuhn):
    with declaring(is_zero_sum=None, return_bounds=None):
        game = card_envs.make_open_spiel(kuhn)
    assert game.get_type().utility == pyspiel.GameType.Utility.GENERAL_SUM
    assert game.max_utility() == 1e18 and game.max_game_length() == 3


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("is_zero_sum(options)", "is_zero_sum()", r"must take \(options\)"),
        ("return True", "return 'yes'", "is_zero_sum must give True or False"),
        ("return -2, ", "return 9, ", "return_bounds must give two finite numbers"),
        ("return -2, ", "return -1e999, ", "return_bounds must give two finite numbers"),
        ("return 2 * options.num_players - 1", "return 2.5", "longest_game must give a whole"),
        ("return 2 * options.num_players - 1", "return options.seats", "longest_game, run as"),
        ("itertools.permutations(deck, options.num_players)", "6", "must give a list of deals"),
        ("itertools.permutations(deck, options.num_players)", "[]", "gives no deal"),
        ("itertools.permutations(deck, options.num_players)", "deck", "list of different cards"),
        ("permutations(", "combinations_with_replacement(", "list of different cards"),
        ("options.num_players, KING + 1)\n", "options.num_players, 53)\n", "from 0 to 51"),
        ("def all_deals(options)", "def choosing_together()", r"must take \(game\)"),
    ],
)
def test_a_malformed_declaration_is_named_before_anything_compiles(old, new, cause, register):
    name = f"malformed{next(NUMBERS)}"
    with (
        numba.core.event.install_recorder("numba:compile") as compiled,
        pytest.raises(card_envs.InputError, match=f"'{name}' breaks the contract: .*{cause}"),
    ):
        card_envs.make_batch(register(name, edited_kuhn(old, new), solitaire=False))
    assert not compiled.buffer


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"return_bounds": (-1, 2)}, "gives -1 to 2, but a seat's return is -2"),
        ({"return_bounds": (-2, 1), "all_deals": None}, "but a seat's return is 2"),
        ({"longest_game": 2}, "longest_game gives 2, but a game has 3 moves"),
        ({"longest_game": 2, "all_deals": None}, "but a game has 3 moves"),
        ({"all_deals": DEALS[1:]}, "all_deals leaves out a deal"),
        ({"all_deals": DEALS * 5 + DEALS[:1]}, "not equally likely"),
    ],
)
def test_check_game_catches_a_false_declaration(kuhn, facts, cause, monkeypatch):
    monkeypatch.setattr(testing, "_CHECKS", [testing._the_declared_facts_hold])
    with declaring(**facts), pytest.raises(AssertionError, match=cause):
        testing.check_game(kuhn, num_players=2)


def parallel(**options):
    return pettingzoo.make("parallel", "kuhn/KuhnForThree-v0", **options)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_parallel_checkers_pass(kuhn):
    parallel_api_test(parallel(), num_cycles=50)
    parallel_seed_test(parallel, num_cycles=20)


def test_an_idle_seat_waits_with_an_action_after_the_games_own(kuhn):
    table = parallel(illegal="raise")
    seen, _ = table.reset(seed=0)
    assert [each["action_mask"].tolist() for each in seen.values()] == [[1, 1, 0], *[[0, 0, 1]] * 2]
    assert table.legal_moves("player_1") == {"wait": WAIT}
    with pytest.raises(card_envs.IllegalActionError):
        table.step(dict.fromkeys(table.agents, WAIT))

    def only_the_first_bets(observations, masks):
        return observations[:, 0]

    agent, table = card_agents.load(only_the_first_bets, kuhn), pickle.loads(pickle.dumps(table))
    for expected in [BET, WAIT, WAIT], [WAIT, PASS, WAIT], [WAIT, WAIT, PASS]:
        actions = agent.act(table)
        assert list(actions.values()) == expected
        rewards = table.step(actions)[1]
    assert list(rewards.values()) == [2, -1, -1] and not table.agents


def test_a_seat_that_waits_on_its_turn_gets_a_random_move(kuhn):
    table, first_moves = parallel(), set()
    with pytest.warns(card_envs.IllegalActionWarning):
        for seed in range(12):
            table.reset(seed=seed)
            infos = table.step(dict.fromkeys(table.agents, WAIT))[4]
            assert [info["illegal"] for info in infos.values()] == [True, False, False]
            first_moves.add(table.information_state(0)[-1])
    assert first_moves == {"player_0 checks", "player_0 bets"}


@pytest.mark.parametrize(("others", "move"), [(PASS, BET), (BET, PASS)])
def test_a_search_answers_the_policy_of_its_rollouts(kuhn, others, move):
    """With the jack it bluffs if the policy always folds, and gives up if it always calls."""
    batch = card_envs.make_batch(kuhn, 30, seed=0)
    jacks = batch.reset().observation[:, 5] == 1
    search = card_agents.load(Search, kuhn)
    search.nodes = 300

    def policy(observations, masks):  # Its own first move is the wrong one.
        is_first, has_jack = ~observations[:, 7:].any(axis=1), observations[:, 5] == 1
        return np.where(is_first, 1 - move, np.where(has_jack, PASS, others))

    search.follow(card_agents.load(policy, kuhn))
    assert jacks.any() and (search.act(batch)[jacks] == move).all()


def test_a_searchs_worlds_fit_the_policys_bets(kuhn):
    """The policy bets only with the king, so the queen folds. In shuffled worlds it would call."""
    batch = card_envs.make_batch(kuhn, 30, seed=0)
    batch.reset()
    queens = batch.step(np.full(30, BET)).observation[:, 4] == 1
    search = card_agents.load(Search, kuhn)
    search.nodes = 300
    search.follow(card_agents.load(lambda seen, masks: seen[:, 3] | seen[:, 1], kuhn))
    assert queens.any() and (search.act(batch)[queens] == PASS).all()
