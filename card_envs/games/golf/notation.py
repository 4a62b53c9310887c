"""Golf's deals, positions and moves as plain data."""

from collections.abc import Mapping
from typing import Any

from card_envs.cards import NAMES
from card_envs.games.golf import rules
from card_envs.games.golf.rules import Golf, Options
from card_envs.games.golf.view import hidden
from card_envs.games.shared import solitaire_notation as shared
from card_envs.games.shared.base import CARD_ALONE

REFUSALS = {
    CARD_ALONE: "the waste takes the top of a column, one rank above or below its own top card",
    "DRAW": "a draw needs a card in the stock and, with must_play, no card to play",
}


def read_deal(options: Options, deal: Mapping[str, Any]) -> tuple[list[int], int]:
    return shared.read_patterned_deal(rules.PATTERN, deal, has_foundations=False)


def position(game: Golf) -> dict[str, Any]:
    return {
        "columns": shared.columns_of(game, rules.COLUMNS),
        "stock": shared.top_first(game, rules.stock(game)),
        "waste": shared.top_first(game, rules.waste(game))[::-1],
    }


def move_name(game: Golf, action: int) -> str:
    return "draw" if action == rules.DRAW else NAMES[action]


def seen_at_deal(game: Golf, seat: int) -> list[str]:
    return shared.describe_deal(position(game), hidden(game))


def seen_in_move(before: Golf, action: int, after: Golf, seat: int) -> list[str]:
    shown = [f"shown: {NAMES[after.waste_top]}"] if action == rules.DRAW else []
    return [move_name(before, action), *shown]
