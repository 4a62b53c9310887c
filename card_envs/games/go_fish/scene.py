"""Go Fish's table."""

from card_envs.games.go_fish.notation import position
from card_envs.games.go_fish.state import GoFish
from card_envs.games.shared.table_scene import (
    CENTRE_X,
    CENTRE_Y,
    by_rank,
    centred,
    seat_row,
    second_pile,
)
from card_envs.scene import BACK, Card, Pile, Plate, Scene, counted, face_down, face_up


def scene(game: GoFish, seat: int | None) -> Scene:
    table, word = position(game), "pair" if game.set_size == 2 else "book"
    rows: list[list[Pile | Plate]] = []
    for each in range(game.num_players):
        hand = by_rank(table["hands"][each])
        cards = face_up(hand) if seat in (None, each) else _from_across(hand, table["shown"])
        tops = face_up(by_rank(table["sets"][each])[:: game.set_size])
        lit = bool(game.won_by >> each & 1 if game.won_by else each == game.player)
        details = [counted(len(hand), "card"), counted(len(tops), word)]
        rows.append(
            seat_row(game, each, cards, details + ["wins"] * bool(game.won_by and lit), lit)
        )
        if tops:
            rows[-1].append(second_pile(game, each, tops, f"{word}s"))
    pool = face_down(table["stock"][::-1], shown=seat is None)
    rows.append([centred(pool, CENTRE_X, CENTRE_Y - 48, 760, f"pool {len(pool)}")])
    return Scene(rows, [f"move {game.steps:,}"], oval=True)


def _from_across(hand: list[str], shown: list[str]) -> tuple[Card, ...]:
    """Another's hand. The cards that all saw go into it come last, so that no place tells."""
    known = [name for name in hand if name in shown]
    return (BACK,) * (len(hand) - len(known)) + face_down(known, shown=True)
