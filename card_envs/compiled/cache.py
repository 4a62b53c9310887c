"""Numba's cache on disk, made so that no fault in it stops a program."""

import contextlib
import pickle
import zlib
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps


def keep_on_disk(dispatcher: Any) -> None:
    """What `cache=True` does. With no writable folder, the function stays uncached."""
    with contextlib.suppress(RuntimeError, OSError):
        dispatcher._cache = _HealingCache(dispatcher.py_func)


class _ChecksummedFile(IndexDataCacheFile):  # type: ignore[misc]
    """Damaged or foreign machine code would crash the process, so it is checked before it loads."""

    def save(self, key: Any, data: Any) -> None:
        content = dumps(data)
        super().save(key, (self._checksum(key, content), content))

    def load(self, key: Any) -> Any:
        if (stored := super().load(key)) is None:
            return None
        checksum, content = stored
        if self._checksum(key, content) != checksum:
            raise pickle.UnpicklingError("the cached code does not match its checksum")
        return pickle.loads(content)

    def _checksum(self, key: Any, content: bytes) -> int:
        """The key names the processor and the types of the arguments.

        Two processes that save at once may pick the same file for code with different keys.
        """
        return zlib.crc32(repr((self._version, key)).encode() + content)


class _HealingCache(FunctionCache):  # type: ignore[misc]
    """What cannot be read is compiled and written again. What cannot be written is not kept."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _ChecksummedFile(self.cache_path, self._impl.filename_base, stamp)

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
