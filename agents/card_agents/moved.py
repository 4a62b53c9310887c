"""Modules that have moved, under the names that pickles of version 1 hold.

A pickled one-seat environment holds its opponents, and so the paths of their classes.
"""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_TABLES = ("go_fish", "fan_tan", "fifty_two")
_REFERENCE_PLAYERS = ("adaptive", "bluffer", "equilibrium", "loose", "never_bluff", "tight")
# A package that is gone has no new name. All names are within card_agents.
_MOVED: dict[str, str | None] = {
    "players": None,
    "players.anywhere": "anywhere",
    "players._loop_guard": "loop_guard",
    **{f"players.{game}": None for game in _TABLES},
    **{f"players.{game}.heuristic": f"games.{game}.heuristic" for game in _TABLES},
    **{f"players.{game}.search": f"games.{game}.search" for game in _TABLES},
    **{f"players.fifty_two.{name}": f"games.fifty_two.{name}" for name in _REFERENCE_PLAYERS},
    "players.fifty_two._odds": "games.fifty_two.ranges",
    "bluffing.opponents": "games.fifty_two.reference",
    "bluffing.tabular": "games.fifty_two.tabular",
    "learning.features": "networks.features",
    "learning.network": "networks.actors",
    "learning.players": "networks.players",
}
_PREFIX = "card_agents."


class _MovedModules(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        name = fullname.removeprefix(_PREFIX)
        if name == fullname or name not in _MOVED:
            return None
        return ModuleSpec(fullname, self, is_package=_MOVED[name] is None)

    def exec_module(self, module: ModuleType) -> None:
        if new_name := _MOVED[module.__name__.removeprefix(_PREFIX)]:
            sys.modules[module.__name__] = importlib.import_module(_PREFIX + new_name)


def keep_old_paths() -> None:
    sys.meta_path.append(_MovedModules())
