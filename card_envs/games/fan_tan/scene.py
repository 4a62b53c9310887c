"""Fan Tan's table."""

from card_envs.cards import RANKS, SUITS
from card_envs.games.fan_tan.notation import position
from card_envs.games.fan_tan.rules import SEVEN, FanTan, score
from card_envs.games.shared.table_scene import chips, seat_row
from card_envs.scene import WIDTH, Pile, Plate, Scene, Spread, counted, face_down, face_up

_SCALE, _PITCH = 0.75, 48
_ACES = 206  # Where the rows start. Each rank keeps its place.


def scene(game: FanTan, seat: int | None) -> Scene:
    table = position(game)
    rows: list[list[Pile | Plate]] = []
    for each, hand in enumerate(table["hands"]):
        cards = face_up(hand) if seat in (None, each) else face_down(hand, shown=False)
        held = counted(len(hand), "card") if hand else "wins"
        lit = not hand if game.over else each == table["player"]
        rows.append(seat_row(game, each, cards, [held, chips(score(game, each), "+")], lit))
    for number, (suit, row) in enumerate(zip(SUITS, table["rows"], strict=True)):
        lowest = RANKS.index(row[0][0]) if row else SEVEN
        x, y = _ACES + round(lowest * _PITCH * _SCALE), 135 + 79 * number
        rows.append(
            [Pile(face_up(row), x, y, Spread.ACROSS, WIDTH, place=suit, scale=_SCALE, pitch=_PITCH)]
        )
    pot = 0 if game.over else table["pot"]
    rows.append([Plate("pot", counted(pot, "chip"), 112, 408, chips=pot)])
    return Scene(rows, [f"move {game.steps:,}"], oval=True)
