"""Each method's tables in a config file."""

from dataclasses import dataclass
from typing import Any

from card_envs.errors import InputError, InputTypeError
from card_envs.options import Flag, Number, Options, Whole, option

MOST_ROLLOUT_STEPS = 2**21


class _Names:
    def __str__(self) -> str:
        return "a list of up to 16 agents' names"

    def check(self, name: str, value: Any) -> tuple[str, ...]:
        listed = isinstance(value, list | tuple) and len(value) <= 16
        if not listed or not all(isinstance(each, str) for each in value):
            raise InputTypeError(f"{name} must be {self}, not {value!r:.60}")
        return tuple(each.strip() for each in value)

    def read(self, text: str) -> list[str]:
        return [text]

    def code(self, value: tuple[str, ...]) -> int:
        return len(value)


@dataclass(frozen=True, kw_only=True)
class PPO(Options):
    num_envs: int = option(512, Whole(1, 2**16), "games played side by side")
    n_steps: int = option(16, Whole(1, 2**16), "steps of each game between updates")
    batch_size: int = option(1024, Whole(2, MOST_ROLLOUT_STEPS), "steps in one gradient step")
    n_epochs: int = option(1, Whole(1, 1000), "passes over each rollout")
    learning_rate: float = option(2e-3, Number(0, 1), "Adam's step size at the start")
    anneal: bool = option(True, Flag(), "the step size falls to 0 over the run")
    gamma: float = option(1.0, Number(0, 1), "the discount")
    gae_lambda: float = option(0.7, Number(0, 1), "the lambda of the advantage estimate")
    clip_range: float = option(0.2, Number(1e-6, 10), "PPO's clipping")
    ent_coef: float = option(0.01, Number(0, 100), "the weight of the entropy bonus")
    vf_coef: float = option(0.5, Number(0, 100), "the weight of the critic's loss")
    max_grad_norm: float = option(0.5, Number(1e-6, 1e6), "the gradient is clipped to this length")
    reward_scale: float = option(
        1.0, Number(1e-9, 1e6), "the learner's rewards are multiplied by it"
    )
    skip_forced: bool = option(True, Flag(), "a turn with one legal action is played, unlearned")
    checkpoint_steps: int = option(2**19, Whole(1, 2**24), "steps between checkpoints")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rollout_steps > MOST_ROLLOUT_STEPS:
            raise InputError(
                f"num_envs * n_steps is {self.rollout_steps:,}, "
                f"past the limit of {MOST_ROLLOUT_STEPS:,}"
            )
        if self.rollout_steps % self.batch_size:
            raise InputError(
                f"batch_size, {self.batch_size}, must divide num_envs * n_steps, "
                f"{self.rollout_steps}"
            )

    @property
    def rollout_steps(self) -> int:
        return self.num_envs * self.n_steps


@dataclass(frozen=True, kw_only=True)
class SelfPlay(Options):
    pool_size: int = option(3, Whole(0, 64), "how many frozen past copies are opponents")
    opponents: tuple[str, ...] = option((), _Names(), "named agents that join them")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.pool_size or self.opponents):
            raise InputError("with pool_size = 0, opponents must name an agent")


@dataclass(frozen=True, kw_only=True)
class Reinforce(Options):
    width: int = option(64, Whole(2, 512), "units in the first hidden layer, half in the second")
    imitation_steps: int = option(0, Whole(0, 10**12), "the first steps, spent copying `heuristic`")
    playout_steps: int = option(
        0, Whole(0, 10**12), "Klondike: the next steps, spent learning from `heuristic`'s playouts"
    )
    playouts: int = option(2, Whole(1, 1000), "how many rate each move in those steps")
    deals: int = option(128, Whole(1, 4096), "deals in one round")
    tries: int = option(8, Whole(2, 64), "how often each is played, with the same later shuffles")
    max_steps: int = option(300, Whole(1, 2000), "a try is cut off there")
    minibatches: int = option(4, Whole(1, 256), "gradient steps in one round")
    learning_rate: float = option(3e-3, Number(0, 1), "Adam's step size, which falls to 0")
    entropy: float = option(0.02, Number(0, 100), "the entropy bonus's weight, which falls to 0")
    progress: float = option(0.5, Number(0, 100), "the value of all cards home, where a win is 1")
    step_cost: float = option(0.0, Number(0, 1), "what each step takes off a try's value")
    checkpoint_rounds: int = option(100, Whole(1, 10**6), "rounds between checkpoints")


@dataclass(frozen=True, kw_only=True)
class TD(Options):
    width: int = option(32, Whole(32, 512, step=32), "numbers in each card's embedding")
    # With many more, the sum of their gradients could overflow.
    games: int = option(16, Whole(1, 256), "games between two updates")
    learning_rate: float = option(2e-3, Number(0, 1), "Adam's step size, which falls to 0")
    gamma: float = option(0.99, Number(0, 1), "the discount of a macro move")
    td_lambda: float = option(0.5, Number(0, 1), "the lambda of the returns")
    credit: float = option(0.05, Number(0, 1), "the value of all cards home, where a win is 1")
    exploration: float = option(0.005, Number(0, 1), "the share of random moves, which falls to 0")
    max_steps: int = option(400, Whole(1, 10**4), "a game in training ends there")
    checkpoint_steps: int = option(2**22, Whole(1, 2**32), "steps between checkpoints")


@dataclass(frozen=True, kw_only=True)
class MMD(Options):
    width: int = option(64, Whole(1, 1024), "units in each of the actor's two hidden layers")
    value_width: int = option(64, Whole(1, 1024), "the same for the critic")
    tables: int = option(4096, Whole(1, 2**16), "hands played side by side, in one round")
    batch_size: int = option(2048, Whole(1, 2**20), "about so many steps make one gradient step")
    learning_rate: float = option(2e-3, Number(0, 1), "Adam's step size, which falls to 0")
    entropy: float = option(0.1, Number(1e-6, 100), "the entropy bonus's weight at the start")
    final_entropy: float = option(0.005, Number(1e-6, 100), "and at the end")
    magnet: float = option(0.2, Number(0, 100), "the weight of the divergence from the magnet")
    magnet_rate: float = option(
        0.02, Number(0, 1, above=True), "how far a round moves the magnet to the actor"
    )
    exploration: float = option(0.05, Number(0, 1), "the share of random moves")
    trace_lambda: float = option(0.8, Number(0, 1), "the lambda of the returns")
    checkpoint_steps: int = option(2**22, Whole(1, 2**32), "steps between checkpoints")
