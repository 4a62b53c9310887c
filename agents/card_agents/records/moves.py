"""Reading a move as people type it."""

import re
import unicodedata
from collections.abc import Iterable

from card_envs.cards import NAMES, parse_card

_WORD = re.compile(r"[^\s,>→–—−-]+")
_LONGEST = 200


def words_of(move: str) -> tuple[str, ...]:
    """A move in one spelling: `10h - j♠` is `("TH", "JS")`. Cards after a verb are sorted."""
    typed = unicodedata.normalize("NFKC", move[:_LONGEST]).strip().removesuffix(".")
    words = [_spelling(word) for word in _WORD.findall(typed)]
    if words and words[0] not in NAMES and all(word in NAMES for word in words[1:]):
        words[1:] = sorted(words[1:])
    return tuple(words)


def find_move(typed: str, moves: Iterable[str]) -> str | None:
    """The one of these moves that was typed, if any."""
    if typed in moves:
        return typed
    words = words_of(typed)
    return next((move for move in moves if words_of(move) == words), None)


def _spelling(word: str) -> str:
    try:
        return NAMES[parse_card(word)]
    except ValueError:
        return "T" if word == "10" else word.upper().removeprefix("PLAYER_")
