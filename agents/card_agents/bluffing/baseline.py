"""The baseline of a report: the figures of `equilibrium`, from its play against itself."""

from dataclasses import replace
from typing import Any

from card_agents.bluffing.definitions import Criteria, open_channels
from card_agents.bluffing.plain_tables import plain_tables
from card_agents.bluffing.tally.counts import SPOT_RATES, THIRDS
from card_agents.games.fifty_two.theory.solutions import is_at_hand
from card_agents.stats.figures import figures
from card_agents.stats.intervals import Rows
from card_envs.games.fifty_two.options import Options

_FEWEST_HANDS, _MOST_HANDS = 2000, 100_000
_OF_A_SPOT = [below for _, below in SPOT_RATES.values()]
_OF_A_SPOT += [key for name in ("success_rate", *SPOT_RATES) for key in figures(name)]
_OF_A_SPOT += ["bluffs", *figures("semi_bluff_share")]
_OF_A_RANGE = [f"{third}_decisions" for third in THIRDS]
_OF_A_RANGE += [key for third in THIRDS for key in figures(f"{third}_rate")]
_OF_A_RANGE += [*figures("weak_excess"), *figures("strong_excess")]
# For each table: the columns that name a row, and those that get an `equilibrium_` column.
_COMPARED = {
    "by_spot": (("channel", "definition", "spot"), _OF_A_SPOT),
    "by_spot_position": (("channel", "definition", "spot", "position"), _OF_A_SPOT),
    "polarization": (("channel", "spot"), _OF_A_RANGE),
}


def play_equilibrium(
    criteria: Criteria, hands: int, seed: int, progress: bool = False
) -> tuple[dict[str, Rows], dict[str, Any]]:
    """Its rows, for a report on so many hands, and what the report is to say about them."""
    # It takes no notice of earlier games, and reads the features.
    options = replace(criteria.options, session_games=1, observation="features")
    if reason := _why_not(options):
        return {}, {"equilibrium_hands": 0, "why_no_equilibrium": reason}
    hands, label = min(max(hands, _FEWEST_HANDS), _MOST_HANDS), "equilibrium" if progress else None
    criteria = criteria._replace(options=options)
    tables = plain_tables("equilibrium", "equilibrium", criteria, hands, label, seed=seed)
    rows = {
        table: [{name: row[name] for name in (*keys, *names)} for row in tables[table]]
        for table, (keys, names) in _COMPARED.items()
    }
    return rows, {"equilibrium_hands": tables["play"][0]["hands"], "why_no_equilibrium": None}


def _why_not(options: Options) -> str | None:
    if not set(open_channels(options)) - {"draw"}:
        return "these rules have no bet or open stay to compare"
    if not is_at_hand(options):
        return (
            "no solution for these options is shipped, cached or quick to find, and the lab starts "
            "no long solve. Play equilibrium once with them: it is then solved and cached, or "
            "refused with the reason"
        )
    return None


def beside_equilibrium(tables: dict[str, Rows], equilibrium: dict[str, Rows]) -> dict[str, Rows]:
    """The tables, with `equilibrium_` columns. They are None where it has no such row."""
    for table, source in {**{name: name for name in _COMPARED}, "by_training": "by_spot"}.items():
        keys, names = _COMPARED[source]
        known = {tuple(row[key] for key in keys): row for row in equilibrium.get(source, ())}
        for row in tables.setdefault(table, []):
            theirs = known.get(tuple(row[key] for key in keys), {})
            row |= {f"equilibrium_{name}": theirs.get(name) for name in names}
    return tables
