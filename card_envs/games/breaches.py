"""Finding where a game from another package breaks the contract, before any of it is compiled."""

import contextlib
import dis
import inspect
import numbers
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numpy as np

from card_envs.cards import members
from card_envs.compiled import record
from card_envs.compiled.chance import below, branch
from card_envs.compiled.digest import is_compiled, is_library
from card_envs.games.game import blank_record
from card_envs.games.shared.base import MOST_KINDS, State
from card_envs.layout import Layout
from card_envs.options import Options, Whole

# The functions of each part, with their arguments. Those that take the options are plain Python.
RULES = {
    "action_layout": "options",
    "deal": "game, deck, dealer",
    "legal_moves": "game",
    "play": "game, action",
    "score": "game, seat",
    "winners": "game",
}
VIEW = {
    "observation_layout": "options",
    "observe": "game, seat, out",
    "resample_hidden": "game, seat, key",
}
WHOLE_TABLE = {"state_layout": "options", "observe_state": "game, out"}
NOTATION = {
    "read_deal": "options, deal",
    "position": "game",
    "move_name": "game, action",
    "seen_at_deal": "game, seat",
    "seen_in_move": "before, action, after, seat",
}
_MOST_SEATS, _MOVES_TRIED = 16, 60


class Breach(ValueError):
    """It says which part is at fault."""


def check_functions(part: str, holder: Any, functions: dict[str, str], compiled: bool) -> None:
    for name, arguments in functions.items():
        function = getattr(holder, name, None)
        if not callable(function):
            raise Breach(f"its {part} must have a function {name}({arguments})")
        try:
            inspect.signature(function).bind(*arguments.split())
        except TypeError:
            raise Breach(f"{name} of its {part} must take ({arguments})") from None
        if compiled and arguments != "options":
            _check_marked(function, f"{name} of its {part}", set())


def _check_marked(function: Any, described: str, seen: set[Any]) -> None:
    if not is_compiled(function):
        raise Breach(f"{described} must be marked @rule or @routine")
    function = getattr(function, "py_func", function)
    if function in seen or function.__module__.startswith("card_envs."):
        return
    seen.add(function)
    used = (each.argval for each in dis.get_instructions(function) if each.opname == "LOAD_GLOBAL")
    for name in used:
        helper = function.__globals__.get(name)
        if isinstance(helper, FunctionType) and not is_library(helper.__module__):
            _check_marked(helper, f"{name}, which {function.__name__} calls,", seen)


def check_options_and_state(rules: Any, solitaire: bool) -> None:
    options, state = getattr(rules, "Options", None), getattr(rules, "STATE", None)
    if not (isinstance(options, type) and issubclass(options, Options)):
        raise Breach("its rules must have Options, a frozen dataclass made from kit.Options")
    try:
        kinds = options.kinds()
    except KeyError:
        raise Breach("each field of its Options must be option(default, kind, meaning)") from None
    if undeclared := set(inspect.get_annotations(options)) - set(kinds):
        raise Breach(f"its Options must be a dataclass, or {min(undeclared)} is no option")

    needed, refused = ("max_steps", ["num_players"])
    if not solitaire:
        needed, refused = "num_players", ["max_steps", "no_repeat"]
    which = "a solitaire" if solitaire else "a table game (solitaire=False)"
    if not isinstance(kind := kinds.get(needed), Whole) or kind.or_none:
        raise Breach(f"the Options of {which} must have {needed}, a Whole")
    if wrong := [name for name in refused if name in kinds]:
        raise Breach(f"the Options of {which} cannot have {wrong[0]}")
    if not solitaire and not 2 <= kind.low <= kind.high <= _MOST_SEATS:
        raise Breach(f"num_players of its Options must lie from 2 to {_MOST_SEATS}")

    base = record(State)
    if not isinstance(state, np.dtype) or state.type is not np.record or state.itemsize % 8:
        raise Breach("its rules must have STATE = record(YourGame)")
    for name in set(base.names or ()) - {"padding"}:
        if name not in (state.names or ()) or state[name] != base[name]:
            raise Breach("the class of its STATE must be made from kit.State, and keep its fields")
    if missing := [name for name in kinds if name not in (state.names or ())]:
        raise Breach(f"its STATE must have a field for the option {missing[0]}")


def checked_layout(name: str, make: Callable[[Any], Layout], most: int) -> Callable[[Any], Layout]:
    """The same function, with a check of what it gives under any options."""

    def layout_for(options: Any) -> Layout:
        layout = make(options)
        if not isinstance(layout, Layout):
            raise Breach(f"{name} must give a Layout, not {layout!r:.40}")
        if not 0 < layout.size <= most:
            raise Breach(f"{name} must have 1 to {most:,} places, not {layout.size:,}")
        if len(layout.slices) < len(layout.parts):
            raise Breach(f"the parts of {name} must have different names")
        if wide := [part.name for part in layout.parts if not -128 <= part.low <= part.high < 128]:
            raise Breach(f"the values of {wide[0]} in {name} must lie from -128 to 127")
        return layout

    return layout_for


@contextlib.contextmanager
def _running(name: str) -> Iterator[None]:
    try:
        yield
    except (Breach, OverflowError, FloatingPointError):
        raise
    except Exception as error:
        raise Breach(f"{name}, run as plain Python, raised {error!r:.200}") from error


def try_out(rules: Any, view: Any, options: Options) -> None:
    """Play the start of a game as plain Python, where every index is checked."""
    game, size = blank_record(rules, options)[0], view.observation_layout(options).size
    actions, key = rules.action_layout(options).size, 0
    # NumPy's small integers overflow where compiled ones widen. That ends the trial, and no more.
    with contextlib.suppress(OverflowError, FloatingPointError), np.errstate(over="raise"):
        with _running("deal"):
            rules.deal(game, np.random.default_rng(0).permutation(52), 0)
        for _ in range(_MOVES_TRIED):
            seat, key = int(game.player), branch(key, 0)
            if not 0 <= seat < options.players:
                raise Breach(f"deal and play must leave a real seat in game.player, not {seat}")
            with _running("observe"):
                view.observe(game, seat, np.zeros(size, np.int8))
            with _running("resample_hidden"):
                view.resample_hidden(np.array([game])[0], seat, key)
            with _running("score"):
                _require(rules.score(game, seat), numbers.Real, "score must give a number")
            with _running("winners"):
                _require(rules.winners(game), numbers.Integral, "winners must give seats as bits")
            with _running("legal_moves"):
                legal = _actions_of(rules.legal_moves(game), actions)
            if not legal:
                return
            with _running("play"):
                rules.play(game, legal[below(key, len(legal))])
            game.steps += 1


def _require(value: Any, kind: type, rule: str) -> None:
    if not isinstance(value, kind):
        raise Breach(f"{rule}, not {value!r:.40}")


def _actions_of(moves: Any, size: int) -> list[int]:
    rule = f"legal_moves must give a tuple of 1 to {MOST_KINDS} card sets"
    if not isinstance(moves, tuple) or not 0 < len(moves) <= MOST_KINDS:
        raise Breach(f"{rule}, not {moves!r:.40}")
    for cards in moves:
        if isinstance(cards, bool) or not isinstance(cards, numbers.Integral) or int(cards) >> 52:
            raise Breach(f"{rule}, each a whole number below 2**52, not {cards!r:.40}")
    actions = [52 * kind + card for kind, cards in enumerate(moves) for card in members(cards)]
    if actions and actions[-1] >= size:
        raise Breach(f"legal_moves gives action {actions[-1]}, but action_layout has only {size}")
    return actions
