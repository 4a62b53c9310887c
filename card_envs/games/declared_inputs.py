"""Checking what a game from another package declares for the policy network of `fast_ppo`."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.games.contract import ACTION_KINDS, Parts
from card_envs.games.contract_checks import (
    ContractError,
    check_bounds,
    check_functions,
    check_links,
    checked_layout,
    running,
)
from card_envs.layout import Layout
from card_envs.options import Options

_TOGETHER = (
    {"input_layout": "options", "describe_inputs": "observation, out"},
    {"return_scale": "observation"},
)
_MOST_INPUTS = 1 << 16


def check_input_functions(view: Any) -> None:
    for functions in _TOGETHER:
        if any(hasattr(view, name) for name in functions):
            check_functions("view", view, functions, compiled=True)


def checked_input_layout(view: Any) -> Callable[[Options], Layout]:
    sound_layout = checked_layout("input_layout", view.input_layout, _MOST_INPUTS)

    def input_layout(options: Options) -> Layout:
        layout = sound_layout(options)
        check_links(layout)
        if ACTION_KINDS in layout:
            raise ContractError(
                f"{ACTION_KINDS} in input_layout needs another name: card-envs uses that one"
            )
        if taken := [name for name in layout if name in view.observation_layout(options)]:
            raise ContractError(
                f"{taken[0]} in input_layout needs another name: observation_layout has it"
            )
        return layout

    return input_layout


def look_at_inputs(game: Any, parts: Parts, options: Options) -> None:
    """Run them as plain Python for every seat, since a critic may read the view of each."""
    declared = parts.declared
    if not declared.describe_inputs and not declared.return_scale:
        return
    observation = np.zeros(parts.view.observation_layout(options).size, np.int8)
    for seat in range(options.players):
        with running("observe"):
            parts.view.observe(game, seat, observation)
        if declared.input_layout and declared.describe_inputs:
            layout = declared.input_layout(options)
            inputs = np.zeros(layout.size, np.int8)
            _read_only("describe_inputs", declared.describe_inputs, observation, inputs)
            check_bounds("describe_inputs", layout, inputs)
        if declared.return_scale:
            scale = _read_only("return_scale", declared.return_scale, observation)
            if not isinstance(scale, numbers.Real) or not 0 < float(scale) < math.inf:
                rule = "return_scale must give a finite number above 0"
                raise ContractError(f"{rule}, not {scale!r:.40}")


def _read_only(name: str, function: Callable[..., Any], observation: Array, *out: Array) -> Any:
    copy = observation.copy()
    with running(name):
        result = function(copy, *out)
    if (copy != observation).any():
        raise ContractError(f"{name} must not change the observation")
    return result
