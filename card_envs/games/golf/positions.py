"""Going on from a position of Golf."""

import functools
from collections.abc import Mapping
from typing import Any

from card_envs.cards import ACES, CardSet, members
from card_envs.games.golf import rules
from card_envs.games.golf.rules import COLUMNS, PATTERN, Golf, Options
from card_envs.games.shared import solitaire_positions as shared
from card_envs.games.shared.solitaire import STOCK, WASTE
from card_envs.games.shared.solitaire_positions import Pile, as_set, impossible

_MOST_TRIES = 20_000


def read_position(options: Options, position: Mapping[str, Any], game: Golf) -> None:
    columns = shared.read_columns(position, COLUMNS)
    stock, waste = shared.read_pile(position, "stock"), shared.read_pile(position, "waste")
    draws = len(PATTERN.stock) - len(stock)
    if len(waste) == 1:  # Other programs write only its top card.
        shown = {card for pile in (*columns, stock, waste) for card in pile}
        buried = [card for card in range(52) if card not in shown]
        waste = _whole_waste(game, waste[0], buried, draws) or waste
    shared.require_whole_deck(*columns, stock, waste)
    for number, (pile, dealt) in enumerate(zip(columns, PATTERN.columns, strict=False), start=1):
        if len(pile) > len(dealt):
            raise impossible(f"column {number} holds {len(pile)} cards, and is dealt {len(dealt)}")
    if draws < 0:
        raise impossible(f"the stock holds {len(stock)} cards, and is dealt {len(PATTERN.stock)}")
    drawn = shared.misfits(waste, lambda top, card: bool(rules.playable_on(game, top) >> card & 1))
    if len(drawn) > draws:
        raise impossible(
            f"{len(drawn)} cards of the waste do not fit on the one before, "
            f"and only {draws} have been drawn"
        )

    # A position does not tell which of the cards that fit were drawn. Play needs only their
    # number, and the history takes the earliest.
    fitting = [card for place, card in enumerate(waste) if place and place not in drawn]
    shared.lay_columns(game, columns, home=fitting[draws - len(drawn) :])
    shared.lay_pile(game, STOCK, stock)
    shared.lay_pile(game, WASTE, waste[::-1])
    game.waste_top = waste[-1]


def _whole_waste(game: Golf, top: int, buried: Pile, draws: int) -> Pile | None:
    """An order in which so many draws, and moves, can have laid these cards under the top one."""
    followers = [int(rules.playable_on(game, card)) for card in range(52)]

    @functools.cache
    def down_from(card: int, left: CardSet, draws: int) -> Pile | None:
        if not left:
            return [card]
        if down_from.cache_info().misses > _MOST_TRIES:
            return None
        # Suits do not matter. The commonest ranks are the hardest to place, so they go first.
        by_rank = {each % 13: each for each in members(left)}
        cards = sorted(by_rank.values(), key=lambda each: -(left & ACES << each % 13).bit_count())
        fitting = [each for each in cards if followers[each] >> card & 1]
        for under in fitting or (cards if draws > 0 else []):
            if pile := down_from(under, left & ~(1 << under), draws - (not fitting)):
                return [*pile, card]
        return None

    return down_from(top, as_set(buried), draws)
