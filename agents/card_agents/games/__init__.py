"""What the agents know of each game. A game's folder is imported when it is first needed."""

import dataclasses
import functools
import importlib
from pathlib import Path

from card_agents.games.declared import declared_inputs
from card_agents.games.support import GameSupport
from card_agents.networks.fast_policy.inputs import Inputs
from card_agents.search.exact.solver import DEFAULT_MEMORY, DEFAULT_NODES, Solver, require_solitaire
from card_envs.games import Game
from card_envs.options import Options

_FOLDERS = "klondike", "freecell", "golf", "la_belle_lucie", "go_fish", "fifty_two", "fan_tan"


@functools.cache
def support_for(game: Game) -> GameSupport:
    if game.name not in _FOLDERS:
        return GameSupport(inputs=functools.partial(declared_inputs, game))
    networks = sorted(Path(__file__).with_name(game.name).glob("*.safetensors"))
    inputs = functools.partial(_inputs_in_folder, game)  # So that an agent can be pickled with it.
    return dataclasses.replace(_in_folder(game), networks=networks, inputs=inputs)


def _in_folder(game: Game) -> GameSupport:
    known: GameSupport = importlib.import_module(f"{__name__}.{game.name}").SUPPORT
    return known


def _inputs_in_folder(game: Game, options: Options) -> Inputs:
    return _in_folder(game).inputs(options)


def solver_for(game: Game, nodes: int = DEFAULT_NODES, memory: int = DEFAULT_MEMORY) -> Solver:
    require_solitaire(game)
    return Solver(game, support_for(game).value_search.method, nodes, memory)
