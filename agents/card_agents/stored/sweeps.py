"""What the folders of sweeps and suites from release 0.1 lack, or have in another form."""

from collections.abc import Mapping
from typing import Any

from card_agents.agent.imports import module_in

# The value that each of these keys had for a job from before there was such a key.
_LATER_KEYS = {
    "observation": "features",
    "options.observation": "features",
    "session_games": 1,
    "options.session_games": 1,
    "self_play.opponent_weights": list[float](),
}
# Those of the first release were weaker, or played wrongly.
_REPLACED_AGENTS = {"learned", "search", "oracle"}
# In these games, `learned` of every 0.1 release played another network.
_RETRAINED_GAMES = ("go_fish", "fan_tan")


def with_later_keys(started: Mapping[str, Any], asked: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _LATER_KEYS[key] for key in asked.keys() & _LATER_KEYS} | dict(started)


def had_loop_guard(agent: str) -> bool:
    """Our own agents had the guard, and those that were imported had not."""
    return agent != "random" and not module_in(agent)


def why_stale(result: Mapping[str, Any], has_user_code: bool) -> str | None:
    """For a result that holds no digests of the user's files."""
    names = {name.split(",")[0] for name in (result["agent"], *result["opponents"])}
    if has_user_code:
        return "an earlier card-envs stored no digest of your code"
    is_replaced = "loop_guard" not in result and names & _REPLACED_AGENTS
    if is_replaced or ("learned" in names and result["game"] in _RETRAINED_GAMES):
        return "an earlier card-envs had another agent of that name"
    return None


def split_of_version_1(deals: range, players: int, slow: bool) -> list[range]:
    """The parts of an evaluation, by which its jobs were named."""
    size = (8 if slow else 2048) // players or 1
    return [deals[start : start + size] for start in range(0, len(deals), size)]
