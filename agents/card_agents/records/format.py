"""The file of saved games: JSON Lines, with one whole game to a line."""

import dataclasses
import json
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from card_agents.agent.notes import Note, harmless, plain_line, require_talk_allowed
from card_agents.files.formats import GAME_RECORD
from card_agents.files.reading import read_typed
from card_envs.errors import InputError, InputTypeError
from card_envs.games import find_preset
from card_envs.options import Flag, Whole, read_typed_value, unknown

MOST_BYTES = 1 << 28
LONGEST_NAME = 1000
PERSON = "human"  # The name of a person's seat.
# A line has these keys only if they are set.
_OPTIONAL = "position", "subject", "hints", "seed_shown", "undos"

_NO_NOTE, _NAMES_LISTED = Note(), 12
# Commas and brackets are what a tool leaves that turns the lines into one array.
_BETWEEN_GAMES = re.compile(r"[\s,\[\]]*")
_BROKEN_TOKEN = re.compile(r"[\w.+\\-]*\s*")


@dataclasses.dataclass
class Record:
    """One saved game: how it started, and the moves that were made.

    Attributes:
        game: The game's name.
        options: All of the game's options.
        seed: The seed of the `reset` that starts the game.
        deal: The deal that the `reset` was given, as a number or a dict of piles, or None.
        agents: The name of each seat's player, if they are known.
        returns: Each seat's return after the last move, if they are known.
        moves: The name of each move, in order.
        probabilities: For each move, the probability that its agent gave to each legal move's
            name, or None where that is not known.
        position: The position that the `reset` was given in place of a deal, or None.
        notes: For each move, None or a dict with some of `message`, `claim`, `seconds`, `hinted`,
            `asked` and `unclear`.
        subject: The id of the person who played, if one was given.
        hints: Whether that person could ask for hints.
        seed_shown: Whether that person was shown the seed or the deal's number.
        undos: How many moves that person took back.
    """

    game: str
    options: dict[str, Any]
    seed: int
    deal: int | dict[str, Any] | None = None
    agents: list[str] | None = None
    returns: list[float] | None = None
    moves: list[str] = dataclasses.field(default_factory=list)
    probabilities: list[dict[str, float] | None] | None = None
    position: dict[str, Any] | None = None
    notes: list[dict[str, Any] | None] | None = None
    subject: str | None = None
    hints: bool | None = None
    seed_shown: bool | None = None
    undos: int | None = None

    def _note_at(self, index: int) -> Note:
        fields = self.notes[index] if self.notes else None
        return Note.of(fields) if fields else _NO_NOTE

    def _names(self, subject: str | None = None) -> list[str]:
        """Each seat's name, fit for a terminal. This subject goes by its id."""
        players = int(self.options.get("num_players", 1))
        names = self.agents or [f"player_{seat}" for seat in range(players)]
        own = {PERSON: subject} if subject is not None and subject == self.subject else {}
        return [harmless(own.get(name, name)) for name in names]

    @property
    def _reset_options(self) -> dict[str, Any]:
        return {"deal": self.deal, "position": self.position}

    @property
    def _start(self) -> str:
        """The same for games that start alike."""
        return json.dumps([self.seed, self.deal, self.position], sort_keys=True)

    def describe_start(self) -> str:
        """Say how the game started.

        Returns:
            A few words, such as `"deal 7"` or `"seed 3"`.
        """
        if self.position is not None:
            return "a given position"
        if isinstance(self.deal, int):
            return f"deal {self.deal}"
        return f"seed {self.seed}" if self.deal is None else "a given deal"

    def as_line(self) -> str:
        """Write the game as a file of saved games holds it.

        Returns:
            One line of JSON, with its line end.
        """
        fields = {**GAME_RECORD.label, **vars(self)}
        unset = [key for key in ("probabilities", "notes") if not any(fields[key] or ())]
        for key in unset + [key for key in _OPTIONAL if fields[key] is None]:
            del fields[key]
        return json.dumps(fields, separators=(",", ":"), allow_nan=False) + "\n"

    @classmethod
    def of(cls, fields: Any) -> Self:
        """Make a record from the JSON of one line. Unknown keys are ignored.

        Args:
            fields: What `json.loads` gives for the line.

        Returns:
            The record. Its moves are not yet checked against the rules.

        Raises:
            InputError: A key is missing, or has a wrong value.
        """
        if not isinstance(fields, dict):
            raise InputTypeError(f"a saved game is a JSON object, not {fields!r:.40}")
        GAME_RECORD.check(_whole(fields, GAME_RECORD.key, Whole(1, 10**9)))
        game, preset = find_preset(_field(fields, "game", str, "a game's name").strip())
        options = game.options_class.read(preset | _field(fields, "options", dict, "an object"))
        deal = fields.get("deal")
        if isinstance(deal, str | float):
            deal = _whole(fields, "deal", Whole(1, 2**31 - 1))
        position = fields.get("position")
        needs_seed = (deal is None and position is None) or fields.get("seed") is not None
        moves = _list(fields, "moves", str, "move names")
        record = cls(
            game.name,
            options.as_dict(),
            _whole(fields, "seed", Whole(0, 2**128)) if needs_seed else 0,
            deal,
            moves=moves,
            position=position,
        )
        if fields.get("agents") is not None:
            record.agents = _list(fields, "agents", str, "names", options.players)
            if max(map(len, record.agents)) > LONGEST_NAME:
                raise InputError(f"an agent's name has at most {LONGEST_NAME:,} characters")
        if fields.get("returns") is not None:
            record.returns = _list(fields, "returns", int | float, "numbers", options.players)
        if fields.get("probabilities") is not None:
            record.probabilities = _list(
                fields, "probabilities", dict | None, "objects or nulls", len(moves)
            )
        if fields.get("notes") is not None:
            notes = _list(fields, "notes", dict | None, "objects or nulls", len(moves))
            record.notes = [_read_note(game.name, *each) for each in enumerate(notes, start=1)]
        if fields.get("subject") is not None:
            typed = str(_field(fields, "subject", str | int, "text"))
            record.subject = read_subject(typed, record.agents or ())
        for key, kind in (("hints", Flag()), ("seed_shown", Flag()), ("undos", Whole(0, 10**9))):
            if fields.get(key) is not None:
                setattr(record, key, kind.check(key, read_typed_value(kind, fields[key])))
        return record


def read_subject(typed: str, agents: Iterable[str]) -> str:
    if not 0 < len(subject := plain_line(typed[: LONGEST_NAME + 1])) <= LONGEST_NAME:
        raise InputError(f"a subject's id has 1 to {LONGEST_NAME:,} characters")
    if subject != PERSON and subject in agents:
        raise InputError(
            f"the subject's id {subject!r:.60} is also an agent's name: choose another"
        )
    return subject


def _read_note(game: str, number: int, fields: dict[str, Any] | None) -> dict[str, Any] | None:
    try:
        require_talk_allowed(game, note := Note.of(fields or {}))
    except InputError as error:
        raise InputError(f"the note of move {number}: {error}") from error
    return note.as_dict() or None


class SavedGames(NamedTuple):
    """The content of a file of saved games.

    Attributes:
        games: Each whole game, as a `Record`.
        lines: The number of the line where each game starts.
        cut_off_line: If the file ends in the middle of a game, the line where that game starts.
    """

    games: list[Record]
    lines: list[int]
    cut_off_line: int | None

    def fault_in(self, path: Path) -> str | None:
        if self.cut_off_line is None:
            return None
        return (
            f"{path} is cut off in the game of line {self.cut_off_line}; "
            f"whole games read: {len(self.games)}"
        )


def listed(names: Iterable[str]) -> str:
    quoted = [*map(repr, names)]
    return ", ".join(quoted[:_NAMES_LISTED] + ["..."] * (len(quoted) > _NAMES_LISTED))


def require_player(path: Path, games: Iterable[Record], wanted: str | None) -> None:
    """Refuse a name that is no player's and no subject's id."""
    if wanted is None:
        return
    names = {name: None for game in games for name in game._names() + game._names(game.subject)}
    if wanted not in names:
        raise InputError(f"{path} has no player {wanted!r:.60}; its players are {listed(names)}")


def read_records(path: str | os.PathLike[str]) -> SavedGames:
    """Read a file of saved games. `card-envs replay` also checks their moves against the rules.

    Args:
        path: A JSON Lines file of up to 256 MiB, as `--record` or a `Recorder` writes it.

    Returns:
        A `SavedGames`, whose `games` is a list of `Record`.

    Raises:
        InputError: A line is no saved game, or the file is too large. The message names the line.
    """
    path = Path(path)
    games, lines = list[Record](), list[int]()
    keys = [GAME_RECORD.key, *(field.name for field in dataclasses.fields(Record))]
    seen = set(keys)
    for line, fields in _objects(path):
        if fields is _CUT_OFF:
            return SavedGames(games, lines, line)
        for key in fields if isinstance(fields, dict) else ():
            if key not in seen:  # Once for the whole file.
                seen.add(key)
                fault = f"a part of the saved game is ignored: {unknown('key', key, keys)}"
                warnings.warn(f"{path}, line {line}: {fault}", stacklevel=2)
        try:
            games.append(Record.of(fields))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from error
        lines.append(line)
    return SavedGames(games, lines, None)


_CUT_OFF = object()


def _objects(path: Path) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its first line. One that an editor has indented takes several."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than the limit of {MOST_BYTES:,} bytes; split it")
    text = read_typed(path, MOST_BYTES, may_be_cut=True)
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats)
    line, start, end = 1, 0, 0
    while (gap := _BETWEEN_GAMES.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            fields, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            at_end = "Unterminated" in error.msg or _BROKEN_TOKEN.fullmatch(text, error.pos)
            if at_end and text[start] == "{":
                yield line, _CUT_OFF
                return
            where = f"line {error.lineno}, " if error.lineno != line else ""
            raise InputError(
                f"{path}, line {line}: not valid JSON ({error.msg.removesuffix(' at')} at "
                f"{where}column {error.colno})"
            ) from error
        except RecursionError as error:
            raise InputError(f"{path}, line {line}: the JSON is nested too deeply") from error
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}") from error
        yield line, fields


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"the key {key!r:.40} is given twice")
    return fields


def _field(fields: Mapping[str, Any], key: str, kind: Any, described: str) -> Any:
    if key not in fields:
        raise InputError(f"a saved game needs {key!r}")
    if not isinstance(fields[key], kind):
        raise InputTypeError(f"{key} must be {described}, not {fields[key]!r:.40}")
    return fields[key]


def _whole(fields: Mapping[str, Any], key: str, kind: Whole) -> int:
    value = _field(fields, key, int | float | str, "a whole number")
    value = read_typed_value(kind, value)
    if isinstance(value, float) and value.is_integer():
        raise InputError(f"{key} has lost digits, as {value}: a tool has rounded it")
    return int(kind.check(key, value))


def _list(
    fields: Mapping[str, Any], key: str, kind: Any, described: str, size: int | None = None
) -> list[Any]:
    values: list[Any] = _field(fields, key, list, f"a list of {described}")
    if size is not None and len(values) != size:
        raise InputError(f"{key} must list {size} {described}, not {len(values)}")
    for number, value in enumerate(values, start=1):
        if not isinstance(value, kind):
            raise InputTypeError(f"{key} must be {described}, but number {number} is {value!r:.40}")
    return values
