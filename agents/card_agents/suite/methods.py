"""An algorithm with its settings, as the tables name it."""

import inspect
import itertools
import json
import math
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from card_agents.agent.imports import import_name_of, imported, module_in
from card_agents.jobs.grids import folder_name, read_values, shown
from card_agents.jobs.user_code import UserCode
from card_agents.runs.fast_ppo_settings import FastPPO
from card_envs.errors import InputError, InputTypeError, needs_extra
from card_envs.options import unknown

OURS = {
    "fast_ppo": "fast_ppo:train",
    "fast_ppo_memory": "fast_ppo:with_memory",
    "ppo": "ppo:train",
    "dqn": "dqn:train",
    "recurrent_ppo": "recurrent_ppo:train",
}
MOST_METHODS, _LONGEST_NAME = 100, 40
_WORDS = {"true": True, "false": False, "none": None}
Algorithm = str | Callable[..., Any]


class Method(NamedTuple):
    algorithm: str
    settings: Mapping[str, Any] = {}
    function: Callable[..., Any] | None = None  # One that has no name to be imported by.
    name: str = ""  # The user's, which a report shows in place of the label.

    @property
    def label(self) -> str:
        return _with_settings(self.algorithm, self.settings)

    @property
    def folder(self) -> str:
        name = re.sub(r"[^\w.]", "-", self.algorithm)
        return f"{name}+{folder_name(self.settings)}" if self.settings else name

    @property
    def file(self) -> Path:
        """Of one of our own algorithms."""
        return Path(__file__).with_name("algorithms") / f"{OURS[self.algorithm].split(':')[0]}.py"

    def load(self) -> Any:
        if self.function:
            return self.function
        if self.algorithm in OURS:
            return imported(f"card_agents.suite.algorithms.{OURS[self.algorithm]}")
        return imported(self.algorithm, "algorithm")

    def checked_code(self) -> UserCode:
        """Import the algorithm, and refuse it unless it takes a task, a seed and its settings."""
        is_ours = self.algorithm in OURS
        with needs_extra("train") if is_ours else nullcontext(), redirect_stdout(sys.stderr):
            code = UserCode.of([] if self.function else [self.algorithm], what="algorithm")
            function = self.load()
        try:
            inspect.signature(function).bind("task", "seed", **self.settings)
        except TypeError as error:
            takes = ", ".join(["task", "seed", *self.settings])
            raise InputError(
                f"the algorithm {self.algorithm} must be a function of ({takes}): {error}"
            ) from None
        if self.algorithm in ("fast_ppo", "fast_ppo_memory"):
            FastPPO.read(self.settings)
        return code


def _with_settings(name: str, settings: Mapping[str, Any]) -> str:
    return ",".join([name, *(f"{key}={shown(value)}" for key, value in sorted(settings.items()))])


def read_grid(typed: Sequence[str]) -> dict[str, list[Any]]:
    """The values of each `KEY=A,B,C`."""
    grid: dict[str, list[Any]] = {}
    for text in typed:
        values = map(_read_value, read_values(text, "--set"))
        grid.setdefault(text.partition("=")[0].strip(), []).extend(values)
    return grid


def _read_value(text: str) -> Any:
    """A number, true, false or none. Anything else is text."""
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return _WORDS.get(text.lower(), None if text == "null" else text)


def methods_of(algorithms: Sequence[Algorithm], grid: Mapping[str, Any]) -> list[Method]:
    """Each algorithm with each combination of the grid's values."""
    lists = {k: list(v) if isinstance(v, list | tuple) else [v] for k, v in grid.items()}
    if grid and not algorithms:
        raise InputError("settings are for an algorithm, so name one")
    count = math.prod(map(len, lists.values())) * len(algorithms)
    if algorithms and not 1 <= count <= MOST_METHODS:
        raise InputError(
            f"give 1 to {MOST_METHODS} combinations of an algorithm and settings, not {count:,}"
        )
    methods: dict[str, Method] = {}
    for plain in map(_read, algorithms):
        if twice := plain.settings.keys() & lists:
            raise InputError(f"{plain.label} has its own {min(twice)}, so the grid cannot set it")
        for values in itertools.product(*lists.values()):
            settings = dict(zip(lists, values, strict=True)) | dict(plain.settings)
            varied = {key: settings[key] for key in lists if len(lists[key]) > 1}
            name = plain.name and _with_settings(plain.name, varied)
            method = plain._replace(settings=_checked(settings), name=name)
            first = methods.setdefault(method.label, method)
            if first.function is not method.function:
                raise InputError(f"two functions have the name {method.algorithm}")
            if first.name != method.name:
                raise InputError(f"{method.label} is given twice, with different names")
    names = [method.name or method.label for method in methods.values()]
    if shared := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two algorithms have the name {shared[0]}")
    return list(methods.values())


def _read(algorithm: Algorithm) -> Method:
    if callable(algorithm):
        if name := import_name_of(algorithm):
            return Method(name)
        own = getattr(algorithm, "__name__", "function").strip("<>")
        return Method(f"my_{own}" if own in OURS else own, function=algorithm)
    if not isinstance(algorithm, str):
        raise InputTypeError(f"an algorithm is a function or its name, not {algorithm!r:.60}")
    head, *typed = (part.strip() for part in algorithm.split(","))
    name, is_named, function = (part.strip() for part in head.rpartition("="))
    if not _is_algorithm(function):
        if any(_is_algorithm(part.rpartition("=")[2].strip()) for part in typed if "=" in part):
            raise InputError(f"an algorithm's name has no comma, unlike that in {algorithm[:80]}")
        raise unknown("algorithm", head, [*OURS, "module:function"])
    if (corrected := function.replace(".py:", ":")) != function:
        raise InputError(f"a module's name has no .py, so write {corrected}")
    if is_named:
        _check_name(name)
    pairs = [[part.strip() for part in each.split("=", 1)] for each in typed]
    if not all(len(pair) == 2 and all(pair) for pair in pairs) or len(dict(pairs)) < len(pairs):
        raise InputError(
            f"an algorithm's own settings have one value each, as in {function},rate=0.01, and "
            f"not {algorithm[:80]}: give a grid with --set"
        )
    return Method(function, {key: _read_value(text) for key, text in pairs}, name=name)


def _is_algorithm(text: str) -> bool:
    return text in OURS or bool(module_in(text))


def _check_name(name: str) -> None:
    # LaTeX would take a row's first [ or * for a command.
    if not (name[:1].isalnum() and name.isprintable() and len(name) <= _LONGEST_NAME):
        raise InputError(
            f"an algorithm's name starts with a letter or a digit, and has up to {_LONGEST_NAME} "
            f"characters, unlike {name!r:.60}"
        )
    if name in OURS:
        raise InputError(f"{name} is the name of one of our algorithms, so choose another")


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    """They are stored as JSON, and stand in the tables."""
    for key, value in settings.items():
        if not isinstance(key, str) or not key.isidentifier():
            raise InputError(f"a setting's name is that of a Python argument, not {key!r:.60}")
        try:
            text = json.dumps(value, allow_nan=False)
        except (TypeError, ValueError):
            text = ""
        if not 0 < len(text) <= 100 or not shown(value).isprintable():
            raise InputError(
                f"the setting {key} must be a finite number, True, False, None or a short text, "
                f"not {value!r:.60}"
            )
    return settings
