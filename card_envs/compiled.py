"""How plain Python functions and classes become compiled rules, loops and records."""

import functools
import hashlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba.extending import lower_builtin, register_jitable, type_callable
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

Array = NDArray[Any]
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]
Float64 = Annotated[float, np.float64]
Bool = Annotated[bool, np.bool_]

_LINE = 64
_OWN_IMPORT = re.compile(rb"^from (card_\w+[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def record(fields: type) -> np.dtype[Any]:
    """The dtype of a class whose fields are annotated as `Annotated[type, dtype]`."""
    hints = get_type_hints(fields, include_extras=True)
    members = [(name, np.dtype(hint.__metadata__[0])) for name, hint in hints.items()]
    # Whole cache lines go first, so that none straddles two. No padding is left inside.
    members.sort(key=lambda member: (member[1].itemsize % _LINE != 0, -member[1].alignment))
    unit = 8 if members[0][1].itemsize % _LINE else _LINE
    spare = -sum(dtype.itemsize for _, dtype in members) % unit
    if spare:  # Named, because NumPy leaves unnamed padding out of its copies.
        members.append(("padding", np.dtype((np.int8, spare))))
    return np.dtype((np.record, np.dtype(members, align=True)))


def aligned(records: Array) -> Array:
    """A copy of these records that starts on a cache line."""
    memory = np.empty(records.nbytes + _LINE, np.uint8)
    start = -memory.ctypes.data % _LINE
    copy = memory[start : start + records.nbytes].view(records.dtype)
    copy[:] = records
    return copy


def rule(function: F) -> F:
    """Inline a function into compiled callers. Called from Python, it stays plain Python.

    A rule cannot allocate, which spares it all reference counting.
    """
    return cast(F, register_jitable(forceinline=True, _nrt=False, error_model="numpy")(function))


def routine(function: F) -> F:
    """A rule that is compiled once and called, for long ones with several callers."""
    return cast(F, register_jitable(_nrt=False, error_model="numpy")(function))


def primitive(result: Any, emit: Callable[..., Any]) -> Callable[[F], F]:
    """Give a Python function hand-written LLVM code for its compiled callers."""

    def register(function: F) -> F:
        # Numba binds arguments by the typer's signature, which wraps() takes from the function.
        typer = functools.wraps(function)(lambda *arguments: result)
        type_callable(function)(lambda context: typer)
        lower_builtin(function, numba.types.VarArg(numba.types.Any))(emit)
        return function

    return register


def kernel(function: F) -> F:
    """Compile a loop that Python calls, without the GIL, and keep it on disk.

    A loop made by a factory may close over modules and constants, but not over functions:
    those miss the cache. Like a rule it cannot allocate, so its caller hands it its arrays.
    """
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    modules = [cell.__name__ for cell in cells if isinstance(cell, ModuleType)]
    # Numba's cache notices neither an edit in another file nor a change of bounds checking.
    function.__qualname__ = f"{function.__name__}_{_digest([function.__module__, *modules])}"
    options = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder is writable.
        return cast(F, numba.njit(**options)(function))


def entry_point(loop: F, *arguments: Any) -> F:
    """A kernel compiled for arguments of exactly these types, which no later call checks."""
    if numba.config.DISABLE_JIT:
        return loop
    return cast(F, cast(Any, loop).compile(tuple(map(numba.typeof, arguments))))


def _digest(roots: list[str]) -> str:
    """A digest of these modules' sources and of all of ours that they import."""
    sources: dict[str, bytes] = {}
    pending = list(roots)
    while pending:
        name = pending.pop()
        path = getattr(sys.modules.get(name), "__file__", None)
        if name in sources or path is None:
            continue
        sources[name] = Path(path).read_bytes() if Path(path).is_file() else b""
        for package, members in _OWN_IMPORT.findall(sources[name]):
            if not hasattr(sys.modules.get(package.decode()), "__path__"):
                pending.append(package.decode())
            pending += [(package + b"." + word).decode() for word in re.findall(rb"\w+", members)]
    contents = repr((roots, sorted(sources.items()), bool(numba.config.BOUNDSCHECK)))
    return hashlib.sha256(contents.encode()).hexdigest()[:16]
