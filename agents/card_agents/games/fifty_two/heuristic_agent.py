"""Fifty-Two by pot odds. It takes every opponent's moves at face value, and plans no bluff.

Each opponent is put on a *range*: the best so many of all hands, fewer the more it has bet. A chart
gives the chance of beating those ranges after the usual draw, and the pot says what that is worth.
"""

import functools

import numpy as np

from card_agents.agent.heuristic import Heuristic
from card_agents.agent.turn import Turn
from card_agents.games.fifty_two.ranges import (
    LEVELS,
    RANGES,
    Chart,
    chart_for,
    kind_of,
    usual_discards,
)
from card_envs.cards import only
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import first, scratch
from card_envs.errors import InputError
from card_envs.games.fifty_two.actions import (
    BET,
    CALL,
    CHECK,
    FOLD,
    PAT,
    RAISE,
    STAY,
    WILD,
    draw_that_discards,
)
from card_envs.games.fifty_two.state import BETTING, COIN, DRAW, FiftyTwo
from card_envs.games.fifty_two.view import AT, ROW
from card_envs.poker import HAND_SIZE

# The share of hands that call, and the share of a range that goes on to each bet or raise.
_CALLING, _BETTING = 0.5, 0.35
# The chances of holding the best hand that are worth a bet, and a raise.
_TO_BET, _TO_RAISE = 0.5, 0.6
_TRUST = 4  # The prior on a seat's habits counts as much as so many hands of its record.


@rule
def _of_seat(observation: Array, players: int, row: int, seat: int) -> int:
    return int(observation[AT.dealer + players * row + seat])


@rule
def _habit(observation: Array, prior: float, percent: int) -> float:
    hands = int(observation[AT.hands_played])
    return (_TRUST * prior + hands * percent / 100) / (_TRUST + hands)


@rule
def _range_of(observation: Array, players: int, seat: int, staying: float) -> tuple[float, bool]:
    """The share of all hands that a seat would show down, and whether it is known to hold one."""
    raised_to = _of_seat(observation, players, ROW.raised_to, seat)
    if raised_to:
        bets = _habit(observation, _BETTING, _of_seat(observation, players, ROW.bet_rate, seat))
        return bets * _BETTING ** (raised_to - 1), True
    if _of_seat(observation, players, ROW.bets_paid, seat):
        return _CALLING, True
    if staying == 1:
        return 1.0, True
    share = _habit(observation, staying, _of_seat(observation, players, ROW.stay_rate, seat))
    return share, _of_seat(observation, players, ROW.stayed, seat) != 0


@routine
def _probabilities(
    observation: Array, players: int, chart: Chart, staying: float
) -> tuple[float, float]:
    """The chances that no opponent shows a better hand, and that none stays at all.

    `staying` is a prior on how often a seat stays that has paid no bet; 1 while betting.
    """
    ranges, known = scratch(), scratch()
    opponents, alone = 0, 1.0
    for seat in range(1, players):
        if not _of_seat(observation, players, ROW.folded, seat):
            share, holds_one = _range_of(observation, players, seat, staying)
            ranges[opponents], known[opponents] = min(int(share * RANGES), RANGES - 1), holds_one
            alone *= 0.0 if holds_one else 1 - (ranges[opponents] + 1) / RANGES
            opponents += 1
    kind, best = kind_of(observation[AT.grade], observation[AT.wild_cards]), 0.0
    for level in range(LEVELS):
        chance = chart.levels[kind, level]
        for other in range(opponents):
            chance *= chart.unbeaten[known[other], ranges[other], level]
        best += chance
    return best, alone


@rule
def _value_of_staying(best: float, alone: float, pot: float, price: float, players: int) -> float:
    """Beside folding. Whatever goes into the next pot is reckoned to come back in equal shares."""
    return best * pot - (1 - best) * price + ((1 - alone) * price - alone * pot) / players


@rule
def _coin(observation: Array, players: int, chart: Chart) -> int:
    price = int(observation[AT.match_percent]) / 100
    # In Guts, the weakest hand that stays beats everyone just often enough to break even.
    staying = 1 - (price / (1 + price)) ** (1 / max(int(observation[AT.opponents]), 1))
    best, alone = _probabilities(observation, players, chart, staying)
    return STAY if _value_of_staying(best, alone, 1.0, price, players) > 0 else FOLD


@rule
def _betting(observation: Array, mask: Array, players: int, chart: Chart) -> int:
    best, _ = _probabilities(observation, players, chart, 1.0)
    if mask[BET]:
        return BET if best > _TO_BET else CHECK
    if mask[RAISE] and best > _TO_RAISE:
        return RAISE
    owed = int(observation[AT.bets_owed]) * int(observation[AT.bet_percent]) / 100
    capped = observation[AT.match_percent] < 100
    price = int(observation[AT.match_percent]) / 100 if capped else 1 + owed
    return CALL if _value_of_staying(best, 0.0, 1 + owed, price, players) > owed else FOLD


@rule
def _flags(values: Array, start: int, size: int) -> int:
    bits = 0
    for place in range(size):
        bits |= int(values[start + place] != 0) << place
    return bits


@rule
def _draw(observation: Array, mask: Array) -> int:
    hand, wild_ranks = 0, _flags(observation, AT.wilds, 13)
    for slot in range(HAND_SIZE):
        rank, suit = int(observation[AT.slot_rank + slot]), int(observation[AT.slot_suit + slot])
        hand |= only(13 * (suit - 1) + rank % 13)
    # The mask allows 1, 6, 16 or 26 draws.
    max_draw = int(mask[PAT + 1] != 0) + int(mask[PAT + 6] != 0) + int(mask[PAT + 16] != 0)
    return draw_that_discards(usual_discards(hand, wild_ranks, max_draw), hand, wild_ranks)


@routine
def best_move(observation: Array, mask: Array, chart: Chart, blank: FiftyTwo) -> int:
    players = int(blank.num_players)
    if observation[AT.phase + COIN]:
        return _coin(observation, players, chart)
    if observation[AT.phase + BETTING]:
        return _betting(observation, mask, players, chart)
    if observation[AT.phase + DRAW]:
        return _draw(observation, mask)
    return WILD + first(_flags(mask, WILD, 13))  # Unseen, one rank is as good as another.


class FiftyTwoHeuristic(Heuristic):
    best_move = staticmethod(best_move)

    @property
    def weights(self) -> Chart:
        return chart_for(self.options)

    @functools.cached_property
    def _bounds(self) -> tuple[Array, Array]:
        return self.game.observation_layout(self.options).bounds()

    def play(self, turn: Turn) -> Array:
        observations = turn.observations
        low, high = self._bounds  # Its values are used as indices into the chart.
        fits = np.shape(observations)[1:] == low.shape
        if fits and not ((low <= observations) & (observations <= high)).all():
            raise InputError("an observation holds a value outside the observation space")
        return super().play(turn)
