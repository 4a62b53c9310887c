"""A digest of all that goes into a kernel's machine code, whichever package it comes from.

It follows the names that the code uses: functions, attributes of modules, and the constants that
Numba freezes. So an edit anywhere gives a kernel a new name in the cache on disk.
"""

import contextlib
import functools
import hashlib
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.typing.templates import builtin_registry

_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy"}
_CONSTANTS = (bool, int, float, complex, str, bytes, type(None), np.generic, np.dtype, Enum)


def digest_of(function: Callable[..., Any]) -> str:
    walk = _Walk()
    walk.add(bool(numba.config.BOUNDSCHECK))
    walk.visit(function, ())
    return walk.digest.hexdigest()[:16]


def closed_over(function: Callable[..., Any]) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # The factory has yet to define it.
            yield cell.cell_contents


def is_compiled(function: Any) -> bool:
    """Whether compiled code can call it."""
    registered = any(value is function for value, _ in builtin_registry.globals)
    return registered or numba.extending.is_jitted(function)


class _Walk:
    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self._seen: set[tuple[int, str]] = set()
        # What `numba.extending.overload` compiles in place of a function, by that function's id.
        self._overloads: dict[int, list[Any]] = defaultdict(list)
        for value, kind in builtin_registry.globals:
            for template in getattr(kind, "templates", ()):
                self._overloads[id(value)].append(getattr(template, "_overload_func", None))

    def add(self, *values: Any) -> None:
        self.digest.update(repr(values).encode())

    def visit(self, value: Any, names: tuple[str, ...]) -> None:
        """`names` are those that the code at hand may look up in a module or a class."""
        if isinstance(value, np.ndarray):
            self.add(value.dtype, value.shape)
            self.digest.update(value.tobytes())
        elif isinstance(value, _CONSTANTS):
            self.add(value)
        elif isinstance(value, tuple | list):
            self.add(len(value), getattr(value, "_fields", None))
            for each in value:
                self.visit(each, names)
        elif isinstance(value, frozenset):
            self.add(sorted(map(repr, value)))
        elif isinstance(value, ModuleType | type):
            self._visit_holder(value, names)
        elif isinstance(value, FunctionType):
            self._visit_function(value)
        elif hasattr(value, "__wrapped__"):  # Numba's own decorators.
            self.add(getattr(value, "targetoptions", {}).get("fastmath"))
            self.visit(value.__wrapped__, names)
        else:
            self.add(getattr(value, "__name__", None))

    def _is_new(self, holder: Any, name: str = "") -> bool:
        is_new = (id(holder), name) not in self._seen
        self._seen.add((id(holder), name))
        return is_new

    def _visit_holder(self, holder: ModuleType | type, names: tuple[str, ...]) -> None:
        self.add(holder.__name__)
        if is_library(holder.__module__ if isinstance(holder, type) else holder.__name__):
            return
        self.add(getattr(holder, "_fields", None))
        self.visit(tuple(getattr(holder, "_field_defaults", {}).values()), names)
        for name in names:
            if name in vars(holder) and self._is_new(holder, name):
                self.visit(vars(holder)[name], names)
            elif isinstance(inner := vars(holder).get(name), ModuleType):
                # A package's module may be asked for other names than before.
                self.visit(inner, tuple(each for each in names if each != name))

    def _visit_function(self, function: FunctionType) -> None:
        self.add(function.__module__, function.__name__)
        if is_library(function.__module__ or "") or not self._is_new(function):
            return
        # The bytecode is what will be compiled. The file adds the LLVM code beside a primitive.
        self.digest.update(_file_digest(function.__code__.co_filename))
        names = tuple(dict.fromkeys(self._read(function.__code__)))
        used = [function.__globals__[name] for name in names if name in function.__globals__]
        others = *closed_over(function), function.__defaults__, *self._overloads[id(function)]
        for value in (*used, *others):
            self.visit(value, names)

    def _read(self, code: CodeType) -> Iterator[str]:
        """Add the bytecode, and yield the names that it uses."""
        self.add(code.co_code, code.co_names)
        yield from code.co_names
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from self._read(constant)
            else:
                self.visit(constant, ())


def is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


@functools.cache
def _file_digest(name: str) -> bytes:
    """Of a source file and, for one of this folder, of the emitters that it shares."""
    path = Path(name)
    files = sorted(path.parent.glob("*.py")) if path.parent == Path(__file__).parent else [path]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.is_file())).digest()
