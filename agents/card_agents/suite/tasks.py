"""The suite's tasks. Any change to them, or to how a run is scored, is a new `VERSION`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from card_agents.evaluation.protocol import Evaluation, plan
from card_agents.registry import AgentLike
from card_agents.suite.counting import CountedSeats, CountedSolitaires, StepCounter
from card_envs.games import find_preset
from card_envs.options import unknown, unknown_keyword

VERSION = 1
TRACKS = PLAY, MEMORY = "play", "memory"
STEPS, LONG_STEPS = 400_000, 4_000_000
# Far from the numbers that a curriculum is likely to list, and from those of `find_deals`.
FIRST_DEAL = 500_000_001


class TaskSpec(NamedTuple):
    name: str
    track: str
    opponents: str | None
    games: int
    # Mean returns of `random` and `heuristic`, which benchmarks/suite_references.py measures.
    random_return: float
    reference_return: float

    @property
    def id(self) -> str:
        return f"card_envs/{self.name}"

    def score(self, mean_return: float) -> float:
        return (mean_return - self.random_return) / (self.reference_return - self.random_return)

    def evaluation(self, agent: AgentLike, seed: int) -> Evaluation:
        held_out: Any = {"opponents": self.opponents, "first_deal": FIRST_DEAL}
        return plan(agent, self.id, self.games, seed=seed, **held_out)


TASKS = (
    TaskSpec("KlondikeNoRepeat-v0", PLAY, None, 2000, 0.0772, 0.1953),
    TaskSpec("FreeCellSupermoveNoRepeat-v0", PLAY, None, 1000, 0.0559, 0.6579),
    TaskSpec("Golf-v0", PLAY, None, 10_000, 0.7453, 0.8235),
    TaskSpec("LaBelleLucie-v0", PLAY, None, 10_000, 0.3775, 0.6215),
    TaskSpec("GoFish-v0", PLAY, "random", 20_000, -0.0002, 0.3851),
    TaskSpec("FanTan-v0", PLAY, "heuristic", 20_000, -2.6262, 0.0),
    TaskSpec("FiftyTwoBluff-v0", PLAY, "heuristic", 20_000, -2.5231, 0.0),
    TaskSpec("KlondikeRawNoRepeat-v0", MEMORY, None, 2000, 0.0772, 0.1953),
    TaskSpec("GolfRaw-v0", MEMORY, None, 10_000, 0.7453, 0.8235),
    TaskSpec("GoFishRaw-v0", MEMORY, "random", 20_000, -0.0002, 0.3851),
    TaskSpec("FanTanRaw-v0", MEMORY, "heuristic", 20_000, -2.6262, 0.0),
)


class Request(NamedTuple):
    """What one command asks of the suite."""

    algorithms: Sequence[str]
    tasks: Sequence[TaskSpec]
    seeds: int
    steps: int
    retrain: bool = False  # Whether the references among the algorithms do without stored runs.


def find_tasks(names: Sequence[str]) -> list[TaskSpec]:
    """The tasks that these ids and tracks stand for, in the suite's order. No names mean all."""
    wanted = [name.removeprefix("card_envs/") for name in names]
    known = [*(task.name for task in TASKS), *TRACKS]
    for name in wanted:
        if name not in known:
            raise unknown("task", name, known)
    return [task for task in TASKS if not wanted or {task.name, task.track} & set(wanted)]


class Task:
    """One task of the suite. `card-envs suite` hands it to your function `train(task, seed)`.

    Make your environments with `make_vec` or `make_sb3`, and train until the budget is used.

    Args:
        spec: The suite's definition of the task.
        steps: The budget.
        seed: The seed from which the environments get theirs.

    Attributes:
        id: The environment id, such as `"card_envs/Golf-v0"`.
        track: `"play"` or `"memory"`.
        opponents: The name of the agent in the other seats, or None in a solitaire.
        steps: The budget: how many steps all of the task's environments may take together. A run
            that takes more is still scored, and is marked as overspent.
    """

    def __init__(self, spec: TaskSpec, steps: int, seed: int) -> None:
        self.id, self.track, self.opponents, self.steps = spec.id, spec.track, spec.opponents, steps
        self._game = find_preset(spec.id)[0]
        self._counter, self._random = StepCounter(), np.random.default_rng(seed)

    def __repr__(self) -> str:
        return f"Task(id={self.id!r}, steps={self.steps})"

    @property
    def steps_spent(self) -> int:
        """How many steps the task's environments have taken so far."""
        return self._counter.steps

    def make_vec(self, num_envs: int = 1, **arguments: Any) -> CountedSolitaires | CountedSeats:
        """Make a Gymnasium vector environment whose steps count against the budget.

        Args:
            num_envs: How many games it plays at once.
            **arguments: `autoreset_mode`, as in Gymnasium; `starts`, a pool of starting positions;
                and in a table game `opponents` and `opponent_weights`, to train against others
                than the task's own.

        Returns:
            The environment. Its `info["action_mask"]` holds the masks.

        Raises:
            InputError: Another argument is given. A task's rules cannot be changed.
        """
        kind = CountedSolitaires if self._game.solitaire else CountedSeats
        settled = self._settled(arguments, "autoreset_mode")
        return kind(self._counter, self._new_seed(), self.id, num_envs, **settled)

    def make_sb3(self, num_envs: int = 1, **arguments: Any) -> Any:
        """Make a Stable-Baselines3 `VecEnv` whose steps count against the budget.

        Args:
            num_envs: How many games it plays at once.
            **arguments: `starts`, `opponents` and `opponent_weights`, as in `make_vec`.

        Returns:
            The environment. MaskablePPO finds its masks by itself.

        Raises:
            InputError: Another argument is given. A task's rules cannot be changed.
            MissingExtraError: The extra `train` is not installed.
        """
        from card_agents.suite.counting_sb3 import CountedVecEnv

        settled = self._settled(arguments)
        return CountedVecEnv(self._counter, self._new_seed(), self.id, num_envs, **settled)

    def _new_seed(self) -> int:
        return int(self._random.integers(2**32))

    def _settled(self, arguments: dict[str, Any], *more: str) -> dict[str, Any]:
        opponents = {} if self._game.solitaire else {"opponents": self.opponents}
        allowed = [*more, "starts", *(("opponents", "opponent_weights") if opponents else ())]
        for name in arguments:
            if name not in allowed:
                raise unknown_keyword(
                    name,
                    f"a task's rules are fixed, so this environment of {self.id} takes only "
                    f"{', '.join(allowed)}, and not {name!r:.40}",
                )
        return opponents | arguments
