"""Deals and positions of the solver Solvitaire: its JSON, and the boards that it prints."""

import re
from collections.abc import Mapping
from typing import Any

from card_agents.solvers.piles import foundations, with_face_down
from card_envs.cards import names_of, parse_pile
from card_envs.errors import InputError, InputTypeError
from card_envs.games import Game

COLUMNS = "tableau piles"
_RANK_OF_NUMBER = {"1": "A", "11": "J", "12": "Q", "13": "K"}
_NUMBERED = re.compile(r"^\s*(1[123]?)(?!\d)")
HEADING = re.compile(r"^ *--- ([A-Za-z][A-Za-z |]*?) -+ *$", re.MULTILINE)


def parse_printed(text: str, game: Game) -> dict[str, Any]:
    """The first board of this text. Under each heading the piles stand side by side."""
    start = HEADING.search(text)
    _, *sections = HEADING.split(text[start.start() if start else 0 :].partition("====")[0])
    given: dict[str, Any] = {}
    for heading, rows in zip(sections[::2], sections[1::2], strict=True):
        piles, name = _side_by_side(rows), heading.lower()
        if name == COLUMNS:
            given[name] = piles
        elif name == "stock | waste":
            given |= zip(("stock", "waste"), piles, strict=False)
        else:
            given["waste" if name == "hole card" else name] = [c for pile in piles for c in pile]
    return in_our_keys(given, game)


def _side_by_side(rows: str) -> list[list[str]]:
    """Tabs part the piles, and the first row has `[]` for an empty one."""
    if "##" in rows:
        raise InputError("this board hides its face-down cards as ##: give Solvitaire's JSON")
    first, *later = rows.strip().split("\n")
    piles = [[] if card == "[]" else [card] for card in first.split()]
    for row in later:
        cards = row.rstrip().split("\t")
        if len(cards) > len(piles) or " " in row.rstrip():
            raise InputError(f"a row needs one tab between piles, unlike {row!r:.60}")
        for pile, card in zip(piles, cards, strict=False):
            pile += [card] if card else []
    return piles


def in_our_keys(given: Mapping[str, Any], game: Game) -> dict[str, Any]:
    """The deal under our keys. One that is not Solvitaire's stays as it is."""
    deal = dict(given)
    if COLUMNS not in deal:
        return deal
    if "columns" in deal:
        raise InputError(f"the deal has both {COLUMNS!r} and 'columns'; keep one")
    columns = deal.pop(COLUMNS)
    if not isinstance(columns, list | tuple):
        raise InputTypeError(f"the {COLUMNS} must be a list of piles, not {columns!r:.40}")
    deal["columns"] = [_pile(f"tableau pile {n}", pile) for n, pile in enumerate(columns, start=1)]

    if cells := _pile("the cells", deal.pop("cells", [])):
        deal["cells"] = cells
    if home := _pile("the foundations", deal.pop("foundations", [])):  # One list of all the cards.
        deal["foundations"] = foundations(parse_pile(home))
    # Its stock lies like a column, so the last card is drawn first.
    if stock := _pile("the stock", deal.pop("stock", [])):
        deal["stock"] = stock[::-1]
    # It calls Golf's waste the hole.
    hole = _pile("the hole", [deal.pop("hole")]) if "hole" in deal else []
    if waste := _pile("the waste", deal.pop("waste", [])) + hole:
        deal["waste"] = waste
    # A small letter for the suit marks a face-down card.
    return with_face_down(game, deal, [_in_small_letters(pile) for pile in columns])


def _in_small_letters(pile: Any) -> list[str]:
    cards = pile.replace(",", " ").split() if isinstance(pile, str) else pile
    return _pile("a pile", [card for card in cards if card.strip()[-1:].islower()])


def _pile(name: str, cards: Any) -> list[str]:
    if isinstance(cards, list | tuple):
        cards = [_with_lettered_rank(card) for card in cards if card != ""]  # An empty cell.
    try:
        return names_of(parse_pile(cards))
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error


def _with_lettered_rank(card: Any) -> Any:
    if not isinstance(card, str):
        return card
    return _NUMBERED.sub(lambda number: _RANK_OF_NUMBER[number[1]], card)
