"""The control: the same agent on the same deals, with its bluffs replaced by the passive move.

Up to a game's first bluff the two make the same moves, so the control starts from there. It ends
with that game, also in a session.
"""

from collections.abc import Sequence

import numpy as np

from card_agents.agent.base import Agent
from card_agents.bluffing.definitions import Criteria, spots_at
from card_agents.bluffing.play.ledger import settled_chips
from card_agents.bluffing.play.replay import SavedBluffs
from card_agents.evaluation.table import Choice, Table
from card_agents.games.fifty_two.spots import MOVE_OF
from card_agents.games.support import Luck
from card_envs.compiled import Array
from card_envs.games.fifty_two.actions import CALL, CHECK, FOLD, PAT
from card_envs.games.fifty_two.options import MOST_DRAWN

_NEVER_AGGRESSIVE = np.isin(MOVE_OF, [FOLD, CHECK, CALL, PAT + MOST_DRAWN])


class ControlGames(Table):
    """Each game gives up the bluffs of one channel, by its own one of the `definitions`."""

    def __init__(
        self, bluffs: SavedBluffs, definitions: Array, agents: Sequence[Agent], criteria: Criteria
    ) -> None:
        super().__init__(bluffs.batch_for(agents), agents, bluffs.seating, shed=True)
        self._start, self._definitions, self._criteria = bluffs.games.records, definitions, criteria

    def choose(self, number: int, rows: Array, with_probabilities: bool) -> Choice:
        if number:
            return super().choose(number, rows, with_probabilities)
        if not self.moves_made:
            return self._criteria.passive_actions(spots_at(self, rows)), None
        # The control's own moves do not follow the agent's probabilities.
        actions, episodes = super().choose(number, rows, False)[0].copy(), self.episodes[rows]
        in_channel = self.batch.records["phase"][rows] == self._start["phase"][episodes]
        if (judged := np.flatnonzero(in_channel & ~_NEVER_AGGRESSIVE[actions])).size:
            spots = spots_at(self, rows[judged])
            bluffs = self._criteria.judge(spots, actions[judged]).bluffs
            is_bluff = np.choose(self._definitions[episodes[judged]], bluffs)
            actions[judged[is_bluff]] = self._criteria.passive_actions(spots)[is_bluff]
        return actions, None

    def final_chips(self, aivat: Luck | None) -> Array:
        """The control's chips when each game ends. With `aivat`, less its luck after the bluff."""
        chips = np.zeros(self.batch.num_envs)
        for rows in self.moves():
            self.aivat = aivat  # From the second move on: earlier luck is the bluffer's too.
            records, episodes = self.batch.records, self.episodes[rows]
            chips[episodes] -= self.luck[rows]
            over = records["games_played"][rows] != self._start["games_played"][episodes]
            rows, episodes = rows[over], episodes[over]
            chips[episodes] += settled_chips(records, rows, self._start["player"][episodes])
            self.stop(rows)
        return chips
