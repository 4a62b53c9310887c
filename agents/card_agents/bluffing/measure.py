"""Measuring an agent's bluffs, in new games, a log or saved games. Only logs need PyArrow."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from card_agents.agent.base import Agent
from card_agents.bluffing.deals import HANDS, Player, loaded, seat, settle_options
from card_agents.bluffing.definitions import DRAW_MARGIN, Definition, open_channels
from card_agents.bluffing.destinations import new_folder
from card_agents.bluffing.distance import EXACT, RESPONSE_HANDS, RESPONSES, STAND_IN, report_rows
from card_agents.bluffing.exploit import SelfPlayer, self_play
from card_agents.bluffing.playing import Lineup
from card_agents.bluffing.recorder import Lens
from card_agents.bluffing.report import Report
from card_agents.bluffing.saved_games import SavedTables
from card_agents.bluffing.summary import OVER_DEALS, OVER_SESSIONS
from card_agents.bluffing.tally import Tally, is_mixed
from card_agents.bluffing.yardstick import beside_equilibrium, play_equilibrium
from card_agents.evaluation.protocol import Evaluation
from card_agents.games.fifty_two.spots import SHARE, THRESHOLD
from card_agents.games.fifty_two.theory.aivat import require_model
from card_agents.stats.intervals import Rows
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.games.fifty_two.options import Options
from card_envs.options import Flag

if TYPE_CHECKING:
    from card_agents.bluffing.log import Log, LogWriter

REFERENCE, USUAL_HANDS = "never_bluff", 100_000
_PARQUET_MARK = b"PAR1"
_NO_CONTROL = "a saved game does not say what its players would have done after another move"
_TOO_SLOW = "it would take more moves of a slow agent. Ask for it with --control, or control=True"
_NOT_WANTED = "it was turned off"
_NO_AGENT = "saved games hold moves, and no agent to play against"
_WITH_AIVAT = "The gains over the control are by AIVAT: less the luck that followed each bluff."
_VERSION_1 = "This log is of version 1: every short draw is aggressive, and no spot is known."


class SelfPlay(NamedTuple):
    """An agent to train for so many hands, once the other arguments are known to be good."""

    hands: int
    folder: Path | None = None  # Where it is saved as a run.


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
    aivat: bool = False,
    control: bool | None = None,
    **options: Any,
) -> Report:
    """Play whole deals, with the agent in each seat, until there have been `hands` hands.

    `opponents` is one agent for all other seats or a list from the agent's left, and by default
    the agent itself. `log` is a new folder for every decision of every seat. `aivat` takes luck
    out of the gains over the control, and adds the agent's chips less their luck.

    A slow agent is asked only for the moves of these hands, unless `control=True` asks for the
    control's games too, or `response_hands` for games against a response.
    """
    hands, threshold = HANDS.check("hands", hands), SHARE.check("threshold", threshold)
    settled, seed = settle_options(game, options, agent), read_seed(seed)
    first = "random" if isinstance(agent, SelfPlay) else agent
    evaluation = seat(first, opponents or first, settled, seed, first_deal)
    if response_hands is None:
        response_hands = 0 if loaded(first, settled, seed).slow else min(3 * hands, RESPONSE_HANDS)
    RESPONSES.check("response_hands", response_hands)
    why_no_control = _why_no_control(control, evaluation)
    honest = loaded(reference, settled, seed)
    if Flag().check("aivat", aivat):
        require_model(settled)
    settings: Any = {"response_hands": response_hands, "seed": seed, "progress": progress}

    with ExitStack() as folders:
        writer = None if log is None else _log_writer(Path(log), folders)
        if isinstance(agent, SelfPlay):
            agent = _trained(agent, settled, settings)
            evaluation = seat(agent, opponents or agent, settled, seed, first_deal)
        player = loaded(agent, settled, seed)
        names = [loaded(each, settled, seed).name for each in evaluation.opponents]
        about = _about(player.name, names, settled, threshold, honest)
        about |= {"seed": seed, "first_deal": evaluation.parts[0].start}
        about |= {"every_seat": is_mixed(names), "why_no_control": why_no_control}
        if aivat:
            evaluation, about["aivat"] = evaluation.with_aivat(), True
            about["notes"] += [_WITH_AIVAT]
        distances, about["why_not_exact"] = report_rows(
            player, settled, aivat=bool(aivat), **settings
        )
        # These go into the log's label, so that a log gives the whole report again.
        tables = {
            "exploitability": distances,
            "training": player.curve if isinstance(player, SelfPlayer) else [],
        }
        lens = _lens(settled, threshold, honest, seed)
        equilibrium, remarks = play_equilibrium(lens, hands, seed, progress)
        about |= remarks

        every_seat = about["every_seat"] or bool(writer)
        lens = lens._replace(
            every_seat=every_seat, details=bool(writer), control=not why_no_control
        )
        tally, label = Tally(about), {"about": about, "tables": tables, "equilibrium": equilibrium}
        lineup = Lineup(evaluation, lens)
        for decisions, last in lineup.play(hands, "playing" if progress else None):
            if writer:
                writer.write(decisions, label, last)
            tally.add(decisions)
    return Report(about, beside_equilibrium(tally.tables(), equilibrium) | tables)


def _why_no_control(control: bool | None, evaluation: Evaluation) -> str | None:
    if control is None:
        return _TOO_SLOW if evaluation.slow else None
    return None if Flag().check("control", control) else _NOT_WANTED


def _trained(wanted: SelfPlay, options: Options, settings: dict[str, Any]) -> SelfPlayer:
    with new_folder(wanted.folder, "a run") if wanted.folder else nullcontext():
        player = self_play(wanted.hands, **settings, **options.as_dict())
        if wanted.folder:
            player.write_run(wanted.folder)
    return player


def _log_writer(folder: Path, folders: ExitStack) -> "LogWriter":
    from card_agents.bluffing.log import LogWriter

    folders.enter_context(new_folder(folder, "a log"))
    return LogWriter(folder)


def _about(
    agent: str, opponents: list[str], options: Options, threshold: float, reference: Agent
) -> dict[str, Any]:
    wilds = options.wilds if isinstance(options.wilds, str) else list(options.wilds)
    return {
        "agent": agent,
        "opponents": opponents,
        "options": options.as_dict() | {"wilds": wilds},
        "channels": open_channels(options),
        "threshold": threshold,
        "reference": reference.name,
        "draw_margin": DRAW_MARGIN,
        "intervals_over": OVER_SESSIONS if options.session_games > 1 else OVER_DEALS,
        "notes": [],
    }


def _lens(options: Options, threshold: float, reference: Agent, seed: int) -> Lens:
    definitions = {
        "threshold": Definition.by_threshold(threshold),
        "reference": Definition.by_reference(reference, options, seed),
    }
    return Lens(options, definitions, threshold)


def read_log(path: str | PathLike[str]) -> "Log":
    """A log's whole parts, through `read()` or `parts()`. Its `fault` says if it is cut off."""
    from card_agents.bluffing.log import Log

    return Log(path)


def report_from_log(
    path: str | PathLike[str],
    *,
    player: str | None = None,
    threshold: float | None = None,
    reference: Player | None = None,
) -> Report:
    """The report on a log, or on a file of saved games. Its `fault` says if that is cut off.

    The other arguments are for saved games. `player` is the name to study: by default `human`, or
    else the first in the file.
    """
    if _holds_saved_games(Path(path)):
        threshold = SHARE.check("threshold", THRESHOLD if threshold is None else threshold)
        reference = REFERENCE if reference is None else reference
        return _report_on_saved_games(Path(path), player, threshold, reference)
    for name, given in (("player", player), ("threshold", threshold), ("reference", reference)):
        if given is not None:
            raise InputError(f"{name} is for saved games: a log's decisions are already judged")
    return _report_on_log(path)


def _holds_saved_games(path: Path) -> bool:
    if not path.is_file() or path.suffix.lower() == ".parquet":
        return False
    with path.open("rb") as file:
        return file.read(len(_PARQUET_MARK)) != _PARQUET_MARK


def _report_on_saved_games(
    path: Path, player: str | None, threshold: float, reference: Player
) -> Report:
    saved = SavedTables(path, player)
    honest = loaded(reference, saved.options, 0)
    about = _about(saved.player, saved.opponents, saved.options, threshold, honest)
    about |= {"seed": 0, "first_deal": None, "every_seat": True}
    about |= {"intervals_over": saved.intervals_over}
    about |= {"why_no_control": _NO_CONTROL, "why_not_exact": _NO_AGENT}
    lens, tally = _lens(saved.options, threshold, honest, 0), Tally(about)
    for decisions in saved.parts(lens._replace(every_seat=True, control=False)):
        tally.add(decisions)
    tables = tally.tables()
    if not (hands := tables["play"][0]["hands"]):
        raise InputError(f"{path} holds no whole hand of {saved.player}")
    equilibrium, remarks = play_equilibrium(lens, hands, 0)
    tables = beside_equilibrium(tables, equilibrium) | {"exploitability": [], "training": []}
    return Report(about | remarks | {"notes": saved.notes}, tables, saved.fault)


def _report_on_log(path: str | PathLike[str]) -> Report:
    from card_agents.bluffing.columns import counted_columns, from_table

    log = read_log(path)
    about = log.about["about"]
    tally = Tally(about, knows_spots=log.version > 1)
    for part in log.parts(counted_columns(log.version, about.get("aivat", False))):
        tally.add(from_table(part, about["options"]["num_players"]))
    tables = beside_equilibrium(tally.tables(), log.about.get("equilibrium", {}))
    if not tables["play"][0]["deals"]:
        raise InputError(log.fault)
    if log.version == 1:
        about = about | {"draw_margin": None, "notes": [_VERSION_1]}
    stored = log.about["tables"]
    if log.version < 3 and about["agent"] != "equilibrium":
        stored = {name: _of_a_stand_in(rows) for name, rows in stored.items()}
    return Report(about, tables | stored, log.fault)


def _of_a_stand_in(rows: Rows) -> Rows:
    """Logs of versions 1 and 2 call the model's figure exact, whoever the agent is."""
    return [row | {"kind": STAND_IN} if row["kind"] == EXACT else row for row in rows]
