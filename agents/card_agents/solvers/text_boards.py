"""A board in the text of Freecell Solver, Black Hole Solver or PySolFC, at any move."""

import re
import warnings
from typing import Any

from card_agents.games import support_for
from card_agents.solvers.piles import Columns, as_dealt, foundations, with_face_down
from card_envs.cards import names_of, parse_card
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.options import unknown

_LABELS = {
    "talon": "stock",
    "stock": "stock",
    "waste": "waste",
    "foundations": "foundations",
    "founds": "foundations",
    "found": "foundations",
    "freecells": "cells",
    "fc": "cells",
}
_WORD = re.compile(r"[^\s,;<>]+")  # Angle brackets mark a face-down card.
_EMPTY_PLACE = re.compile(r"[-=–—]+|[CDHS][-–]0", re.IGNORECASE)
_FOUNDATION = re.compile(r"[CDHS][-–]\w+", re.IGNORECASE)
_FACE_DOWN = re.compile(r"<[^<>]*>")
# A board cannot show these, so they have lines of their own, such as `Passes left: 2`.
_COUNTER = re.compile(r"(passes|cycles|redeals|merci)[ _]*left\s*[:=]\s*(.*)", re.IGNORECASE)
_COUNTERS = ("passes left", "cycles left", "merci left")
# Black Hole Solver prints each board of a solution between these.
_FRAMED = re.compile(r"\[START BOARD\](.*?)(\[END BOARD\]|\Z)", re.DOTALL)
# Without -p, fc-solve prints the columns side by side, each under two dashes.
_COLUMN_HEADS = re.compile(r"^ *--(?: +--){4,} *$", re.MULTILINE)
_ANSWERS = {"yes": True, "true": True, "no": False, "false": False, "none": None}


def parse_board(text: str, game: Game) -> dict[str, Any]:
    """A line for each column from bottom to top, and labelled lines for the other piles."""
    if framed := _FRAMED.search(text):
        text = "\n" * text.count("\n", 0, framed.start()) + framed[1]  # Lines keep their numbers.
    board = _Board(game, in_rows=bool(_COLUMN_HEADS.search(text)))
    for number, line in enumerate(text.split("\n"), start=1):
        if board.has_cards and line.strip().startswith("===="):  # The solution goes on.
            break
        try:
            board.add_line(line)
        except ValueError as error:
            raise InputError(f"line {number}: {error}") from error
    if not board.has_cards:
        raise InputError("there is no board: write a line of cards for each column")
    return board.as_dict()


class _Board:
    """A board as far as it has been read."""

    def __init__(self, game: Game, in_rows: bool) -> None:
        self.game, self.in_rows = game, in_rows
        self.columns: Columns = []
        self.marked: Columns = []  # Of each column, the cards in angle brackets.
        self.others: dict[str, Any] = {}
        self._blank_lines = 0  # Since the last line of any other kind.
        self._heads: list[int] = []  # In rows: where in a line each column's card ends.

    @property
    def has_cards(self) -> bool:
        return any(self.columns) or bool(self.others.keys() & {"cells", "foundations", "waste"})

    def add_line(self, line: str) -> None:
        if not line.strip():
            self._blank_lines += 1
            return
        line = line.partition("#")[0]
        label, colon, rest = line.partition(":")
        pile = _LABELS.get(label.strip().lower()) if colon else None
        is_marked_as_column = bool(colon) and not label.strip()
        words = _WORD.findall(rest if pile or is_marked_as_column else line)
        words = [word for word in words if not _EMPTY_PLACE.fullmatch(word)]
        is_first = not (self.columns or self.others)
        if counter := _COUNTER.fullmatch(line.strip()):
            _add(self.others, *_counter(*counter.groups()))
        elif pile:
            self._add_pile(pile, words)
        elif not self.columns and _COLUMN_HEADS.fullmatch(line):
            self._heads = [head.end() for head in re.finditer("--", line)]
            self.columns, self.marked = [[] for _ in self._heads], [[] for _ in self._heads]
        elif words and is_first and not is_marked_as_column and not any(map(_is_place, words)):
            if colon:  # It may be a title, or a label with a slip in it.
                fault = unknown("label", label.strip().lower(), [*_LABELS, *_COUNTERS])
                warnings.warn(f"a part of the board is ignored: {fault}", stacklevel=2)
        elif words and self._heads:
            self._add_row(line, words)
        elif words and self.in_rows:
            self._add_pile("cells", [word for word in words if not _FOUNDATION.fullmatch(word)])
            self._add_pile("foundations", [word for word in words if _FOUNDATION.fullmatch(word)])
        elif words or is_marked_as_column:
            self._add_column(line, words, is_marked_as_column)
        self._blank_lines = 0

    def as_dict(self) -> dict[str, Any]:
        columns, marked = self.columns, self.marked
        if len(columns) > len(as_dealt(self.game).get("columns", ())):
            kept = [place for place, column in enumerate(columns) if column]
            columns, marked = ([each[place] for place in kept] for each in (columns, marked))
        return with_face_down(self.game, {"columns": columns, **self.others}, marked)

    def _add_pile(self, pile: str, words: list[str]) -> None:
        pile = support_for(self.game).board_piles.get(pile, pile)
        if words and pile == "foundations":  # As `JH`, or as `H-J`.
            tops = [word[0] + word[2:] if _FOUNDATION.fullmatch(word) else word for word in words]
            _add(self.others, pile, foundations([parse_card(top) for top in tops]))
        elif words:
            _add(self.others, pile, _cards(words))

    def _add_column(self, line: str, words: list[str], has_colon: bool) -> None:
        # PySolFC writes an empty column as a blank line. `as_dict` drops them if they are too many.
        for _ in range(0 if has_colon else self._blank_lines):
            self.columns.append([])
            self.marked.append([])
        self.columns.append(_cards(words))
        in_brackets = _WORD.findall(" ".join(_FACE_DOWN.findall(line)))
        self.marked.append(_cards([word for word in in_brackets if _is_card(word)]))

    def _add_row(self, line: str, words: list[str]) -> None:
        if len(words) > len(self._heads):
            raise InputError(f"the row has more than {len(self._heads)} cards")
        ends, sizes = [word.end() for word in _WORD.finditer(line)], [*map(len, self.columns)]
        is_last_of_a_deal = len(set(sizes)) == 1 and sum(sizes) + len(words) == 52
        if len(ends) == len(words) and set(ends) <= set(self._heads):
            places = [self._heads.index(end) for end in ends]
        elif len(words) == len(self._heads) or is_last_of_a_deal:
            places = list(range(len(words)))
        else:
            raise InputError("each card of a short row must stand under its column's dashes")
        for place, card in zip(places, _cards(words), strict=True):
            self.columns[place].append(card)


def _add(others: dict[str, Any], key: str, value: Any) -> None:
    if key in others:
        raise InputError(f"the {key} is given twice")
    others[key] = value


def _counter(name: str, typed: str) -> tuple[str, Any]:
    key = f"{name.lower().replace('redeals', 'cycles')}_left"
    if typed.lower() in _ANSWERS:
        return key, _ANSWERS[typed.lower()]
    if not re.fullmatch(r"[0-9]{1,9}", typed):
        raise InputError(f"{name} left is a number, or yes or no, not {typed!r:.20}")
    return key, int(typed)


def _cards(words: list[str]) -> list[str]:
    return names_of(map(parse_card, words))


def _is_card(word: str) -> bool:
    try:
        parse_card(word)
    except ValueError:
        return False
    return True


def _is_place(word: str) -> bool:
    """A card, or a foundation such as `H-J`."""
    return _is_card(word) or bool(_FOUNDATION.fullmatch(word))
