"""Go Fish's table as it lies, and the questions from the seat's own last one on."""

from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, scratch_table, write_cards
from card_envs.compiled.rank_rows import count_ranks, write_whole_row
from card_envs.games.go_fish.rules import Options, pool_size
from card_envs.games.go_fish.state import MOST_PLAYERS, GoFish, rank_asked, read_answer
from card_envs.games.go_fish.view import observation_layout as features_layout
from card_envs.games.shared.table import places_to, to_the_left
from card_envs.layout import Layout, Part

# One question of each seat ends its turn, and three of each rank bring cards together.
MOST_RECENT = MOST_PLAYERS + 3 * 13
FIELDS = 6
QUESTION = (
    "the seat that asked and the one asked, each from 1; the rank, from 1; the cards handed over; "
    "whether the card drawn was of that rank; the rank of the set laid down, from 1"
)


def observation_layout(options: Options) -> Layout:
    features, by_seat = features_layout(options), (options.num_players, 13)
    return Layout(
        Part("questions", (MOST_RECENT, FIELDS), f"from your last one on: {QUESTION}", 13),
        Part("refused", by_seat, "in those questions, that seat was refused the rank"),
        *features.pick("hand"),
        Part("laid_by", by_seat, "cards of the rank that that seat has laid down", 4),
        *features.pick("hand_sizes", "to_act", "pool_size"),
    )


_REFUSED = MOST_RECENT * FIELDS


@rule
def write_question(game: GoFish, number: int, asker: int, out: Array) -> int:
    """`asker` counts from the observer. Returns who asks next."""
    action = int(game.questions[number]) & 127
    given, drew_it, laid = read_answer(int(game.answers[number]))
    out[0] = asker + 1
    out[1] = to_the_left(game, asker, action // 13 + 1) + 1
    out[2] = rank_asked(action) + 1
    out[3], out[4], out[5] = given, drew_it, laid
    return to_the_left(game, asker, (given | drew_it) == 0)


@routine
def observe(game: GoFish, seat: int, out: Array) -> None:
    """Each write runs past its part, so they go in the order of the layout."""
    players, latest = int(game.num_players) & 7, int(game.last_asked[seat])
    for start in range(0, _REFUSED + 13 * players, 52):
        write_cards(out, start, 0)
    asker, oldest = (0, latest - 1) if latest else (places_to(game, seat, game.dealer), 0)
    for place in range(game.asked - oldest):
        question = out[FIELDS * place :]
        following = write_question(game, oldest + place, asker, question)
        out[_REFUSED + 13 * asker + question[2] - 1] |= question[3] == 0
        asker = following

    hand_at, counts = _REFUSED + 13 * players, scratch_table()
    count_ranks(counts, game.hands[seat])
    write_whole_row(out, hand_at, counts)
    by_seat = hand_at + 13 + 13 * players
    for places in range(players):
        count_ranks(counts, game.sets[to_the_left(game, seat, places)])
        write_whole_row(out, hand_at + 13 + 13 * places, counts)
    for places in range(players):
        other = to_the_left(game, seat, places)
        out[by_seat + places] = count(game.hands[other])
        out[by_seat + players + places] = other == game.player
    out[by_seat + 2 * players] = pool_size(game)
