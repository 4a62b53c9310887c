"""A digest of all that goes into a kernel's machine code, whichever package it comes from.

It follows the names that the code uses: functions, attributes of modules, and the constants that
Numba freezes. So an edit anywhere gives a kernel a new name in the cache on disk. A kernel that
uses a value of any other kind has no digest, and is compiled in each process.
"""

import contextlib
import functools
import hashlib
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import Enum, EnumType
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FunctionType, MethodDescriptorType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.typing.templates import builtin_registry

_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy"}
# All that there is to one of these stands in its repr.
_CONSTANTS = (bool, int, float, complex, str, bytes, range, type(None), type(...), np.dtype)


def digest_of(function: Callable[..., Any]) -> str | None:
    """None if the function uses a value of which we could not tell that it has changed."""
    walk = _Walk()
    walk.add(bool(numba.config.BOUNDSCHECK))
    walk.visit(function, ())
    return walk.digest.hexdigest()[:16] if walk.is_complete else None


def words_in(*functions: Callable[..., Any]) -> set[str]:
    """Each name and each string in these functions, and in all that they call."""
    walk = _Walk()
    walk.visit(functions, ())
    return walk.words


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
        self.is_complete = True
        self.words: set[str] = set()
        self._seen: set[tuple[int, str]] = set()
        # What `numba.extending.overload` compiles in place of a function, by that function's id.
        self._overloads: dict[int, list[Any]] = defaultdict(list)
        for value, kind in builtin_registry.globals:
            for template in getattr(kind, "templates", ()):
                self._overloads[id(value)].append(getattr(template, "_overload_func", None))
        # The same for `overload_method` and `overload_attribute`, by the attribute's name.
        self._attributes: dict[str, list[Any]] = defaultdict(list)
        for template in builtin_registry.attributes:
            overload = getattr(template, "_overload_func", None)
            if overload and not is_library(overload.__module__):
                self._attributes[template._attr].append(overload)

    def add(self, *values: Any) -> None:
        self.digest.update(repr(values).encode())

    def visit(self, value: Any, names: tuple[str, ...]) -> None:
        """`names` are those that the code at hand may look up in a module or a class."""
        if isinstance(value, np.ndarray | np.generic):
            self.add(value.dtype, value.shape, value.flags.f_contiguous)
            self.digest.update(value.tobytes())
        elif isinstance(value, Enum):
            self.add(value.name)
            self.visit(value.value, names)
        elif isinstance(value, _CONSTANTS):
            self.add(value)
            if isinstance(value, str):
                self.words.add(value)
        elif isinstance(value, numba.types.Type):
            self.add(type(value).__name__, str(value))
        elif isinstance(value, slice):
            self.visit((slice, value.start, value.stop, value.step), names)
        elif isinstance(value, tuple | list):
            self.add(len(value), getattr(value, "_fields", None))
            for each in value:
                self.visit(each, names)
        elif isinstance(value, dict):
            self.visit((dict, *value.items()), names)
        elif isinstance(value, set | frozenset):
            self.visit((set, *sorted(value, key=repr)), names)
        elif isinstance(value, ModuleType | type):
            self._visit_holder(value, names)
        elif isinstance(value, FunctionType):
            self._visit_function(value)
        elif hasattr(value, "__wrapped__"):
            self._visit_decorated(value, names)
        elif isinstance(value, BuiltinFunctionType | MethodDescriptorType | np.ufunc):
            self.add(getattr(value, "__module__", None), value.__name__)
        else:
            self.is_complete = False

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
        if isinstance(holder, EnumType):
            self.visit(list(holder), names)
        for name in names:
            if name in getattr(holder, "_fields", ()) or not hasattr(holder, name):
                continue
            inner = getattr(holder, name)
            if self._is_new(holder, name):
                self.visit(inner, names)
            elif isinstance(inner, ModuleType | type):
                # A package's module may be asked for other names than before.
                self.visit(inner, tuple(each for each in names if each != name))

    def _visit_decorated(self, decorated: Any, names: tuple[str, ...]) -> None:
        """Numba's own decorators hold options, and may be given types."""
        self.visit(getattr(decorated, "targetoptions", None), names)
        self.visit(getattr(decorated, "locals", None), names)
        if not getattr(decorated, "_can_compile", True):
            self.add(decorated.nopython_signatures)
        if getattr(decorated, "_frozen", False):  # A `numba.vectorize` with signatures.
            self.add(decorated.types)
        self.visit(decorated.__wrapped__, names)

    def _visit_function(self, function: FunctionType) -> None:
        self.add(function.__module__, function.__name__)
        if is_library(function.__module__ or "") or not self._is_new(function):
            return
        # The bytecode is what will be compiled. The file adds the LLVM code beside a primitive.
        self.digest.update(_file_digest(function.__code__.co_filename))
        names = tuple(dict.fromkeys(self._read(function.__code__)))
        used = [function.__globals__[name] for name in names if name in function.__globals__]
        used += [overload for name in names for overload in self._attributes.get(name, ())]
        defaults = function.__defaults__, function.__kwdefaults__
        for value in (*used, *closed_over(function), *defaults, *self._overloads[id(function)]):
            self.visit(value, names)

    def _read(self, code: CodeType) -> Iterator[str]:
        """Add the bytecode, and yield the names that it uses."""
        self.add(code.co_code, code.co_names)
        self.words.update(code.co_names)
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
