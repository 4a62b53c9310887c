"""What a Fan Tan player sees."""

import numpy as np

from card_envs.cards import CardSet, rank_of, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, first, write_cards, write_ranks
from card_envs.games.fan_tan.resampling import redeal
from card_envs.games.fan_tan.rules import (
    ENDS,
    FEWEST_PLAYERS,
    MOST_PLAYERS,
    SEVEN,
    FanTan,
    Options,
    playable_after,
)
from card_envs.games.shared.table import starts_by_players, to_the_left
from card_envs.layout import CARDS, ONE, Layout, Part

_CAP = 127


def _counts_beyond(cards: int, held: int) -> int:
    """Of a row's `cards` that wait on one side, nearest first as bits, a hand holds `held`.

    The result has a byte each for `opens`, `own_beyond`, `others_beyond` and `others_between`.
    """
    own = (held % (1 << cards)).bit_count()
    between = (held % (1 << cards)).bit_length() - own
    return int(cards > 0 and not held & 1) | (own << 8) | ((cards - own) << 16) | (between << 24)


def _side_table(downwards: bool) -> Array:
    """By rank, and by the hand's six ranks on that side of the seven."""
    table = np.zeros((13, 64), np.int32)
    for rank in range(SEVEN + 1) if downwards else range(SEVEN, 13):
        cards = rank if downwards else 12 - rank
        for ranks in range(64):
            outwards = int(f"{ranks:06b}"[::-1], 2) if downwards else ranks
            table[rank, ranks] = _counts_beyond(cards, outwards >> (SEVEN - cards))
    return table


_BELOW, _ABOVE = _side_table(downwards=True), _side_table(downwards=False)


def _observation(players: int) -> Layout:
    seats, ends = (players,), (players, 4, 2)
    return Layout(
        Part("hand", CARDS, "the card is in your hand"),
        Part("played", CARDS, "the card has been played to its row"),
        Part("playable", CARDS, "the card can be played now, whoever holds it"),
        Part(
            "opens",
            CARDS,
            "for a playable card of yours: how many cards of other players it makes playable",
            2,
        ),
        Part(
            "own_beyond",
            CARDS,
            "for a playable card of yours: how many of your cards must wait for it",
            12,
        ),
        Part(
            "others_beyond",
            CARDS,
            "for a playable card of yours: how many cards of other players must wait for it",
            12,
        ),
        Part(
            "others_between",
            CARDS,
            "how many of the cards counted in `others_beyond` also hold up a card of yours",
            10,
        ),
        Part(
            "passed_on",
            (players - 1, 52),
            "for each other player: the card is playable now, and was playable when that player "
            "passed",
        ),
        Part(
            "passes",
            ends,
            "with `false_pass`, for each player, suit and end of the row (low end or seven, then "
            "high end): the player's passes since that end's next card became playable, not "
            "counting passes that were found out; capped at 127",
            _CAP,
        ),
        Part("hand_sizes", seats, "the number of cards in each player's hand", 18),
        Part("to_act", seats, "1 for the player who is to act"),
        Part("pot", ONE, "the chips in the pot, capped at 127", _CAP),
        Part(
            "turns_left",
            ONE,
            "with `false_pass`: the turns left until `max_turns`, capped at 127",
            _CAP,
        ),
    )


def _state(players: int) -> Layout:
    hands = Part(
        "other_hands", (players - 1, 52), "for each other player: the card is in that player's hand"
    )
    return Layout(*_observation(players).parts, hands)


# A state is the observation of `player_0` and more, so these serve both.
STARTS = starts_by_players(_state, FEWEST_PLAYERS, MOST_PLAYERS)
AT = _observation(FEWEST_PLAYERS).starts()  # Up to `passed_on`, the same at every table.


def observation_layout(options: Options) -> Layout:
    return _observation(options.num_players)


def state_layout(options: Options) -> Layout:
    return _state(options.num_players)


@rule
def _observe_playable(hand: CardSet, card: int, out: Array) -> None:
    card &= 63
    rank = rank_of(card)
    suit = hand >> (card - rank)
    counts = int(_BELOW[rank, suit & 63]) + int(_ABOVE[rank, (suit >> (SEVEN + 1)) & 63])
    out[AT.opens + card] = counts & 255
    out[AT.own_beyond + card] = (counts >> 8) & 255
    out[AT.others_beyond + card] = (counts >> 16) & 255
    out[AT.others_between + card] = counts >> 24


@rule
def observe(game: FanTan, seat: int, out: Array) -> None:
    players = int(game.num_players) & 15
    at, hand, playable = STARTS[players], game.hands[seat], playable_after(game.played)
    write_cards(out, AT.hand, hand)
    write_cards(out, AT.played, game.played)
    write_cards(out, AT.playable, playable)
    write_cards(out, AT.opens, 0)
    write_cards(out, AT.own_beyond, 0)
    write_cards(out, AT.others_beyond, 0)
    write_cards(out, AT.others_between, 0)
    for places in range(1, players):
        other = to_the_left(game, seat, places)
        write_cards(out, AT.passed_on + 52 * (places - 1), game.passed_on[other] & playable)
    for places in range(players):  # Each write runs 5 past its own, and is then overwritten.
        write_ranks(out, at.passes + ENDS * places, 0)
    seats = out[at.hand_sizes :]
    for places in range(players):
        other = to_the_left(game, seat, places)
        seats[places] = count(game.hands[other])
        seats[players + places] = other == game.player
    out[at.pot] = min(game.pot, _CAP)
    out[at.turns_left] = min(game.max_turns - game.turns, _CAP) if game.false_pass else 0
    if game.false_pass:
        _observe_passes(game, seat, out[at.passes :])
    cards = hand & playable
    while cards:
        _observe_playable(hand, first(cards), out)
        cards = without_first(cards)


@routine
def _observe_passes(game: FanTan, seat: int, out: Array) -> None:
    for places in range(game.num_players):
        for end in range(ENDS):
            out[ENDS * places + end] = min(game.passes[to_the_left(game, seat, places), end], _CAP)


@routine
def observe_state(game: FanTan, out: Array) -> None:
    observe(game, 0, out)
    for seat in range(1, game.num_players):
        write_cards(out, STARTS[game.num_players].other_hands + 52 * (seat - 1), game.hands[seat])


@rule
def resample_hidden(game: FanTan, seat: int, key: int) -> None:
    redeal(game, seat, key)
