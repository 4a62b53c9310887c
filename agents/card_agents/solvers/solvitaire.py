"""Deals in the JSON of the solver Solvitaire."""

import re
from collections.abc import Mapping
from typing import Any

from card_envs.cards import SUITS, names_of, parse_pile
from card_envs.errors import InputError, InputTypeError

COLUMNS = "tableau piles"
_RANK_OF_NUMBER = {"1": "A", "11": "J", "12": "Q", "13": "K"}
_NUMBERED = re.compile(r"^\s*(1[123]?)(?!\d)")


def in_our_keys(given: Mapping[str, Any]) -> dict[str, Any]:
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
        in_order = names_of(sorted(parse_pile(home)))
        deal["foundations"] = [[card for card in in_order if card[1] == suit] for suit in SUITS]
    # Its stock lies like a column, so the last card is drawn first.
    if stock := _pile("the stock", deal.pop("stock", [])):
        deal["stock"] = stock[::-1]
    # It calls Golf's waste the hole.
    hole = _pile("the hole", [deal.pop("hole")]) if "hole" in deal else []
    if waste := _pile("the waste", deal.pop("waste", [])) + hole:
        deal["waste"] = waste
    return deal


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
