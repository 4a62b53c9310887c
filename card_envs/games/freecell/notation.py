"""FreeCell's deals, positions and moves as plain data."""

from collections.abc import Mapping
from typing import Any

from card_envs.cards import NAMES, members, names_of
from card_envs.games.freecell import rules
from card_envs.games.freecell.rules import FreeCell, Options
from card_envs.games.shared import solitaire_notation as shared
from card_envs.games.shared.base import ONTO_CARD

REFUSALS = {
    "F": shared.FOUNDATION_RULE,
    ONTO_CARD: f"{shared.BUILDING_RULE}; "
    "a covered card moves only in a run that group_moves allows",
    "E": "it needs an empty column, and takes no whole column and no run beyond group_moves",
    "C": "it needs a free cell, and the top card of a column",
}


def read_deal(options: Options, deal: Mapping[str, Any]) -> tuple[list[int], int]:
    return shared.read_patterned_deal(rules.PATTERN, deal)


def position(game: FreeCell) -> dict[str, Any]:
    return {
        "columns": shared.columns_of(game, rules.COLUMNS),
        "cells": names_of(members(rules.in_cells(game))),
        "foundations": shared.foundations_of(game),
    }


def move_name(game: FreeCell, action: int) -> str:
    kind, card = divmod(action, 52)
    if kind in (rules.TO_CELL, rules.TO_EMPTY):
        return f"{NAMES[card]}-{'C' if kind == rules.TO_CELL else 'E'}"
    return shared.building_move_name(action)


def seen_at_deal(game: FreeCell, seat: int) -> list[str]:
    return shared.describe_deal(position(game))


def seen_in_move(before: FreeCell, action: int, after: FreeCell, seat: int) -> list[str]:
    return [move_name(before, action)]
