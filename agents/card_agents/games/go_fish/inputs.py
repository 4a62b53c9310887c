"""The latest questions of a raw observation of Go Fish, sorted by player and rank."""

from typing import Any

from card_agents.networks.fast_policy.inputs import Inputs
from card_envs.compiled import Array, routine
from card_envs.games.go_fish.state import MOST_RECENT, rank_asked, read_answer
from card_envs.layout import Layout, Part

_QUESTIONS, _ANSWERS = 0, MOST_RECENT  # Where these parts of the observation start.
_NOTHING, _DREW_IT = 1, 5


@routine
def write(seen: Array, out: Array, players: int) -> float:
    for place in range(3 * 13 * players):
        out[place] = 0
    asked = 0
    while asked < MOST_RECENT and seen[_QUESTIONS + asked] > 0:
        asked += 1
    # The list does not say who asked. It ends at the player to act, and a failure passes the turn.
    asker, to_act_at = 0, 2 * MOST_RECENT + 13 * (2 * players + 1) + players
    for seat in range(players):
        asker += seat * (seen[to_act_at + seat] > 0)
    for index in range(asked - 1, -1, -1):
        action = seen[_QUESTIONS + index] - 1
        given, drew_it, _ = read_answer(seen[_ANSWERS + index])
        asker = (asker - (not given and not drew_it)) % players
        rank, asked_seat = rank_asked(action), (asker + 1 + action // 13) % players
        own, other = 13 * asker + rank, 13 * (players + asked_seat) + rank
        out[own] = out[own] or (_DREW_IT if drew_it else _NOTHING + given)
        out[other] = 1
        for each in range(13 * (not given and not drew_it)):
            out[13 * (2 * players + asker) + each] = 1
    return 1.0


def inputs_for(options: Any) -> Inputs:
    if options.observation != "raw":
        return Inputs(for_moves=("own_possible", "possible"))  # These change with every draw.
    by_seat = options.num_players, 13
    layout = Layout(
        Part("asked_for", by_seat, "1 + the cards that it got, or 5 if it drew the rank", _DREW_IT),
        Part("was_asked", by_seat, "the player was asked for the rank"),
        Part("drew", by_seat, "the player drew a card that it had not asked for"),
    )
    return Inputs(layout, write, options.num_players, replaces=("questions", "answers"))
