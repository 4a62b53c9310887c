"""What a Go Fish player sees. Suits never matter, so every part is by rank."""

from card_envs.cards import CardSet
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, scratch_table, write_ranks
from card_envs.compiled.rank_rows import count_ranks, write_row, write_whole_row
from card_envs.compiled.seat_rows import SEEN_FROM
from card_envs.compiled.vectors import rank_row, store
from card_envs.games.go_fish.resampling import redeal
from card_envs.games.go_fish.rules import Options, pool_size
from card_envs.games.go_fish.state import FEWEST_PLAYERS, MOST_PLAYERS, GoFish
from card_envs.games.shared.table import starts_by_players
from card_envs.layout import ONE, Layout, Part

_RANKS = (13,)
_MOST_HELD = 39


def _observation(players: int) -> Layout:
    seats, others = (players,), (players - 1, 13)
    return Layout(
        Part("hand", _RANKS, "for each rank: how many cards you hold", 3),
        Part("laid", _RANKS, "for each rank: how many cards have been laid down", 4),
        Part(
            "unplaced",
            _RANKS,
            "for each rank: how many cards are not yours, not laid down and not `known`",
            4,
        ),
        Part("own_known", _RANKS, "for each rank: how many cards everyone knows that you hold", 3),
        Part(
            "known",
            others,
            "for each other player and rank: how many cards everyone knows that the player holds",
            3,
        ),
        Part(
            "own_possible",
            _RANKS,
            "for each rank: how many of your unidentified cards may have that rank, as far as the"
            " others know",
            _MOST_HELD,
        ),
        Part(
            "possible",
            others,
            "for each other player and rank: how many of the player's unidentified cards may have"
            " that rank",
            _MOST_HELD,
        ),
        Part(
            "unidentified",
            seats,
            "for each player: how many cards in hand have a rank that is not publicly known",
            _MOST_HELD,
        ),
        Part("hand_sizes", seats, "the number of cards in each player's hand", _MOST_HELD),
        Part("sets", seats, "the number of sets that each player has laid down", 26),
        Part("to_act", seats, "1 for the player who is to act"),
        Part("pool_size", ONE, "the number of cards in the pool", 50),
    )


def _state(players: int) -> Layout:
    return Layout(
        *_observation(players).parts,
        Part(
            "other_hands",
            (players - 1, 13),
            "for each other player and rank: how many cards the player holds",
            3,
        ),
        Part(
            "next_draw",
            _RANKS,
            "for each rank: how many draws it takes to get the rank; 0 if the pool has none",
            50,
        ),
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
    """A whole row runs past its part, so the next part is written after it."""
    players = int(game.num_players) & 7
    order = SEEN_FROM[players, seat]
    hand, laid, unplaced = scratch_table(), scratch_table(), scratch_table()
    count_ranks(hand, game.hands[seat])
    count_ranks(laid, game.laid)
    write_whole_row(out, AT.hand, hand)
    write_whole_row(out, AT.laid, laid)
    write_whole_row(out, AT.own_known, game.known[seat])
    placed = rank_row(hand, 0) + rank_row(laid, 0)
    for places in range(1, players):
        known = game.known[order[places] & 7]
        placed = placed + rank_row(known, 0)
        write_whole_row(out, AT.own_known + 13 * places, known)
    store(unplaced, 0, 4 - placed)
    write_row(out, AT.unplaced, unplaced)

    possible_at = AT.own_known + 13 * players
    by_seat = possible_at + 13 * players
    per_set = (int(game.set_size) >> 1) & 3  # The shift that divides by 2 or 4.
    for places in range(players):
        other = order[places] & 7
        write_row(out, possible_at + 13 * places, game.possible[other])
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
