"""Notices that a pickle asks for a module of ours that is gone, and only then imports `stored`."""

import importlib
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


class OldModuleFinder(MetaPathFinder):
    """It goes last in `sys.meta_path`, so it is asked only for modules that have no file."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not fullname.startswith("card_agents."):
            return None
        old_paths = importlib.import_module("card_agents.stored.old_paths")
        spec: ModuleSpec | None = old_paths.spec_of(fullname)
        return spec
