"""Measuring an agent's bluffs, in new games or from a log. PyArrow is imported only when run."""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from card_agents.bluffing.deals import HANDS, Player, loaded, play_hands, seat, settle_options
from card_agents.bluffing.definitions import Definition, open_channels
from card_agents.bluffing.distance import RESPONSE_HANDS, RESPONSES, report_rows
from card_agents.bluffing.exploit import SelfPlayer, self_play
from card_agents.bluffing.recorder import DecisionRecorder
from card_agents.bluffing.report import Report
from card_agents.games.fifty_two.spots import SHARE, THRESHOLD
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError

if TYPE_CHECKING:
    from card_agents.bluffing.log import Log

REFERENCE, USUAL_HANDS = "never_bluff", 100_000


class SelfPlay(NamedTuple):
    """An agent to train for so many hands, once the other arguments are known to be good."""

    hands: int


def measure_bluffs(
    agent: Player | SelfPlay,
    game: str | None = None,
    *,
    opponents: Player | Sequence[Player] | None = None,
    hands: int = USUAL_HANDS,
    threshold: float = THRESHOLD,
    reference: Player = REFERENCE,
    response_hands: int | None = None,
    log: str | PathLike[str] | None = None,
    seed: int = 0,
    first_deal: int = 1,
    progress: bool = False,
    **options: Any,
) -> Report:
    """Play whole deals, with the agent in each seat, until there have been `hands` hands.

    `opponents` is one agent for all other seats or a list from the agent's left, and by default
    the agent itself. `log` is a new folder for every decision of every seat.
    """
    from card_agents.bluffing.columns import as_table
    from card_agents.bluffing.log import LogWriter
    from card_agents.bluffing.tally import Tally

    hands, threshold = HANDS.check("hands", hands), SHARE.check("threshold", threshold)
    if response_hands is None:
        response_hands = min(3 * hands, RESPONSE_HANDS)
    RESPONSES.check("response_hands", response_hands)
    settled, seed = settle_options(game, options, agent), read_seed(seed)
    first = "random" if isinstance(agent, SelfPlay) else agent
    evaluation = seat(first, opponents or first, settled, seed, first_deal)
    yardstick = loaded(reference, settled, seed)
    writer = None if log is None else LogWriter(Path(log))
    settings: Any = {"response_hands": response_hands, "seed": seed, "progress": progress}
    if isinstance(agent, SelfPlay):
        agent = self_play(agent.hands, **settings, **settled.as_dict())
        evaluation = seat(agent, opponents or agent, settled, seed, first_deal)

    player = loaded(agent, settled, seed)
    about: dict[str, Any] = {
        "agent": player.name,
        "opponents": [loaded(each, settled, seed).name for each in evaluation.opponents],
        "options": settled.as_dict() | {"wilds": _listed(settled.wilds)},
        "channels": open_channels(settled),
        "threshold": threshold,
        "reference": yardstick.name,
        "seed": seed,
        "first_deal": evaluation.parts[0].start,
    }
    distances, about["why_not_exact"] = report_rows(player, settled, **settings)
    # These go into the log's label, so that a log gives the whole report again.
    tables = {
        "exploitability": distances,
        "training": player.curve if isinstance(player, SelfPlayer) else [],
    }
    definitions = {
        "threshold": Definition.by_threshold(threshold),
        "reference": Definition.by_reference(yardstick, settled, seed),
    }
    recorder = DecisionRecorder(settled, definitions, threshold, everything=writer is not None)
    tally = Tally(about["channels"])
    for last in play_hands(evaluation, hands, recorder, "playing" if progress else None):
        decisions = as_table(recorder.columns, [each.name for each in recorder.agents])
        if writer:
            writer.write(decisions, {"about": about, "tables": tables}, last)
        tally.add(decisions)
    return _with_warning(Report(about, tally.tables() | tables))


def _listed(wilds: tuple[str, ...] | str) -> list[str] | str:
    return wilds if isinstance(wilds, str) else list(wilds)


def read_log(path: str | PathLike[str]) -> "Log":
    """A log's whole parts, through `read()` or `parts()`. Its `fault` says if it is cut off."""
    from card_agents.bluffing.log import Log

    return Log(path)


def report_from_log(path: str | PathLike[str]) -> Report:
    """The report on what a log holds, a part at a time. Its `fault` says if the log is cut off."""
    from card_agents.bluffing.tally import COLUMNS, Tally

    log = read_log(path)
    about = log.about["about"]
    tally = Tally(about["channels"])
    for decisions in log.parts(COLUMNS):
        tally.add(decisions)
    tables = tally.tables()
    if not tables["play"][0]["deals"]:
        raise InputError(log.fault)
    return _with_warning(Report(about, tables | log.about["tables"], log.fault))


def _with_warning(report: Report) -> Report:
    if doubt := report.tables["play"][0]["heavy_tails"]:
        warnings.warn(doubt, stacklevel=3)
    return report
