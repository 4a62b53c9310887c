"""The text of a table's cells."""

from card_agents.stats.figures import with_interval
from card_agents.stats.intervals import Interval, share_interval


def estimate(value: float, interval: Interval | None, style: str) -> str:
    """Such as `0.588 (0.571 to 0.604)`."""
    return with_interval({"value": value, "value_interval": interval}, "value", style)


def share_won(wins: int, games: int, style: str) -> str:
    return estimate(wins / games, share_interval(wins, games), style)
