"""Klondike's deals, positions and moves as plain data."""

from collections.abc import Mapping
from typing import Any

from card_envs.cards import members, names_of
from card_envs.compiled.primitives import count
from card_envs.games.klondike import rules, state
from card_envs.games.klondike.rules import Options
from card_envs.games.klondike.state import COLUMNS, Klondike
from card_envs.games.klondike.view import hidden
from card_envs.games.shared import solitaire_notation as shared
from card_envs.games.shared.base import ONTO_CARD
from card_envs.games.shared.solitaire import column

REFUSALS = {
    "F": shared.FOUNDATION_RULE,
    ONTO_CARD: f"{shared.BUILDING_RULE}; of the waste, only the top card moves",
    "E": "only a king goes to an empty column, from the waste's top or off other cards",
    "DRAW": "the stock is empty, and cannot be turned over again",
}


def read_deal(options: Options, deal: Mapping[str, Any]) -> tuple[list[int], int]:
    return shared.read_patterned_deal(rules.PATTERN, deal)


def set_by_options(deal: Mapping[str, Any], first: Mapping[str, Any]) -> set[str]:
    return {"passes_left", "had_chance", "seen"}  # No move changes these alone.


def position(game: Klondike) -> dict[str, Any]:
    talon = shared.top_first(game, state.talon(game))
    return {
        "columns": shared.columns_of(game, COLUMNS),
        "stock": talon[game.waste_size :],
        "waste": talon[: game.waste_size],
        "foundations": shared.foundations_of(game),
        "face_down": [count(column(game, index + 1) & game.face_down) for index in range(COLUMNS)],
        "seen": names_of(members(game.seen)),
        "passes_left": int(game.passes_left) if game.passes else None,
        "had_chance": bool(not game.passes and rules.pass_has_had_a_chance(game)),
    }


def move_name(game: Klondike, action: int) -> str:
    return "draw" if action == rules.DRAW else shared.building_move_name(action)


def seen_at_deal(game: Klondike, seat: int) -> list[str]:
    return shared.describe_deal(position(game), hidden(game))


def seen_in_move(before: Klondike, action: int, after: Klondike, seat: int) -> list[str]:
    shown = hidden(before) & ~hidden(after)
    # In the order in which they lay, since the stock's order is part of what was seen.
    cards = sorted(members(shown), key=lambda card: (before.pile[card], before.depth[card]))
    return [move_name(before, action), *shared.describe({"shown": names_of(cards)})]
