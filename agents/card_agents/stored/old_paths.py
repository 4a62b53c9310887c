"""The one table of the classes and functions that earlier releases' pickles name.

A pickled one-seat environment holds its opponents, and so the paths of their classes. Each module
that has gone is made again here, with just those names.
"""

import pkgutil
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

_REFERENCE = "games.fifty_two.reference_opponents"
_WRAPPERS = {
    "RandomPlayer": "agent.wrappers:RandomAgent",
    "FunctionPlayer": "agent.wrappers:FunctionAgent",
    "ObjectPlayer": "agent.wrappers:ObjectAgent",
    "ModelPlayer": "stored.pickled_agents:PickledModelAgent",
}
_ACTORS = {name: f"networks.policy.actors:{name}" for name in ("CardActor", "MlpActor")}
# Each had a module of its own, with a class `Player`.
_PLAYERS = {
    "go_fish.heuristic": "games.go_fish.heuristic_agent:GoFishHeuristic",
    "go_fish.search": "games.go_fish.search_agent:GoFishSearch",
    "fan_tan.heuristic": "games.fan_tan.heuristic_agent:FanTanHeuristic",
    "fan_tan.search": "games.fan_tan.search_agent:FanTanSearch",
    "fifty_two.heuristic": "games.fifty_two.heuristic_agent:FiftyTwoHeuristic",
    "fifty_two.search": "games.fifty_two.search_agent:FiftyTwoSearch",
    "fifty_two.adaptive": "games.fifty_two.adaptive_agent:Adaptive",
    "fifty_two.bluffer": f"{_REFERENCE}:Bluffer",
    "fifty_two.loose": f"{_REFERENCE}:Loose",
    "fifty_two.never_bluff": f"{_REFERENCE}:NeverBluff",
    "fifty_two.tight": f"{_REFERENCE}:Tight",
}
# Old module: old name: today's `module:name`. All lie within card_agents.
OLD_PATHS: dict[str, dict[str, str]] = {
    # The first release.
    **{f"players.{module}": {"Player": new} for module, new in _PLAYERS.items()},
    "players.anywhere": _WRAPPERS,
    "players._loop_guard": {"LoopGuard": "agent.loop_guard:LoopGuard"},
    "players.fifty_two._odds": {"Chart": "games.fifty_two.ranges:Chart"},
    "players.fifty_two.equilibrium": {"Player": "stored.pickled_agents:OneHandEquilibrium"},
    "bluffing.opponents": {"Dials": f"{_REFERENCE}:Dials"},
    "bluffing.tabular": {"TablePolicy": "games.fifty_two.tabular:TablePolicy"},
    "learning.features": {"Features": "networks.policy.features:Features"},
    "learning.network": _ACTORS,
    "learning.players": {"NetworkPlayer": "networks.policy.agent:ActorAgent"},
    # The second release.
    **{f"games.{module}": {"Player": new} for module, new in _PLAYERS.items()},
    "anywhere": _WRAPPERS,
    "loop_guard": {"LoopGuard": "agent.loop_guard:LoopGuard"},
    "on_features": {
        "OnFeatures": "stored.pickled_agents:PickledOnFeatures",
        "reading_features": "agent.raw_games:reading_features",
    },
    "turn": {
        "Setting": "agent.turn:Setting",
        "Turn": "agent.turn:Turn",
        "Slots": "agent.slots:Slots",
        "_Seats": "agent.slots:_Seats",
    },
    "networks.features": {"Features": "networks.policy.features:Features"},
    "networks.actors": _ACTORS,
    "bluffing.exploit": {"SelfPlayer": "bluffing.right_play.self_play:SelfPlayAgent"},
    "networks.players": {"NetworkPlayer": "networks.policy.agent:ActorAgent"},
    "games.fifty_two.reference": {"Dials": f"{_REFERENCE}:Dials"},
    "games.fifty_two.equilibrium": {"Player": "stored.pickled_agents:PickledEquilibrium"},
    "games.fifty_two.learned": {"Player": "games.fifty_two.mmd_agent:MmdAgent"},
}
_PREFIX = "card_agents."


class _OldModules(Loader):
    def exec_module(self, module: ModuleType) -> None:
        names = OLD_PATHS.get(module.__name__.removeprefix(_PREFIX), {})
        for old, new in names.items():
            setattr(module, old, pkgutil.resolve_name(_PREFIX + new))


def spec_of(module: str) -> ModuleSpec | None:
    """How to import this module, if it is in the table or is a package that held one."""
    name = module.removeprefix(_PREFIX)
    is_package = any(old.startswith(f"{name}.") for old in OLD_PATHS)
    if name not in OLD_PATHS and not is_package:
        return None
    return ModuleSpec(module, _OldModules(), is_package=is_package)
