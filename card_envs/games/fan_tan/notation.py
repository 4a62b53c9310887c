"""Fan Tan's deals, positions and moves as plain data."""

from collections.abc import Mapping
from typing import Any

from card_envs.cards import CLUBS, DIAMONDS, HEARTS, NAMES, SPADES, members, names_of
from card_envs.games.fan_tan.rules import PASS, FanTan, Options
from card_envs.games.shared.base import CARD_ALONE, read_piles
from card_envs.games.shared.table import names_by_seat, seen_in_hand, stack_hands

REFUSALS = {
    CARD_ALONE: "a seven starts a row, and any other card must be next to an end of its suit's row",
    "PASS": "you have a card to play",
}


def read_deal(options: Options, deal: Mapping[str, Any]) -> tuple[list[int], int]:
    return stack_hands(deal, read_piles(deal, "hands", options.num_players), 52)


def position(game: FanTan) -> dict[str, Any]:
    suits = CLUBS, DIAMONDS, HEARTS, SPADES
    return {
        "hands": names_by_seat(game, game.hands),
        "dealer": int(game.dealer),
        "player": int(game.player),
        "rows": [names_of(members(game.played & suit)) for suit in suits],
        "pot": int(game.pot),
        "paid": game.paid[: game.num_players].tolist(),
        "turns": int(game.turns),
    }


def move_name(game: FanTan, action: int) -> str:
    return "pass" if action == PASS else NAMES[action]


def seen_at_deal(game: FanTan, seat: int) -> list[str]:
    return seen_in_hand(game, seat, game.hands[seat])


def seen_in_move(before: FanTan, action: int, after: FanTan, seat: int) -> list[str]:
    seen = [f"player_{before.player}: {move_name(before, action)}"]
    if action != PASS and (fine := after.pot - before.pot):
        seen.append(f"player_{before.player} is found out and pays {fine}")
    return seen
