"""Measuring an agent on a task."""

import copy
import dataclasses
import warnings
from typing import Any, NamedTuple

from card_agents.agent.base import Agent
from card_agents.agent.hiding import Hiding
from card_agents.agent.teams import refuse_team
from card_agents.evaluation.protocol import evaluate
from card_agents.evaluation.result import Result
from card_agents.multiagent.exploiting import exploit
from card_agents.registry import AgentLike
from card_agents.suite.limits import is_ours, loaded
from card_agents.suite.specs import FIRST_DEALS, MEMORY, SELF_PLAY, TaskSpec
from card_envs.errors import InputError

FIFTHS = 5


class Measured(NamedTuple):
    result: Result
    exploitability: float | None  # In self-play.

    @property
    def outcome(self) -> float:
        return outcome_of(self.result.mean_return, self.exploitability)


def outcome_of(mean_return: float, exploitability: float | None) -> float:
    """The figure that is scaled to a score. What a best response wins, the agent loses."""
    return mean_return if exploitability is None else (mean_return - exploitability) / 2


def admitted(agent: AgentLike, spec: TaskSpec, seed: int) -> Agent:
    """A user's agent, which sees just what it saw in training."""
    if agent is None:
        raise InputError("the algorithm gave None in place of its agent")
    player = copy.copy(loaded(agent, spec, seed))
    if is_ours(player):
        raise InputError(
            f"{player.name} is a built-in agent, so it is not scored as an algorithm's result: "
            "give an agent that was trained on the task"
        )
    refuse_team(player, "scored in the suite")
    player.reseed(seed)
    # A turn's worlds hold all that the seat has seen, so they would do the remembering.
    if spec.track == MEMORY or spec.hide:
        player._has_worlds = False
    return Hiding(player, spec.hidden_places) if spec.hide else player


def measure(
    player: Agent, spec: TaskSpec, split: str, seed: int, fifth: int | None = None
) -> Measured:
    """On all deals of the split, or on one fifth of them."""
    with warnings.catch_warnings():
        # In self-play it also sits in the run's games, where it loses its memory at each point.
        warnings.filterwarnings("ignore", ".* starts anew")
        result = against_opponents(player, spec, split, seed, fifth)
        if spec.track != SELF_PLAY:
            return Measured(result, None)
        about: Any = {"steps": spec.exploit_steps, "games": spec.games, "with_search": False}
        about |= {"first_deal": FIRST_DEALS[split], "seed": seed, **spec.settled.as_dict()}
        found = exploit(player, player.game.name, **about)
    return Measured(result, found["lower_bound"])


def against_opponents(
    player: AgentLike, spec: TaskSpec, split: str, seed: int, fifth: int | None = None
) -> Result:
    """Each opponent has an equal share of the deals, and all the other seats in them."""
    opponents, options = spec.opponents or (None,), spec.settled
    share = -(-spec.games // (options.players * len(opponents)))
    size = share if fifth is None else -(-share // FIFTHS)
    results = []
    for number, opponent in enumerate(opponents):
        first = FIRST_DEALS[split] + number * share + min((fifth or 0) * size, share - size)
        about: Any = {"opponents": opponent, "seed": seed, "first_deal": first, **options.as_dict()}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "learned was trained with")  # The task's own choice.
            results.append(evaluate(player, spec.definition.name, size * options.players, **about))
    return dataclasses.replace(Result.join(results), opponents=[*spec.opponents])
