"""A game from another package has its deals read as strictly as ours. Nothing here compiles."""

import numpy as np
import pytest

from card_envs.cards import NAMES
from card_envs.engine.starts import read_given
from card_envs.errors import InputError
from card_envs.games import GAMES

pytestmark = pytest.mark.filterwarnings("error")
OWN_NOTATION = """

def read_deal(options, deal):
    return [int(card) for card in {}], 0

def position(game):
    return {{"next_draw": int(game.next_draw), "luck": int(game.key) % 2}}
"""


def read(name, deal):
    game = GAMES[name]
    return read_given(game, game.options(), deal, None, np.ones(1, bool))[0].rows[0, :52].tolist()


def test_with_the_plain_notation(register, tripeaks_source):
    name, deal = register("plain_peaks", tripeaks_source), {"deck": NAMES}
    assert read(name, deal | {"steps": 0}) == list(range(52))
    with pytest.raises(InputError, match="'steps' is 3, not 0"):
        read(name, deal | {"steps": 3})
    with pytest.warns(UserWarning, match="unknown key 'dealer'"):
        read(name, deal | {"dealer": 0})


def test_with_a_notation_of_its_own(register, tripeaks_source):
    name = register("own_peaks", tripeaks_source + OWN_NOTATION.format('deal.get("order")'))
    deal = {"order": range(52)}
    assert read(name, deal | {"next_draw": 29}) == list(range(52))
    with pytest.raises(InputError, match="'next_draw' is 30, not 29"):
        read(name, deal | {"next_draw": 30})
    with pytest.warns(UserWarning, match="unknown key 'note'"):
        read(name, deal | {"note": ""})
    with pytest.warns(UserWarning, match="seed overrule the deal's 'luck'"):
        read(name, deal | {"luck": 0})


def test_a_notation_that_goes_through_the_whole_deal_has_read_it(register, tripeaks_source):
    name = register("whole_peaks", tripeaks_source + OWN_NOTATION.format("sum(deal.values(), [])"))
    assert read(name, {"a": [0], "b": list(range(1, 52))}) == list(range(52))
