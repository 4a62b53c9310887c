"""A user's agents and algorithms that are given as text, in the form `module:name`."""

import importlib
import os
import re
import sys

from card_envs.errors import InputError

_IMPORT_NAME = re.compile(r"([A-Za-z_][\w.]*):[A-Za-z_]\w*")


def module_in(name: object) -> str | None:
    """The module, if this is text of the form `module:name`."""
    found = _IMPORT_NAME.fullmatch(name) if isinstance(name, str) else None
    return found[1] if found else None


def import_name_of(thing: object) -> str | None:
    """The `module:name` under which another process finds this class or function, if any."""
    module, name = getattr(thing, "__module__", ""), getattr(thing, "__qualname__", "")
    found = getattr(sys.modules.get(module), name, None) if name else None
    is_there = module != "__main__" and found is not None and found is thing
    return f"{module}:{name}" if is_there else None


def imported(text: str, what: str = "agent") -> object:
    """What `module:name` names. The module may lie in the working folder."""
    module_name, name = text.split(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # For good, since the agent may import more when it plays.
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise  # It is there, and one of its own imports has failed.
        raise InputError(f"cannot import the {what} {text}: {error}") from error
    if not hasattr(module, name):
        raise InputError(f"the module {module_name} has no function, class or agent {name!r}")
    return getattr(module, name)
