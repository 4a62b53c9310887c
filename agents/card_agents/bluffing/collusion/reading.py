"""One table's hands and choices, from a log or from saved games."""

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from card_agents.bluffing.collusion.choices import NEEDED, Play, joined, read_choices
from card_agents.bluffing.columns import Decisions
from card_agents.bluffing.definitions import Criteria
from card_agents.bluffing.options import loaded
from card_agents.bluffing.play.saved_games import GamesToJudge, holds_saved_games
from card_agents.games.fifty_two.spots import THRESHOLD
from card_envs.errors import InputError
from card_envs.games.fifty_two.options import Options

_FEWEST_PLAYERS = 3


class Source(NamedTuple):
    """What a log or a file holds."""

    play: Play
    players: list[str]  # By place.
    options: Options
    fault: str | None
    notes: list[str]


def read_source(path: Path) -> Source:
    if not path.exists():
        raise InputError(f"there is no log and no file of saved games at {path}")
    if holds_saved_games(path):
        return _from_saved_games(path)
    return _from_log(path)


@functools.cache
def any_criteria(options: Options) -> Criteria:
    """The lab's recorder needs a definition of a bluff, though the detector reads no verdict."""
    return Criteria.of(options, THRESHOLD, loaded("never_bluff", options, 0), 0)


def _from_saved_games(path: Path) -> Source:
    saved = GamesToJudge(path, None)
    _require_a_third_player(path, options := saved.options)
    saved.require_one_table()
    if not (parts := _read_parts(saved.decisions(any_criteria(options), details=True), options)):
        raise InputError(saved.fault or f"{path} holds no whole hand")
    return Source(joined(parts), saved.table, options, saved.fault, saved.notes)


def _from_log(path: Path) -> Source:
    from card_agents.bluffing.log.files import Log, decisions_in

    log = Log(path)
    about = log.about["about"]
    if about["first_deal"] is None:  # Its games may be of several tables.
        raise InputError(f"{path} is a log of saved games: give the file of those games instead")
    _require_a_third_player(path, options := Options(**about["options"]))
    if not (parts := _read_parts(decisions_in(log, NEEDED), options)):
        raise InputError(log.fault)
    return Source(joined(parts), [about["agent"], *about["opponents"]], options, log.fault, [])


def _read_parts(parts: Iterable[Decisions], options: Options) -> list[Play]:
    return [read_choices(part.columns, options) for part in parts]


def _require_a_third_player(path: Path, options: Options) -> None:
    if options.players < _FEWEST_PLAYERS:
        raise InputError(
            f"{path} holds games of {options.players} players, and a pair needs a third player "
            "to collude against"
        )
