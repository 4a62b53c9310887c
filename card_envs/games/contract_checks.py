"""Finding where a game from another package breaks the contract, before any of it is compiled."""

import contextlib
import dis
import inspect
import numbers
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.typing.templates import builtin_registry

from card_envs.cards import members
from card_envs.compiled import Array, record
from card_envs.compiled.digest import is_compiled, is_library
from card_envs.errors import InputError
from card_envs.games.contract import Parts
from card_envs.games.game import blank_record
from card_envs.games.shared.base import MOST_KINDS, State
from card_envs.layout import CARDS, Layout, Link
from card_envs.options import Number, Options, Whole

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
_MOST_SEATS, _MOVES_TRIED, _DECKS_TRIED = 16, 60, 200
# Our own arguments, wherever a game's options are taken beside them.
_RESERVED = {
    *("game", "num_envs", "seed", "num_threads", "autoreset", "copy", "final_observation"),
    *("illegal", "render_mode", "opponents", "autoreset_mode", "max_episode_steps"),
    *("agent", "games", "first_deal", "progress", "nodes", "memory", "deal", "loop_guard"),
    *("key", "steps", "player", "players", "run"),
}
_ARRAY_MAKERS = (
    *(np.array, np.arange, np.concatenate, np.copy, np.sort, np.argsort),
    *(np.empty, np.zeros, np.ones, np.full),
    *(np.empty_like, np.zeros_like, np.ones_like, np.full_like),
)


class ContractError(InputError):
    """It says which part is at fault."""


def check_functions(part: str, holder: Any, functions: dict[str, str], compiled: bool) -> None:
    for name, arguments in functions.items():
        function = getattr(holder, name, None)
        if not callable(function):
            raise ContractError(f"its {part} must have a function {name}({arguments})")
        try:
            inspect.signature(function).bind(*arguments.split())
        except TypeError:
            raise ContractError(f"{name} of its {part} must take ({arguments})") from None
        if compiled and arguments != "options":
            _check_marked(function, f"{name} of its {part}", set())


def _check_marked(function: Any, described: str, seen: set[Any]) -> None:
    # With a cache of its own, a helper would miss an edit in another file.
    has_own_cache = getattr(getattr(function, "stats", None), "cache_path", None) is not None
    if has_own_cache or not is_compiled(function):
        raise ContractError(f"{described} must be marked @rule or @routine")
    is_rule = _is_rule(function)
    function = getattr(function, "py_func", function)
    if function in seen or function.__module__.startswith("card_envs."):
        return
    if is_rule and (allocation := _allocation_in(function)):
        raise ContractError(
            f"{described} {allocation}, but compiled rules cannot allocate memory: "
            "use kit.scratch() for working space"
        )
    seen.add(function)
    for name, helper in _names_used(function):
        plain = getattr(helper, "py_func", helper)
        if isinstance(plain, FunctionType) and not is_library(plain.__module__):
            _check_marked(helper, f"{name}, which {function.__name__} calls,", seen)


def _is_rule(function: Any) -> bool:
    """Whether it is a rule or a routine. A helper under Numba's own decorators may allocate."""
    return any(
        getattr(template, "_jit_options", {}).get("_nrt") is False
        for value, kind in builtin_registry.globals
        if value is function
        for template in getattr(kind, "templates", ())
    )


def _allocation_in(function: Any) -> str | None:
    """Finds the usual ways to allocate, for which Numba's own error is very long."""
    for name, value in _names_used(function):
        if any(value is maker for maker in _ARRAY_MAKERS):
            return f"makes an array with {name}"
    steps = list(dis.get_instructions(function))
    # Python builds a tuple such as (*a, b) from a list, which Numba never makes.
    tuples = sum("LIST_TO_TUPLE" in each.opname + each.argrepr for each in steps)
    return "makes a list" if sum(each.opname == "BUILD_LIST" for each in steps) > tuples else None


def _names_used(function: Any) -> Iterator[tuple[str, Any]]:
    """The globals that a function uses, and what it takes from those that are modules."""
    value = None
    for each in dis.get_instructions(function):
        if each.opname == "LOAD_GLOBAL":
            value = function.__globals__.get(each.argval)
        elif each.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            value = vars(value).get(each.argval)
        else:
            value = None
        yield each.argval, value


def check_options_and_state(rules: Any, solitaire: bool) -> None:
    options, state = getattr(rules, "Options", None), getattr(rules, "STATE", None)
    if not (isinstance(options, type) and issubclass(options, Options)):
        raise ContractError("its rules must have Options, a frozen dataclass made from kit.Options")
    try:
        kinds = options.kinds()
    except KeyError:
        raise ContractError(
            "each field of its Options must be option(default, kind, meaning)"
        ) from None
    if undeclared := set(inspect.get_annotations(options)) - set(kinds):
        raise ContractError(f"its Options must be a dataclass, or {min(undeclared)} is no option")

    needed, refused = ("max_steps", ["num_players"])
    if not solitaire:
        needed, refused = "num_players", ["max_steps", "no_repeat"]
    which = "a solitaire" if solitaire else "a table game (solitaire=False)"
    if not isinstance(kind := kinds.get(needed), Whole) or kind.or_none:
        raise ContractError(f"the Options of {which} must have {needed}, a Whole")
    if wrong := [name for name in refused if name in kinds]:
        raise ContractError(f"the Options of {which} cannot have {wrong[0]}")
    if not solitaire and not 2 <= kind.low <= kind.high <= _MOST_SEATS:
        raise ContractError(f"num_players of its Options must lie from 2 to {_MOST_SEATS}")

    base = record(State)
    if not isinstance(state, np.dtype) or state.type is not np.record or state.itemsize % 8:
        raise ContractError("its rules must have STATE = record(YourGame)")
    for name in set(base.names or ()) - {"padding"}:
        if name not in (state.names or ()):
            raise ContractError("the class of its STATE must be made from kit.State")
        if state[name] != base[name]:
            raise ContractError(
                f"the field {name} of its STATE needs another name: kit.State has it"
            )
    if missing := [name for name in kinds if name not in (state.names or ())]:
        raise ContractError(f"its STATE must have a field for the option {missing[0]}")
    for name, each in kinds.items():
        if name in _RESERVED:
            raise ContractError(
                f"its option {name} needs another name, since card-envs uses that one"
            )
        if isinstance(each, Number) and not _holds_all(state[name], each):
            raise ContractError(f"the field {name} of its STATE cannot hold {each}")


def _holds_all(field: np.dtype[Any], kind: Number) -> bool:
    if field.kind not in "iu":
        return field.kind == "f"
    limits = np.iinfo(field)
    return isinstance(kind, Whole) and limits.min <= kind.low <= kind.high <= limits.max


def checked_layout(name: str, make: Callable[[Any], Layout], most: int) -> Callable[[Any], Layout]:
    """The same function, with a check of what it gives under any options."""

    def layout_for(options: Any) -> Layout:
        layout = make(options)
        if not isinstance(layout, Layout):
            raise ContractError(f"{name} must give a Layout, not {layout!r:.40}")
        if not 0 < layout.size <= most:
            raise ContractError(f"{name} must have 1 to {most:,} places, not {layout.size:,}")
        if len(layout.slices) < len(layout.parts):
            raise ContractError(f"the parts of {name} must have different names")
        if wide := [part.name for part in layout.parts if not -128 <= part.low <= part.high < 128]:
            raise ContractError(f"the values of {wide[0]} in {name} must lie from -128 to 127")
        return layout

    return layout_for


def check_links(layout: Layout) -> None:
    for part in layout.parts:
        is_about_cards = tuple(part.shape[-1:]) == CARDS
        if isinstance(part, Link) and not (is_about_cards and (part.low, part.high) == (0, 52)):
            raise ContractError(
                f"the Link {part.name} must have rows of 52 values, each from 0 to 52"
            )


def check_bounds(writer: str, layout: Layout, values: Array) -> None:
    low, high = layout.bounds()
    outside = (values < low) | (values > high)
    for name, place in layout.slices.items():
        if len(wrong := values[place][outside[place]]):
            raise ContractError(
                f"{writer} writes {wrong[0]}, which is outside the bounds of {name}"
            )


@contextlib.contextmanager
def running(name: str) -> Iterator[None]:
    try:
        with np.errstate(over="raise"):
            yield
    except ContractError:
        raise
    except (OverflowError, FloatingPointError) as error:
        raise ContractError(
            f"{name} overflows as plain Python ({error}): wrap a small field in int() before "
            "computing with it"
        ) from error
    except Exception as error:
        raise ContractError(f"{name}, run as plain Python, raised {error!r:.200}") from error


def try_out(parts: Parts, options: Options, look_further: Callable[[Any], object]) -> None:
    """Play the start of a game as plain Python, where every index is checked.

    `look_further` is called for each position that has a move.
    """
    blank, random = blank_record(parts.rules, options), np.random.default_rng(0)
    for _ in range(_DECKS_TRIED):
        game = blank.copy()[0]
        with running("deal"):
            parts.rules.deal(game, random.permutation(52), options.players - 1)
        while game.steps < _MOVES_TRIED and (legal := _look_at(game, parts, options)):
            look_further(game)
            with running("play"):
                parts.rules.play(game, legal[random.integers(len(legal))])
            game.steps += 1
            if changed := [name for name in options.kinds() if game[name] != blank[0][name]]:
                raise ContractError(f"the field of the option {changed[0]} must never change")
        if game.steps:
            return
    raise ContractError(f"legal_moves gives no first move in any of {_DECKS_TRIED} deals")


def _look_at(game: Any, parts: Parts, options: Options) -> list[int]:
    """Run all that reads a position, and give its legal actions."""
    rules, view = parts.rules, parts.view
    if not 0 <= game.player < options.players:
        raise ContractError(
            f"deal and play must leave a real seat in game.player, not {game.player}"
        )
    observation = np.zeros(view.observation_layout(options).size, np.int8)
    for seat in range(options.players):
        with running("observe"):
            view.observe(game, seat, observation)
        with running("score"):
            _require(rules.score(game, seat), numbers.Real, "score must give a number")
    with running("resample_hidden"):
        view.resample_hidden(np.array([game])[0], int(game.player), int(game.steps))
    with running("winners"):
        _require(rules.winners(game), numbers.Integral, "winners must give seats as bits")
    if table := parts.whole_table:
        with running("observe_state"):
            table.observe_state(game, np.zeros(table.state_layout(options).size, np.int8))
    if parts.repeats:
        with running("fingerprint"):
            _require(parts.repeats.fingerprint(game), numbers.Integral, "fingerprint must be whole")
    return legal_actions(game, parts, options)


def legal_actions(game: Any, parts: Parts, options: Options) -> list[int]:
    actions = parts.rules.action_layout(options).size
    with running("legal_moves"):
        return _actions_of(parts.rules.legal_moves(game), actions)


def _require(value: Any, kind: type, rule: str) -> None:
    if not isinstance(value, kind):
        raise ContractError(f"{rule}, not {value!r:.40}")


def _actions_of(moves: Any, size: int) -> list[int]:
    rule = f"legal_moves must give a tuple of 1 to {MOST_KINDS} card sets"
    if not isinstance(moves, tuple) or not 0 < len(moves) <= MOST_KINDS:
        raise ContractError(f"{rule}, not {moves!r:.40}")
    for cards in moves:
        if not isinstance(cards, numbers.Integral | np.bool_) or int(cards) >> 52:
            raise ContractError(f"{rule}, each a whole number below 2**52, not {cards!r:.40}")
    actions = [52 * kind + card for kind, cards in enumerate(moves) for card in members(int(cards))]
    if actions and actions[-1] >= size:
        raise ContractError(
            f"legal_moves gives action {actions[-1]}, but action_layout has only {size}"
        )
    return actions
