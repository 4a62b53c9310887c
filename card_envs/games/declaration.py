"""Checking what a game from another package declares for the networks."""

import numbers
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import scratch_copy
from card_envs.games.contract import TURNS_UP, Declaration, Parts
from card_envs.games.contract_checks import (
    ContractError,
    check_bounds,
    check_functions,
    check_links,
    checked_layout,
    legal_actions,
    running,
)
from card_envs.games.declared_inputs import (
    check_input_functions,
    checked_input_layout,
    look_at_inputs,
)
from card_envs.games.shared.base import MOST_KINDS
from card_envs.games.shared.macro_moves import MOVE_BITS, action_of, length_of
from card_envs.layout import CARDS, Layout, Link
from card_envs.options import Options

_OF_VIEW = {"card_layout": "options", "describe_cards": "game, out"}
_OF_RULES = {"macro_moves": "game, moves"}
_LONGEST_DESCRIPTION, _MOST_MOVES, _WORLDS_TRIED = 1 << 16, 52 * MOST_KINDS, 16


def check_declaration(rules: Any, view: Any, solitaire: bool) -> None:
    for part, holder, functions in ("view", view, _OF_VIEW), ("rules", rules, _OF_RULES):
        if given := [name for name in functions if hasattr(holder, name)]:
            if not solitaire:
                raise ContractError(f"only a solitaire can have {given[0]}")
            check_functions(part, holder, functions, compiled=True)
    check_input_functions(view)


def declaration_of(rules: Any, view: Any, named: Callable[[Any], Any]) -> Declaration:
    """`named` wraps a layout's function, so that its errors say which game is at fault."""
    declared = Declaration(
        macro_moves=getattr(rules, "macro_moves", None),
        input_layout=named(checked_input_layout(view)) if hasattr(view, "input_layout") else None,
        describe_inputs=getattr(view, "describe_inputs", None),
        return_scale=getattr(view, "return_scale", None),
    )
    if not hasattr(view, "card_layout"):
        return declared
    sound_layout = checked_layout("card_layout", view.card_layout, _LONGEST_DESCRIPTION)

    def card_layout(options: Options) -> Layout:
        layout = sound_layout(options)
        _check_card_parts(layout)
        return layout

    return declared._replace(card_layout=named(card_layout), describe_cards=view.describe_cards)


def _check_card_parts(layout: Layout) -> None:
    state = layout.parts[0]
    if isinstance(state, Link) or tuple(state.shape) != CARDS or not state.low == 0 < state.high:
        raise ContractError(
            "the first part of card_layout must be each card's state, a Part of the shape CARDS "
            f"with values from 0 to at least 1, which {state.name} is not"
        )
    if TURNS_UP in layout:
        raise ContractError(
            f"{TURNS_UP} in card_layout needs another name: card-envs uses that one"
        )
    check_links(layout)


def look_at_declaration(game: Any, parts: Parts, options: Options) -> tuple[Array, list[int]]:
    """A position's description and macro moves, found and checked as plain Python."""
    if legal_actions(game, parts, options):
        look_at_inputs(game, parts, options)
    return _description(game, parts.declared, options), _macro_moves(game, parts, options)


def _read_only(name: str, function: Callable[[Any, Array], Any], game: Any, out: Array) -> Any:
    copy = scratch_copy(game)
    with running(name):
        result = function(copy, out)
    if any(copy[field].tobytes() != game[field].tobytes() for field in game.dtype.names):
        raise ContractError(f"{name} must not change the game: try moves on a scratch_copy")
    return result


def _description(game: Any, declared: Declaration, options: Options) -> Array:
    if not declared.card_layout or not declared.describe_cards:
        return np.zeros(0, np.int8)
    layout = declared.card_layout(options)
    description = np.zeros(layout.size, np.int8)
    _read_only("describe_cards", declared.describe_cards, game, description)
    check_bounds("describe_cards", layout, description)
    return description


def _macro_moves(game: Any, parts: Parts, options: Options) -> list[int]:
    if not parts.declared.macro_moves or not legal_actions(game, parts, options):
        return []
    room = np.full(_MOST_MOVES, -1, np.int64)
    size = _read_only("macro_moves", parts.declared.macro_moves, game, room)
    if not isinstance(size, numbers.Integral) or not 0 <= int(size) <= _MOST_MOVES:
        rule = f"macro_moves must give the number of its moves, from 0 to {_MOST_MOVES}"
        raise ContractError(f"{rule}, not {size!r:.40}")
    moves: list[int] = room[: int(size)].tolist()
    for move in moves:
        if move >> MOVE_BITS:
            raise ContractError(
                "each move that macro_moves counts must be an action or a macro_move"
            )
        _check_legal([action_of(move, at) for at in range(length_of(move))], game, parts, options)
    return moves


def _check_legal(actions: list[int], game: Any, parts: Parts, options: Options) -> None:
    """A macro move ends where it turns a card up, so what follows there need not be legal."""
    trial = scratch_copy(game)
    for place, action in enumerate(actions):
        if action not in legal_actions(trial, parts, options):
            if _turn_a_card_up(actions[:place], game, parts, options):
                return
            after = f" after {actions[:place]}" if place else ""
            raise ContractError(
                f"macro_moves gives action {action}{after}, which is not legal there"
            )
        _play(trial, action, parts)


def _turn_a_card_up(actions: list[int], game: Any, parts: Parts, options: Options) -> bool:
    worlds = list(_worlds_of(game, parts))
    size = parts.view.observation_layout(options).size
    for action in actions:
        observations = np.zeros((len(worlds), size), np.int8)
        for world, observation in zip(worlds, observations, strict=True):
            _play(world, action, parts)
            with running("observe"):
                parts.view.observe(world, 0, observation)
        if (observations != observations[0]).any():
            return True
    return False


def _worlds_of(game: Any, parts: Parts) -> Iterator[Any]:
    for number in range(_WORLDS_TRIED):
        world = scratch_copy(game)
        world.key = branch(1, number)
        with running("resample_hidden"):
            parts.view.resample_hidden(world, 0, branch(0, number))
        yield world


def _play(game: Any, action: int, parts: Parts) -> None:
    with running("play"):
        parts.rules.play(game, action)
    game.steps += 1
