"""Go Fish's deals, positions and moves as plain data."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from card_envs.cards import NAMES, RANKS, members, names_of
from card_envs.errors import InputError
from card_envs.games.go_fish.rules import Options
from card_envs.games.go_fish.state import GoFish, rank_asked, seat_asked
from card_envs.games.shared.base import read_piles
from card_envs.games.shared.table import names_by_seat, seen_in_hand, spell, stack_hands

REFUSALS = {"ASK": "ask another seat for a rank that you hold, as in: ask SEAT RANK"}


def read_deal(options: Options, deal: Mapping[str, Any]) -> tuple[list[int], int]:
    """The hands may be as dealt, or as a first position has them, with `sets` already down."""
    players = options.num_players
    hands = read_piles(deal, "hands", players)
    if "sets" in deal:
        for seat, cards in enumerate(read_piles(deal, "sets", players)):
            if any(n % options.set_size for n in Counter(card % 13 for card in cards).values()):
                raise InputError(f"the sets of player_{seat} are not sets of {options.set_size}")
            hands[seat] = cards + hands[seat]
    return stack_hands(deal, hands, players * options.hand_size)


def position(game: GoFish) -> dict[str, Any]:
    return {
        "hands": names_by_seat(game, game.hands),
        "stock": names_of(game.deck[game.drawn :]),
        "dealer": int(game.dealer),
        "player": int(game.player),
        "sets": names_by_seat(game, game.sets),
        "shown": names_of(members(game.shown & ~game.laid)),
    }


def move_name(game: GoFish, action: int) -> str:
    return f"ask {seat_asked(game, action)} {RANKS[rank_asked(action)]}"


def seen_at_deal(game: GoFish, seat: int) -> list[str]:
    laid = [f"player_{each} lays {spell(cards)}" for each, cards in enumerate(game.sets) if cards]
    return [*seen_in_hand(game, seat, game.hands[seat]), *laid]


def seen_in_move(before: GoFish, action: int, after: GoFish, seat: int) -> list[str]:
    asker, asked = int(before.player), seat_asked(before, action)
    seen = [f"player_{asker}: {move_name(before, action)}"]
    if given := before.hands[asked] & ~after.hands[asked]:
        seen.append(f"player_{asked} gives {spell(given)}")
    else:
        is_seen = seat == asker or after.player == asker
        seen.append(f"player_{asker} draws {NAMES[before.deck[before.drawn]] if is_seen else '??'}")
    if laid := after.laid & ~before.laid:
        seen.append(f"player_{asker} lays {spell(laid)}")
    return seen
