"""A board in the text of Freecell Solver or PySolFC, before the first move or later."""

import re
from typing import Any

from card_agents.games import knowledge_of
from card_envs.cards import NAMES, names_of, parse_card, parse_pile
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.games.deals import first_position, without_automatic_moves
from card_envs.games.shared.solitaire_positions import alternates, misfits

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
_ANSWERS = {"yes": True, "true": True, "no": False, "false": False, "none": None}


def parse_board(text: str, game: Game) -> dict[str, Any]:
    """A line for each column from bottom to top, and labelled lines for the other piles."""
    columns: list[list[str]] = []
    marked: list[list[str]] = []  # Of each column, the cards in angle brackets.
    others: dict[str, Any] = {}
    in_rows = False
    for number, line in enumerate(text.split("\n"), start=1):
        line = line.partition("#")[0].strip()
        if any(columns) and line.startswith("===="):  # fc-solve goes on to the solution.
            break
        label, colon, rest = line.partition(":")
        pile = _LABELS.get(label.strip().lower()) if colon else None
        is_marked_as_column = bool(colon) and not label.strip()
        words = _WORD.findall(rest if pile or is_marked_as_column else line)
        if not columns and len(words) > 4 and set(words) == {"--"}:
            in_rows, columns = True, [[] for _ in words]  # fc-solve's display without -p.
        words = [word for word in words if not _EMPTY_PLACE.fullmatch(word)]
        try:
            if counter := _COUNTER.fullmatch(line):
                _add(others, *_counter(*counter.groups()))
            elif pile:
                _add_pile(others, pile, words, game)
            elif in_rows:
                _add_row(columns, words)
            elif words and not (columns or others or any(map(_is_card, words))):
                continue  # A title.
            elif words or is_marked_as_column:
                columns.append(_cards(words))
                in_brackets = _WORD.findall(" ".join(_FACE_DOWN.findall(line)))
                marked.append(_cards([word for word in in_brackets if _is_card(word)]))
        except ValueError as error:
            raise InputError(f"line {number}: {error}") from error
    if not any(columns):
        raise InputError("there is no board: write a line of cards for each column")
    if not in_rows:
        return _with_columns(game, columns, marked, others)
    if others.keys() & {"cells", "foundations"}:
        raise InputError(
            "a board from the middle of a game needs a line for each column, as -p gives"
        )
    return {"columns": columns, **others}


def _with_columns(
    game: Game, columns: list[list[str]], marked: list[list[str]], others: dict[str, Any]
) -> dict[str, Any]:
    """A deal, or else a position, for which empty columns and face-down cards matter."""
    first = first_position(game, without_automatic_moves(game, game.options()), list(range(52)), 0)
    dealt = first.get("columns", ())
    if len(columns) > len(dealt):
        kept = [place for place, column in enumerate(columns) if column]
        columns, marked = ([each[place] for place in kept] for each in (columns, marked))
    board = {"columns": columns, **others}
    if "face_down" not in first:
        return board
    sizes, dealt_sizes = list(map(len, columns)), list(map(len, dealt))
    looks_dealt = sizes == dealt_sizes and others.keys() <= {"stock"}
    face_down = list(map(len, marked))
    face_up = [column[count:] for column, count in zip(columns, face_down, strict=True)]
    is_usual = face_down in (first["face_down"], sizes, [0] * len(sizes))
    if looks_dealt and (is_usual or not _has_only_runs(face_up)):
        return board
    for number, (column, cards) in enumerate(zip(columns, marked, strict=True), start=1):
        if column[: len(cards)] != cards:
            raise InputError(
                f"in column {number}, a card marked as face down lies on a face-up one"
            )
    # With no card marked, only a board that could hide none says which lie face down.
    is_told = any(face_down) or _has_only_runs(columns)
    return board | {"face_down": face_down} if is_told else board


def _has_only_runs(columns: list[list[str]]) -> bool:
    return not any(misfits(parse_pile(column), alternates) for column in columns)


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


def _add_row(columns: list[list[str]], words: list[str]) -> None:
    if len(words) > len(columns):
        raise InputError(f"the row has more than {len(columns)} cards")
    for column, card in zip(columns, _cards(words), strict=False):
        column.append(card)


def _add_pile(others: dict[str, Any], pile: str, words: list[str], game: Game) -> None:
    pile = knowledge_of(game).board_piles.get(pile, pile)
    if words:
        _add(others, pile, _foundations(words) if pile == "foundations" else _cards(words))


def _foundations(words: list[str]) -> list[list[str]]:
    """Each is given by its top card, as `H-J` or `JH`, or card by card."""
    cards = [
        parse_card(word[0] + word[2:] if _FOUNDATION.fullmatch(word) else word) for word in words
    ]
    by_suit = [sorted(card for card in cards if card // 13 == suit) for suit in range(4)]
    return [
        list(NAMES[13 * suit : pile[0] + 1]) if len(pile) == 1 else names_of(pile)
        for suit, pile in enumerate(by_suit)
    ]


def _cards(words: list[str]) -> list[str]:
    return names_of(map(parse_card, words))


def _is_card(word: str) -> bool:
    try:
        parse_card(word)
    except ValueError:
        return False
    return True
