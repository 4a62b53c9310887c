"""Saved games: writing them, reading them, and checking them against the rules."""

from card_agents.records.format import Record, read_records
from card_agents.records.recorder import Recorder

__all__ = ["Record", "Recorder", "read_records"]
