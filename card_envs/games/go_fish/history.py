"""A game of Go Fish so far, as one seat has seen it."""

from card_envs.cards import rank_of
from card_envs.compiled import Array, rule
from card_envs.compiled.rank_rows import write_row
from card_envs.games.go_fish import raw
from card_envs.games.go_fish.rules import Options
from card_envs.games.go_fish.state import MOST_QUESTIONS, GoFish, rank_asked, read_answer
from card_envs.games.shared.table import places_to, to_the_left
from card_envs.layout import ONE, Layout, Part

FIELDS = 6
QUESTION = (
    "1 + the asker's seat; 1 + the asked seat; the rank, from 1; the number of cards "
    "handed over; whether the asker drew that rank; the rank of a set laid down, from 1"
)


def history_layout(options: Options) -> Layout:
    players = options.num_players
    return Layout(
        Part("dealt", (13,), "for each rank: how many cards you were dealt", 4),
        Part("dealer", ONE, "the dealer's seat", players - 1),
        Part("questions", (MOST_QUESTIONS, FIELDS), f"for each question, in order: {QUESTION}", 13),
        Part(
            "drawn",
            (MOST_QUESTIONS,),
            "for each question: the rank, from 1, of the card that you drew",
            13,
        ),
        *raw.observation_layout(options).pick("laid_by"),
    )


AT = history_layout(Options()).starts()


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


@rule
def observe_history(game: GoFish, seat: int, out: Array) -> None:
    players, asker = int(game.num_players), places_to(game, seat, game.dealer)
    top = players * int(game.hand_size)
    for place in range(players - 1 - asker, top, players):  # The dealer is dealt to last.
        out[AT.dealt + rank_of(game.deck[place])] += 1
    out[AT.dealer] = asker
    for number in range(game.asked):
        question = out[AT.questions + FIELDS * number :]
        following = write_question(game, number, asker, question)
        if question[3] == 0:
            out[AT.drawn + number] = rank_of(game.deck[top]) + 1 if asker == 0 else 0
            top += 1
        asker = following
    for places in range(players):
        write_row(out, AT.laid_by + 13 * places, game.laid_by[to_the_left(game, seat, places)])
