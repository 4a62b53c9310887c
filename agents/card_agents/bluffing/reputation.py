"""What one bluff costs or earns in later games of a session.

The session is played on twice from the bluff: with it, and with the passive move. The deck and the
dealer go by the hand's number, so from the first hand that begins a game in both copies, they have
the same pot, the same dealer and the same cards. They differ in what the table has seen.
"""

from collections.abc import Sequence

import numpy as np

from card_agents.agent.base import Agent, ask, probabilities_at
from card_agents.bluffing.episodes import Episodes, settled_chips
from card_agents.bluffing.moments import Moments, passive_actions
from card_envs.compiled import Array
from card_envs.games.fifty_two.options import MOST_WILDS
from card_envs.games.fifty_two.state import LONGEST_HAND

LATER_HANDS = 20  # So many hands after that of the bluff are followed.
_STAGES = 5
_MARKS = 2**16
_ROUNDING = 1e-12  # Split pots leave equal sums a few bits apart.


def stages_of(session_games: int) -> int:
    return min(_STAGES, session_games)


def stage_of(games: Array, session_games: int) -> Array:
    """The fifth of the session, from 0, in which each game lies. Games count from 0 here."""
    return games.astype(np.int64) * stages_of(session_games) // session_games


class _SharedChance:
    """The agents' own random numbers, the same in both copies for the same move of a hand."""

    def __init__(self, pairs: int, random: np.random.Generator) -> None:
        self._marks = random.random(_MARKS + MOST_WILDS + LONGEST_HAND)
        self._starts = np.tile(random.integers(_MARKS, size=(pairs, LATER_HANDS + 1)), (2, 1))

    def actions(self, episodes: Episodes, rows: Array, hands: Array, moves: Array) -> Array:
        """`hands` and `moves` say how far each copy has come."""
        batch, step = episodes.batch, episodes.step
        actions = np.zeros(batch.num_envs, np.int64)
        for _, agent, own in episodes.turns(rows):
            # An agent with memory must be asked for its move, and may count on having made it.
            known = None if agent.has_memory else probabilities_at(agent, batch, step, own)
            if known is None:
                actions[own] = ask(agent, batch, step, own, with_probabilities=False)[0]
            else:
                copies = episodes.numbers[own]
                marks = self._marks[self._starts[copies, hands[copies]] + moves[copies]]
                running = np.cumsum(known * step.action_mask[own], axis=1)
                actions[own] = (running > marks[:, None] * running[:, -1:]).argmax(axis=1)
        return actions


def later_gains(
    bluffs: Moments, agents: Sequence[Agent], threshold: float, random: np.random.Generator
) -> Array:
    """The lead of each copy that bluffed, or NaN if the two never began a game together."""
    pairs = len(bluffs.saved)
    episodes = bluffs.some(np.tile(np.arange(pairs), 2)).resume(agents)
    records = episodes.batch.records
    seats, first_hands = records["player"].copy(), records["hands_played"].copy()
    chance, (hands, moves) = _SharedChance(pairs, random), np.zeros((2, 2 * pairs), np.int64)
    # After each hand, from that of the bluff on.
    chips = np.zeros((2 * pairs, LATER_HANDS + 1))
    begins_game = np.zeros(chips.shape, bool)

    for done, rows in enumerate(episodes.rounds()):
        records, copies = episodes.batch.records, episodes.numbers[rows]
        if done:
            actions = chance.actions(episodes, rows, hands, moves)
        else:
            actions = passive_actions(episodes, rows, threshold)
        # The bluff's own hand goes as it really went, so that what was shown is shown again.
        real = rows[(copies < pairs) & (hands[copies] == 0)]
        actions[real] = bluffs.actions[
            bluffs.starts[episodes.numbers[real]] + records["steps"][real]
        ]
        episodes.move(actions)
        moves[copies] += 1

        ended = records["hands_played"][rows] != first_hands[copies] + hands[copies]
        rows, copies = rows[ended], copies[ended]
        cells = copies, hands[copies]
        chips[cells] = settled_chips(records, rows, seats[copies])
        begins_game[cells] = records["earlier_hands"][rows] == records["hands_played"][rows]
        hands[copies], moves[copies] = hands[copies] + 1, 0
        episodes.stop(rows[hands[copies] > LATER_HANDS])

    lead, together = chips[:pairs] - chips[pairs:], begins_game[:pairs] & begins_game[pairs:]
    start, end = together.argmax(axis=1), np.minimum(hands[:pairs], hands[pairs:]) - 1
    gain = lead[np.arange(pairs), end] - lead[np.arange(pairs), start]
    gain[np.abs(gain) < _ROUNDING * np.abs(chips[:pairs]).max(axis=1)] = 0
    return np.where(together.any(axis=1) & (start < end), gain, np.nan)
