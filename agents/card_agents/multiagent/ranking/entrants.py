"""The agents of a ranking: who they are, what they are called, and the options they play with."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from card_agents.agent.base import Agent
from card_agents.agent.teams import refuse_team
from card_agents.evaluation.lineup import identity_of
from card_agents.jobs.packed_runs import PackedRuns
from card_agents.jobs.user_code import UserCode
from card_agents.registry import AgentLike, load, parse_name
from card_agents.runs.run import find_checkpoint, points_of, split_steps
from card_envs.errors import InputError, InputTypeError
from card_envs.games import Game
from card_envs.options import Options

MOST_AGENTS = 100
Agents = Iterable[AgentLike] | Mapping[str, AgentLike]


class Listed(NamedTuple):
    """One line of the user's list."""

    given: AgentLike
    label: str | None  # Its key, if the user gave a dict.


class Entrant(NamedTuple):
    """One agent, however often it is listed."""

    given: AgentLike
    names: list[str]  # One for each time that it is listed.
    slow: bool
    packed_run: PackedRuns
    code: UserCode
    run: str | None = None  # The folder of the run that it is a point of,
    steps: int | None = None  # and how long it had trained there.

    @property
    def is_named(self) -> bool:
        """Only an agent that is given as text can be made again, later or in another process."""
        return isinstance(self.given, str | os.PathLike)


def read_list(agents: Agents) -> list[Listed]:
    """The user's agents, with each `FOLDER@all` replaced by the run's points."""
    if isinstance(agents, str | os.PathLike):
        agents = [agents]
    if not isinstance(agents, Iterable):
        raise InputTypeError(f"agents must be a list of agents, or a dict, not {agents!r:.60}")
    is_dict = isinstance(agents, Mapping)
    listed = []
    for each in agents:
        given, label = (agents[each], str(each)) if is_dict else (each, None)  # type: ignore[index]
        if points := points_of(given):
            listed += [Listed(p, label and f"{label}@{p.rpartition('@')[2]}") for p in points]
        else:
            listed.append(Listed(given, label))
        if len(listed) > MOST_AGENTS:
            raise InputError(
                f"a ranking takes up to {MOST_AGENTS} agents, and FOLDER@all counts as up to 33: "
                "name fewer, or single points as FOLDER@STEPS"
            )
    if len(listed) < 2:
        raise InputError(f"a ranking needs at least two agents, not {len(listed)}")
    return listed


def settled_options(listed: list[Listed], game: Game, given: Mapping[str, Any]) -> Options:
    """The options that are given, and otherwise those of the first run or loaded agent."""
    options = game.options(**given)
    for agent, _ in listed:
        if isinstance(agent, Agent) or parse_name(agent, game).folder:
            own = load(agent, game.name, **given).options.as_dict()
            return game.options(**own | dict(given))
    return options


def enter(listed: list[Listed], game: Game, options: Options) -> list[Entrant]:
    """Load each agent once, so that one which does not fit is refused before any game."""
    entrants: dict[object, Entrant] = {}
    own_names: dict[object, str] = {}
    owners: dict[str, object] = {}  # Of the names. Two functions may both be called <lambda>.
    for given, label in listed:
        if (key := identity_of(given)) not in entrants:
            entrants[key], own_names[key] = _loaded(given, game, options)
        name = wanted = label or own_names[key]
        number = 1
        while owners.setdefault(name, key) != key:
            number += 1
            name = f"{wanted} ({number})"
        entrants[key].names.append(name)
    return list(entrants.values())


def _loaded(given: AgentLike, game: Game, options: Options) -> tuple[Entrant, str]:
    with (code := UserCode.of([given], game)).watched():  # Loading may read its model.
        agent = load(given, game.name, **options.as_dict())
    refuse_team(agent, "ranked: measure it with eval")
    entrant = Entrant(given, [], agent.slow, PackedRuns.pack([given], game), code)
    if folder := parse_name(given, game).folder:
        steps = int(find_checkpoint(folder)[1].stem)
        entrant = entrant._replace(run=str(split_steps(folder)[0]), steps=steps)
    return entrant, str(given) if entrant.is_named else agent.name
