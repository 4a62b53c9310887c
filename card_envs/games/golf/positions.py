"""Going on from a position of Golf."""

from collections.abc import Mapping
from typing import Any

from card_envs.games.golf import rules
from card_envs.games.golf.rules import COLUMNS, PATTERN, Golf, Options
from card_envs.games.shared import solitaire_positions as shared
from card_envs.games.shared.solitaire import STOCK, WASTE
from card_envs.games.shared.solitaire_positions import impossible


def read_position(options: Options, position: Mapping[str, Any], game: Golf) -> None:
    columns = shared.read_columns(position, COLUMNS)
    stock, waste = shared.read_pile(position, "stock"), shared.read_pile(position, "waste")
    shared.require_whole_deck(*columns, stock, waste)
    for number, (pile, dealt) in enumerate(zip(columns, PATTERN.columns, strict=False), start=1):
        if len(pile) > len(dealt):
            raise impossible(f"column {number} holds {len(pile)} cards, and is dealt {len(dealt)}")
    if (draws := len(PATTERN.stock) - len(stock)) < 0:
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
