"""Going on from a position of FreeCell."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from card_envs.games.freecell import rules
from card_envs.games.freecell.rules import COLUMNS, FreeCell, Options
from card_envs.games.shared import solitaire_positions as shared
from card_envs.games.shared.alternating import ONTO_MAJOR, ONTO_MINOR, TARGET
from card_envs.games.shared.solitaire_positions import as_set, impossible

# Four columns are dealt seven cards, and the others six.
_LONG_COLUMNS, _LONGEST_DEALT = 4, 7


def read_position(options: Options, position: Mapping[str, Any], game: FreeCell) -> None:
    columns, cells = shared.read_columns(position, COLUMNS), shared.read_pile(position, "cells")
    home = shared.read_foundations(position)
    shared.require_whole_deck(*columns, cells, home)
    if len(cells) > options.cells:
        raise impossible(f"the cells hold {len(cells)}, and the game has cells={options.cells}")
    long_columns = 0
    for number, pile in enumerate(columns, start=1):
        last = max(shared.misfits(pile, shared.alternates), default=0)
        long_columns += last == _LONGEST_DEALT - 1
        if last >= _LONGEST_DEALT or long_columns > _LONG_COLUMNS:
            raise shared.stray(pile, last, number)

    shared.lay_columns(game, columns, home)
    pairs = [pair for pile in columns for pair in pairwise(pile)]
    game.on_minor = as_set(card for under, card in pairs if under == TARGET[ONTO_MINOR, card])
    game.on_major = as_set(card for under, card in pairs if under == TARGET[ONTO_MAJOR, card])
    rules.find_top_runs(game)
    rules.send_home_automatically(game)
