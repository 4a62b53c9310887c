"""An agent's tables from new games alone: with no control, no log and no best response."""

from typing import Any

from card_agents.bluffing.definitions import Criteria, open_channels
from card_agents.bluffing.play.hands import seated
from card_agents.bluffing.play.new_games import NewGames
from card_agents.bluffing.play.recorder import Wanted
from card_agents.bluffing.tally.tally import Tally
from card_agents.registry import AgentLike
from card_agents.stats.intervals import Rows


def plain_tables(
    agent: AgentLike,
    opponents: Any,
    criteria: Criteria,
    hands: int,
    label: str | None,
    grades: bool = False,
    **seating: Any,
) -> dict[str, Rows]:
    """`label` is that of a progress bar, and `seating` goes to the evaluation."""
    options = criteria.options
    games = NewGames(seated(agent, opponents, options, **seating), criteria, Wanted(grades=grades))
    about = {"channels": open_channels(options), "options": options.as_dict(), "every_seat": False}
    tally = Tally(about | {"why_no_control": "none is played"})
    for decisions, _ in games.decisions(hands, label):
        tally.add(decisions)
    return tally.tables()
