"""What the rules are made of: compiled functions, records, chance, and every line of LLVM."""

from card_envs.compiled.functions import entry_point, kernel, namespace, routine, rule
from card_envs.compiled.records import (
    Array,
    Bool,
    Float64,
    Int8,
    Int16,
    Int32,
    Int64,
    aligned,
    record,
)

__all__ = [
    "Array",
    "Bool",
    "Float64",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "aligned",
    "entry_point",
    "kernel",
    "namespace",
    "record",
    "routine",
    "rule",
]
