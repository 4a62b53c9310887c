"""The exact best response, held to OpenSpiel's in Kuhn poker."""

import itertools

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.exploitability import nash_conv
from open_spiel.python.policy import TabularPolicy

import card_agents
from card_agents.multiagent.tree_walk import exact_gain
from card_envs.engine import tree
from card_envs.games import GAMES
from tests.outside.conftest import register  # noqa: F401
from tests.outside.kuhn_variants import declaring, edited_kuhn

pytestmark = pytest.mark.slow

CARD, MOVES = slice(3, 7), slice(7, 17)
DIGITS = np.repeat(3 ** np.arange(5), 2) * np.tile([1, 2], 5)  # The moves, as one number.


def gain_of(agent, game, players=2):
    agent = card_agents.load(agent, game, num_players=players)
    return exact_gain(agent, agent.options)


def random_table(seed):
    """The probability of a bet, by the card and the moves. Some moves are never made."""
    return np.random.default_rng(seed).uniform(-0.2, 1.2, (4, 3**5)).clip(0, 1)


def policy_of(table):
    def policy(observations, masks):
        bets = table[observations[:, CARD].argmax(axis=1), observations[:, MOVES] @ DIGITS]
        return np.stack([1 - bets, bets], axis=1)

    return policy


def in_open_spiel(table, players):
    game = pyspiel.load_game("kuhn_poker", {"players": players})
    policy = TabularPolicy(game)
    for state, row in policy.state_lookup.items():  # Such as "2pb".
        moves = sum(3**turn * (1 + (move == "b")) for turn, move in enumerate(state[1:]))
        bet = table[players - int(state[0]), moves]
        policy.action_probability_array[row] = 1 - bet, bet
    return pytest.approx(nash_conv(game, policy) / players, abs=1e-9), None


@pytest.mark.parametrize(("players", "known"), [(2, 11 / 12), (3, 2.0625)])
def test_uniform_play_has_its_known_nash_conv(kuhn, players, known):
    assert gain_of("random", kuhn, players) == (pytest.approx(known / players), None)


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("seed", range(2))
def test_probabilities_get_open_spiels_figure(kuhn, players, seed):
    table = random_table(seed)
    assert gain_of(policy_of(table), kuhn, players) == in_open_spiel(table, players)


def test_an_equilibrium_gives_nothing_away(kuhn):
    table = np.zeros((4, 3**5))
    first, checked, bet, raised = 0, 1, 2, 7
    table[0, [checked, bet, raised]], table[0, first] = 1, 0.3
    table[1, [bet, raised]] = 1 / 3, 0.1 + 1 / 3
    table[2, [first, checked]] = 0.1, 1 / 3
    assert gain_of(policy_of(table), kuhn) == (pytest.approx(0, abs=1e-12), None)


def test_a_model_that_gives_only_actions_gets_its_figure(kuhn):
    table = random_table(2).round()

    class Model:
        def predict(self, observations, action_masks):
            return policy_of(table)(observations, action_masks).argmax(axis=1), None

    assert gain_of(Model(), kuhn, 3) == in_open_spiel(table, 3)


class Remembers:
    """It plays by a table, but looks at its card only once, and keeps track of its own bets."""

    table = random_table(3).round()

    def start(self, setting):
        self.cards = np.zeros((setting.num_slots, 4), np.int8)
        self.has_bet = np.zeros(setting.num_slots, bool)

    def play(self, turn):
        self.cards[turn.slots[turn.first]] = turn.observations[turn.first, CARD]
        assert not (self.has_bet[turn.slots] & ~turn.first).any(), "a bettor has no second turn"
        seen = turn.observations.copy()
        seen[:, CARD] = self.cards[turn.slots]
        self.has_bet[turn.slots] = actions = policy_of(self.table)(seen, None).argmax(axis=1)
        return actions


def test_an_agent_with_memory_is_asked_only_after_its_own_past(kuhn):
    assert gain_of(Remembers, kuhn, 3) == in_open_spiel(Remembers.table, 3)


class Draws:
    def __init__(self, when):
        self.when, self.random, self.turns = when, np.random.default_rng(0), 0

    def start(self, setting):
        self.bets = np.random.default_rng(setting.seed).random() < 0.5

    def play(self, turn):
        self.turns += 1
        bets = {
            "for a rare row": self.random.random(len(turn.masks)) < 1e-4,
            "for a rare turn": self.random.random() < 0.02,
            "at the start": self.bets,
            "late": self.turns > 200,
        }[self.when]
        return np.full(len(turn.masks), bets, int)


@pytest.mark.parametrize("when", ["for a rare row", "for a rare turn", "at the start", "late"])
def test_an_agent_that_draws_or_changes_by_itself_gets_no_figure(kuhn, when):
    agent = card_agents.load(Draws(when), kuhn, seed=7)
    generator = agent.random
    gain, reason = exact_gain(agent, agent.options)
    assert gain is None and "does not always answer one decision in the same way" in reason
    assert agent.seed == 7 and agent.random is generator


def test_the_response_recalls_what_it_saw_between_its_turns(kuhn, register):  # noqa: F811
    """This observation shows only the latest move, and not even that to the seat that made it."""
    latest = "range(max(game.turns - 1, 0), game.turns * ((game.turns - 1) % 3 != seat))"
    source = edited_kuhn("for turn in range(game.turns)", f"for turn in {latest}")
    forgetful = register("forgetful", source, solitaire=False)
    table = np.repeat([[0.9], [0.6], [0.1], [0.3]], 3**5, axis=1)
    assert gain_of(policy_of(table), forgetful, 3) == in_open_spiel(table, 3)


def never_asked(observations, masks):
    raise AssertionError("the agent was asked")


def test_a_game_that_lists_no_deals_gets_no_figure():
    assert gain_of(never_asked, "go_fish") == (None, "Go Fish does not list its deals")


@pytest.mark.parametrize("key", ["game.key", 'game["key"]'])
def test_a_game_with_a_rare_draw_after_the_deal_gets_no_figure(register, key):  # noqa: F811
    helper = f"\n@kit.rule\ndef luck(game):\n    return kit.below({key}, 30_000) == 0\n"
    source = edited_kuhn("if action == BET:", "if action == BET or luck(game):") + helper
    gain, reason = gain_of(never_asked, register(f"lucky{len(key)}", source, solitaire=False))
    assert gain is None and "chance beyond its deals" in reason


@pytest.mark.parametrize(
    ("deals", "cause"),
    [
        (lambda: itertools.permutations(range(52), 9), "more than 20,000 deals"),
        (lambda: [(51, 50), (50, 51)], "all_deals leaves out a deal"),
    ],
)
def test_too_many_deals_or_too_few_give_no_figure(kuhn, deals, cause):
    with declaring(all_deals=deals()):
        gain, reason = gain_of(never_asked, kuhn)
    assert gain is None and cause in reason


def test_a_tree_past_the_limit_is_not_walked(kuhn, monkeypatch):
    game = GAMES[kuhn]
    monkeypatch.setattr(tree, "MOST_POSITIONS", 54)
    assert len(tree.tree_of(game, game.options()).parents) == 54
    monkeypatch.setattr(tree, "MOST_POSITIONS", 53)
    assert gain_of(never_asked, kuhn) == (None, "Kuhn poker has more than 53 positions")


def test_a_slow_agent_is_not_asked(kuhn, monkeypatch):
    monkeypatch.setattr(never_asked, "slow", True, raising=False)
    assert gain_of(never_asked, kuhn) == (None, "never_asked is too slow")
