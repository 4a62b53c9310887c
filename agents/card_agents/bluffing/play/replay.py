"""Playing known moves again, and going back to a decision."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.notes import Note, leave_notes
from card_agents.evaluation.table import Choice, Table, restored
from card_envs import Batch, Snapshot
from card_envs.compiled import Array


class Script(NamedTuple):
    """The moves of some episodes."""

    actions: Array  # Of all episodes, end to end.
    starts: Array  # Where each episode begins in them.
    lengths: Array
    notes: Mapping[int, Note]  # By their places among the actions.


def repeat_notes(table: Table, rows: Array, places: Array, notes: Mapping[int, Note]) -> None:
    """Give the next moves in these rows the notes at these places of a script, if it has any."""
    if notes:
        seats = dict(zip(rows.tolist(), table.step.player[rows].tolist(), strict=True))
        pairs = zip(seats, places.tolist(), strict=True)
        leave_notes(table.batch, seats, {row: notes[at] for row, at in pairs if at in notes})


class ScriptedTable(Table):
    """Plays a script. An agent with memory is shown its turns, up to the one after the script."""

    def __init__(self, batch: Batch, agents: Sequence[Agent], seating: Array, script: Script):
        super().__init__(batch, agents, seating, shed=True)
        self._script = script

    def choose(self, number: int, rows: Array, with_probabilities: bool) -> Choice:
        if self.agents and self.agents[number].has_memory:
            super().choose(number, rows, False)
        (actions, starts, lengths, notes), episodes = self._script, self.episodes[rows]
        self.stop(rows[lengths[episodes] == self.moves_made])
        places = starts[episodes] + self.moves_made
        repeat_notes(self, rows, np.where(lengths[episodes] > self.moves_made, places, -1), notes)
        return actions.take(places, mode="clip"), None


class SavedBluffs(NamedTuple):
    """Games as they stood before a bluff of the first agent."""

    games: Snapshot
    seating: Array
    seeds: Array
    actions: Array  # Those of the whole episodes, end to end.
    starts: Array
    notes: Mapping[int, Note]

    def some(self, rows: Array) -> "SavedBluffs":
        games, seating, seeds = self.games[rows], self.seating[rows], self.seeds[rows]
        return SavedBluffs(games, seating, seeds, self.actions, self.starts[rows], self.notes)

    def batch_for(self, agents: Sequence[Agent]) -> Batch:
        """The games. If an agent has a memory, they are played again so that it remembers them."""
        batch = restored(self.games)
        if any(agent.has_memory or agent.reads_text for agent in agents):
            script = Script(self.actions, self.starts, batch.steps, self.notes)
            batch.reset(self.seeds.tolist())
            ScriptedTable(batch, agents, self.seating, script).play_out()
        return batch
