"""What each bet and coin is worth against opponents of given habits, in pots.

An opponent's *range* is the share of all hands that would have played as it has. It goes to a
showdown with the best of them. The rest are bluffs and loose calls, which pay and then fold.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.habits import Habits, product_of_others
from card_agents.games.fifty_two.ranges import RANGES, chart_for, kind_of
from card_envs.compiled import Array
from card_envs.games.fifty_two.actions import BET, CALL, CHECK, FOLD, PAT, RAISE, STAY
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import COIN
from card_envs.games.fifty_two.tally import TOP_GRADE
from card_envs.games.shared.table import ANTE
from card_envs.poker import HAND_SIZE

_FOR_VALUE = 0.3  # Of a seat's sound hands, the most that it bets. Its other bets are bluffs.
# What each further bet leaves of the value bets, of the calls and of the sound hands.
_RAISING, _CALLING_AGAIN, _STILL_SOUND = 0.35, 0.7, 0.9
_COMMITTED = 0.6  # The least share of a range that meets a raise, once it has paid a bet.
_LEAST = 0.02  # Of all hands, so that no move is taken to be impossible.
_KINDS = np.fromfunction(np.vectorize(kind_of), (TOP_GRADE + 1, HAND_SIZE + 1))


class _Ending(NamedTuple):
    """How a hand goes on if the player pays up to some number of bets, and nobody raises."""

    cost: Array
    unanswered: Array  # The probability that all others fold to those bets.
    staying: Array  # If they do not, the values of the two sides of the coin.
    folding: Array


class MoveValues:
    """`seen` holds the parts of some observations. A number of `bets` is [decisions, 1]."""

    def __init__(self, seen: Mapping[str, Array], habits: Habits, options: Options) -> None:
        self._habits, self._options = habits, options
        chart = chart_for(options)
        self._own_levels = chart.levels[_KINDS[seen["grade"][:, 0], seen["wild_cards"][:, 0]]]
        self._better = np.vstack([np.zeros_like(chart.unbeaten[0, 0]), 1 - chart.unbeaten[0]])

        pot = np.ldexp(1 + seen["pot_fraction"] / 128, seen["pot_doublings"])[:, 0] - 1
        self._ante = ANTE / np.maximum(pot, 1 / 128)
        self._cap = self._ante * (options.match_cap or np.inf)
        is_last_hand = seen["hands_left"][:, 0] == 1
        self._next_share = np.where(is_last_hand, 1 / options.players, self._share_of_a_pot())
        self._at_coin = seen["phase"][:, COIN] == 1
        self._bet_size = seen["bet_percent"] / 100
        self._bets = seen["raised_to"].max(axis=1, keepdims=True)
        self._own_paid, self._paid = seen["bets_paid"][:, :1], seen["bets_paid"][:, 1:]
        self._is_in, self._checked = seen["folded"][:, 1:] == 0, seen["checked"][:, 1:] == 1
        self._stayed = seen["stayed"][:, 1:] == 1

        # A seat that has only checked or called lacks the hands that it would have bet or raised.
        raised_to = seen["raised_to"][:, 1:]
        self._is_passive = (self._checked | (self._paid > 0)) & (raised_to == 0)
        self._value_bets = np.minimum(habits.opens, _FOR_VALUE * habits.sound)
        self._bluffs = habits.opens - self._value_bets
        self._lacks = self._is_passive * self._betting_for_value(np.where(self._checked, 1, 2))
        passive = np.where(self._paid > 0, self._meeting(self._paid), 1 - self._lacks)
        aggressive = self._bluffs + self._betting_for_value(raised_to)
        self._range = np.where(raised_to > 0, aggressive, passive)

    def by_move(self) -> Array:
        """[decisions, moves up to `PAT`]. Those that are not legal mean nothing."""
        values, bets = np.zeros((len(self._bets), PAT)), self._bets
        now = self._ending(bets)
        values[:, STAY], values[:, FOLD] = now.staying, self._at_coin * now.folding
        if self._options.betting == "limit":
            raised, raised_again = self._ending(bets + 1), self._ending(bets + 2)
            to_act = self._is_in & np.where(bets == 0, ~self._checked, self._paid < bets)
            values[:, CHECK] = values[:, CALL] = self._paying(bets, to_act, now, raised)
            loud = self._paying(bets + 1, self._is_in, raised, raised_again)
            values[:, BET] = values[:, RAISE] = loud
        return values

    def _share_of_a_pot(self) -> Array:
        """What a later hand is worth: an even share, or what it brings to check and stay blind."""
        opens = self._habits.opens * (self._options.betting == "limit")
        unbet = (1 - opens).prod(axis=1)
        alone = (1 - self._habits.stays_unbet).prod(axis=1)
        share: Array = np.maximum(unbet * (alone - (1 - alone)), 1 / self._options.players)
        return share

    def _betting_for_value(self, bets: Array) -> Array:
        """The share of each opponent's hands that are good enough for the bet of this number."""
        share: Array = self._value_bets * _RAISING ** (bets - 1)
        return share

    def _meeting(self, bets: Array) -> Array:
        """The share of all hands that an opponent may hold, and would pay so many bets with."""
        calls = self._habits.calls
        share = calls * np.maximum(calls, _CALLING_AGAIN) ** (bets - 1)
        held: Array = np.maximum(share - self._lacks, _LEAST)
        return held

    def _paying(self, bets: Array, to_act: Array, ending: _Ending, raised: _Ending) -> Array:
        """The value of paying up to `bets`, when those who are to act may put in one more."""
        raising = self._bluffs + ~self._is_passive * self._betting_for_value(bets + 1)
        may_raise = to_act & (bets <= self._options.max_raises)
        no_raise = (1 - may_raise * np.minimum(raising / self._range, 1)).prod(axis=1)
        called = np.maximum(no_raise - ending.unanswered, 0)
        if_called = np.maximum(ending.staying, ending.folding) - ending.cost
        if_raised = np.maximum(raised.staying - raised.cost, -ending.cost)
        is_raised = 1 - ending.unanswered - called
        value: Array = ending.unanswered + called * if_called + is_raised * if_raised
        return value

    def _beating(self, best: Array) -> Array:
        """[decisions, opponents, levels]: the share of all hands that are among the `best`, and
        beat that level after the draw.
        """
        place = np.minimum(best * RANGES, RANGES - 1e-9)
        row, beyond = place.astype(int), (place % 1)[..., None]
        share: Array = (1 - beyond) * self._better[row] + beyond * self._better[row + 1]
        return share

    def _opponents_at(self, bets: Array) -> tuple[Array, Array, Array]:
        """The probabilities that each pays these bets, that it stays, and that it beats a level."""
        meeting = np.maximum(self._meeting(bets), (self._paid > 0) * _COMMITTED * self._range)
        paying = np.where(bets > self._paid, np.minimum(meeting, self._range), self._range)
        sound = np.maximum(self._habits.sound * _STILL_SOUND ** (bets - 1) - self._lacks, _LEAST)
        unbet = self._habits.stays_unbet * self._range
        staying = np.where(bets == 0, unbet, np.minimum(paying, sound))
        lacks = self._lacks * (bets > 0)  # A hand with no bet may hide one that hoped to raise.
        beating = self._beating(lacks + staying) - self._beating(lacks)
        weight = self._is_in / np.where(self._stayed, staying, self._range)
        return self._is_in * paying / self._range, weight * staying, weight[..., None] * beating

    def _ending(self, bets: Array) -> _Ending:
        pays, stays, beats = self._opponents_at(bets)
        cost = ((bets - self._own_paid) * self._bet_size)[:, 0]
        to_pay = (bets - self._paid) * self._bet_size
        # The last to declare may have no opponent left, and must still stay to take the pot.
        unanswered = (1 - pays).prod(axis=1) * self._is_in.any(axis=1)
        alone = (1 - stays).prod(axis=1)
        pot = 1 + cost + (to_pay * pays).sum(axis=1) / (1 - unanswered)
        price = np.minimum(pot, self._cap)

        wins = (self._own_levels * (1 - beats).prod(axis=1)).sum(axis=1)
        pays_and_all_lose = (pays[..., None] - beats) * product_of_others(1 - beats)
        collected = np.einsum("do,dol,dl->d", to_pay, pays_and_all_lose, self._own_levels)
        this_hand = (wins - unanswered) * (1 + cost) + collected - (1 - wins) * price
        # To stay beside another adds a loser to the next pot. If nobody stays, all ante again.
        staying = this_hand + (1 - alone) * price * self._next_share
        riding = (pot + self._options.players * self._ante) * self._next_share - self._ante
        folding = (alone - unanswered) * riding
        return _Ending(cost, unanswered, staying / (1 - unanswered), folding / (1 - unanswered))
