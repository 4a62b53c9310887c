"""What a network of the method `mmd` reads of an observation: this hand, and no earlier one.

Chips come only as ratios, so a game without a cap looks the same whatever its pot.
"""

import math

import numpy as np

from card_agents.games.fifty_two.spots import Spots
from card_envs.compiled import Array, kernel, rule
from card_envs.games.fifty_two.options import MOST_DRAWN, MOST_RAISES, Options
from card_envs.games.fifty_two.state import OVER
from card_envs.games.fifty_two.view import AT, ROW
from card_envs.layout import ONE, Layout, Part

# They lie closer among the strong hands, where play changes fastest.
_KNOTS = np.array([0, 15, 30, 42, 52, 60, 67, 73, 78, 82, 86, 89, 92, 95, 97, 99, 100]) / 100
_BY_SEAT = Layout(
    Part("position", ONE, "you have this position"),
    Part("folded", ONE, "is known to have folded"),
    Part("stayed", ONE, "has shown a coin that says stay"),
    Part("checked", ONE, "has checked"),
    Part("raised", ONE, "has bet or raised"),
    Part("raised_last", ONE, "has made the latest bet or raise"),
    Part("bets_paid", ONE, "half the bets that it has paid"),
    Part("kept", ONE, "after its draw: from 1 for a pat hand down to a quarter"),
)
_COMMON = Layout(
    Part("percentile", (len(_KNOTS) - 1,), "how far the hand's is past each knot, to the next"),
    Part("best_draw", (MOST_DRAWN + 1,), "the best discard has so many cards"),
    Part("phase", (OVER,), "as in the observation"),
    Part("bets", (MOST_RAISES + 1,), "there have been more bets and raises than this"),
    Part("opponents", ONE, "half of those who are not known to have folded"),
    Part("behind", ONE, "half of those who are yet to act"),
    Part("match", ONE, "what a loser would pay now, in pots"),
    Part("to_call", ONE, "what a call costs, in pots"),
    Part("growth", ONE, "the logarithm of the pot over the pot that the hand began with"),
    Part("first_pot", ONE, "the logarithm of 1 + that first pot over the cap"),
)
_IN, _SEAT, _SEATS_START = _COMMON.starts(), _BY_SEAT.starts(), _COMMON.size


def input_size(players: int) -> int:
    return _COMMON.size + _BY_SEAT.size * players


@rule
def _write_seats(seen: Array, players: int, bets: int, out: Array) -> int:
    """Gives the bets that all have paid together."""
    paid = 0
    for seat in range(players):
        at, to = AT.dealer + seat, _SEATS_START + seat
        raised_to, drawn = seen[at + players * ROW.raised_to], seen[at + players * ROW.cards_drawn]
        out[to + players * _SEAT.position] = seat == seen[AT.position]
        out[to + players * _SEAT.folded] = seen[at + players * ROW.folded]
        out[to + players * _SEAT.stayed] = seen[at + players * ROW.stayed]
        out[to + players * _SEAT.checked] = seen[at + players * ROW.checked]
        out[to + players * _SEAT.raised] = raised_to > 0
        out[to + players * _SEAT.raised_last] = raised_to == max(bets, 1)
        out[to + players * _SEAT.bets_paid] = seen[at + players * ROW.bets_paid] / 2
        out[to + players * _SEAT.kept] = seen[at + players * ROW.drew] * (1 - drawn / 4)
        paid += seen[at + players * ROW.bets_paid]
    return paid


@rule
def _write_chips(seen: Array, paid: int, cap: float, out: Array) -> None:
    rounded = (1 << int(seen[AT.pot_doublings])) * (1 + seen[AT.pot_fraction] / 128) - 1
    pot = max(rounded, 1 / 256)  # Under a tiny cap it may be rounded to nothing.
    first_pot = max(pot / (1 + paid), pot - paid * min(cap, pot))
    out[_IN.match] = seen[AT.match_percent] / 100
    out[_IN.to_call] = seen[AT.bets_owed] * (seen[AT.bet_percent] / 100)
    out[_IN.growth] = math.log(pot / first_pot) if paid else 0
    out[_IN.first_pot] = math.log(1 + first_pot / cap)


@kernel
def _write_inputs(observations: Array, spots: Spots, players: int, cap: float, out: Array) -> None:
    for row in range(len(out)):
        inputs, seen = out[row], observations[row]
        for knot in range(len(_KNOTS) - 1):
            past = (spots.percentile[row] - _KNOTS[knot]) / (_KNOTS[knot + 1] - _KNOTS[knot])
            inputs[_IN.percentile + knot] = min(max(past, 0.0), 1.0) - 0.5
        inputs[_IN.best_draw + spots.best_draw[row]] = 1
        inputs[_IN.phase + spots.phase[row]] = 1
        for bet in range(spots.bets[row]):
            inputs[_IN.bets + bet] = 1
        inputs[_IN.opponents], inputs[_IN.behind] = spots.opponents[row] / 2, spots.behind[row] / 2
        _write_chips(seen, _write_seats(seen, players, spots.bets[row], inputs), cap, inputs)


def network_inputs(spots: Spots, observations: Array, options: Options) -> Array:
    inputs = np.zeros((len(observations), input_size(options.players)), np.float32)
    cap = float(options.match_cap or math.inf)
    _write_inputs(np.ascontiguousarray(observations), spots, options.players, cap, inputs)
    return inputs
