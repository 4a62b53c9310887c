"""Deals, positions and moves of the solitaires as plain data."""

from collections.abc import Mapping
from typing import Any

from card_envs.cards import KINGS, NAMES, CardSet, holds, members, names_of, rank_of
from card_envs.games.shared.alternating import TARGET, TO_FOUNDATION
from card_envs.games.shared.base import cards_in, read_pile, read_piles, stack_deck
from card_envs.games.shared.solitaire import DealPattern, Solitaire, column

FOUNDATION_RULE = "a foundation takes the next card of its suit, from the top of a pile"
BUILDING_RULE = "a card goes on the next higher rank of the other colour, at the top of a column"


def read_patterned_deal(
    pattern: DealPattern, deal: Mapping[str, Any], has_foundations: bool = True
) -> tuple[list[int], int]:
    """The deck that gives this deal, and the dealer, who is the only seat."""
    columns = read_piles(deal, "columns", len(pattern.columns))
    if has_foundations:  # Otherwise that key stays unread, and so is warned of.
        _put_back(cards_in(deal.get("foundations")), columns, pattern)
    numbered = enumerate(zip(columns, pattern.columns, strict=True), start=1)
    piles: list[Any] = [(f"column {number}", *pile) for number, pile in numbered]
    for key, places in (("stock", pattern.stock), ("waste", pattern.waste)):
        piles.append((f"the {key}", read_pile(deal, key, len(places)), places))
    return stack_deck(deal, piles), 0


def _put_back(home: list[int], columns: list[list[int]], pattern: DealPattern) -> None:
    """Fill the short columns with the cards that went home at the deal, the lowest on top."""
    sizes = zip(columns, map(len, pattern.columns), strict=True)
    gaps = [pile for pile, size in sizes for _ in range(size - len(pile))]
    if len(gaps) == len(home):
        for pile, card in zip(gaps, sorted(home, key=rank_of, reverse=True), strict=True):
            pile.append(card)


def top_first(game: Solitaire, cards: CardSet) -> list[str]:
    """The cards of one pile from its top down, which for the stock is the order of drawing."""
    return names_of(sorted(members(cards), key=lambda card: game.depth[card]))


def columns_of(game: Solitaire, number: int) -> list[list[str]]:
    return [top_first(game, column(game, index + 1))[::-1] for index in range(number)]


def foundations_of(game: Solitaire) -> list[list[str]]:
    home = members(game.home)
    return [names_of(card for card in home if card // 13 == suit) for suit in range(4)]


def building_move_name(action: int) -> str:
    """The name of a move to a foundation or onto a column, where a king's is an empty one."""
    kind, card = divmod(action, 52)
    if kind == TO_FOUNDATION:
        return f"{NAMES[card]}-F"
    return f"{NAMES[card]}-{'E' if holds(KINGS, card) else NAMES[TARGET[kind, card]]}"


def describe(piles: Mapping[str, list[str]], hidden: CardSet = 0) -> list[str]:
    """One line for each pile that has cards, with `??` for a hidden one."""
    unseen = set(names_of(members(hidden)))
    return [
        f"{name}: {' '.join('??' if card in unseen else card for card in pile)}"
        for name, pile in piles.items()
        if pile
    ]


def describe_deal(position: Mapping[str, Any], hidden: CardSet = 0) -> list[str]:
    piles = {f"column {n}": pile for n, pile in enumerate(position["columns"], start=1)}
    return describe(piles | {key: position.get(key, []) for key in ("stock", "waste")}, hidden)
