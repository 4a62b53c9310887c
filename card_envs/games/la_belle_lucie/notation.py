"""La Belle Lucie's deals, positions and moves as plain data."""

from collections.abc import Mapping
from typing import Any

from card_envs.cards import NAMES
from card_envs.games.la_belle_lucie import rules
from card_envs.games.la_belle_lucie.rules import LaBelleLucie, Options
from card_envs.games.shared import solitaire_notation as shared
from card_envs.games.shared.base import ONTO_CARD
from card_envs.games.shared.solitaire import DealPattern

REFUSALS = {
    "F": shared.FOUNDATION_RULE,
    ONTO_CARD: "the top of a fan goes on the next higher card of its suit, at the top of a fan",
    "REDEAL": "the redeal comes only when no other move is left",
}


def read_deal(options: Options, deal: Mapping[str, Any]) -> tuple[list[int], int]:
    layout = int(options.kinds()["layout"].code(options.layout))
    fans: list[list[int]] = []
    while (dealt := sum(map(len, fans))) < 52:
        fans.append(list(range(dealt, dealt + rules.next_fan_size(52 - dealt, layout))))
    return shared.read_patterned_deal(DealPattern(fans), deal)


def set_by_options(deal: Mapping[str, Any], first: Mapping[str, Any]) -> set[str]:
    """Play only uses these up."""
    return {key for key in ("cycles_left", "merci_left") if deal.get(key) not in range(first[key])}


def position(game: LaBelleLucie) -> dict[str, Any]:
    return {
        "columns": shared.columns_of(game, game.fans),
        "foundations": shared.foundations_of(game),
        "cycles_left": int(game.cycles - game.cycle),
        "merci_left": bool(game.merci and not game.merci_spent),
    }


def move_name(game: LaBelleLucie, action: int) -> str:
    if action == rules.REDEAL:
        return "redeal"
    card = action % 52
    return f"{NAMES[card]}-{'F' if action < rules.ONTO_FAN else NAMES[card + 1]}"


def seen_at_deal(game: LaBelleLucie, seat: int) -> list[str]:
    return shared.describe_deal(position(game))


def seen_in_move(before: LaBelleLucie, action: int, after: LaBelleLucie, seat: int) -> list[str]:
    dealt = seen_at_deal(after, seat) if action == rules.REDEAL else []
    return [move_name(before, action), *dealt]
