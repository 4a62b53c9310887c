"""What a Go Fish player sees. Suits never matter, so every part is by rank."""

from card_envs.cards import DECK, CardSet
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, scratch_table, write_ranks
from card_envs.compiled.rank_rows import count_ranks, subtract_row, write_row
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


def observation_layout(options: Options) -> Layout:
    return _observation(options.num_players)


def state_layout(options: Options) -> Layout:
    return _state(options.num_players)


@rule
def _write_counts(out: Array, start: int, cards: CardSet) -> None:
    counts = scratch_table()
    count_ranks(counts, cards)
    write_row(out, start, counts)


@routine
def observe(game: GoFish, seat: int, out: Array) -> None:
    at = STARTS[game.num_players]
    _write_counts(out, at.hand, game.hands[seat])
    _write_counts(out, at.laid, game.laid)
    unplaced = scratch_table()
    count_ranks(unplaced, DECK & ~game.hands[seat] & ~game.laid)
    for places in range(game.num_players):
        other = to_the_left(game, seat, places)
        write_row(out, at.own_known + 13 * places, game.known[other])
        write_row(out, at.own_possible + 13 * places, game.possible[other])
        if places:
            subtract_row(unplaced, game.known[other])
        out[at.unidentified + places] = game.unidentified[other]
        out[at.hand_sizes + places] = count(game.hands[other])
        out[at.sets + places] = count(game.sets[other]) >> game.set_size // 2  # Divides by 2 or 4.
        out[at.to_act + places] = other == game.player
    write_row(out, at.unplaced, unplaced)
    out[at.pool_size] = pool_size(game)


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
