"""The checks of a game that uses few cards, and shows no suits: Kuhn poker, and a larger deck."""

import sys
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pytest

import card_agents
import card_envs
from card_envs import kit
from card_envs.games import GAMES
from card_envs.testing import check_game

pytestmark = pytest.mark.slow

JACK = 10
SEAT_1_PEEKS, DEALS_A_CARD_TWICE, THE_LOSER_WINS = 1, 2, 3


@dataclass(frozen=True, kw_only=True)
class Options(kit.Options):
    num_players: int = kit.option(2, kit.Whole(2, 2), "how many play")
    suits: int = kit.option(1, kit.Whole(1, 4), "each has a jack, a queen and a king")
    fault: int = kit.option(0, kit.Whole(0, 3), "which bug the game has")


class Kuhn(kit.State):
    cards: Annotated[kit.Array, (np.int8, 2)]
    bets: Annotated[kit.Array, (np.int8, 2)]
    suits: kit.Int8
    fault: kit.Int8
    moves: kit.Int8
    is_over: kit.Bool


STATE = kit.record(Kuhn)


def action_layout(options):
    return kit.Layout(kit.Part("pass", (), "check or fold"), kit.Part("bet", (), "bet or call"))


def observation_layout(options):
    return kit.Layout(kit.Part("rank", (3,), "of your card"), kit.Part("bet", (), "the other's"))


@kit.rule
def is_in_play(game, card):
    return card % 13 >= JACK and card // 13 < game.suits


@kit.rule
def deal(game, deck, dealer):
    dealt = 0
    for card in deck[:52]:
        if dealt < 2 and is_in_play(game, card):
            game.cards[dealt], dealt = card, dealt + 1


@kit.rule
def legal_moves(game):
    return (0 if game.is_over else 0b11,)


@kit.rule
def play(game, action):
    seat = int(game.player)
    game.bets[seat], game.player = action, 1 - seat
    game.moves += 1
    game.is_over = game.moves > 1 and action <= game.bets[1 - seat]


@kit.rule
def score(game, seat):
    if not game.is_over:
        return 0.0
    if game.bets[0] != game.bets[1]:
        return 1.0 if game.bets[seat] else -1.0
    lead = int(game.cards[seat]) % 13 - int(game.cards[1 - seat]) % 13
    return (1.0 + game.bets[0]) * np.sign(lead)


@kit.rule
def winners(game):
    first = -score(game, 0) if game.fault == THE_LOSER_WINS else score(game, 0)
    return kit.only(0 if first > 0 else 1) if first else 0


@kit.rule
def observe(game, seat, out):
    out[int(game.cards[seat]) % 13 - JACK] = 1
    out[3] = game.bets[1 - seat]


@kit.rule
def resample_hidden(game, seat, key):
    cards, size = kit.scratch(), 0
    for card in range(52):
        if is_in_play(game, card):
            cards[size] = card
            size += card != game.cards[seat] or game.fault == DEALS_A_CARD_TWICE
    if seat == 0 or game.fault != SEAT_1_PEEKS:
        game.cards[1 - seat] = cards[kit.below(key, size)]


@pytest.fixture(scope="module")
def game():
    card_envs.register_game("small", "small/Small-v0", sys.modules[__name__], solitaire=False)
    yield "small"
    del GAMES["small"]


@pytest.mark.parametrize("suits", [1, 2])
def test_a_sound_game_passes_and_gets_its_worlds(game, suits):
    check_game(game, suits=suits)
    batch = card_envs.make_batch(game, 200, seed=0, suits=suits)
    seen = batch.reset().observation
    assert np.array_equal(batch.resample_hidden(0, 0).observation, seen)


@pytest.mark.parametrize("suits", [1, 2])
def test_a_seat_that_could_peek_gets_no_search(game, suits):
    with pytest.raises(card_envs.InputError, match="leaves a hidden card in place"):
        card_agents.evaluate("search", game, 2, suits=suits, fault=SEAT_1_PEEKS)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(DEALS_A_CARD_TWICE, "fairly"), (THE_LOSER_WINS, "the seats with the lower score")],
)
def test_check_game_names_a_fault(game, fault, cause):
    with pytest.raises(AssertionError, match=cause):
        check_game(game, fault=fault)
