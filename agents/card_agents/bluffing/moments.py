"""Moments of play that were saved, and going back to them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from card_agents.agent.base import Agent, ask
from card_agents.agent.raw_games import features_in
from card_agents.bluffing.definitions import passive_moves
from card_agents.bluffing.episodes import Episodes, new_batch, restored
from card_agents.games.fifty_two.spots import Spots, actions_of, read_spots
from card_envs import Batch
from card_envs.compiled import Array
from card_envs.engine.snapshot import Snapshot
from card_envs.games.fifty_two.options import Options


class Moments(NamedTuple):
    """In each, the first of the agents is to act."""

    saved: Snapshot
    seating: Array
    seeds: Array
    starts: Array  # Where each one's episode begins in `actions`.
    actions: Array  # Those of all episodes, in the order of play.

    def some(self, rows: Array) -> "Moments":
        arrays = self.seating[rows], self.seeds[rows], self.starts[rows]
        return Moments(self.saved[rows], *arrays, self.actions)

    def resume(self, agents: Sequence[Agent]) -> Episodes:
        remembering = any(agent.has_memory for agent in agents)
        batch = self._replayed(agents) if remembering else restored(self.saved)
        return Episodes(batch, agents, self.seating)

    def _replayed(self, agents: Sequence[Agent]) -> Batch:
        """Show the agents their turns up to each moment, so that they remember them."""
        assert isinstance(self.saved.options, Options)
        batch, steps = new_batch(self.saved.options, len(self.saved)), self.saved.records["steps"]
        step, episodes = batch.reset(self.seeds.tolist()), np.arange(batch.num_envs)
        for done in range(steps.max() + 1):
            to_act = np.where(done <= steps, self.seating[episodes, step.player], -1)
            for number, agent in enumerate(agents):
                if agent.has_memory and (rows := np.flatnonzero(to_act == number)).size:
                    ask(agent, batch, step, rows)
            actions = self.actions[self.starts + np.minimum(done, steps)]
            step = batch.step(actions, where=done < steps)
        return batch


def spots_in(episodes: Episodes, rows: Array) -> Spots:
    batch, step = episodes.batch, episodes.step
    assert isinstance(batch.options, Options)
    return read_spots(features_in(batch, step, rows), step.action_mask[rows], batch.options)


def passive_actions(episodes: Episodes, rows: Array, threshold: float) -> Array:
    spots = spots_in(episodes, rows)
    return actions_of(spots, passive_moves(spots, threshold))
