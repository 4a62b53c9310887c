"""Playing a batch of games to the end, with an agent in every seat."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from card_agents.agent.base import Agent, ask
from card_agents.games.support import Luck
from card_envs import Batch, Step
from card_envs.compiled import Array
from card_envs.compiled.records import taken


class Outcome(NamedTuple):
    returns: Array  # [games, players]
    won: Array  # [games, players]
    steps: Array
    truncated: Array
    luck: Array  # Of the first agent in each game, if it was measured. Else 0.


class Watcher:
    """Follows the games of `play_out`. Override what you need; copy what you keep."""

    wants_probabilities = False

    def dealt(self, batch: Batch, seeds: Sequence[int], deals: Sequence[int] | None) -> None:
        """Each game is what a single environment starts with its seed and its deal's number."""

    def seated(self, agents: Sequence[Agent], seating: Array) -> None:
        """`agents[seating[game, seat]]` plays each seat."""

    def chose(
        self, batch: Batch, step: Step, rows: Array, actions: Array, probabilities: Array | None
    ) -> None:
        """One agent has chosen `actions` for the games `rows`, which have not moved yet."""

    def moved(self, batch: Batch, step: Step, rows: Array) -> None:
        """The games `rows` have each made a move, which gave this step."""

    def ended(self, batch: Batch, outcome: Outcome) -> None:
        """All games of the batch are over."""

    def part_ended(self) -> None:
        """An evaluation has played some deals from every seat, in a batch for each seat."""


def play_out(
    batch: Batch,
    agents: Sequence[Agent],
    seating: Array,
    watcher: Watcher | None = None,
    luck: Luck | None = None,
) -> Outcome:
    """Finish the games of a batch without autoreset; `agents[seating[game, seat]]` has a seat."""
    for agent in agents:
        agent.check_fit(batch)
    watcher = watcher or Watcher()
    watcher.seated(agents, seating)
    step = batch.current()
    returns = np.zeros((batch.num_envs, batch.num_players))
    actions, total_luck = np.zeros(batch.num_envs, np.int64), np.zeros(batch.num_envs)
    wanted = watcher.wants_probabilities or luck is not None
    while (live := np.flatnonzero(~(step.terminated | step.truncated))).size:
        to_act = seating[live, step.player[live]]
        for number, agent in enumerate(agents):
            if (rows := live[to_act == number]).size:
                actions[rows], probabilities = ask(agent, batch, step, rows, wanted)
                if luck is not None:
                    games, seats = taken(batch.records, rows), seating[rows].argmin(axis=1)
                    total_luck[rows] += luck(games, seats, actions[rows], probabilities)
                watcher.chose(batch, step, rows, actions[rows], probabilities)
        step = batch.step(actions)
        returns += step.rewards
        watcher.moved(batch, step, live)
    won = step.won.reshape(returns.shape).copy()
    outcome = Outcome(returns, won, batch.steps, step.truncated.copy(), total_luck)
    watcher.ended(batch, outcome)
    return outcome
