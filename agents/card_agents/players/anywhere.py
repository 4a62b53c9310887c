"""The agents that play every game: random play, and a user's own function."""

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

from card_agents.agent import Policy, sample
from card_envs.compiled import Array
from card_envs.engine.inputs import read_whole_numbers
from card_envs.games import Game
from card_envs.options import Options


class RandomPlayer(Policy):
    def decide(self, observations: Array, masks: Array) -> Array:
        return sample(masks, self.random)

    def weigh(self, observations: Array, masks: Array) -> Array:
        chances: Array = masks / masks.sum(axis=1, keepdims=True)
        return chances


class FunctionPlayer(Policy):
    """Plays by a function from observations and masks to actions."""

    def __init__(self, game: Game, options: Options, seed: int, function: Callable[..., Any]):
        super().__init__(game, options, seed)
        self.function = function

    def decide(self, observations: Array, masks: Array) -> Array:
        actions = self.function(observations, masks)
        return read_whole_numbers(f"the actions of {self.name}", actions, len(masks))


def import_function(name: str) -> Callable[..., Any]:
    """The function that `module:function` names. The module may lie in the working folder."""
    module_name, function_name = name.split(":")
    sys.path.append(os.getcwd())
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise ValueError(f"cannot import the agent {name}: {error}") from error
    finally:
        sys.path.pop()
    function: Callable[..., Any] | None = getattr(module, function_name, None)
    if not callable(function):
        raise ValueError(f"the module {module_name} has no function {function_name!r}")
    return function
