"""The options of the games that the lab plays, and their limits."""

from collections.abc import Mapping
from typing import Any, cast

from card_agents.agent.base import Agent, adapted
from card_agents.registry import AgentLike, load
from card_envs import make_batch
from card_envs.errors import InputError
from card_envs.games import find_preset
from card_envs.games.fifty_two.options import Options
from card_envs.options import Whole

PRESET = "card_envs/FiftyTwoBluff-v0"
HANDS = Whole(1, 10**9)
# What a report's intervals are taken over.
OVER_DEALS, OVER_SESSIONS, OVER_SUBJECTS = "deals", "sessions", "subjects"
# In hands. A part holds whole episodes, and a deal for each seat, so these bound its memory.
_LONGEST_GAME, _LARGEST_PART = 1000, 500_000


def settle_options(game: str | None, options: Mapping[str, Any], agent: Any = None) -> Options:
    """A name's or id's options, changed by those given. Else a loaded agent's, or the preset's."""
    found, preset = find_preset(PRESET if game is None else game)
    if game is None and isinstance(agent, Agent):
        found, preset = agent.game, agent.options.as_dict()
    if found.name != "fifty_two":
        raise InputError(f"the bluffing lab studies only Fifty-Two, not {found.title}")
    settled = cast(Options, found.options(**preset | dict(options)))
    Whole(1, _LONGEST_GAME).check("in the bluffing lab, max_hands", settled.max_hands)
    most_games = _LARGEST_PART // (settled.players**2 * settled.max_hands)
    table = f"with {settled.players} players and max_hands={settled.max_hands}"
    Whole(1, most_games).check(
        f"in the bluffing lab, {table}, session_games", settled.session_games
    )
    return settled


def loaded(agent: AgentLike, options: Options, seed: int) -> Agent:
    """The agent, if it fits the options."""
    if not isinstance(agent, Agent):
        agent = load(agent, "fifty_two", seed, **options.as_dict())
    agent.check_fit(make_batch("fifty_two", **options.as_dict()))
    return adapted(agent, options)
