"""What every agent is."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from card_envs import Batch, Step
from card_envs.adapters.parallel import ParallelTableEnv
from card_envs.compiled import Array
from card_envs.engine.single import BatchOfOne
from card_envs.games import Game
from card_envs.options import Kind, Options


class Agent(ABC):
    """A player of one game under given options. `card_agents.load` makes one."""

    # The keyword arguments that a subclass takes, as in `search,nodes=5000`.
    settings: ClassVar[dict[str, Kind]] = {}
    # Whether a game costs so much that evaluation deals only a few at a time.
    slow: ClassVar[bool] = False
    name = "agent"

    def __init__(self, game: Game, options: Options, seed: int) -> None:
        self.game, self.options, self.seed = game, options, seed
        self.random = np.random.default_rng(seed)

    @abstractmethod
    def choose(self, batch: Batch, step: Step, rows: Array) -> Array:
        """A legal action for each of these live games of the batch, whose latest step is given."""

    def probabilities(self, batch: Batch, step: Step, rows: Array) -> Array | None:
        """Each action's chance in these games, [rows, actions], if the agent can tell.

        It is asked before `choose`, and changes nothing that `choose` does.
        """
        return None

    def check_fit(self, batch: Batch) -> None:
        """Refuse games whose spaces are not the agent's."""
        if batch.game != self.game:
            raise ValueError(f"{self.name} plays {self.game.name}, not {batch.game.name}")
        if batch.options != self.options:
            check_same_spaces(self.name, self.game, self.options, batch.options)

    def act(self, env: Any) -> Any:
        """The action in a single environment, an array in a batch, a dict in a Parallel one."""
        inner = getattr(env, "unwrapped", env)
        batch = inner if isinstance(inner, Batch) else getattr(inner, "batch", None)
        if not isinstance(batch, Batch):
            raise TypeError(
                f"act takes an environment or a batch of card-envs, not {type(inner).__name__}"
            )
        self.check_fit(batch)
        single = isinstance(batch, BatchOfOne) or not hasattr(inner, "num_envs")
        if single and batch.finished[0]:
            raise ValueError("the game is over, so there is no action to choose")
        if isinstance(inner, ParallelTableEnv):
            return inner.joint_actions(self._choose_everywhere)
        actions = self._choose_everywhere(batch, batch.current())
        return int(actions[0]) if single else actions

    def _choose_everywhere(self, batch: Batch, step: Step) -> Array:
        actions = np.zeros(batch.num_envs, np.int64)
        if (rows := np.flatnonzero(~batch.finished)).size:
            actions[rows] = self.choose(batch, step, rows)
        return actions


class Policy(Agent):
    """An agent that is handed observations and masks, and so cannot see a hidden card."""

    @abstractmethod
    def decide(self, observations: Array, masks: Array) -> Array:
        """A legal action for each row."""

    def weigh(self, observations: Array, masks: Array) -> Array | None:
        """Each action's chance in each row, if the policy can tell."""
        return None

    def choose(self, batch: Batch, step: Step, rows: Array) -> Array:
        return self.decide(step.observation[rows], self.allowed(batch, step, rows))

    def probabilities(self, batch: Batch, step: Step, rows: Array) -> Array | None:
        return self.weigh(step.observation[rows], self.allowed(batch, step, rows))

    def allowed(self, batch: Batch, step: Step, rows: Array) -> Array:
        """The masks that the policy is handed. A subclass may leave out moves that loop."""
        masks: Array = step.action_mask[rows]
        return masks


def check_same_spaces(name: str, game: Game, own: Options, other: Options) -> None:
    """Refuse options under which an agent's observations or actions would be laid out anew."""
    layouts = game.observation_layout, game.action_layout
    if any(layout(own) != layout(other) for layout in layouts):
        mine, theirs = own.as_dict(), other.as_dict()
        changed = [option for option in mine if mine[option] != theirs[option]]
        made_for, asked = (", ".join(f"{o}={of[o]!r}" for o in changed) for of in (mine, theirs))
        raise ValueError(
            f"{name} was made for {game.name} with {made_for}, and cannot play with {asked}: "
            "the observations or actions differ"
        )


def sample(chances: Array, random: np.random.Generator) -> Array:
    """An action for each row, by weights that need not sum to 1. A weight of 0 is never drawn."""
    running = np.cumsum(chances, axis=1, dtype=np.float64)
    marks = random.random(len(chances)) * running[:, -1]
    actions: Array = (running > marks[:, None]).argmax(axis=1)
    return actions
