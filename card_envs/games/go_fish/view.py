"""What a Go Fish player sees. Suits never matter, so every part is by rank."""

from card_envs.cards import CardSet
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, scratch_table, write_ranks
from card_envs.compiled.rank_rows import (
    assign_ranks,
    count_ranks,
    subtract_row,
    write_row,
    write_whole_row,
)
from card_envs.games.go_fish.resampling import redeal
from card_envs.games.go_fish.rules import Options, pool_size
from card_envs.games.go_fish.state import FEWEST_PLAYERS, MOST_PLAYERS, GoFish
from card_envs.games.shared.table import starts_by_players, to_the_left
from card_envs.layout import ONE, Layout, Part

_RANKS = (13,)
_MOST_HELD = 39


def _observation(players: int) -> Layout:
    seats, others = (players,), (players - 1, 13)
    return Layout(
        Part("hand", _RANKS, "your cards of the rank", 3),
        Part("laid", _RANKS, "cards of the rank that have been laid down", 4),
        Part("unplaced", _RANKS, "cards of the rank that are not yours, laid down or `known`", 4),
        Part("own_known", _RANKS, "`known`, of your own hand: what you have given away", 3),
        Part("known", others, "cards of the rank that everyone knows that player to hold", 3),
        Part("own_possible", _RANKS, "`possible`, of your own hand", _MOST_HELD),
        Part("possible", others, "that player's other cards that may be of the rank", _MOST_HELD),
        Part("unidentified", seats, "cards in the hand that `known` does not count", _MOST_HELD),
        Part("hand_sizes", seats, "cards in the hand", _MOST_HELD),
        Part("sets", seats, "sets laid down", 26),
        Part("to_act", seats, "whose turn it is"),
        Part("pool_size", ONE, "cards in the pool", 50),
    )


def _state(players: int) -> Layout:
    return Layout(
        *_observation(players).parts,
        Part("other_hands", (players - 1, 13), "that player's cards of the rank", 3),
        Part("next_draw", _RANKS, "cards drawn until the rank comes, itself too; 0 if never", 50),
    )


# A state is the observation of `player_0` and more, so these serve both.
STARTS = starts_by_players(_state, FEWEST_PLAYERS, MOST_PLAYERS)
AT = _observation(FEWEST_PLAYERS).starts()  # Up to `known`, the same at every table.


def observation_layout(options: Options) -> Layout:
    return _observation(options.num_players)


def state_layout(options: Options) -> Layout:
    return _state(options.num_players)


@rule
def _write_counts(out: Array, start: int, cards: CardSet) -> None:
    counts = scratch_table()
    count_ranks(counts, cards)
    write_row(out, start, counts)


@rule
def observe(game: GoFish, seat: int, out: Array) -> None:
    """Each row runs past its part, so they are written in the order of the layout."""
    players = int(game.num_players) & 7
    hand, laid, unplaced = scratch_table(), scratch_table(), scratch_table()
    count_ranks(hand, game.hands[seat])
    count_ranks(laid, game.laid)
    assign_ranks(unplaced, -1, 4)
    subtract_row(unplaced, hand)
    subtract_row(unplaced, laid)
    for places in range(1, players):
        subtract_row(unplaced, game.known[to_the_left(game, seat, places)])
    write_whole_row(out, AT.hand, hand)
    write_whole_row(out, AT.laid, laid)
    write_whole_row(out, AT.unplaced, unplaced)
    for places in range(players):
        write_whole_row(
            out, AT.own_known + 13 * places, game.known[to_the_left(game, seat, places)]
        )
    possible_at = AT.own_known + 13 * players
    for places in range(players):
        write_whole_row(
            out, possible_at + 13 * places, game.possible[to_the_left(game, seat, places)]
        )

    by_seat = possible_at + 13 * players
    per_set = (int(game.set_size) >> 1) & 3  # The shift that divides by 2 or 4.
    for places in range(players):
        other = to_the_left(game, seat, places)
        out[by_seat + places] = game.unidentified[other]
        out[by_seat + players + places] = count(game.hands[other])
        out[by_seat + 2 * players + places] = count(game.sets[other]) >> per_set
        out[by_seat + 3 * players + places] = other == game.player
    out[by_seat + 4 * players] = pool_size(game)


@routine
def observe_state(game: GoFish, out: Array) -> None:
    observe(game, 0, out)
    at = STARTS[game.num_players]
    for seat in range(1, game.num_players):
        _write_counts(out, at.other_hands + 13 * (seat - 1), game.hands[seat])
    write_ranks(out, at.next_draw, 0)
    for place in range(51, game.drawn - 1, -1):
        out[at.next_draw + int(game.deck[place]) % 13] = place - game.drawn + 1


@rule
def resample_hidden(game: GoFish, seat: int, key: int) -> None:
    redeal(game, seat, key)
