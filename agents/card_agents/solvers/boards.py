"""Deals as people give them: a number, a JSON file, or a board of Freecell Solver or PySolFC."""

import json
import math
import re
from pathlib import Path
from typing import Any

from card_agents.games import knowledge_of
from card_agents.solvers import solvitaire
from card_agents.storage import read_typed
from card_envs.cards import names_of, parse_card
from card_envs.engine.inputs import DEAL_NUMBERS
from card_envs.errors import InputError
from card_envs.games import Game

_MOST_BYTES = 1 << 18  # Room for all that fc-solve prints on a deal.
_NUMBER = re.compile(r"#?([-+]?\d[\d,_]{0,30})")
_JSON = re.compile(rf'\A\s*[{{\[]|"columns"|"{solvitaire.COLUMNS}"')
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


def read_deal(typed: str | int, game: Game) -> int | dict[str, Any]:
    """The deal of this number or file, for `reset`, which checks that it is one whole deck."""
    number = _NUMBER.fullmatch(str(typed).strip())
    if number:
        if not game.solitaire:
            raise InputError(f"{game.title} has no numbered deals; give a JSON file")
        return int(DEAL_NUMBERS.check("a deal's number", int(re.sub("[,_]", "", number[1]))))
    text = read_typed(Path(str(typed)), _MOST_BYTES)
    try:
        if _JSON.search(text) or not game.solitaire:
            return solvitaire.in_our_keys(_parse_json(text))
        return parse_board(text, game)
    except ValueError as error:
        raise InputError(f"{typed}: {error}") from error


def _parse_json(text: str) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        keyed: dict[str, Any] = {}
        for key, value in pairs:
            if keyed.setdefault(key, value) != value:
                raise InputError(f"the key {key!r:.40} is given twice")
        return keyed

    try:
        deal = json.loads(
            text, object_pairs_hook=without_repeats, parse_float=_number, parse_constant=_number
        )
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"this is not valid JSON: {error}") from error
    if not isinstance(deal, dict):
        raise InputError('a JSON deal is an object, such as {"columns": [...]}')
    return deal


def _number(text: str) -> float:
    """Some tools write every number with a point, as in 3.0."""
    if not math.isfinite(number := float(text)):
        raise InputError(f"{text:.20} is not a number that a deal can hold")
    return int(number) if number.is_integer() else number


def parse_board(text: str, game: Game) -> dict[str, Any]:
    """A line for each column from bottom to top, and labelled lines for the other piles."""
    columns: list[list[str]] = []
    piles: dict[str, list[str]] = {}
    in_rows = False
    for number, line in enumerate(text.split("\n"), start=1):
        line = line.partition("#")[0].strip()
        if columns and line.startswith("===="):  # fc-solve goes on to the solution.
            break
        label, colon, rest = line.partition(":")
        pile = _LABELS.get(label.strip().lower()) if colon else None
        words = _WORD.findall(rest if pile or not label.strip() else line)
        if not columns and len(words) > 4 and set(words) == {"--"}:
            in_rows, columns = True, [[] for _ in words]  # fc-solve's display without -p.
        words = [word for word in words if not _EMPTY_PLACE.fullmatch(word)]
        if not (pile or columns or piles or any(map(_is_card, words))):
            continue  # A title.
        try:
            if pile:
                _add_pile(piles, pile, words, game)
            elif in_rows:
                if len(words) > len(columns):
                    raise InputError(f"the row has more than {len(columns)} cards")
                for column, card in zip(columns, _cards(words), strict=False):
                    column.append(card)
            elif words:
                columns.append(_cards(words))
        except ValueError as error:
            raise InputError(f"line {number}: {error}") from error
    if not columns:
        raise InputError("there is no board: write a line of cards for each column")
    return {"columns": columns, **piles}


def _add_pile(piles: dict[str, list[str]], pile: str, words: list[str], game: Game) -> None:
    pile = knowledge_of(game).board_piles.get(pile, pile)
    if words and (pile in ("cells", "foundations") or any(map(_FOUNDATION.fullmatch, words))):
        raise InputError(f"the {pile} must be empty: a deal is the position before any move")
    if pile in piles:
        raise InputError(f"the {pile} is given twice")
    if words:
        piles[pile] = _cards(words)


def _cards(words: list[str]) -> list[str]:
    return names_of(map(parse_card, words))


def _is_card(word: str) -> bool:
    try:
        parse_card(word)
    except ValueError:
        return False
    return True
