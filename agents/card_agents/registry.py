"""Making an agent from its name, its run's folder, or whatever a user brings."""

import functools
import importlib
import os
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from card_agents.agent import Agent, adapted, with_loop_guard
from card_agents.anywhere import RandomPlayer, as_agent
from card_agents.fit import check_same_spaces
from card_agents.games import knowledge_of
from card_agents.networks.players import ValuePlayer, load_run, nearest_network, nearest_valuer
from card_agents.on_features import reading_features
from card_agents.oracle import Oracle
from card_agents.search.search import Search
from card_agents.search.value_search import ValueSearch
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.games import Game, find_preset
from card_envs.options import Kind, Options, unknown

# A name, a folder, a function, a class, an object with `play`, a model, or a loaded agent.
AgentLike = object
IMPORT_NAME = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*")
_LADDER = ("random", "heuristic", "learned", "search", "oracle")


class _Entry(NamedTuple):
    make: Callable[..., Agent]  # From a game, its options, a seed and the settings.
    settings: Mapping[str, Kind]


def _learned(game: Game, options: Options, seed: int) -> Agent:
    known = knowledge_of(game)
    return nearest_network(known.networks, game, options, seed, known)


class _Folder:
    def __str__(self) -> str:
        return "the folder of a run, with no comma in its path"

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str | os.PathLike) or not str(value) or "," in str(value):
            raise InputError(f"{name} must be {self}, not {value!r:.60}")
        return str(value)

    def read(self, text: str) -> str:
        return text

    def code(self, value: str) -> int:
        return 0


def _solitaire_search(
    game: Game, options: Options, seed: int, run: str | None = None, **settings: int
) -> Agent:
    """On the value network of a run, or else on a shipped one. Without either, by rollouts."""
    known = knowledge_of(game)
    if run is not None:
        player = load_run(Path(run), game, options.as_dict(), seed, known)
        if not isinstance(player, ValuePlayer):
            raise InputError(f"search needs a value network, and {run} is no run of the method td")
        return known.value_search(game, options, seed, player.valuer, **settings)
    if not known.networks:
        return Search(game, options, seed, settings.get("nodes"))
    valuer = nearest_valuer(known.networks, options, known)
    return known.value_search(game, options, seed, valuer, **settings)


def _entries(game: Game) -> dict[str, _Entry]:
    known = knowledge_of(game)
    classes: dict[str, type[Agent]] = {"random": RandomPlayer, "search": Search, **known.agents}
    entries = {name: _Entry(kind, kind.settings) for name, kind in classes.items()}
    if game.solitaire:
        entries["search"] = _Entry(_solitaire_search, {**ValueSearch.settings, "run": _Folder()})
        entries["oracle"] = _Entry(Oracle, Oracle.settings)
    return entries | ({"learned": _Entry(_learned, {})} if known.networks else {})


def agent_names(game: Game) -> list[str]:
    """The names that `load` knows for a game, in the order of the ladder."""
    names = _entries(game)
    return [name for name in _LADDER if name in names] + sorted(set(names) - set(_LADDER))


def settings_of(agent: str, game: Game) -> Mapping[str, Kind]:
    """The settings that an agent of this name takes. A folder or a user's agent takes none."""
    entry = _entries(game).get(agent.split(",")[0])
    return entry.settings if entry else {}


def run_folder(agent: AgentLike, game: Game) -> Path | None:
    """The folder that this stands for, if any. A name of the ladder wins over a folder."""
    if isinstance(agent, os.PathLike):
        return Path(agent)
    if not isinstance(agent, str) or agent.split(",")[0] in agent_names(game):
        return None
    looks_like_one = "/" in agent or os.sep in agent or (agent and Path(agent).is_dir())
    return Path(agent) if looks_like_one else None


def runs_in(agent: AgentLike, game: Game) -> list[Any]:
    """The folders that an agent needs, as given: itself if it is one, or its setting `run`."""
    if run_folder(agent, game):
        return [agent]
    settings = agent.split(",")[1:] if isinstance(agent, str) else []
    return [each.removeprefix("run=") for each in settings if each.startswith("run=")]


def with_runs_at(agent: Any, places: Mapping[Any, str]) -> Any:
    """The same agent, for folders that have moved to these places."""
    if agent in places or not isinstance(agent, str):
        return places.get(agent, agent)
    moved = {f"run={folder}": f"run={place}" for folder, place in places.items()}
    return ",".join(moved.get(each, each) for each in agent.split(","))


def fixed_by(name: str) -> tuple[Game, dict[str, Any]]:
    """A game, and the options that its name fixes: all of them for an id, and else none."""
    game, preset = find_preset(name)
    return game, {} if name == game.name else game.options(**preset).as_dict()


def load(
    agent: AgentLike, game: str, seed: int = 0, *, loop_guard: bool | None = None, **options: Any
) -> Agent:
    """An agent for a game, which is given by its name or an environment id.

    `agent` is a name, a run's folder, a function from observations and masks to actions, a class
    or an object with `play(turn)`, or a Stable-Baselines3 model; the last four also as
    `"module:name"`. Under a game's bare name a run plays with the options that it was trained
    with, but for those given. An agent's own settings go among the options, or after its name:
    `"search,nodes=500"`. The loop guard is on for all but `random`, unless it is set.
    """
    definition, fixed = fixed_by(game)
    read_seed(seed)
    options = fixed | options
    if (folder := run_folder(agent, definition)) is not None:
        player = load_run(folder, definition, options, seed, knowledge_of(definition))
        player.name = str(agent)
    elif not isinstance(agent, str):
        player = _load_given(agent, definition, seed, options)
    elif IMPORT_NAME.fullmatch(agent):
        given = imported(agent)
        player = _load_given(given, definition, seed, options)
        if not isinstance(given, Agent):
            player.name = agent
    else:
        player = _load_named(agent, definition, seed, options)
    return with_loop_guard(player, loop_guard)


def import_name_of(thing: object) -> str | None:
    """The `module:name` under which another process finds this class or function, if any."""
    module, name = getattr(thing, "__module__", ""), getattr(thing, "__qualname__", "")
    found = getattr(sys.modules.get(module), name, None) if name else None
    is_there = module != "__main__" and found is not None and found is thing
    return f"{module}:{name}" if is_there else None


def _load_given(thing: object, game: Game, seed: int, options: dict[str, Any]) -> Agent:
    player = as_agent(thing, game, game.options(**options), seed)
    if player.game != game:
        raise InputError(f"{player.name} plays {player.game.name}, not {game.name}")
    asked = game.options(**player.options.as_dict() | options)
    check_same_spaces(player.name, game, player.options, asked)
    return adapted(player, asked)


def _load_named(text: str, game: Game, seed: int, options: dict[str, Any]) -> Agent:
    name, *typed = text.split(",")
    if name not in agent_names(game):
        raise unknown(f"{game.name} agent", name, [*agent_names(game), "a run's folder"])
    make, kinds = _entries(game)[name]
    settings = {key: options.pop(key) for key in kinds if key in options}
    for key, _, value in (setting.partition("=") for setting in typed):
        if not kinds:
            raise InputError(f"the agent {name} has no settings, so not {key!r:.40}")
        if key not in kinds:
            raise unknown(f"setting of {name}", key, kinds)
        settings[key] = kinds[key].read(value)
    settings = {key: kinds[key].check(key, value) for key, value in settings.items()}
    if make is not RandomPlayer:
        make = functools.partial(reading_features, make)
    remake: Callable[..., Agent] = functools.partial(make, game, **settings)
    player = remake(game.options(**options), seed)
    player._remake = remake
    player.name = ",".join([name, *(f"{key}={value}" for key, value in settings.items())])
    return player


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
