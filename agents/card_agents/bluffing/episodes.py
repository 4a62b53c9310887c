"""A batch under way, which sheds the episodes that are over."""

from collections.abc import Iterator, Sequence

import numpy as np

from card_agents.agent.base import Agent
from card_agents.games.support import Luck
from card_envs import Batch, make_batch
from card_envs.compiled import Array
from card_envs.compiled.records import taken
from card_envs.engine.snapshot import Snapshot
from card_envs.games.fifty_two.options import Options

_SHED_BELOW = 0.6  # The share of a batch that is still live.
_WORTH_SHEDDING = 1024  # Rows. Below that, a new batch costs more than it saves.


def new_batch(options: Options, size: int) -> Batch:
    return make_batch("fifty_two", size, autoreset=False, copy=False, **options.as_dict())


def restored(saved: Snapshot) -> Batch:
    assert isinstance(saved.options, Options)
    batch = new_batch(saved.options, len(saved))
    batch.restore(saved)
    return batch


def settled_chips(records: Array, rows: Array, seats: Array) -> Array:
    """These seats' chips, were the pot shared out equally. Between games it holds only antes."""
    chips: Array = records["chips"][rows, seats]
    share: Array = records["pot"][rows] / records["num_players"][rows]
    return chips + share


class Episodes:
    """`agents[seating[episode, seat]]` plays each seat.

    A few episodes last many times as long as most, and a step costs time for every row. So the
    live ones move to ever smaller batches, unless an agent keeps a memory by row.
    """

    def __init__(self, batch: Batch, agents: Sequence[Agent], seating: Array) -> None:
        self.batch, self.step = batch, batch.current()
        self._agents, self._seating = agents, seating
        self.numbers = np.arange(batch.num_envs)  # Each row's episode: its row in the first batch.
        self._is_live = ~batch.finished
        self.may_shed = not any(agent.has_memory or agent._has_start for agent in agents)

    def rounds(self) -> Iterator[Array]:
        """The live rows, again and again until none is left. Call `move` in between."""
        while (rows := np.flatnonzero(self._is_live)).size:
            size = self.batch.num_envs
            if self.may_shed and size > _WORTH_SHEDDING and len(rows) < _SHED_BELOW * size:
                self.batch = restored(self.batch.snapshot_of(rows))
                self.step, self.numbers = self.batch.current(), self.numbers[rows]
                self._is_live, rows = self._is_live[rows], np.arange(len(rows))
            yield rows

    def turns(self, rows: Array) -> Iterator[tuple[int, Agent, Array]]:
        """Each agent that is to act in some of these rows: its number, itself and its rows."""
        to_act = self._seating[self.numbers[rows], self.step.player[rows]]
        for number, agent in enumerate(self._agents):
            if (own := rows[to_act == number]).size:
                yield number, agent, own

    def luck_in(
        self, luck: Luck, rows: Array, actions: Array, probabilities: Array | None
    ) -> Array:
        """The first agent's luck in the decisions of these rows, which have not moved yet."""
        seats = self._seating[self.numbers[rows]].argmin(axis=1)
        return luck(taken(self.batch.records, rows), seats, actions, probabilities)

    def move(self, actions: Array) -> None:
        """Play an action in each live row. `actions` has one for every row."""
        self.step = self.batch.step(actions, where=self._is_live)
        self._is_live &= ~self.step.terminated

    def stop(self, rows: Array) -> None:
        self._is_live[rows] = False
