"""Finding a training function by its name, here and on a worker that has another disk."""

import dataclasses
import importlib
import inspect
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

from card_agents.agent.imports import imported, module_in
from card_agents.suite.references import REFERENCES
from card_agents.sweeps.module_files import INSTALLED, OURS, loaded_file
from card_agents.sweeps.storage import Files, write_files
from card_agents.sweeps.user_code import UserCode
from card_envs.errors import InputError, needs_extra
from card_envs.options import unknown


@dataclasses.dataclass(frozen=True)
class Algorithm:
    name: str
    import_name: str
    folder: Path  # The working folder.
    files: Files  # The modules of that folder that importing it has loaded.
    code: UserCode

    @classmethod
    def find(cls, name: str) -> "Algorithm":
        is_reference = name in REFERENCES
        if not is_reference and not module_in(name):
            raise unknown("algorithm", name, [*REFERENCES, "module:function"])
        if (slip := name.replace(".py:", ":")) != name:
            raise InputError(f"a module's name has no .py, so write {slip}")
        import_name = f"card_agents.suite.algorithms.{name}:train" if is_reference else name
        with needs_extra("train") if is_reference else nullcontext(), redirect_stdout(sys.stderr):
            code = UserCode.of([import_name], what="algorithm")
            _check_signature(name, imported(import_name, "algorithm"))
        folder = Path.cwd()
        files = {} if is_reference else _modules_in(folder)
        return cls(name, import_name, folder, files, code)

    @contextmanager
    def loaded(self) -> Iterator[Callable[..., Any]]:
        """The function: from this machine's own files where they are the same, else from copies."""
        with nullcontext(self.folder) if self._is_here() else self._copied() as folder:
            sys.path.append(str(folder))
            try:
                importlib.invalidate_caches()
                module, name = self.import_name.split(":")
                yield getattr(importlib.import_module(module), name)
            finally:
                sys.path.remove(str(folder))

    def _is_here(self) -> bool:
        return all(
            (self.folder / name).is_file() and (self.folder / name).read_bytes() == source
            for name, source in self.files.items()
        )

    @contextmanager
    def _copied(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as scratch:
            write_files(Path(scratch), self.files)
            sys.path.insert(0, scratch)  # Before a folder that has another version.
            try:
                yield Path(scratch)
            finally:
                sys.path.remove(scratch)
                for name in _loaded_from(Path(scratch)):
                    del sys.modules[name]


def _check_signature(name: str, function: Any) -> None:
    try:
        inspect.signature(function).bind("task", "seed")
    except TypeError:
        raise InputError(f"the algorithm {name} must be a function of (task, seed)") from None


def _loaded_from(folder: Path) -> dict[str, Path]:
    """The user's own modules that are loaded from this folder, with their paths within it."""
    found = {}
    for name in list(sys.modules):
        path = loaded_file(name) or Path()
        if path.suffix == ".py" and path.is_relative_to(folder) and not name.startswith(OURS):
            within = path.relative_to(folder)
            is_by_name = within.parts[0].removesuffix(".py") == name.partition(".")[0]
            if is_by_name and not INSTALLED & set(path.parts):
                found[name] = within
    return found


def _modules_in(folder: Path) -> Files:
    paths = _loaded_from(folder).values()
    return {path.as_posix(): (folder / path).read_bytes() for path in paths}
