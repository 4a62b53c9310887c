"""The `Task` that a training function is given."""

from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from card_agents.registry import AgentLike
from card_agents.suite.checkpoints import Checkpoints
from card_agents.suite.environments import Limited, LimitedBatch, LimitedSeats, LimitedSolitaires
from card_agents.suite.limits import Limits
from card_agents.suite.specs import SELF_PLAY, SPLITS, TaskSpec
from card_envs.errors import InputError
from card_envs.options import Whole, unknown_keyword

_SPENT = Whole(0, 10**12)
Env = TypeVar("Env", bound=Limited)


class Task:
    """One task of the suite. Your function `train(task, seed)` is called with one.

    Make your environments with `make_vec`, `make_sb3` or `make_batch`, and train until the budget
    is used. Call `checkpoint` as you go, to get a learning curve.

    Args:
        spec: The suite's definition of the task.
        steps: The budget.
        seed: The seed from which the environments get theirs.
        split: Whose deals score the agent: `"test"` or `"tune"`.
        folder: The run's folder.

    Attributes:
        name: The task's name in the tables.
        track: `"play"`, `"memory"` or `"self_play"`.
        id: An environment id of the task's game, such as `"card_envs/Golf-v0"`.
        options: All of the game's options in this task, as a dict.
        hidden: The names of the observation's parts that are always 0 in this task.
        opponents: The name of the agent in the other seats, or a list if each game draws its
            opponents from several. It is None in a solitaire and in self-play.
        steps: The budget: how many steps all of the task's environments may take together.
        folder: An empty folder for this run's own files, such as logs. They are kept.
    """

    def __init__(self, spec: TaskSpec, steps: int, seed: int, split: str, folder: Path) -> None:
        self.name, self.track, self.id, self.hidden = spec.name, spec.track, spec.id, spec.hide
        self.options, self.steps, self.folder = spec.settled.as_dict(), steps, folder
        known = [] if spec.track == SELF_PLAY else list(spec.opponents)
        self.opponents = known if len(known) > 1 else next(iter(known), None)
        self._spec, self._limits = spec, Limits(spec, steps, split)
        self._checkpoints = Checkpoints(spec, steps, seed, split)
        self._random = np.random.default_rng([seed, SPLITS.index(split)])
        self._seated_envs: list[Limited] = []

    def __repr__(self) -> str:
        return f"Task(name={self.name!r}, steps={self.steps})"

    @property
    def steps_spent(self) -> int:
        """How many steps of the budget are used so far."""
        return self._limits.spent

    def make_vec(self, num_envs: int = 1, **arguments: Any) -> LimitedSolitaires | LimitedSeats:
        """Make a Gymnasium vector environment whose steps count against the budget.

        In self-play, the other seats are played by the latest agent that `checkpoint` was given,
        and at random until there is one.

        Args:
            num_envs: How many games it plays at once.
            **arguments: `autoreset_mode`, as in Gymnasium; `starts`, a pool of starting positions;
                and in a table game `opponents` and `opponent_weights`, to train against others.

        Returns:
            The environment. Its `info["action_mask"]` holds the masks.

        Raises:
            InputError: Another argument is given, a start is a deal that scores the run, or an
                opponent in self-play is a built-in agent.
        """
        if self._spec.definition.solitaire:
            return self._made(LimitedSolitaires, num_envs, arguments, "autoreset_mode")
        return self._seated(LimitedSeats, num_envs, arguments, "autoreset_mode")

    def make_sb3(self, num_envs: int = 1, **arguments: Any) -> Any:
        """Make a Stable-Baselines3 `VecEnv` whose steps count against the budget.

        Args:
            num_envs: How many games it plays at once.
            **arguments: `starts`, `opponents` and `opponent_weights`, as in `make_vec`.

        Returns:
            The environment. MaskablePPO finds its masks by itself.

        Raises:
            InputError: As in `make_vec`.
            MissingExtraError: The extra `train` is not installed.
        """
        from card_agents.suite.environments_sb3 import LimitedVecEnv

        make = self._made if self._spec.definition.solitaire else self._seated
        return make(LimitedVecEnv, num_envs, arguments)

    def make_batch(self, num_envs: int = 1, **arguments: Any) -> LimitedBatch:
        """In self-play, make a batch in which you play every seat. Each move is a step.

        Args:
            num_envs: How many games it plays at once.
            **arguments: `autoreset`, `copy`, `final_observation`, `illegal` and `starts`, as in
                `card_envs.make_batch`.

        Returns:
            The `Batch`.

        Raises:
            InputError: The task is of another track, or another argument is given.
        """
        if self.track != SELF_PLAY:
            raise InputError(
                f"make_batch is for self-play: in {self.name} use make_vec or make_sb3"
            )
        allowed = "autoreset", "copy", "final_observation", "illegal"
        return self._made(LimitedBatch, num_envs, arguments, *allowed)

    def checkpoint(self, agent: AgentLike) -> bool:
        """Show the agent so far. It is scored if the next point of the learning curve is due.

        Call it as often as you like, and at least once in each 1% of the budget. If a step past the
        budget ends your function with an error, the latest agent from here is the run's result.
        In self-play, give an agent with memory as the same object each time: a new one knows
        nothing of the games under way.

        Args:
            agent: Anything that your function may return.

        Returns:
            Whether the budget allows another step of all the games in your environment.

        Raises:
            InputError: The agent does not fit the task, or it is a built-in agent.
        """
        if self._checkpoints.set_latest(agent):
            for env in self._seated_envs:
                if env.has_tasks_opponents:
                    env.set_opponents(agent)
                    env.keep_tasks_opponents()
        self._checkpoints.score_if_due(self.steps_spent)
        return self.steps_spent + self._limits.width <= self.steps

    def spend(self, steps: int) -> None:
        """Count steps that were taken outside the task's environments, as in a compiled loop.

        Args:
            steps: How many there were.

        Raises:
            InputError: They would pass the budget. They are then not counted, and the agent must
                not have learned from them.
        """
        self._limits.spend(_SPENT.check("steps", steps))

    def _seated(self, kind: type[Env], num_envs: int, arguments: dict[str, Any], *more: str) -> Env:
        own = self._checkpoints.latest if self.track == SELF_PLAY else self.opponents
        seated = {"opponents": own} | arguments
        env = self._made(kind, num_envs, seated, *more, "opponents", "opponent_weights")
        if not arguments.keys() & {"opponents", "opponent_weights"}:
            env.keep_tasks_opponents()
            self._seated_envs.append(env)
        return env

    def _made(self, kind: type[Env], num_envs: int, arguments: dict[str, Any], *more: str) -> Env:
        allowed = [*more, "starts"]
        for name in arguments:
            if name not in allowed:
                raise unknown_keyword(
                    name,
                    f"a task's rules are fixed, so this environment of {self.name} takes only "
                    f"{', '.join(allowed)}, and not {name!r:.40}",
                )
        seed, game = int(self._random.integers(2**32)), self._spec.definition.name
        env = kind(self._limits, game, num_envs, seed=seed, **self.options | arguments)
        self._limits.width = int(num_envs)
        return env
