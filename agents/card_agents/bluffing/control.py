"""The control: the same agent on the same deals, with its bluffs replaced by the passive move.

Up to a game's first bluff the two make the same moves, so the control starts from there.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from card_agents.agent import Agent
from card_agents.bluffing.definitions import Definition, passive_moves
from card_agents.evaluation.matches import play_out
from card_agents.games.fifty_two.spots import actions_of, aggressive_moves, read_spots
from card_agents.on_features import features_in
from card_envs import Batch, Step, make_batch
from card_envs.compiled import Array
from card_envs.engine.snapshot import Snapshot, joined
from card_envs.games.fifty_two.options import Options


class _Restrained(Agent):
    """An agent but for its bluffs by one definition, in one phase for each game."""

    options: Options

    def __init__(self, agent: Agent, definition: Definition, threshold: float, phases: Array):
        super().__init__(agent.game, agent.options, agent.seed)
        self._agent, self._definition, self._threshold = agent, definition, threshold
        self._phases = phases

    def choose(self, batch: Batch, step: Step, rows: Array) -> Array:
        actions = self._agent.choose(batch, step, rows)
        spots = read_spots(features_in(batch, step, rows), step.action_mask[rows], self.options)
        bluffs = self._definition.judge(spots, aggressive_moves(spots, self.options), actions).bluff
        bluffs &= spots.phase == self._phases[rows]
        passive = actions_of(spots, passive_moves(spots, self._threshold) * bluffs)
        return np.where(bluffs, passive, actions)


class LeadIn(NamedTuple):
    """How some games came to a moment."""

    seeds: Array
    actions: Array  # [steps, games]


def _replay(
    batch: Batch, lead_in: LeadIn, steps: Array, agents: Sequence[Agent], seating: Array
) -> None:
    """Show the agents their turns up to each game's moment, so that they remember them."""
    step, games = batch.reset(lead_in.seeds.tolist()), np.arange(batch.num_envs)
    for done, actions in enumerate(lead_in.actions[: steps.max() + 1]):
        to_act = np.where(done <= steps, seating[games, step.player], -1)
        for number, agent in enumerate(agents):
            if agent.has_memory and (rows := np.flatnonzero(to_act == number)).size:
                agent.choose(batch, step, rows)
        step = batch.step(actions, where=done < steps)


def control_chips(
    first_bluffs: Sequence[Snapshot],
    lead_in: LeadIn | None,
    agents: Sequence[Agent],
    seating: Array,
    definition: Definition,
    threshold: float,
) -> Array:
    """What the control wins from each of these moments on, in the seat of the first agent."""
    saved = joined(first_bluffs)
    options = saved.options
    assert isinstance(options, Options)
    batch = make_batch(
        "fifty_two", len(saved), autoreset=False, illegal="raise", **options.as_dict()
    )
    if lead_in is None:
        batch.restore(saved)
    else:
        _replay(batch, lead_in, saved.records["steps"], agents, seating)
    step = batch.current()
    spots = read_spots(features_in(batch, step, np.arange(len(saved))), step.action_mask, options)
    chips = batch.step(actions_of(spots, passive_moves(spots, threshold))).rewards.copy()
    restrained = _Restrained(agents[0], definition, threshold, spots.phase)
    restrained.options = options
    chips += play_out(batch, [restrained, *agents[1:]], seating).returns
    own: Array = chips[np.arange(len(saved)), step.player]
    return own
