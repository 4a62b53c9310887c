"""The tables that each training method has in a config."""

import os
from dataclasses import dataclass
from typing import Any

from card_agents.agent.imports import import_name_of
from card_envs.adapters.seats import WEIGHT, read_weights
from card_envs.compiled import Array
from card_envs.errors import InputError, InputTypeError
from card_envs.options import Flag, Kind, Number, OneOf, Options, Whole, option, read_typed_value

MOST_ROLLOUT_STEPS = 2**21
MOST_OPPONENTS = 16
SELF = "self"  # Among the opponents, this name stands for the learner.
_BETWEEN_CHECKPOINTS = "The number of steps between two checkpoints."
_FALLING_RATE = "Adam's learning rate at the start. It falls to 0 over the run."


class Name:
    """The kind of a key that names an agent or a run. It is text, so that a file can hold it."""

    def __init__(self, described: str) -> None:
        self.described = described

    def __str__(self) -> str:
        return self.described

    def check(self, name: str, value: Any) -> str:
        if isinstance(value, os.PathLike):  # With no slash it could pass for a built-in agent.
            return str(value) if os.sep in str(value) else os.path.join(".", value)
        text = import_name_of(value) or value
        if not isinstance(text, str) or not text.strip():
            raise InputTypeError(f"{name} must be {self}, not {value!r:.60}")
        return text.strip()

    def read(self, text: str) -> str:
        return text

    def code(self, value: str) -> int:
        return 0


class ListOf:
    def __init__(self, kind: Kind, plural: str, most: int) -> None:
        self.kind, self.plural, self.most = kind, plural, most

    def __str__(self) -> str:
        return f"a list of up to {self.most} {self.plural}"

    def check(self, name: str, value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple) or len(value) > self.most:
            raise InputTypeError(f"{name} must be {self}, not {value!r:.60}")
        values = (read_typed_value(self.kind, each) for each in value)
        return tuple(self.kind.check(f"each of {name}", each) for each in values)

    def read(self, text: str) -> list[str]:
        return [text]

    def code(self, value: tuple[Any, ...]) -> int:
        return len(value)


AGENT = Name("an agent's name, a run's folder or 'module:name'")
AGENTS = ListOf(AGENT, "agents' names", MOST_OPPONENTS)
PARTS = ListOf(Name("the name of a part of the observation"), "parts of the observation", 256)


@dataclass(frozen=True, kw_only=True)
class Opponents(Options):
    """The keys of a method's table that say who plays the other seats in training."""

    opponents: tuple[str, ...] = option(
        (), AGENTS, "The agents that play the other seats. The name `self` stands for the learner."
    )
    opponent_weights: tuple[float, ...] = option(
        (),
        ListOf(WEIGHT, "numbers", MOST_OPPONENTS),
        "How often each of `opponents` plays, relative to the others. By default they are equal.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.opponent_weights:
            read_weights(self.opponent_weights, len(self.opponents))

    @property
    def shares(self) -> Array:
        """The probability that each opponent gets a seat."""
        count = len(self.opponents)
        return read_weights(self.opponent_weights or [1] * count, count)


@dataclass(frozen=True, kw_only=True)
class PolicyNetwork(Options):
    policy: str = option(
        "cards", OneOf("cards", "mlp"), "`cards` is the card policy, and `mlp` is `MlpPolicy`."
    )
    width: int = option(64, Whole(1, 2048), "The size of each of the actor's two hidden layers.")
    value_width: int = option(128, Whole(1, 2048), "The size of the critic's hidden layers.")
    greedy: bool = option(True, Flag(), "The trained agent plays its likeliest move, not a sample.")


@dataclass(frozen=True, kw_only=True)
class PPO(Options):
    num_envs: int = option(512, Whole(1, 2**16), "The number of games that are played at once.")
    n_steps: int = option(16, Whole(1, 2**16), "The steps of each game in one rollout.")
    batch_size: int = option(1024, Whole(2, MOST_ROLLOUT_STEPS), "The steps in one minibatch.")
    n_epochs: int = option(1, Whole(1, 1000), "The number of passes over each rollout.")
    learning_rate: float = option(2e-3, Number(0, 1), "Adam's learning rate at the start.")
    anneal: bool = option(True, Flag(), "The learning rate falls to 0 over the run.")
    gamma: float = option(1.0, Number(0, 1), "The discount factor.")
    gae_lambda: float = option(0.7, Number(0, 1), "The λ of generalized advantage estimation.")
    clip_range: float = option(0.2, Number(1e-6, 10), "PPO clips the policy's ratio to this range.")
    ent_coef: float = option(0.01, Number(0, 100), "The weight of the entropy bonus.")
    vf_coef: float = option(0.5, Number(0, 100), "The weight of the critic's loss.")
    max_grad_norm: float = option(0.5, Number(1e-6, 1e6), "The gradient is clipped to this norm.")
    reward_scale: float = option(1.0, Number(1e-9, 1e6), "Training multiplies each reward by this.")
    skip_forced: bool = option(True, Flag(), "A forced move is played without asking the learner.")
    checkpoint_steps: int = option(2**19, Whole(1, 2**24), _BETWEEN_CHECKPOINTS)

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
class SelfPlay(Opponents):
    pool_size: int = option(3, Whole(0, 64), "How many frozen copies of the learner are opponents.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.pool_size or self.opponents):
            raise InputError("with pool_size = 0, opponents must name an agent")
        if SELF in self.opponents and not self.pool_size:
            raise InputError(f"the opponent {SELF!r} needs frozen copies, but pool_size is 0")
        if self.opponent_weights and self.pool_size and SELF not in self.opponents:
            raise InputError(
                "opponent_weights has no weight for the learner's frozen copies: "
                f"add {SELF!r} to opponents, or set pool_size = 0"
            )


@dataclass(frozen=True, kw_only=True)
class TD(Options):
    width: int = option(32, Whole(32, 512, step=32), "The size of each card's embedding.")
    # With many more, the sum of their gradients could overflow.
    games: int = option(16, Whole(1, 256), "The number of games in one round.")
    learning_rate: float = option(2e-3, Number(0, 1), _FALLING_RATE)
    gamma: float = option(0.99, Number(0, 1), "The discount factor for one macro move.")
    td_lambda: float = option(0.5, Number(0, 1), "The λ of the λ-returns.")
    credit: float = option(0.05, Number(0, 1), "A lost game is worth this times its progress.")
    exploration: float = option(0.005, Number(0, 1), "The share of random moves. It falls to 0.")
    max_steps: int = option(400, Whole(1, 10**4), "A game in training ends after this many steps.")
    checkpoint_steps: int = option(2**22, Whole(1, 2**32), _BETWEEN_CHECKPOINTS)


@dataclass(frozen=True, kw_only=True)
class MMD(Options):
    width: int = option(64, Whole(1, 1024), "The size of each of the actor's two hidden layers.")
    value_width: int = option(64, Whole(1, 1024), "The size of the critic's hidden layers.")
    tables: int = option(4096, Whole(1, 2**16), "The number of hands that one round plays at once.")
    batch_size: int = option(2048, Whole(1, 2**20), "One minibatch has about this many steps.")
    learning_rate: float = option(2e-3, Number(0, 1), _FALLING_RATE)
    entropy: float = option(0.1, Number(1e-6, 100), "The weight of the entropy bonus at the start.")
    final_entropy: float = option(0.005, Number(1e-6, 100), "The bonus's weight at the end.")
    magnet: float = option(0.2, Number(0, 100), "The weight of the KL divergence from the magnet.")
    magnet_rate: float = option(
        0.02, Number(0, 1, above=True), "A round moves the magnet this far towards the actor."
    )
    exploration: float = option(0.05, Number(0, 1), "The share of random moves.")
    trace_lambda: float = option(0.8, Number(0, 1), "The λ of the Retrace returns.")
    checkpoint_steps: int = option(2**22, Whole(1, 2**32), _BETWEEN_CHECKPOINTS)
