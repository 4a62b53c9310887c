"""How each opponent plays, estimated from the record that an observation shows.

The record's rates are of all hands. A seat can fold only when another has bet, and stay after a bet
only when another has met it, so each rate is set against the chances that the table gave it.
The constants were tuned against a pool of the other agents.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array

# The priors: what is assumed of a seat with no record, and as how many hands that counts.
_OPENS, _GIVES_UP, _BETTING_PRIOR_HANDS = 0.25, 0.7, 4.0
_STAYS_UNBET, _SOUND, _STAYING_PRIOR_HANDS = 0.15, 0.14, 2.0
_CHANCE_LOST = 0.25  # Of the hands in which another bets, those that leave a seat no bet to make.
_BET_FIRST = 0.25  # Of a seat's strong hands, those that it bets before it can be seen to call.
_SOUND_CALLS = 0.3  # A seat that calls with no more of its hands than this will stay with them.
_UNBET_VARIANCE = 4.0  # Players differ so much more in `stays_unbet` than in `sound`.


class Habits(NamedTuple):
    """Each is a share of an opponent's hands, [decisions, opponents]."""

    opens: Array  # Those that it bets when it can.
    calls: Array  # Those with which it meets a bet.
    sound: Array  # Those with which it meets a bet, and then stays at the coin.
    stays_unbet: Array  # Those with which it stays when nobody has bet.


def product_of_others(by_seat: Array) -> Array:
    """For each seat, the product of all other seats' probabilities."""
    by_seat = np.maximum(by_seat, 1e-9)
    product: Array = by_seat.prod(axis=1, keepdims=True) / by_seat
    return product


def _share_taken(rate: Array, chances: Array, prior: float, hands: Array) -> Array:
    """The share of its chances that a seat takes. `rate` and `chances` are shares of the hands."""
    taken = hands * rate + _BETTING_PRIOR_HANDS * prior
    share: Array = taken / (hands * chances + _BETTING_PRIOR_HANDS)
    return share


def _split_stays(stayed: Array, unbet: Array, met: Array, hands: Array) -> tuple[Array, Array]:
    """`stays_unbet` and `sound`, by ridge regression of one rate on its two kinds of chance."""
    surplus = stayed - _STAYS_UNBET * unbet - _SOUND * met
    variance = _UNBET_VARIANCE * unbet**2 + met**2
    step = hands * surplus / (hands * variance + _STAYING_PRIOR_HANDS)
    stays_unbet = _STAYS_UNBET + step * unbet * _UNBET_VARIANCE
    # No seat stays more often than always, so any more stays came after bets.
    overflow = np.maximum(stays_unbet - 1, 0) * unbet / np.maximum(met, 0.01)
    return stays_unbet, _SOUND + step * met + overflow


def read_habits(seen: Mapping[str, Array], speed: float) -> Habits:
    """`speed` multiplies the weight of the record. At 0 every seat has the priors."""
    hands = speed * seen["hands_played"].astype(float)
    bet, folded, stayed = (seen[rate] / 100 for rate in ("bet_rate", "fold_rate", "stay_rate"))

    # Raises are rare, or else nearly every hand is bet: either way the seats' rates add up.
    all_bets = bet.sum(axis=1, keepdims=True)
    faced_a_bet, unbet = np.clip(all_bets - bet, folded, 1), np.maximum(1 - all_bets, 0)
    opens = _share_taken(bet, 1 - _CHANCE_LOST * faced_a_bet, _OPENS, hands)
    gives_up = _share_taken(folded, faced_a_bet, _GIVES_UP, hands)
    calls = 1 - gives_up + _BET_FIRST * np.minimum(opens, 1 - gives_up)

    # The hands in which a sound hand gets to the coin after a bet: another seat goes along.
    met = (1 - product_of_others(gives_up * (1 - bet))) * (1 - unbet)
    stays_unbet, sound = _split_stays(stayed, unbet, met, hands)
    sound = np.clip(sound, np.minimum(calls, _SOUND_CALLS), calls)
    shares = opens, calls, sound, stays_unbet
    return Habits(*(np.clip(share[:, 1:], 0.01, 0.99) for share in shares))
