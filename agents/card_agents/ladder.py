"""Finding an agent by its name, its run's folder or its function."""

import importlib
import os
import pkgutil
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from card_agents import players
from card_agents.agent import Agent
from card_agents.players.anywhere import FunctionPlayer, RandomPlayer, import_function
from card_envs.engine.inputs import read_seed
from card_envs.games import Game, find_preset
from card_envs.options import unknown

AgentName = str | os.PathLike[str] | Callable[..., Any]
_FUNCTION = re.compile(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*")


def agent_names(game: Game) -> list[str]:
    """The names that `load` knows for a game, in the order of the ladder."""
    found = pkgutil.iter_modules([str(Path(players.__path__[0]) / game.name)])
    names = {"random", "learned"} | {each.name for each in found if each.name[0] != "_"}
    ladder = [n for n in ("random", "heuristic", "learned", "search", "oracle") if n in names]
    return ladder + sorted(names - set(ladder))


def run_folder(agent: AgentName, game: Game) -> Path | None:
    """The folder that this stands for, if any. A name of the ladder wins over a folder."""
    if isinstance(agent, os.PathLike):
        return Path(agent)
    if not isinstance(agent, str) or agent.split(",")[0] in agent_names(game):
        return None
    looks_like_one = "/" in agent or os.sep in agent or (agent and Path(agent).is_dir())
    return Path(agent) if looks_like_one else None


def load(agent: AgentName, game: str, seed: int = 0, **options: Any) -> Agent:
    """An agent for a game, which is given by its name or an environment id.

    `agent` is a name, a run's folder, or a function from observations and masks to actions, also
    as `"module:function"`. A run plays under the options that it was trained with, but for those
    given. An agent's own settings go among the options, or after its name: `"search,nodes=500"`.
    """
    definition, preset = find_preset(game)
    read_seed(seed)
    options = preset | options
    player: Agent
    if (folder := run_folder(agent, definition)) is not None:
        networks = importlib.import_module("card_agents.learning.players")
        player, name = networks.load_run(folder, definition, options, seed), str(agent)
    elif callable(agent) or (isinstance(agent, str) and _FUNCTION.fullmatch(agent)):
        function = agent if callable(agent) else import_function(agent)
        player = FunctionPlayer(definition, definition.options(**options), seed, function)
        name = agent if isinstance(agent, str) else getattr(agent, "__name__", "function")
    elif isinstance(agent, str):
        player, name = _load_named(agent, definition, seed, options)
    else:
        raise TypeError(f"an agent is a name, a folder or a function, not {agent!r:.60}")
    player.name = name
    return player


def _load_named(text: str, game: Game, seed: int, options: dict[str, Any]) -> tuple[Agent, str]:
    name, *typed = text.split(",")
    if name not in agent_names(game):
        raise unknown(f"{game.name} agent", name, [*agent_names(game), "a run's folder"])
    player: Any = RandomPlayer
    if name != "random":
        home = "learning.players" if name == "learned" else f"players.{game.name}.{name}"
        player = importlib.import_module(f"card_agents.{home}").Player
    settings = {key: options.pop(key) for key in player.settings if key in options}
    for key, _, value in (setting.partition("=") for setting in typed):
        if not player.settings:
            raise ValueError(f"the agent {name} has no settings, so not {key!r:.40}")
        if key not in player.settings:
            raise unknown(f"setting of {name}", key, player.settings)
        settings[key] = player.settings[key].read(value)
    settings = {key: player.settings[key].check(key, value) for key, value in settings.items()}
    full_name = ",".join([name, *(f"{key}={value}" for key, value in settings.items())])
    return player(game, game.options(**options), seed, **settings), full_name
