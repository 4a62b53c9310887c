"""Judged decisions as an Arrow table, with words in place of their numbers, and back."""

from collections.abc import Sequence

import numpy as np

from card_agents.bluffing.columns import COLUMNS, EMPTY, Column, Columns, Decisions, with_defaults
from card_envs.compiled import Array
from card_envs.errors import needs_extra

with needs_extra("analysis"):
    import pyarrow as pa
    import pyarrow.compute as pc


def as_table(decisions: Decisions, names: Sequence[str]) -> pa.Table:
    columns, agents = decisions
    return pa.table({name: _as_array(COLUMNS[name], columns[name], agents) for name in names})


def _as_array(column: Column, values: Array, agents: Sequence[str]) -> pa.Array:
    words = pa.array(list(column.words or agents), pa.string())
    if column.type in ("word", "name"):
        return words.take(values)
    if column.type == "text":
        return pa.array(values, pa.string())
    if column.type == "list":
        known = ~np.isnan(values[:, 0])
        return _lists(values[known].ravel(), known * values.shape[1], ~known)
    if column.type == "words":
        used = values != EMPTY
        return pc.binary_join(_lists(words.take(values[used]), used.sum(axis=1)), ", ")
    if column.type == "set":
        members, sizes = _members(np.maximum(values, 0))
        return pc.binary_join(_lists(words.take(members), sizes, values == EMPTY), " ")
    if column.default == EMPTY:
        return pa.array(values, mask=values == EMPTY)
    return pa.array(values, from_pandas=True)  # NaN is null.


def _lists(values: pa.Array, lengths: Array, missing: Array | None = None) -> pa.Array:
    ends = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    mask = None if missing is None else pa.array(missing)
    return pa.ListArray.from_arrays(ends, values, mask=mask)


def _members(sets: Array) -> tuple[Array, Array]:
    """The members of all sets, end to end, and how many each set has."""
    left, sizes = sets, np.bitwise_count(sets)
    lowest = np.empty((len(sets), sizes.max()), np.uint8)
    for place in range(lowest.shape[1]):
        lowest[:, place], left = np.bitwise_count((left & -left) - 1), left & left - 1
    return lowest[np.arange(lowest.shape[1]) < sizes[:, None]], sizes


def from_table(table: pa.Table) -> Decisions:
    """One part of a log. Of the columns that are lists, it can read only the sets."""
    agents, columns = pc.unique(table["agent"]).to_pylist(), Columns()
    for name, values in zip(table.column_names, table.columns, strict=True):
        if COLUMNS[name].type in ("word", "name"):
            values = pc.index_in(values, pa.array(COLUMNS[name].words or agents, pa.string()))
        elif COLUMNS[name].default == EMPTY and COLUMNS[name].type != "set":
            values = values.fill_null(EMPTY)
        is_set = COLUMNS[name].type == "set"
        columns[name] = _as_sets(values, COLUMNS[name]) if is_set else values.to_numpy()
    return Decisions(with_defaults(columns), agents)


def _as_sets(texts: pa.ChunkedArray, column: Column) -> Array:
    lists = pc.split_pattern(texts.combine_chunks(), " ")
    members = pc.index_in(pc.list_flatten(lists), pa.array(column.words, pa.string()))
    bits = pc.shift_left(pa.scalar(1), members).fill_null(0)  # An empty set is one empty word.
    sets = np.where(lists.is_null(), EMPTY, 0)
    np.add.at(sets, pc.list_parent_indices(lists).to_numpy(), bits.to_numpy())
    return sets
