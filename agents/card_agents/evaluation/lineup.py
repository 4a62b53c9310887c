"""Who sits at an evaluation's table. A process builds each agent once, and then only seeds it."""

import functools
import os
import secrets
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from card_agents.agent.base import Agent, with_loop_guard
from card_agents.agent.imports import imported
from card_agents.agent.teams import member_numbers, members_of
from card_agents.registry import AgentLike, load, parse_name
from card_envs.compiled import Array
from card_envs.errors import InputError
from card_envs.games import Game


def identity_of(agent: AgentLike) -> object:
    """Names are compared as text. A user's object may have no hash, or an `==` of its own."""
    return agent if isinstance(agent, str | os.PathLike) else id(agent)


def for_each_seat(game: Game, others: int, opponents: Any, default: str) -> tuple[Any, ...]:
    """The opponent in each of the other seats, from one opponent, a list of them, or none."""
    listed = opponents if isinstance(opponents, list | tuple) else [opponents or default]
    if game.solitaire and opponents:
        raise InputError(f"{game.title} has one player, so it takes no opponent")
    if others and len(listed) not in (1, others):
        raise InputError(f"give one opponent, or one for each of {others} seats, not {len(listed)}")
    return tuple(listed * others if len(listed) == 1 else listed)


def is_loaded(given: AgentLike, game: Game) -> bool:
    """Whether the user gave a loaded agent, itself or as `module:name`."""
    thing = imported(str(given)) if parse_name(given, game).module else given
    return isinstance(thing, Agent)


class Lineup(NamedTuple):
    """The measured agent, and then each distinct opponent.

    Equal opponents are one agent, which then acts on larger batches. The measured agent is loaded
    apart from them, so that a class on both sides has two instances, and no shared memory. A team
    is here as its members.
    """

    keeps_seed: list[bool]  # Of each agent: the user has loaded it, with a seed of its own.
    agents: list[Agent]
    numbers: Array  # The agent of each seat, from the measured agent's seat to the left.
    team_size: int  # How many of the first seats are the measured agent's.

    @classmethod
    def of(cls, agents: Sequence[Agent], keeps_seed: Sequence[bool], seats: list[int]) -> "Lineup":
        """From the distinct agents and teams, and the number of the one in each seat."""
        members = [members_of(agent) for agent in agents]
        sizes = np.array([len(each) for each in members])
        firsts = (np.cumsum(sizes) - sizes)[seats]
        numbers = firsts + member_numbers([agents[number] for number in seats])
        players = [member for team in members for member in team]
        return cls(np.repeat(keeps_seed, sizes).tolist(), players, numbers, int(sizes[0]))

    @property
    def names(self) -> list[str]:
        return [self.agents[number].name for number in self.numbers]

    def reseed(self, seeds: Iterable[int]) -> None:
        """Seed the first agents anew."""
        for agent, keeps_seed, seed in zip(self.agents, self.keeps_seed, seeds, strict=False):
            if not keeps_seed:
                agent.reseed(seed)


class LoadedAgents:
    """The agents that this process has built for an evaluation, or to check several.

    It pickles without them. The copies that reach one worker are one object there, so the
    worker's jobs share their agents too.
    """

    def __init__(self, key: str | None = None) -> None:
        self._key = key or secrets.token_hex()
        self._agents = weakref.WeakValueDictionary[tuple[int, object], Agent]()
        self.latest: Lineup | None = None  # Keeps its agents alive between two jobs.

    def __reduce__(self) -> tuple[Any, ...]:
        return _in_this_process, (self._key,)

    def get(
        self,
        number: int,
        given: AgentLike,
        game: str,
        seed: int,
        loop_guard: bool | None,
        options: Mapping[str, Any],
    ) -> Agent:
        """The agent of this number in a lineup. It is built only if it is not at hand."""
        if isinstance(given, Agent):
            return with_loop_guard(given, loop_guard)
        agent = self._agents.get(key := (number, identity_of(given)))
        if agent is None or not options.items() <= agent.options.as_dict().items():
            agent = self._agents[key] = load(given, game, seed, loop_guard=loop_guard, **options)
        return agent


@functools.lru_cache(maxsize=1)
def _in_this_process(key: str) -> LoadedAgents:
    return LoadedAgents(key)
