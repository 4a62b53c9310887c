"""Making an agent from its name, its run's folder, or whatever a user brings."""

import functools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from card_agents.agent.base import Agent, adapted, with_loop_guard
from card_agents.agent.imports import imported, module_in
from card_agents.agent.option_checks import check_same_spaces
from card_agents.agent.raw_games import reading_features
from card_agents.agent.teams import refuse_team
from card_agents.agent.wrappers import RandomAgent, as_agent
from card_agents.games import support_for
from card_agents.networks.value.agent import ValueAgent
from card_agents.runs.run import find_checkpoint, split_steps
from card_agents.search.search import Search
from card_agents.search.value_search import ValueSearch
from card_agents.solvers.oracle import Oracle
from card_agents.text.agent import TextAgent, TextSeat
from card_agents.trained import load_learned, load_run, nearest_shipped, value_agent
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.games import Game, find_preset
from card_envs.options import Kind, Options, unknown

# A name, a folder, a function, a class, an object with `play`, a model, or a loaded agent.
AgentLike = object
_learned = load_learned  # Old pickles call it by this name.
_LADDER = ("random", "heuristic", "learned", "search", "oracle")


class _Entry(NamedTuple):
    make: Callable[..., Agent]  # From a game, its options, a seed and the settings.
    settings: Mapping[str, Kind]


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
    known = support_for(game)
    if run is not None:
        player = load_run(Path(run), game, options.as_dict(), seed)
    elif known.networks:
        player = value_agent(*nearest_shipped(game, options), options, seed)
    else:
        return Search(game, options, seed, settings.get("nodes"))
    if not isinstance(player, ValueAgent):
        raise InputError(f"search needs a value network, and {run} is no run of the method td")
    return known.value_search(game, options, seed, player.value_function, **settings)


def _table_search(
    kind: type[Search],
    game: Game,
    options: Options,
    seed: int,
    run: str | None = None,
    **settings: int,
) -> Agent:
    """Its rollouts are played by the policy of a run, if there is one."""
    search = kind(game, options, seed, **settings)
    if run is not None:
        config = find_checkpoint(Path(run))[0].config
        if config.game.is_raw(config.options):
            raise InputError(f"search cannot use {run}, which was trained on the raw observation")
        search.follow(policy := load_run(Path(run), game, options.as_dict(), seed))
        refuse_team(policy, "the policy of a search")
    return search


def _entries(game: Game) -> dict[str, _Entry]:
    known = support_for(game)
    classes: dict[str, type[Agent]] = {"random": RandomAgent, "search": Search, **known.agents}
    entries = {name: _Entry(kind, kind.settings) for name, kind in classes.items()}
    if game.solitaire:
        entries["search"] = _Entry(_solitaire_search, {**ValueSearch.settings, "run": _Folder()})
        entries["oracle"] = _Entry(Oracle, Oracle.settings)
    elif issubclass(search := classes["search"], Search) and search.takes_a_policy:
        make = functools.partial(_table_search, search)
        entries["search"] = _Entry(make, {**search.settings, "run": _Folder()})
    return entries | ({"learned": _Entry(load_learned, {})} if known.networks else {})


def agent_names(game: Game) -> list[str]:
    """The names that `load` knows for a game, in the order of the ladder."""
    names = _entries(game)
    return [name for name in _LADDER if name in names] + sorted(set(names) - set(_LADDER))


class AgentName(NamedTuple):
    """What the name of an agent says. For a function or an object, every field is empty."""

    built_in: str | None = None  # Such as `search`,
    settings: Mapping[str, str] = {}  # with its settings as they were typed.
    folder: Path | None = None  # A run's folder, with `@STEPS` if it was given.
    module: str | None = None  # The module of `module:name`.

    @property
    def run(self) -> Path | None:
        """The run that the agent needs: the agent itself, or its setting `run`."""
        return Path(self.settings["run"]) if "run" in self.settings else self.folder

    def with_run_at(self, place: str) -> str:
        """The name of the same agent, after its run has moved to this place."""
        return _as_name(self.built_in, {**self.settings, "run": place}) if self.built_in else place


def parse_name(agent: AgentLike, game: Game) -> AgentName:
    """The one reader of agents' names. A built-in agent wins over a folder of its name."""
    if isinstance(agent, os.PathLike):
        return AgentName(folder=Path(agent))
    if not isinstance(agent, str):
        return AgentName()
    name, *typed = agent.split(",")
    if name in _entries(game):
        return AgentName(name, dict(each.partition("=")[::2] for each in typed))
    if "/" in agent or os.sep in agent or (agent and split_steps(Path(agent))[0].is_dir()):
        return AgentName(folder=Path(agent))
    if module := module_in(agent):
        return AgentName(module=module)
    raise unknown(f"{game.name} agent", name, [*agent_names(game), "a run's folder", "module:name"])


def _as_name(built_in: str, settings: Mapping[str, Any]) -> str:
    return ",".join([built_in, *(f"{key}={value}" for key, value in settings.items())])


def fixed_by(name: str) -> tuple[Game, dict[str, Any]]:
    """A game, and the options that its name fixes: all of them for an id, and else none."""
    game, preset = find_preset(name)
    return game, {} if name == game.name else game.options(**preset).as_dict()


def load(
    agent: AgentLike, game: str, seed: int = 0, *, loop_guard: bool | None = None, **options: Any
) -> Agent:
    """Make an agent for a game.

    Args:
        agent: The name of a built-in agent, such as `"heuristic"` or `"search,nodes=500"`; a
            run's folder, or `"runs/a@500000"` for that run after about so many steps; a function
            from observations and masks to actions or probabilities; a class or an object with
            `play(turn)`; a `TextAgent`; or a Stable-Baselines3 model. Code of your own may also
            be named as `"module:name"`.
        game: A game's name or an environment id. Under a game's name, a run plays with the
            options that it was trained with, except for those that you give.
        seed: The seed of the agent's own random choices.
        loop_guard: Whether to mask the moves that repeat a position. By default that is done for
            every agent except `random`.
        **options: The game's options, and a built-in agent's settings, such as `nodes=500`.

    Returns:
        An `Agent`. Its `act(env)` chooses the next action.

    Raises:
        InputError: The agent, the game, an option or a setting is unknown, or the agent does not
            fit the game's observations and actions.

    Example:
        >>> agent = card_agents.load("heuristic", "golf")
        >>> batch = card_envs.make_batch("golf", num_envs=8, seed=0)
        >>> step = batch.reset()
        >>> step = batch.step(agent.act(batch))
    """
    definition, fixed = fixed_by(game)
    read_seed(seed)
    options, name = fixed | options, parse_name(agent, definition)
    if name.built_in:
        settings = _take_settings(name.built_in, name.settings, definition, options)
        player = built_in_agent(
            name.built_in, settings, definition, definition.options(**options), seed
        )
    elif name.folder:
        player = load_run(name.folder, definition, options, seed)
        player.name = str(agent)
    else:
        given = imported(str(agent)) if name.module else agent
        player = _load_given(given, definition, seed, options)
        has_name = isinstance(given, Agent) or (isinstance(given, TextAgent) and given.name)
        if name.module and not has_name:
            player.name = str(agent)
    return with_loop_guard(player, loop_guard)


def built_in_agent(
    name: str, settings: dict[str, Any], game: Game, options: Options, seed: int
) -> Agent:
    """Pickles of built-in agents call this function, so it keeps its path and its arguments."""
    make = _entries(game)[name].make
    if name != "random":
        make = functools.partial(reading_features, make)
    player = make(game, options, seed, **settings)
    player._remake = functools.partial(built_in_agent, name, settings, game)
    player.name, player._needs_a_run = _as_name(name, settings), "run" in settings
    return player


def _take_settings(
    name: str, typed: Mapping[str, str], game: Game, options: dict[str, Any]
) -> dict[str, Any]:
    """The settings after an agent's name, and those among `options`, which are taken out of it."""
    kinds = _entries(game)[name].settings
    settings = {key: options.pop(key) for key in kinds if key in options}
    for key, text in typed.items():
        if not kinds:
            raise InputError(f"the agent {name} has no settings, so not {key!r:.40}")
        if key not in kinds:
            raise unknown(f"setting of {name}", key, kinds)
        settings[key] = kinds[key].read(text)
    return {key: kinds[key].check(key, value) for key, value in settings.items()}


def _load_given(thing: object, game: Game, seed: int, options: dict[str, Any]) -> Agent:
    if isinstance(thing, TextAgent):
        return TextSeat(game, game.options(**options), seed, thing)
    player = as_agent(thing, game, game.options(**options), seed)
    if player.game != game:
        raise InputError(f"{player.name} plays {player.game.name}, not {game.name}")
    asked = game.options(**player.options.as_dict() | options)
    check_same_spaces(player.name, game, player.options, asked)
    return adapted(player, asked)
