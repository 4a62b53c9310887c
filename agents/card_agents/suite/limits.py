"""What a run may not do: pass its budget, train on the deals that score it, or use our agents."""

import itertools
import numbers
import threading
from typing import Any

import numpy as np

from card_agents.agent.base import Agent
from card_agents.evaluation.protocol import TABLE_SEEDS
from card_agents.games import support_for
from card_agents.registry import AgentLike, load
from card_agents.suite.specs import DEALS_OF_A_SPLIT, FIRST_DEALS, SELF_PLAY, TEST, TaskSpec
from card_envs.engine.batch import NUM_ENVS
from card_envs.errors import InputError


class BudgetSpentError(InputError):
    pass


class Limits:
    """All the environments of one run share these, and so do their copies."""

    def __init__(self, spec: TaskSpec, budget: int, split: str) -> None:
        self.spec, self.budget, self.spent = spec, budget, 0
        self.width = 1  # The games of the environment that was last made or stepped.
        self.hidden_places = spec.hidden_places
        self._splits, self._lock = dict.fromkeys((TEST, split)), threading.Lock()

    def __deepcopy__(self, memo: Any) -> "Limits":
        return self

    def __reduce__(self) -> Any:
        raise TypeError("a task's environment cannot be pickled: its steps would go uncounted")

    def spend(self, steps: int) -> None:
        with self._lock:
            if self.spent + steps > self.budget:
                raise BudgetSpentError(
                    f"{steps:,} more steps would pass the budget of {self.budget:,}. Stop training "
                    "when task.checkpoint(agent) returns False, or before task.steps_spent would "
                    "pass task.steps"
                )
            self.spent += steps

    def allows(self, steps: int) -> bool:
        """Spend these steps. If only some are left, those are lost, and the answer is False.

        So a plain loop until `steps_spent == steps` comes to its end without an error.
        """
        left = self.budget - self.spent
        self.spend(min(steps, left) if left else steps)
        return steps <= left

    def refuse_held_out(self, starts: Any = None, seeds: Any = None) -> None:
        """Each is one value or a list of them. The environment checks them in all other ways."""
        deals = [*_numbers_in(starts), *(seed - TABLE_SEEDS for seed in _numbers_in(seeds))]
        for split, deal in itertools.product(self._splits, deals):
            if 0 <= deal - (first := FIRST_DEALS[split]) < DEALS_OF_A_SPLIT:
                raise InputError(
                    f"deal {deal:,} is one of the {split} deals, {first:,} to "
                    f"{first + DEALS_OF_A_SPLIT - 1:,}. They score a run, and cannot train it"
                )

    def refuse_opponents(self, opponents: Any) -> None:
        if self.spec.track == SELF_PLAY:
            for each in opponents if isinstance(opponents, list | tuple) else [opponents]:
                if each is not None and is_ours(player := loaded(each, self.spec)):
                    raise InputError(
                        f"in self-play a run meets only its own agents, and not {player.name}"
                    )


def _numbers_in(given: Any) -> list[int]:
    if isinstance(given, np.ndarray):
        given = given.ravel()[: NUM_ENVS.high].tolist()
    listed = given[: NUM_ENVS.high] if isinstance(given, list | tuple | range) else [given]
    return [int(each) for each in listed if isinstance(each, numbers.Integral)]


def loaded(agent: AgentLike, spec: TaskSpec, seed: int = 0) -> Agent:
    return load(agent, spec.definition.name, seed, **spec.settled.as_dict())


def is_ours(player: Agent) -> bool:
    """Whether it is a built-in agent that knows something of the game, as `random` does not."""
    if player._remake is not None:
        return player.name != "random"
    return player._sees_true_cards or type(player) in support_for(player.game).agents.values()
