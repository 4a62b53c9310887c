"""Paints a scene as text for a terminal. It still reads right with its colours stripped."""

import re
import sys
from collections.abc import Sequence
from itertools import zip_longest

from card_envs.cards import SUIT_SYMBOLS, SUITS
from card_envs.scene import Card, Pile, Plate, Row, Scene, Spread

_RED, _BLACK, _ON_WHITE, _ON_GREY = "38;5;160", "38;5;16", "48;5;231", "48;5;250"
_BACK, _FAINT, _LIT = "38;5;111;48;5;25", "2", "1;33"
_SYMBOLS = str.maketrans(SUITS, SUIT_SYMBOLS)
# Each is as wide as what it stands in for, so that the columns stay in line.
_STAND_INS = dict(zip(SUIT_SYMBOLS, SUITS, strict=True)) | {"░": "#", "│": "|", "·": "-"}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LINE, _COLUMN = 79, 7


def as_text(scene: Scene) -> str:
    plates = [row[0] for row in scene.rows if isinstance(row[0], Plate)]
    plate_width = max((len(_plate_text(plate)) for plate in plates), default=0)
    text, last_kind = " · ".join(scene.notes), None
    for row in _with_second_piles_apart(scene.rows):
        piles = [thing for thing in row if isinstance(thing, Pile)]
        if len(piles) > 1 and all(pile.spread is Spread.DOWN for pile in piles):
            block = _columns(piles)
        else:
            block = _flow([_thing(thing, plate_width) for thing in row])
        # Round a table, the seats stand together, and so do the piles in the middle.
        if block:
            text += ("\n" if scene.oval and type(row[0]) is last_kind else "\n\n") + block
        last_kind = type(row[0])
    return printable(text) + "\n"


def printable(text: str) -> str:
    """The text with stand-ins, such as letters for suits, for what standard output cannot hold."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    lacking = [each for each in set(text) if not each.encode(encoding, "ignore").decode(encoding)]
    return text.translate({ord(each): _STAND_INS.get(each, "?") for each in lacking})


def _with_second_piles_apart(rows: Sequence[Row]) -> list[Row]:
    """A seat's line has room for its hand. What else it has laid down follows the other rows."""
    kept: list[Row] = []
    apart: list[Row] = []
    for first, *rest in rows:
        if isinstance(first, Plate):
            piles = [pile for pile in rest[1:] if isinstance(pile, Pile)]
            apart += [[p._replace(label=f"{first.name.split()[0]} {p.label}")] for p in piles]
            rest = rest[:1]
        kept.append([first, *rest])
    return kept + apart


def _columns(piles: Sequence[Pile]) -> str:
    columns = [[_fan([card]) for card in pile.cards] or [_empty(pile)] for pile in piles]
    lines = zip_longest(*columns, fillvalue="")
    return "\n".join("".join(_pad(cell, _COLUMN) for cell in line).rstrip() for line in lines)


def _thing(thing: Pile | Plate, plate_width: int) -> list[str]:
    """A pile or a plate in pieces, between which a line may break."""
    if isinstance(thing, Plate):
        text = _plate_text(thing).ljust(plate_width)
        return [_paint(text, _LIT) if thing.lit else text]
    cards = thing.cards[-1:] if thing.spread is Spread.SQUARED else thing.cards
    size = 20 if any(card.name for card in cards) else 30  # A back is narrower than a face.
    pieces = [_fan(cards[at : at + size]) for at in range(0, len(cards), size)] or [_empty(thing)]
    if thing.label:
        pieces[0] = f"{thing.label}: {pieces[0]}"
    if thing.spread is Spread.ACROSS:  # So that the rows of fans line up.
        pieces[-1] = _pad(pieces[-1], 10)
    return pieces


def _flow(things: Sequence[Sequence[str]]) -> str:
    lines = [""]
    for piece in (piece for pieces in things for piece in pieces if piece):
        if lines[-1] and _width(lines[-1] + piece) > _LINE:
            lines.append("    ")
        lines[-1] += piece + "  "
    return "\n".join(line.rstrip() for line in lines)


def _plate_text(plate: Plate) -> str:
    return f"{'>' if plate.lit else ' '} {plate.name}  {plate.detail}"


def _fan(cards: Sequence[Card]) -> str:
    """Overlapping cards, of which the top one is the widest."""
    return "".join(_card(card, top=at == len(cards)) for at, card in enumerate(cards, start=1))


def _card(card: Card, top: bool) -> str:
    if card.name is None:
        return _paint("░░░░" if top else "░│", _BACK)
    ink = _RED if card.name[1] in "DH" else _BLACK
    face = card.name[0] + card.name[1].translate(_SYMBOLS)
    text = f"{'*' if card.face_down else ' '}{face}{' ' * top}"
    return _paint(text, f"{ink};{_ON_GREY if card.face_down else _ON_WHITE}")


def _empty(pile: Pile) -> str:
    return "" if pile.place is None else _paint(f"[{pile.place.translate(_SYMBOLS):2}]", _FAINT)


def _paint(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m"


def _width(text: str) -> int:
    return len(_COLOUR.sub("", text))


def _pad(text: str, width: int) -> str:
    return text + " " * (width - _width(text))
