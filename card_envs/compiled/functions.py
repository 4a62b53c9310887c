"""How plain Python functions become compiled rules and loops."""

import functools
import hashlib
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.extending import lower_builtin, register_jitable, type_callable

from card_envs.compiled.cache import keep_on_disk
from card_envs.compiled.digest import closed_over, digest_of
from card_envs.compiled.pipeline import LargeKernelPipeline, RulePipeline

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_RULE_OPTIONS = {"pipeline_class": RulePipeline, **_OPTIONS}


def rule(function: F) -> F:
    """Mark a function so that compiled code can call it. Numba inlines it into each caller.

    A rule cannot allocate memory, so it needs no reference counting. Called from Python, it runs
    as plain Python.

    Args:
        function: The function to mark.

    Returns:
        The same function.
    """
    return cast(F, register_jitable(forceinline=True, **_RULE_OPTIONS)(_named_apart(function)))


def routine(function: F) -> F:
    """Mark a function like `rule`, but compile it once and do not inline it.

    Use it for a long function with several callers, to save compile time.

    Args:
        function: The function to mark.

    Returns:
        The same function.
    """
    return cast(F, register_jitable(**_RULE_OPTIONS)(_named_apart(function)))


def primitive(result: Any, emit: Callable[..., Any]) -> Callable[[F], F]:
    """Give a Python function hand-written LLVM code for its compiled callers.

    `result` is a Numba type, a function from the arguments' types to one, or None for the first's.
    """

    def result_of(*kinds: Any) -> Any:
        if isinstance(result, FunctionType):
            return result(*kinds)
        return kinds[0] if result is None else result

    def register(function: F) -> F:
        # Numba binds arguments by the typer's signature, which wraps() takes from the function.
        typer = functools.wraps(function)(lambda *kinds: result_of(*kinds))
        type_callable(function)(lambda context: typer)
        lower_builtin(function, numba.types.VarArg(numba.types.Any))(emit)
        return function

    return register


def kernel(function: F) -> F:
    """Compile a loop that Python calls. It runs without the GIL, and is cached on disk.

    A kernel cannot allocate memory, so its caller must pass in every array. A kernel that is
    defined inside another function may use modules, constants and top-level rules from there.
    If it uses a rule that was also defined inside a function, it misses the cache.

    Args:
        function: The function to compile. It is compiled at its first call.

    Returns:
        The compiled function.
    """
    return cast(F, _Kernel(function, _OPTIONS))


def large_kernel(function: F) -> F:
    """A kernel with much code in its loop, whose routines take dozens of arrays."""
    return cast(F, _Kernel(function, {"pipeline_class": LargeKernelPipeline, **_OPTIONS}))


def entry_point(loop: F, *arguments: Any) -> F:
    """A kernel compiled for arguments of exactly these types, which no later call checks."""
    if numba.config.DISABLE_JIT:
        return loop
    return cast(F, cast(Any, loop).compile(tuple(map(numba.typeof, arguments))))


def namespace(name: str, /, **members: Any) -> Any:
    """A module that holds these rules and constants, so that a kernel can close over them."""
    module = ModuleType(f"{__name__}.{name}")
    vars(module).update(members)
    sys.modules[module.__name__] = module  # Numba's cache then knows it by name.
    return module


class _Kernel:
    """Waits for its first call, by when all the rules that it uses have been defined."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        self.__doc__ = function.__doc__

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._dispatcher(*arguments, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._dispatcher, name)

    @functools.cached_property
    def _dispatcher(self) -> Any:
        function = self._function
        # Numba's cache notices neither an edit in another file nor a change of bounds checking.
        digest = digest_of(function)
        function.__qualname__ = f"{function.__name__}_{digest}"
        dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **self._options)(function)
        if digest and not numba.config.DISABLE_JIT:
            keep_on_disk(dispatcher)
        return dispatcher


def _named_apart(function: F) -> F:
    """Machine code is linked by name, so the rules that one factory makes must differ in theirs."""
    if function.__closure__:
        names = [
            f"{value.__module__}.{value.__qualname__}"
            if isinstance(value, FunctionType)
            else repr(getattr(value, "__name__", value))
            for value in closed_over(function)
        ]
        function.__qualname__ += "_" + hashlib.sha256(repr(names).encode()).hexdigest()[:12]
    return function
