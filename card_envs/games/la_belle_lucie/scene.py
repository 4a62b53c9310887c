"""La Belle Lucie's table."""

from collections.abc import Sequence

from card_envs.games.la_belle_lucie.notation import position
from card_envs.games.la_belle_lucie.rules import LaBelleLucie
from card_envs.games.shared import solitaire_scene as shared
from card_envs.scene import CARD_WIDTH, WIDTH, Pile, Scene, Spread, face_up

_FOUNDATIONS = shared.places_across(4, 98)
_FANS_IN_A_ROW, _MARGIN, _GAP, _CLOSEST = 6, 30, 12, 18


def scene(game: LaBelleLucie, seat: int | None) -> Scene:
    table = position(game)
    rows = [shared.foundation_piles(table["foundations"], _FOUNDATIONS)]
    for row, start in enumerate(range(0, game.fans, _FANS_IN_A_ROW)):
        rows.append(_fans(table["columns"][start : start + _FANS_IN_A_ROW], 170 + 130 * row))
    notes = [*shared.progress(game), f"cycle {game.cycle:,} of {game.cycles:,}"]
    if game.merci:
        notes.append("merci left" if table["merci_left"] else "merci spent")
    return Scene(rows, notes)


def _fans(fans: Sequence[Sequence[str]], y: int) -> list[Pile]:
    """A row of fans in equal places, until a long one needs room from the others."""
    width = WIDTH - 2 * _MARGIN + _GAP
    rooms = [width / _FANS_IN_A_ROW] * len(fans)
    needs = [CARD_WIDTH + _GAP + _CLOSEST * (len(fan) - 1) if fan else 0 for fan in fans]
    if max(needs) > rooms[0]:
        rooms = [need * width / sum(needs) for need in needs]
    lefts = [round(_MARGIN + sum(rooms[:index])) for index in range(len(fans))]
    return [
        Pile(face_up(fan), x, y, Spread.ACROSS, max(int(room) - _GAP, 0), place=None)
        for fan, x, room in zip(fans, lefts, rooms, strict=True)
    ]
