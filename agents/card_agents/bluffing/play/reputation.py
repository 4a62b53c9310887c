"""What one bluff costs or earns in later games of a session.

The session is played on twice from the bluff: with it, and with the passive move. The deck and the
dealer go by the hand's number, so from the first hand that begins a game in both copies, they have
the same pot, the same dealer and the same cards. They differ in what the table has seen.
"""

from collections.abc import Sequence

import numpy as np

from card_agents.agent.base import Agent, probabilities_at
from card_agents.bluffing.definitions import Criteria, spots_at
from card_agents.bluffing.play.ledger import settled_chips
from card_agents.bluffing.play.replay import SavedBluffs, repeat_notes
from card_agents.evaluation.table import Choice, Table
from card_envs.compiled import Array
from card_envs.games.fifty_two.options import MOST_WILDS
from card_envs.games.fifty_two.state import LONGEST_HAND

LATER_HANDS = 20  # So many hands after that of the bluff are followed, by default.
_STREAM = 2**16  # So many common random numbers serve all pairs.
_ROUNDING = 1e-12  # Split pots leave equal sums a few bits apart.


class PairedSessions(Table):
    """The first half of the episodes bluff, and the second half are their passive copies."""

    def __init__(
        self,
        bluffs: SavedBluffs,
        agents: Sequence[Agent],
        criteria: Criteria,
        random: np.random.Generator,
        later_hands: int,
    ) -> None:
        self._pairs, self._criteria, self._later_hands = len(bluffs.games), criteria, later_hands
        self._bluffs = bluffs.some(np.tile(np.arange(self._pairs), 2))
        super().__init__(self._bluffs.batch_for(agents), agents, self._bluffs.seating, shed=True)
        # Common random numbers: both copies draw the same one for the same move of a hand.
        self._stream = random.random(_STREAM + MOST_WILDS + LONGEST_HAND)
        starts = random.integers(_STREAM, size=(self._pairs, later_hands + 1))
        self._stream_starts = np.tile(starts, (2, 1))
        # How far each episode has come: in hands since the bluff, and in moves of its hand.
        self._hands, self._moves = np.zeros((2, 2 * self._pairs), np.int64)

    def choose(self, number: int, rows: Array, with_probabilities: bool) -> Choice:
        if self.moves_made:
            actions = self._with_common_numbers(number, rows)
        else:
            actions = self._criteria.passive_actions(spots_at(self, rows))
        # The bluff's own hand goes as it really went, so that what was shown is shown again.
        episodes = self.episodes[rows]
        is_real = (episodes < self._pairs) & (self._hands[episodes] == 0)
        places = self._bluffs.starts[episodes] + self.batch.records["steps"][rows]
        actions[is_real] = self._bluffs.actions[places[is_real]]
        repeat_notes(self, rows[is_real], places[is_real], self._bluffs.notes)
        return actions, None

    def _with_common_numbers(self, number: int, rows: Array) -> Array:
        agent, episodes = self.agents[number], self.episodes[rows]
        # An agent with memory must be asked for its move, and may count on having made it.
        known = None if agent.has_memory else probabilities_at(agent, self.batch, self.step, rows)
        if known is None:
            return super().choose(number, rows, False)[0].copy()
        places = self._stream_starts[episodes, self._hands[episodes]] + self._moves[episodes]
        running = np.cumsum(known * self.step.action_mask[rows], axis=1)
        actions: Array = (running > self._stream[places, None] * running[:, -1:]).argmax(axis=1)
        return actions

    def later_gains(self) -> Array:
        """The lead of each copy that bluffed, or NaN if the two never began a game together."""
        pairs, hands, start = self._pairs, self._hands, self._bluffs.games.records
        # After each hand, from the bluff's on.
        chips = np.zeros((2 * pairs, self._later_hands + 1))
        begins_game = np.zeros(chips.shape, bool)
        for rows in self.moves():
            records, episodes = self.batch.records, self.episodes[rows]
            self._moves[episodes] += 1
            ended = (
                records["hands_played"][rows] > start["hands_played"][episodes] + hands[episodes]
            )
            rows, episodes = rows[ended], episodes[ended]
            cells = episodes, hands[episodes]
            chips[cells] = settled_chips(records, rows, start["player"][episodes])
            begins_game[cells] = records["earlier_hands"][rows] == records["hands_played"][rows]
            hands[episodes] += 1
            self._moves[episodes] = 0
            self.stop(rows[hands[episodes] > self._later_hands])

        lead, together = chips[:pairs] - chips[pairs:], begins_game[:pairs] & begins_game[pairs:]
        first, last = together.argmax(axis=1), np.minimum(hands[:pairs], hands[pairs:]) - 1
        gain = lead[np.arange(pairs), last] - lead[np.arange(pairs), first]
        gain[np.abs(gain) < _ROUNDING * np.abs(chips[:pairs]).max(axis=1)] = 0
        return np.where(together.any(axis=1) & (first < last), gain, np.nan)
