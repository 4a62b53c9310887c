"""The one loop that plays a table of agents, and the watchers that follow it."""

from collections.abc import Iterator, Sequence

import numpy as np

from card_agents.agent.base import Agent, ask
from card_agents.agent.notes import Note, take_notes
from card_agents.games.support import Luck
from card_envs import Batch, Snapshot, make_batch
from card_envs.compiled import Array
from card_envs.compiled.records import taken

Choice = tuple[Array, Array | None]  # Actions, and their probabilities if they are known.
_SHED_BELOW = 0.6  # The share of a batch that is still live.
_WORTH_SHEDDING = 1024  # Rows. Below that, a new batch costs more than it saves.


class Watcher:
    """Follows the games of a `Table`. Override what you need, and copy what you keep."""

    wants_probabilities = False

    def dealt(self, table: "Table", seeds: Sequence[int], deals: Sequence[int] | None) -> None:
        """Each game is what a single environment starts with its seed and its deal's number."""

    def chose(self, table: "Table", rows: Array) -> None:
        """The games `rows` are about to play `table.actions[rows]`."""

    def moved(self, table: "Table", rows: Array) -> None:
        """The games `rows` have each made a move, which gave `table.step`."""

    def ended(self, table: "Table") -> None:
        """All games of the table are over."""

    def part_ended(self) -> None:
        """An evaluation has played some deals from every seat, at one table for each seat."""


def restored(saved: Snapshot) -> Batch:
    """A batch of saved games, which does not reset those that end."""
    options = saved.options.as_dict()
    batch = make_batch(saved.game.name, len(saved), autoreset=False, copy=False, **options)
    batch.restore(saved)
    return batch


class Table:
    """A batch of games under way, in which `agents[seating[episode, seat]]` plays each seat.

    A subclass that overrides `choose` replaces some moves, or plays a seat itself.

    With `shed`, the live games move to ever smaller batches. That saves time where a few games
    last far longer than most. It is not done if an agent keeps its memory by row.

    With `gather`, a game waits at the turn of an agent that reads text until all games do. Its
    model then gets few and large batches of prompts.

    Attributes:
        episodes: For each row of `batch`, the row that its game had in the first batch.
        actions: The latest move in each row.
        movers: The number of the agent that made it.
        probabilities: Those of the latest move, if the watcher wants them. NaN is unknown.
        notes: Those of the latest moves, by row.
        luck: With `aivat`, what chance brought the first agent in each row's latest move.
    """

    def __init__(
        self,
        batch: Batch,
        agents: Sequence[Agent],
        seating: Array,
        aivat: Luck | None = None,
        shed: bool = False,
        gather: bool = False,
    ) -> None:
        for agent in agents:
            agent.check_fit(batch)
        self.batch, self.step = batch, batch.current()
        self.agents, self.seating, self.aivat = agents, seating, aivat
        self.episodes, self.moves_made = np.arange(batch.num_envs), 0
        self.actions, self.luck = np.zeros(batch.num_envs, np.int64), np.zeros(batch.num_envs)
        self._numbers = range(seating.max() + 1)
        self._going_on: Array | None = None  # False for a stopped game, once there is one.
        self.movers, self.notes = np.zeros_like(self.actions), dict[int, Note]()
        readers = [number for number, agent in enumerate(agents) if agent.reads_text]
        self._gathered_for = readers if gather else []
        remembers = any(agent.has_memory or agent._has_start for agent in agents)
        self._sheds = shed and not (remembers or readers)

    def moves(self, watcher: Watcher | None = None) -> Iterator[Array]:
        """Make one move in the live games and yield their rows, until no game is live."""
        watcher = watcher or Watcher()
        while (rows := self._choose_moves(watcher.wants_probabilities)).size:
            watcher.chose(self, rows)
            where = (
                np.isin(range(len(self.actions)), rows) if self._gathered_for else self._going_on
            )
            self.step = self.batch.step(self.actions, where=where)
            self.moves_made += 1
            watcher.moved(self, rows)
            yield rows
        watcher.ended(self)

    def play_out(self, watcher: Watcher | None = None) -> None:
        for _ in self.moves(watcher):
            pass

    def choose(self, number: int, rows: Array, with_probabilities: bool) -> Choice:
        """The moves in these rows, in which the agent of this number is to act."""
        return ask(self.agents[number], self.batch, self.step, rows, with_probabilities)

    def stop(self, rows: Array) -> None:
        """Make no further move in these games."""
        if self._going_on is None:
            self._going_on = np.ones(self.batch.num_envs, bool)
        self._going_on[rows] = False

    def _live_rows(self) -> Array:
        is_live = ~self.batch.finished
        return (is_live if self._going_on is None else is_live & self._going_on).nonzero()[0]

    def _choose_moves(self, keeps_probabilities: bool) -> Array:
        """Set `actions` and all that goes with them, and give the rows that are to move."""
        rows = self._shed() if self._sheds else self._live_rows()
        if keeps_probabilities:
            self.probabilities = np.full(self.step.action_mask.shape, np.nan)
        wanted = keeps_probabilities or self.aivat is not None
        to_act = self.seating[self.episodes[rows], self.step.player[rows]]
        if self._gathered_for and (is_quick := ~np.isin(to_act, self._gathered_for)).any():
            rows, to_act = rows[is_quick], to_act[is_quick]
        self.movers[rows] = to_act
        for number in self._numbers:
            if not (own := rows[to_act == number]).size:
                continue
            self.actions[own], known = self.choose(number, own, wanted)
            if keeps_probabilities and known is not None:
                self.probabilities[own] = known
            if self.aivat is not None:
                games = taken(self.batch.records, own)
                seats = self.seating[self.episodes[own]].argmin(axis=1)
                self.luck[own] = self.aivat(games, seats, self.actions[own], known)
        self.notes = take_notes(self.batch)
        return rows if self._going_on is None else rows[self._going_on[rows]]

    def _shed(self) -> Array:
        """The live rows, in a batch of their own if they have become few."""
        rows, size = self._live_rows(), self.batch.num_envs
        if size <= _WORTH_SHEDDING or not 0 < len(rows) < _SHED_BELOW * size:
            return rows
        self.batch = restored(self.batch.snapshot_of(rows))
        self.step, self.episodes, self._going_on = self.batch.current(), self.episodes[rows], None
        self.actions, self.movers, self.luck = (
            self.actions[rows],
            self.movers[rows],
            self.luck[rows],
        )
        return np.arange(len(rows))
