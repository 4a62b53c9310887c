"""Records: how an annotated class becomes a dtype, and how arrays of them are copied."""

from typing import Annotated, Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]
Float64 = Annotated[float, np.float64]
Bool = Annotated[bool, np.bool_]

CACHE_LINE = 64


def record(fields: type) -> np.dtype[Any]:
    """Make the NumPy dtype of a game's record from a class that declares its fields.

    Args:
        fields: A subclass of `State`. Each field needs a type of a fixed size, such as `Int8`,
            `CardSet` or, for an array, `Annotated[Array, (np.int8, 52)]`.

    Returns:
        The dtype. A game's module keeps it under the name `STATE`.

    Raises:
        TypeError: A field's type has no fixed size.
    """
    members = []
    for name, hint in get_type_hints(fields, include_extras=True).items():
        if not hasattr(hint, "__metadata__"):
            raise TypeError(
                f"the field {name} of {fields.__name__} needs a fixed size, such as Int8 or CardSet"
            )
        members.append((name, np.dtype(hint.__metadata__[0])))
    # Whole cache lines go first, so that none straddles two. No padding is left inside.
    members.sort(key=lambda member: (member[1].itemsize % CACHE_LINE != 0, -member[1].alignment))
    unit = 8 if members[0][1].itemsize % CACHE_LINE else CACHE_LINE
    spare = -sum(dtype.itemsize for _, dtype in members) % unit
    if spare:  # Named, because NumPy leaves unnamed padding out of its copies.
        members.append(("padding", np.dtype((np.int8, spare))))
    return np.dtype((np.record, np.dtype(members, align=True)))


def aligned(records: Array) -> Array:
    """A copy of these records that starts on a cache line."""
    memory = np.empty(records.nbytes + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    copy = memory[start : start + records.nbytes]
    copy[:] = np.ascontiguousarray(records).view(np.uint8)
    return copy.view(records.dtype)


def taken(records: Array, rows: Array | slice = slice(None)) -> Array:
    """A copy of these rows, made as bytes, because NumPy copies records a field at a time."""
    as_bytes = np.ascontiguousarray(records).view(np.uint8).reshape(-1, records.itemsize)
    chosen = as_bytes[rows].copy() if isinstance(rows, slice) else as_bytes[rows]
    return chosen.reshape(-1).view(records.dtype)


def converted(records: Array, dtype: np.dtype[Any]) -> Array:
    """Stored records as today's, matched by field name. A field that they lack is 0."""
    fresh = np.zeros(len(records), dtype)
    for name in set(records.dtype.names or ()) - {"padding"}:
        fresh[name] = records[name]
    return fresh
