"""Deals and positions as people give them: a number, a JSON file, or a board's text."""

import json
import math
import re
from pathlib import Path
from typing import Any

from card_agents.files.reading import read_typed
from card_agents.solvers import solvitaire
from card_agents.solvers.text_boards import parse_board
from card_envs.engine.inputs import DEAL_NUMBERS
from card_envs.errors import InputError
from card_envs.games import Game

_MOST_BYTES = 1 << 18  # Room for all that fc-solve prints on a deal.
_NUMBER = re.compile(r"#?([-+]?\d[\d,_]{0,30})")
_JSON = re.compile(rf'\A\s*[{{\[](?!START)|"columns"|"{solvitaire.COLUMNS}"')


def read_deal(typed: str | int, game: Game) -> int | dict[str, Any]:
    """The deal or position of this number or file, for `reset`, which checks it."""
    number = _NUMBER.fullmatch(str(typed).strip())
    if number:
        if not game.solitaire:
            raise InputError(f"{game.title} has no numbered deals; give a JSON file")
        return int(DEAL_NUMBERS.check("a deal's number", int(re.sub("[,_]", "", number[1]))))
    text = read_typed(Path(str(typed)), _MOST_BYTES)
    try:
        if _JSON.search(text) or not game.solitaire:
            return solvitaire.in_our_keys(_parse_json(text), game)
        if solvitaire.HEADING.search(text):
            return solvitaire.parse_printed(text, game)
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
