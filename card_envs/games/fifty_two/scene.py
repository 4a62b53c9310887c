"""Fifty-Two's table."""

from collections.abc import Mapping
from typing import Any

from card_envs.games.fifty_two.chips import owed
from card_envs.games.fifty_two.notation import position
from card_envs.games.fifty_two.rules import winners
from card_envs.games.fifty_two.state import BETTING, NAMING, OVER, FiftyTwo, ended_in_showdown
from card_envs.games.fifty_two.tally import class_of_grade
from card_envs.games.shared.table_scene import (
    MOST_WITHOUT_ENDS,
    by_rank,
    chips,
    seat_row,
    second_pile,
)
from card_envs.poker import HAND_CLASSES
from card_envs.scene import Card, Pile, Plate, Scene, Spread, face_down, face_up

_PHASES = {"naming": "naming the wilds", "coin": "the coin", "draw": "the draw"}
_MIDDLE = 244


def scene(game: FiftyTwo, seat: int | None) -> Scene:
    table = position(game)
    latest = dict(table["moves"])  # The last public move of each seat.
    for each, coin in enumerate(table["coins"]):
        if coin and seat in (None, each) and table["phase"] == "coin":
            latest[each] = coin
    rows = []
    for each, shown in enumerate(table["shown"]):
        details = [chips(table["chips"][each], "+"), *([latest[each]] if each in latest else [])]
        lit = bool(winners(game) >> each & 1 if game.phase == OVER else each == game.player)
        if shown and ended_in_showdown(game):
            details[1:] = [_class_shown(game, each)]
        rows.append(seat_row(game, each, _hand(game, table, each, seat), details, lit))
        # A showdown and the next deal are one step, so its hands lie there for one more hand.
        if shown and game.last_showdown == game.hands_played and game.phase != OVER:
            label = f"showed {_class_shown(game, each)}"
            rows[-1].append(second_pile(game, each, face_up(by_rank(shown)), label))

    notes = [f"hand {table['hand_number']:,} of {game.max_hands:,}"]
    if game.session_games > 1:
        notes.insert(0, f"game {table['game_number']:,} of {game.session_games:,}")
    notes.append(_PHASES.get(table["phase"], table["phase"]))
    if game.phase == BETTING:
        notes.append(f"a bet is {chips(game.bet_size)}")
        notes.append(f"{chips(owed(game, game.player) * game.bet_size)} to call")
    return Scene([*rows, _middle(game, table, shown=seat is None)], notes, oval=True)


def _hand(
    game: FiftyTwo, table: Mapping[str, Any], owner: int, seat: int | None
) -> tuple[Card, ...]:
    hand = by_rank(table["hands"][owner])
    if table["folded"][owner]:
        return face_down(hand, shown=True) if seat in (None, owner) else ()
    is_open = ended_in_showdown(game) or (seat == owner and game.phase != NAMING)
    return face_up(hand) if is_open or seat is None else face_down(hand, shown=False)


def _middle(game: FiftyTwo, table: Mapping[str, Any], shown: bool) -> list[Pile | Plate]:
    stock = face_down(table["stock"][::-1], shown)
    pot_x, stock_x, room = 388, 500, 0
    if shown:  # The stock is spread out, as far as the seats at the ends allow.
        has_ends = game.num_players > MOST_WITHOUT_ENDS
        pot_x, stock_x, room = (286, 382, 314) if has_ends else (130, 226, 630)
    spread = Spread.ACROSS if shown else Spread.SQUARED
    wilds = " ".join(table["wilds"]) or "none"
    return [
        Plate(f"pot {chips(game.pot)}", f"wild: {wilds}", pot_x, _MIDDLE + 59, chips=game.pot),
        Pile(stock, stock_x, _MIDDLE, spread, room, f"stock {len(stock)}", scale=0.8),
    ]


def _class_shown(game: FiftyTwo, seat: int) -> str:
    """From the grade, since a session's next game may have other wilds."""
    return str(HAND_CLASSES[class_of_grade(int(game.shown_grade[seat]))])
