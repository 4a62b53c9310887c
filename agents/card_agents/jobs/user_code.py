"""Digests of the user's files that a job ran or read, so that a result cannot outlive them.

Python tells an audit hook of each module that it runs and each file that it opens. The digest is
taken at that moment, so a file that is edited during a job does not pass for the one that ran.
"""

import dataclasses
import functools
import hashlib
import os
import re
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from card_agents.agent.imports import imported, module_in
from card_agents.jobs.module_files import (
    OURS,
    absolute,
    digest,
    find_module,
    loaded_file,
    owner_of,
)
from card_agents.runs.run import CONFIG_FILE
from card_envs.games import OUR_GAMES, Game

# By a module's name, or a data file's path: its `file` and its `sha256`.
Sources = dict[str, dict[str, str]]

# These formats are read by compiled code, which tells no hook. So their names are looked for.
_UNHEARD = {".safetensors", ".onnx"}
_MODELS = {".zip", ".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib", ".npy", ".npz", *_UNHEARD}
_SETTINGS = {".json", ".toml", ".yaml", ".yml"}
_NAMED_MODEL = re.compile(rb"""["']([^"'\n]{1,500}\.(?:safetensors|onnx))["']""")
_CACHES = {".pyc", ".nbi", ".nbc"}

# What this process has seen so far. A module runs only once, so its later jobs need this too.
_digests: dict[Path, str] = {}
_needs = defaultdict[Path, set[Path]](set)  # The files that a module's work has run or read.
_outputs: set[Path] = set()
_watches: list["_Watch"] = []
_in_hook = threading.local()


@dataclasses.dataclass(frozen=True)
class UserCode:
    """The user's modules that a job names: its agents', its algorithm's and its game's."""

    modules: tuple[str, ...] = ()
    folder: Path = dataclasses.field(default_factory=Path.cwd)

    @classmethod
    def of(cls, names: Iterable[Any], game: Game | None = None, what: str = "agent") -> "UserCode":
        """Imports those of the names that are a `module:name`."""
        modules = _modules_of(game) if game else []
        for name in names:
            if (module := module_in(name)) and not _is_ours(name):
                modules.append(module)
                with cls((module,)).watched():
                    imported(name, what)
        return cls(tuple(dict.fromkeys(modules)))

    def __or__(self, other: "UserCode") -> "UserCode":
        return UserCode(tuple(dict.fromkeys(self.modules + other.modules)), self.folder)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Note the files that this block runs or reads."""
        if not self.modules:
            yield
            return
        _install_hook()
        for path in self._loaded().keys() - _digests.keys():
            _digests[path] = digest(path)
        _watches.append(watch := _Watch(self, time.time_ns()))
        try:
            yield
        finally:
            _watches.remove(watch)
            watch.settle()

    def sources(self) -> Sources:
        """The files that the modules have needed so far. Call it while they are loaded."""
        if not self.modules:
            return {}
        for watch in _watches:
            watch.settle()
        loaded, found = self._loaded(), set[Path]()
        waiting = [path for path, name in loaded.items() if name in self.modules]
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                waiting += [*_needs[path], *_named_in(path, loaded)]
        sources = {}
        for path in sorted(found - (_outputs - loaded.keys())):
            file = path.relative_to(self.folder) if path.is_relative_to(self.folder) else path
            entry = {"file": file.as_posix(), "sha256": _digests.get(path) or digest(path)}
            sources[loaded.get(path, entry["file"])] = entry
        return sources

    def _loaded(self) -> dict[Path, str]:
        """The name of each loaded module of the user's, by its file."""
        files = ((name, loaded_file(name)) for name in list(sys.modules) if name[:2] != "__")
        return {path: name for name, path in files if path and self._is_users(path)}

    def _is_users(self, path: Path) -> bool:
        """No library's file is, but a package that the user has named may be installed too."""
        owner = owner_of(path)
        return owner is None or any(owner == each.partition(".")[0] for each in self.modules)

    def _is_input(self, path: Path) -> bool:
        """A model, a run, settings, or a file beside the user's code. The rest is libraries'."""
        if path.suffix in _CACHES or not self._is_users(path):
            return False
        homes = [self.folder, *(file.parent for file in map(loaded_file, self.modules) if file)]
        # Settings count anywhere but in a hidden folder, where libraries keep theirs.
        if path.suffix in _SETTINGS:
            homes.append(Path(path.anchor))
        within = [path.relative_to(home).parts for home in homes if path.is_relative_to(home)]
        is_near = any(all(part[0] != "." and part != "__pycache__" for part in p) for p in within)
        return is_near or path.suffix in _MODELS or path.name == CONFIG_FILE


@dataclasses.dataclass(eq=False)
class _Watch:
    code: UserCode
    start: int  # In nanoseconds.
    ran: set[Path] = dataclasses.field(default_factory=set)
    read: set[Path] = dataclasses.field(default_factory=set)

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            path = absolute(arguments[0].co_filename)
            if path.is_file() and self.code._is_users(path):
                self.ran.add(path)
                _digests[path] = digest(path)
                for name in map(os.fsdecode, _NAMED_MODEL.findall(path.read_bytes())):
                    for model in (self.code.folder / name, path.parent / name):
                        self._note_reading(absolute(model))
        elif event == "os.rename":
            _outputs.add(absolute(arguments[1]))
        elif arguments[2] & (os.O_WRONLY | os.O_RDWR):
            _outputs.add(absolute(arguments[0]))
        else:
            self._note_reading(absolute(arguments[0]))

    def _note_reading(self, path: Path) -> None:
        if not (self.code._is_input(path) and path.is_file()):
            return
        if self._has_written(path):
            _outputs.add(path)
        elif path not in _outputs and not (path.suffix == ".py" and path in _digests):
            self.read.add(path)
            _digests[path] = digest(path)

    def _has_written(self, path: Path) -> bool:
        """Compiled code, such as `torch.save`, writes without telling a hook.

        A file that came from another machine may be dated in the future.
        """
        return path.is_file() and self.start < path.stat().st_mtime_ns <= time.time_ns()

    def settle(self) -> None:
        for path in self.ran:  # Any of them may have read a file for a later job to use.
            _needs[path] |= {each for each in self.read if each.suffix != ".py"}
        for file in filter(None, map(loaded_file, self.code.modules)):
            _needs[file] |= self.ran | self.read
            named = (path for path in _needs[file] if path.suffix in _UNHEARD)
            _outputs.update(filter(self._has_written, named))


@functools.cache
def _install_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("exec", "open", "os.rename") and _watches and not vars(_in_hook):
            _in_hook.busy = True  # To take a digest opens a file too.
            try:
                with suppress(OSError, TypeError, ValueError):  # Such as a descriptor for a path.
                    _watches[-1].note(event, arguments)
            finally:
                del _in_hook.busy

    sys.addaudithook(hook)


def changed_files(sources: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Those that are no longer as they were. A module is looked for as an import would."""
    changed = []
    for name, then in sources.items():
        file = (name != then["file"] and find_module(name)) or absolute(then["file"])
        if digest(file) != then["sha256"]:
            changed.append(then["file"])
    return changed


def digest_of_game(game: Game) -> str | None:
    """Of the packages of a game that is not ours. Unlike `sources`, it is known before a job."""
    files: list[Path] = []
    for top in sorted({module.partition(".")[0] for module in _modules_of(game)}):
        if file := loaded_file(top):
            files += sorted(file.parent.rglob("*.py")) if file.stem == "__init__" else [file]
    return hashlib.sha256("".join(map(digest, files)).encode()).hexdigest() if files else None


def _modules_of(game: Game) -> list[str]:
    if game in OUR_GAMES:
        return []
    parts = game.options_class, game.parts.rules.play
    modules = [each.module for each in metadata.entry_points(group="card_envs.games")]
    modules += [part.__module__ for part in parts]
    return [module for module in modules if not _is_ours(module)]


def _is_ours(name: str) -> bool:
    return re.split("[.:]", name)[0] in OURS


def _named_in(path: Path, loaded: Mapping[Path, str]) -> list[Path]:
    """A module's packages, and the modules that its text names, or all if it computes names.

    No hook hears the import of a module that is already loaded, as for another algorithm.
    """
    if path not in loaded or not path.is_file():
        return []
    words = set(re.findall(rb"[\w\x80-\xff]+", path.read_bytes()))
    if words & {b"import_module", b"__import__"}:
        return list(loaded)
    return [
        file
        for file, name in loaded.items()
        if name.rpartition(".")[2].encode() in words or loaded[path].startswith(f"{name}.")
    ]
