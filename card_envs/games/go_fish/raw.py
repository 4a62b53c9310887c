"""Go Fish's table as it lies, and the questions from the seat's own last one on."""

from card_envs.cards import only
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import count, scratch_table, write_table
from card_envs.compiled.rank_rows import count_ranks, write_flags, write_whole_row
from card_envs.games.go_fish.rules import Options, pool_size
from card_envs.games.go_fish.state import MOST_RECENT, GoFish
from card_envs.games.go_fish.view import observation_layout as features_layout
from card_envs.games.shared.table import to_the_left
from card_envs.layout import Layout, Part

_ANSWER = (
    "the number of cards handed over, plus 4 if the asker drew the rank, plus 8 × the "
    "rank (from 1) of a set that was laid down"
)


def observation_layout(options: Options) -> Layout:
    features, by_seat = features_layout(options), (options.num_players, 13)
    return Layout(
        Part(
            "questions",
            (MOST_RECENT,),
            "your last question and each later one, in order: its action + 1",
            65,
        ),
        Part("answers", (MOST_RECENT,), f"the answer to each of those questions: {_ANSWER}", 111),
        Part(
            "refused",
            by_seat,
            "for each player and rank: the player's latest question in `questions` asked for the "
            "rank and got no card",
        ),
        *features.pick("hand"),
        Part(
            "laid_by",
            by_seat,
            "for each player and rank: how many cards the player has laid down",
            4,
        ),
        *features.pick("hand_sizes", "to_act", "pool_size"),
    )


_REFUSED = 2 * MOST_RECENT


@rule
def observe(game: GoFish, seat: int, out: Array) -> None:
    """Each write runs past its part, so they go in the order of the layout."""
    players = int(game.num_players) & 7
    oldest = max(int(game.last_asked[seat]) - 1, 0) & 127  # The compiler then knows its range.
    recent = only(int(game.asked) - oldest) - 1
    write_table(out, 0, game.heard[oldest:], recent)
    write_table(out, MOST_RECENT, game.answers[oldest:], recent)

    for places in range(players):
        other = to_the_left(game, seat, places)
        # A product, to spare a branch.
        refused = int(game.refused[other]) * int(game.last_asked[other] > oldest)
        write_flags(out, _REFUSED + 13 * places, refused)

    hand_at = _REFUSED + 13 * players
    counts = scratch_table()
    count_ranks(counts, game.hands[seat])
    write_whole_row(out, hand_at, counts)
    for places in range(players):
        other = to_the_left(game, seat, places)
        write_whole_row(out, hand_at + 13 + 13 * places, game.laid_by[other])

    by_seat = hand_at + 13 + 13 * players
    for places in range(players):
        other = to_the_left(game, seat, places)
        out[by_seat + places] = count(game.hands[other])
        out[by_seat + players + places] = other == game.player
    out[by_seat + 2 * players] = pool_size(game)
