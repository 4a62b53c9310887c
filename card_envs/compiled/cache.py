"""Numba's cache on disk, made so that no fault in it stops a program."""

import contextlib
import pickle
import zlib
from pathlib import Path
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.serialize import dumps


def keep_on_disk(dispatcher: Any) -> None:
    """What `cache=True` does. With no writable folder, the function stays uncached."""
    with contextlib.suppress(RuntimeError, OSError):
        dispatcher._cache = _HealingCache(dispatcher.py_func)


class _Checksummed(CompileResultCacheImpl):  # type: ignore[misc]
    """Damaged machine code would crash the process, so it is checked before LLVM sees it."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        content = dumps(super().reduce(compiled))
        return zlib.crc32(content), content

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, content = stored
        if zlib.crc32(content) != checksum:
            raise pickle.UnpicklingError("the cached code does not match its checksum")
        return super().rebuild(context, pickle.loads(content))


class _HealingCache(FunctionCache):  # type: ignore[misc]
    """What cannot be read is compiled and written again. What cannot be written is not kept."""

    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # A damaged pickle may raise anything.
            self._discard()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except Exception:
            # The index is written first, and may now name an older file with other code.
            self._discard()

    def _discard(self) -> None:
        with contextlib.suppress(OSError):
            for path in Path(self.cache_path).glob("*.nb[ic]"):
                if path.name.startswith(f"{self._impl.filename_base}."):
                    path.unlink(missing_ok=True)
