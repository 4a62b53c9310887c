"""What a Fan Tan player sees, and what stays hidden."""

import numpy as np

from card_envs.cards import DECK, CardSet, holds, only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, first, last, scratch, write_cards
from card_envs.games.fan_tan.rules import (
    ENDS,
    FEWEST_PLAYERS,
    MOST_PLAYERS,
    SEVEN,
    FanTan,
    Options,
    playable_after,
)
from card_envs.games.shared.scatter import Puzzle, scatter
from card_envs.games.shared.table import starts_by_players, to_the_left
from card_envs.layout import CARDS, ONE, Layout, Part

_CAP = 127
# The cards of a row that can be played only after each card: the lower ones, and the higher ones.
_BELOW = np.array([only(c) - only(c - c % 13) if c % 13 <= SEVEN else 0 for c in range(52)])
_ABOVE = np.array(
    [only(c - c % 13 + 13) - only(c + 1) if c % 13 >= SEVEN else 0 for c in range(52)]
)


def _observation(players: int) -> Layout:
    seats, ends = (players,), (players, 4, 2)
    return Layout(
        Part("hand", CARDS, "in your hand"),
        Part("played", CARDS, "in its row"),
        Part("playable", CARDS, "its row takes it now, whoever holds it"),
        Part("opens", CARDS, "yours and playable: the others' cards that it makes playable", 2),
        Part("own_beyond", CARDS, "yours and playable: your cards that must wait for it", 12),
        Part("others_beyond", CARDS, "yours and playable: the others' that must wait for it", 12),
        Part("others_between", CARDS, "those among them that your own must wait for too", 10),
        Part("passed_on", (players - 1, 52), "playable now, and was when that player passed"),
        Part(
            "passes",
            ends,
            "with `false_pass`: the player's passes, not found out, since the card at the row's "
            "low end (or its seven) and at its high end became playable; at most 127",
            _CAP,
        ),
        Part("hand_sizes", seats, "cards in the hand", 18),
        Part("to_act", seats, "whose turn it is"),
        Part("pot", ONE, "chips in the pot, at most 127", _CAP),
        Part("turns_left", ONE, "with `false_pass`: turns until `max_turns`, at most 127", _CAP),
    )


def _state(players: int) -> Layout:
    hands = Part("other_hands", (players - 1, 52), "in that player's hand")
    return Layout(*_observation(players).parts, hands)


# A state is the observation of `player_0` and more, so these serve both.
STARTS = starts_by_players(_state, FEWEST_PLAYERS, MOST_PLAYERS)


def observation_layout(options: Options) -> Layout:
    return _observation(options.num_players)


def state_layout(options: Options) -> Layout:
    return _state(options.num_players)


@rule
def beyond(card: int) -> CardSet:
    """The cards that can be played only after this one."""
    return int(_BELOW[card] | _ABOVE[card])


@rule
def between(card: int, hand: CardSet) -> CardSet:
    """The cards beyond this one that the hand lacks, and that come before one that it holds."""
    down, up = int(_BELOW[card]), int(_ABOVE[card])
    on_the_way = down & -only(first(hand & down | only(card)))
    on_the_way |= up & only(last(hand & up | only(card))) - 1
    return on_the_way & ~hand


@rule
def opened_by(card: int) -> CardSet:
    return beyond(card) & (only(card) << 1 | only(card) >> 1)


@routine
def observe(game: FanTan, seat: int, out: Array) -> None:
    at = STARTS[game.num_players]
    hand, playable = game.hands[seat], playable_after(game.played)
    write_cards(out, at.hand, hand)
    write_cards(out, at.played, game.played)
    write_cards(out, at.playable, playable)
    write_cards(out, at.opens, 0)
    write_cards(out, at.own_beyond, 0)
    write_cards(out, at.others_beyond, 0)
    write_cards(out, at.others_between, 0)
    out[at.passes : at.hand_sizes] = 0
    cards = hand & playable
    while cards:
        card = first(cards)
        cards = without_first(cards)
        out[at.opens + card] = count(opened_by(card) & ~hand)
        out[at.own_beyond + card] = count(beyond(card) & hand)
        out[at.others_beyond + card] = count(beyond(card) & ~hand)
        out[at.others_between + card] = count(between(card, hand))
    for places in range(game.num_players):
        other = to_the_left(game, seat, places)
        if places:
            write_cards(out, at.passed_on + 52 * (places - 1), game.passed_on[other] & playable)
        for end in range(ENDS if game.false_pass else 0):
            out[at.passes + ENDS * places + end] = min(game.passes[other, end], _CAP)
        out[at.hand_sizes + places] = count(game.hands[other])
        out[at.to_act + places] = other == game.player
    out[at.pot] = min(game.pot, _CAP)
    out[at.turns_left] = min(game.max_turns - game.turns, _CAP) if game.false_pass else 0


@routine
def observe_state(game: FanTan, out: Array) -> None:
    observe(game, 0, out)
    for seat in range(1, game.num_players):
        write_cards(out, STARTS[game.num_players].other_hands + 52 * (seat - 1), game.hands[seat])


@routine
def resample_hidden(game: FanTan, seat: int, key: int) -> None:
    hidden = DECK & ~game.played & ~game.hands[seat]
    places, seat_places = scratch(), scratch()
    size = 0
    for other in range(game.num_players):
        cards = 0 if other == seat else count(game.hands[other])
        seat_places[other] = only(size + cards) - only(size)
        size += cards
        game.hands[other] &= ~hidden
    for card in range(52):
        places[card] = only(size) - 1
        for other in range(game.num_players):
            if holds(game.passed_on[other], card) and not game.false_pass:
                places[card] &= ~seat_places[other]
    hands = game.hands[: game.num_players]
    scatter(Puzzle(hidden, places, hidden, seat_places, hands, 4), scratch(), key)
