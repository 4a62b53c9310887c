"""The policy network's inputs in a game from another package, as its view declares them."""

import functools
import math
from collections.abc import Callable
from typing import Any

from card_agents.networks.fast_policy.inputs import Inputs
from card_envs.compiled import Array, rule
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.layout import Layout
from card_envs.options import Options


def declared_inputs(game: Game, options: Options) -> Inputs:
    declared = game.parts.declared
    if not declared.input_layout and not declared.return_scale:
        return Inputs()
    layout = declared.input_layout(options) if declared.input_layout else Layout()
    return Inputs(layout, _write_for(game), (game.observation_layout(options).size, layout.size))


@rule
def _describe_nothing(observation: Array, out: Array) -> None:
    pass


@rule
def _unscaled(observation: Array) -> float:
    return 1.0


@functools.cache
def _write_for(game: Game) -> Callable[[Array, Array, Any], float]:
    describe_inputs = game.parts.declared.describe_inputs or _describe_nothing
    return_scale = game.parts.declared.return_scale or _unscaled
    breach = (
        f"the game {game.name!r} breaks the contract: "
        "return_scale must give a finite number above 0"
    )

    @rule
    def write(row: Array, out: Array, sizes: tuple[int, int]) -> float:
        observation, inputs = row[: sizes[0]], out[: sizes[1]]
        for place in range(len(inputs)):
            inputs[place] = 0
        describe_inputs(observation, inputs)
        scale = return_scale(observation) * 1.0  # Numba has no float() of a bool.
        if not 0 < scale < math.inf:
            raise InputError(breach)
        return scale

    return write
