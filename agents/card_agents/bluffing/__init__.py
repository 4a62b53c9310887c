"""The bluffing lab for Fifty-Two. docs/bluffing.md is its manual."""

from card_agents.bluffing.collusion.report import CollusionReport, detect_collusion
from card_agents.bluffing.measure import measure_bluffs, read_log, report_from_log
from card_agents.bluffing.report.report import Report
from card_agents.bluffing.right_play.exploitability import exploitability
from card_agents.bluffing.right_play.self_play import self_play
from card_agents.games.fifty_two.equity import hand_equity

__all__ = [
    "CollusionReport",
    "Report",
    "detect_collusion",
    "exploitability",
    "hand_equity",
    "measure_bluffs",
    "read_log",
    "report_from_log",
    "self_play",
]
