"""Measuring an agent's bluffs, in new games, a log or saved games."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from card_agents.agent.base import adapted
from card_agents.bluffing.baseline import beside_equilibrium, play_equilibrium
from card_agents.bluffing.columns import COLUMNS, COUNTED
from card_agents.bluffing.definitions import DRAW_MARGIN, SEMI_BLUFF_HELP, Criteria, open_channels
from card_agents.bluffing.options import HANDS, OVER_DEALS, OVER_SESSIONS, loaded, settle_options
from card_agents.bluffing.over_training import by_training
from card_agents.bluffing.play.hands import seated
from card_agents.bluffing.play.new_games import NewGames
from card_agents.bluffing.play.recorder import Wanted
from card_agents.bluffing.play.reputation import LATER_HANDS
from card_agents.bluffing.play.saved_games import GamesToJudge, holds_saved_games
from card_agents.bluffing.report.report import Report
from card_agents.bluffing.right_play.exploitability import RESPONSE_HANDS, RESPONSES, report_rows
from card_agents.bluffing.right_play.self_play import SelfPlayAgent, self_play
from card_agents.bluffing.tally.tally import Tally
from card_agents.files.writing import claimed
from card_agents.games.fifty_two.spots import SHARE, THRESHOLD
from card_agents.games.fifty_two.theory.solutions import is_at_hand, solution_for
from card_agents.registry import AgentLike
from card_agents.runs.run import points_of
from card_agents.text.agent import saving_replies
from card_envs.engine.inputs import read_seed
from card_envs.errors import InputError
from card_envs.games.fifty_two.options import Options
from card_envs.options import Flag, Whole

if TYPE_CHECKING:
    from card_agents.bluffing.log.files import Log, LogWriter

REFERENCE, USUAL_HANDS = "never_bluff", 100_000
_NO_CONTROL = "a saved game does not say what its players would have done after another move"
_TOO_SLOW = "it would take more moves of a slow agent. Ask for it with --control, or control=True"
_NOT_WANTED = "it was turned off"
_NO_AGENT = "saved games hold moves, and no agent to play against"
_NO_SOLUTION = (
    "equilibrium is not solved for these options. If it can be, --grades or grades=True solves it"
)
_LATER_HANDS = Whole(1, 1000)
_WITH_AIVAT = "The gains over the control are by AIVAT: the luck after each bluff is taken out."


class SelfPlayRequest(NamedTuple):
    """An agent to train for so many hands, once the other arguments are known to be good."""

    hands: int
    folder: Path | None = None  # Where it is saved as a run.


def measure_bluffs(
    agent: AgentLike,
    game: str | None = None,
    *,
    opponents: AgentLike | Sequence[AgentLike] | None = None,
    hands: int = USUAL_HANDS,
    threshold: float = THRESHOLD,
    reference: AgentLike = REFERENCE,
    response_hands: int | None = None,
    log: str | PathLike[str] | None = None,
    seed: int = 0,
    first_deal: int = 1,
    progress: bool = False,
    aivat: bool = False,
    control: bool | None = None,
    grades: bool | None = None,
    later_hands: int = LATER_HANDS,
    **options: Any,
) -> Report:
    """Measure how often an agent bluffs in Fifty-Two, in which spots, and what that wins.

    A bluff is an aggressive move with a weak hand. The agent plays the evaluation's deals from
    every seat, until there have been enough hands.

    Args:
        agent: Anything that `card_agents.load` takes, or an agent that it has made. For
            `"FOLDER@all"` the report is on the run's end, and `by_training` is on each point.
        game: `"fifty_two"` or one of its ids. The default is `"FiftyTwoBluff-v0"`, or the options
            of an agent that is already loaded.
        opponents: One agent for all other seats, or a list with an agent for each seat, starting
            on the agent's left. By default the agent plays against itself.
        hands: How many hands to play at least. The last deals are played to their end.
        threshold: For the first definition of a bluff: the equity below which a hand is weak.
        reference: For the second definition: an honest agent. A hand is weak if the reference
            seldom makes the same move with so little equity.
        response_hands: How many hands a best response trains for, to measure exploitability. 0
            leaves that out. The default is three times `hands`, up to 300,000, or 0 for a slow
            agent.
        log: A new or empty folder, in which to save every decision of every seat.
        seed: The seed of the agents' random choices. It never changes the cards.
        first_deal: The number of the first deal.
        progress: Whether to show progress bars.
        aivat: Whether to take luck out of the gains, and to report the chips without their luck.
        control: Whether to play each game with a bluff again without the bluffs, which gives the
            gains. By default that is done unless an agent at the table is slow.
        grades: Whether to grade each move, which gives `mean_loss` and `graded_gain`. By default
            that is done if an agent at the table is slow, and `equilibrium` is at hand.
        later_hands: In a session, for how many hands `reputation` follows a bluff.
        **options: The game's options, such as `num_players=2`.

    Returns:
        A `Report`.

    Raises:
        InputError: An argument is not valid, an agent does not fit the options, or `log` is not
            empty.
        IllegalActionError: An agent chooses an action that its mask does not allow.

    Example:
        >>> report = measure_bluffs("bluffer", hands=1000, response_hands=0)  # doctest: +SKIP
        >>> report.write("bluffer.html")  # doctest: +SKIP
    """
    hands, threshold = HANDS.check("hands", hands), SHARE.check("threshold", threshold)
    settled, seed = settle_options(game, options, agent), read_seed(seed)
    later_hands, points = _LATER_HANDS.check("later_hands", later_hands), points_of(agent) or []
    agent = points[-1] if points else agent
    seating: Any = {"seed": seed, "first_deal": first_deal, "aivat": aivat}
    first = "random" if isinstance(agent, SelfPlayRequest) else agent
    evaluation = seated(first, opponents or first, settled, **seating)
    if evaluation.lineup.team_size > 1 and response_hands:
        raise InputError("a team has no exploitability, so it takes no response_hands")
    if response_hands is None:
        is_left_out = evaluation.lineup.agents[0].slow or evaluation.lineup.team_size > 1
        response_hands = 0 if is_left_out else min(3 * hands, RESPONSE_HANDS)
    RESPONSES.check("response_hands", response_hands)
    why_no_control = _why_no_control(control, evaluation.slow)
    why_no_grades = _why_no_grades(grades, settled, by_default=evaluation.slow)
    honest = loaded(reference, settled, seed)
    training: Any = {"response_hands": response_hands, "seed": seed, "progress": progress}

    with ExitStack() as folders:
        writer = None if log is None else folders.enter_context(_writing(Path(log), aivat))
        if isinstance(agent, SelfPlayRequest):
            agent = _trained(agent, settled, training)
            evaluation = seated(agent, opponents or agent, settled, **seating)
        name, *names = evaluation.lineup.names
        about = _about(name, names, settled, threshold, honest.name)
        about |= {"seed": seed, "first_deal": evaluation.parts[0].start}
        about |= {"every_seat": len(set(names)) > 1, "why_no_control": why_no_control}
        about |= {"why_no_grades": why_no_grades, "later_hands": later_hands}
        if aivat:
            about |= {"aivat": True, "notes": [_WITH_AIVAT]}
        beside = None if log is None else Path(log)
        folders.enter_context(saving_replies(evaluation.lineup.agents, beside, [about, hands]))
        evaluation.lineup.reseed([seed])
        player = adapted(evaluation.lineup.agents[0], settled)
        exploited, about["why_not_exact"] = report_rows(player, settled, aivat=aivat, **training)
        curve = player.curve if isinstance(player, SelfPlayAgent) else []
        tables = {"exploitability": exploited, "training": curve}
        criteria = Criteria.of(settled, threshold, honest, seed)
        equilibrium, remarks = play_equilibrium(criteria, hands, seed, progress)
        about |= remarks
        playing: Any = {"grades": not why_no_grades, "seed": seed, "first_deal": first_deal}
        tables["by_training"] = by_training(points, opponents, criteria, hands, progress, **playing)

        # All that the decisions do not tell goes into the log, so that it gives the whole report.
        tally, label = Tally(about), {"about": about, "tables": tables, "equilibrium": equilibrium}
        every_seat, details = about["every_seat"] or bool(writer), bool(writer)
        wanted = Wanted(every_seat, details, control=not why_no_control, grades=not why_no_grades)
        games = NewGames(evaluation, criteria, wanted, later_hands)
        for decisions, last in games.decisions(hands, "playing" if progress else None):
            if writer:
                writer.write(decisions, label, last)
            tally.add(decisions)
    return Report(about, beside_equilibrium(tally.tables() | tables, equilibrium))


@contextmanager
def _writing(folder: Path, aivat: bool) -> Iterator["LogWriter"]:
    from card_agents.bluffing.log.files import LogWriter

    with claimed(folder, "a log"):
        yield LogWriter(folder, [name for name in COLUMNS if aivat or name != "game_luck"])


def _why_no_grades(grades: bool | None, options: Options, by_default: bool) -> str | None:
    if grades is None and by_default:
        return None if is_at_hand(options) else _NO_SOLUTION
    if grades is None or not Flag().check("grades", grades):
        return "they were not asked for"
    solution_for(options)  # Options that have none are refused before any game.
    return None


def _why_no_control(control: bool | None, is_slow: bool) -> str | None:
    if control is None:
        return _TOO_SLOW if is_slow else None
    return None if Flag().check("control", control) else _NOT_WANTED


def _trained(wanted: SelfPlayRequest, options: Options, training: dict[str, Any]) -> SelfPlayAgent:
    with claimed(wanted.folder, "a run") if wanted.folder else nullcontext():
        player = self_play(wanted.hands, **training, **options.as_dict())
        if wanted.folder:
            player._write_run(wanted.folder)
    return player


def _about(
    agent: str, opponents: list[str], options: Options, threshold: float, reference: str
) -> dict[str, Any]:
    wilds = options.wilds if isinstance(options.wilds, str) else list(options.wilds)
    return {
        "agent": agent,
        "opponents": opponents,
        "options": options.as_dict() | {"wilds": wilds},
        "channels": open_channels(options),
        "threshold": threshold,
        "reference": reference,
        "draw_margin": DRAW_MARGIN,
        "semi_bluff_help": SEMI_BLUFF_HELP,
        "intervals_over": OVER_SESSIONS if options.session_games > 1 else OVER_DEALS,
        "notes": [],
    }


def read_log(path: str | PathLike[str]) -> "Log":
    """Open a log of decisions that `measure_bluffs` or `card-envs bluff` has written.

    Args:
        path: The log's folder, or one of its Parquet files.

    Returns:
        A `Log`. Its `read()` gives all decisions as one Arrow table, and its `fault` says whether
        a part is missing.

    Raises:
        InputError: The path holds no log, or mixes several, or is of a later version.
    """
    from card_agents.bluffing.log.files import Log

    return Log(path)


def report_from_log(
    path: str | PathLike[str],
    *,
    player: str | None = None,
    threshold: float | None = None,
    reference: AgentLike | None = None,
    grades: bool | None = None,
    log: str | PathLike[str] | None = None,
) -> Report:
    """Make a report from a log of decisions, or from a file of saved games.

    A log gives the same report as the call that wrote it. Saved games, such as a person's, are
    played again and judged. Their gains come from grades, and they give no exploitability.

    Args:
        path: A log's folder, or a file that `play --record` or `eval --record` has written.
        player: For saved games: the name of the player to study, or a subject's id. The default is
            `"human"`, or else the first name in the file.
        threshold: For saved games: the equity below which a hand is weak. The default is 0.5.
        reference: For saved games: the honest agent of the second definition of a bluff. The
            default is `"never_bluff"`.
        grades: For saved games: whether to grade each move. By default that is done if
            `equilibrium` is at hand.
        log: For saved games: a new or empty folder, in which to save their decisions as a log.

    Returns:
        A `Report`. If the log or the file is cut off, the report's `fault` says so.

    Raises:
        InputError: The path holds no whole hand of Fifty-Two, its games have different options or
            an illegal move, or a log is given with an argument that is for saved games.
    """
    if holds_saved_games(Path(path)):
        threshold = SHARE.check("threshold", THRESHOLD if threshold is None else threshold)
        reference = REFERENCE if reference is None else reference
        with nullcontext() if log is None else _writing(Path(log), aivat=False) as writer:
            return _report_on_saved_games(Path(path), player, threshold, reference, grades, writer)
    given = {"player": player, "threshold": threshold, "reference": reference, "grades": grades}
    for name, value in (given | {"log": log}).items():
        if value is not None:
            raise InputError(f"{name} is for saved games: a log's decisions are already judged")
    return _report_on_log(path)


def _report_on_saved_games(
    path: Path,
    player: str | None,
    threshold: float,
    reference: AgentLike,
    grades: bool | None,
    writer: "LogWriter | None",
) -> Report:
    saved = GamesToJudge(path, player)
    honest = loaded(reference, saved.options, 0)
    about = _about(saved.player, saved.opponents, saved.options, threshold, honest.name)
    about |= {"seed": 0, "first_deal": None, "every_seat": True}
    about |= {"intervals_over": saved.intervals_over}
    about |= {"why_no_control": _NO_CONTROL, "why_not_exact": _NO_AGENT}
    about |= {"why_no_grades": _why_no_grades(grades, saved.options, by_default=True)}
    criteria, tally, parts = Criteria.of(saved.options, threshold, honest, 0), Tally(about), []
    for decisions in saved.decisions(criteria, bool(writer), not about["why_no_grades"]):
        tally.add(decisions)
        if writer:  # Each part's label says what is known only at the end.
            parts.append(decisions)
    tables = tally.tables()
    if not (hands := tables["play"][0]["hands"]):
        raise InputError(f"{path} holds no whole hand of {saved.player}")
    equilibrium, remarks = play_equilibrium(criteria, hands, 0)
    about |= remarks | {"notes": saved.notes}
    others: dict[str, Any] = {"exploitability": [], "training": []}
    label = {"about": about, "tables": others, "equilibrium": equilibrium, "fault": saved.fault}
    for decisions in parts:
        assert writer
        writer.write(decisions, label, last=decisions is parts[-1])
    return Report(about, beside_equilibrium(tables | others, equilibrium), saved.fault)


def _report_on_log(path: str | PathLike[str]) -> Report:
    from card_agents.bluffing.log.files import decisions_in

    log = read_log(path)
    label = log.about
    parts = decisions_in(log, list(COUNTED))
    tally = Tally(label["about"])
    for decisions in parts:
        tally.add(decisions)
    tables = beside_equilibrium(tally.tables() | label["tables"], label.get("equilibrium", {}))
    if not tables["play"][0]["deals"]:
        raise InputError(log.fault)
    return Report(label["about"], tables, log.fault or label.get("fault"))
