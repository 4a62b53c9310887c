"""The bluffing lab's logs of versions 1 and 2."""

from collections.abc import Iterator
from typing import Any

_EXACT, _STAND_IN = "exact within buckets", "estimate for a stand-in"
_VERSION_1 = "This log is of version 1: every short draw is aggressive, and no spot is known."
_BY_SPOT = "by_spot", "by_spot_position", "polarization", "by_player_spot"


def upgraded(run: dict[str, Any], parts: Iterator[Any], version: int) -> Iterator[Any]:
    """Bring a log's label up to date in place, and give its `Decisions` as today's log has them."""
    about, tables = run["about"], run["tables"]
    # Both versions call the model's exploitability exact, whoever the agent is.
    for row in (*tables["exploitability"], *tables["training"]):
        if row["kind"] == _EXACT and about["agent"] != "equilibrium":
            row["kind"] = _STAND_IN
    if version > 1:
        return parts
    about |= {"draw_margin": None, "notes": [_VERSION_1]}
    about["every_seat"] = len(set(about["opponents"])) > 1
    tables |= {name: [] for name in _BY_SPOT}
    return (_with_places(part, about["options"]["num_players"]) for part in parts)


def _with_places(decisions: Any, players: int) -> Any:
    """Version 1 has no column `place`. There, a deal's games go by the studied agent's seat."""
    columns = decisions.columns
    columns["place"] = (columns["seat"] - (columns["game"] - 1)) % players
    return decisions
