"""The values of a grid of settings: as they are typed, shown and named on a disk."""

import csv
import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from card_envs.errors import InputError


def read_values(text: str, flag: str) -> list[str]:
    """The values of `KEY=A,B,C`. One that holds a comma stands in double quotes."""
    listed = " ".join(text.partition("=")[2].split())
    row = next(csv.reader([listed], skipinitialspace=True), [])
    if not (values := [value.strip() for value in row]) or not all(values):
        raise InputError(f"a grid is written {flag} KEY=A,B,C, not {flag} {text[:60]}")
    if any(re.match(r"0\d", value) for value in values[1:]):
        raise InputError(f"commas part the values of {text[:60]}: write 0.001 and 1000")
    return values


def shown(value: Any) -> str:
    """A value as it is typed."""
    if isinstance(value, list | tuple):
        return "+".join(map(shown, value))
    return value if isinstance(value, str) else json.dumps(value)


def label_of(values: Mapping[str, Any]) -> str:
    named = (f"{key.rpartition('.')[2]}={shown(value)}" for key, value in values.items())
    return ", ".join(named) or "default"


def folder_name(values: Mapping[str, Any]) -> str:
    """The same whatever the order of the keys, and safe on any file system."""
    label = label_of(dict(sorted(values.items()))).replace(", ", "_")
    safe = re.sub(r"[^\w.=+-]", "-", label)[:100]
    return label if safe == label else f"{safe}-{hashlib.sha256(label.encode()).hexdigest()[:8]}"
