"""What may go with a move: table talk, a person's response time, and how a model has replied."""

import dataclasses
import json
import re
import weakref
from collections.abc import Mapping
from typing import Any, Self

from card_envs import Batch
from card_envs.errors import InputError, InputTypeError
from card_envs.options import Flag, Number, Whole, read_typed_value, unknown
from card_envs.poker import HAND_CLASSES

LONGEST_MESSAGE = 200
GAME_WITH_TALK = "fifty_two"
_KINDS: dict[str, Any] = {
    "seconds": Number(0, 10**9, or_none=True),
    "hinted": Flag(),
    "asked": Whole(0, 2),
    "unclear": Flag(),
}
_OTHER_NAMES = {
    "one pair": "pair",
    "two pairs": "two pair",
    "trips": "three of a kind",
    "quads": "four of a kind",
    "royal flush": "straight flush",
}
_CLASS_NAMES = {name: name for name in HAND_CLASSES} | _OTHER_NAMES
_A_CLASS = re.compile(rf"\b({'|'.join(sorted(_CLASS_NAMES, key=len, reverse=True))})\b")
_A_COUNT = re.compile(r"\b[1-5](?= (pairs?|of a kind))")
_DENIAL = re.compile(r"\b(no|not|none|nothing|never)\b")
_JOINERS = "\u200c\u200d"  # Some scripts and emoji need them.
# The notes of the moves that a batch's games are about to make, by row.
_LEFT = weakref.WeakKeyDictionary[Batch, dict[int, "Note"]]()


def harmless(text: str) -> str:
    """Users' text, without what could steer a terminal or start a line of its own."""
    return "".join(each if each.isprintable() or each in _JOINERS else "\ufffd" for each in text)


def plain_line(text: str) -> str:
    return harmless(" ".join(text.split()))


def find_claim(text: str) -> str | None:
    """The one hand class that some words name, as `A Full-House!` does."""
    words = " ".join(re.findall(r"[a-z\d]+", text[:LONGEST_MESSAGE].lower()))
    counts = "one", "two", "three", "four", "five"
    words = _A_COUNT.sub(lambda digit: counts[int(digit[0]) - 1], words)
    named = {_CLASS_NAMES[name] for name in _A_CLASS.findall(words)}
    return named.pop() if len(named) == 1 and not _DENIAL.search(words) else None


@dataclasses.dataclass(frozen=True)
class Note:
    message: str = ""
    claim: str | None = None  # A hand class.
    seconds: float | None = None  # That a person took for the move.
    hinted: bool = False  # The person had seen a hint.
    asked: int = 0  # How often a text agent's model was asked for the move.
    unclear: bool = False  # No reply named a move, so this one is random.

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Self:
        """From what a user gave or a file holds. None stands for a key's default."""
        given = {key: value for key, value in fields.items() if value is not None}
        for key, value in given.items():
            if key in _KINDS:
                given[key] = _KINDS[key].check(key, read_typed_value(_KINDS[key], value))
            elif key not in ("message", "claim"):
                raise unknown("key of a note", key, ["message", "claim", *_KINDS])
            elif not isinstance(value, str):
                raise InputTypeError(f"a {key} is text, not {value!r:.40}")
        if (size := len(message := given.pop("message", ""))) > LONGEST_MESSAGE:
            raise InputError(f"a message has at most {LONGEST_MESSAGE} characters, not {size:,}")
        typed = given.pop("claim", "")
        if (claim := find_claim(typed)) is None and typed.strip():
            raise InputError(f"a claim is one of {', '.join(HAND_CLASSES)}; not {typed!r:.40}")
        return cls(plain_line(message), claim, **given)

    def as_dict(self) -> dict[str, Any]:
        """Without the defaults."""
        return {key: value for key, value in vars(self).items() if value != getattr(Note, key)}

    def heard_from(self, seat: int) -> list[str]:
        """What the table hears. The message is quoted, so it cannot pass for the game's text."""
        quoted = json.dumps(self.message, ensure_ascii=False)
        lines = {f"says {quoted}": self.message, f"claims {self.claim}": self.claim}
        return [f"player_{seat} {line}" for line, said in lines.items() if said]


def require_talk_allowed(game: str, note: Note) -> None:
    if (note.message or note.claim) and game != GAME_WITH_TALK:
        raise InputError(f"there is table talk only in {GAME_WITH_TALK}, not in {game}")


def leave_notes(batch: Batch, seats: Mapping[int, int], notes: Mapping[int, Note]) -> None:
    """Give the next moves of these seats their notes. Both are by the batch's rows."""
    for note in notes.values():
        require_talk_allowed(batch.game.name, note)
    left = _LEFT.setdefault(batch, {})
    for row, seat in seats.items():
        left.pop(row, None)
        if batch.journal:
            batch.journal.to_say[row, seat] = notes.get(row, Note()).heard_from(seat)
    left.update(notes)


def take_notes(batch: Batch) -> dict[int, Note]:
    return _LEFT.pop(batch, {})
