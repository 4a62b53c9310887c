"""A way to play the whole game, as tables: one strategy for each of a few kinds of hand."""

import functools
from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.spots import SpotPolicy, Spots
from card_agents.games.fifty_two.theory.buckets import discards_of, hand_numbers
from card_agents.games.fifty_two.theory.hand import lines_of
from card_agents.games.fifty_two.theory.model import Model, Play
from card_agents.games.fifty_two.theory.ranges import Chances, chances_of
from card_agents.games.fifty_two.theory.tree import FIRST, normalized
from card_envs.compiled import Array
from card_envs.games.fifty_two import GAME
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import DRAW
from card_envs.games.fifty_two.view import AT, ROW
from card_envs.poker import read_ranks

CERTAIN = 255  # A probability of 1 in a table.
_LAST_HAND = 0.05  # To be the last hand or not matters as much as pots that differ by this share.


class Stages(NamedTuple):
    """A *stage* is a pot, in the game's last hand or in an earlier one."""

    pots: Array
    last: Array
    strategies: Array  # [stages, sequences, buckets], in uint8.
    buckets: Array  # Of each distinct hand.
    lines: Array  # Of each choice, in rising order,
    starts: Array  # with its first sequence.

    @classmethod
    def of(cls, model: Model, strategies: dict[tuple[int, bool], Array]) -> "Stages":
        """From tables by the number of their pot, and whether the hand is the last."""
        pots, last = map(np.array, zip(*strategies, strict=True))
        order = np.argsort(model.hand.lines)
        choices = model.hand.lines[order], model.tree.choices[order, FIRST]
        return cls(model.pots[pots], last, np.array([*strategies.values()]), model.table, *choices)

    def nearest(self, pots: Array, last: Array) -> Array:
        return nearest_stages(self.pots, self.last, pots, last)

    def find(self, observations: Array, options: Options) -> tuple[Array, Array]:
        """Each decision's stage, and the first sequence of its choice."""
        last = observations[:, AT.hands_left] == 1
        choices = np.searchsorted(self.lines, lines_of(observations, options.players))
        return self.nearest(_first_pots(observations, options), last), self.starts[choices]

    def buckets_for(self, table: Array) -> Array:
        """For each bucket of another table, the own one of its first hand."""
        own: Array = self.buckets[np.unique(table, return_index=True)[1]]
        return own

    def play_in(self, model: Model) -> Play:
        @functools.cache
        def chances(stage: int) -> Chances:
            strategy = normalized(model.tree, self.strategies[stage])
            return chances_of(model.tree, model.deal, strategy)

        return lambda pot, last: chances(int(self.nearest(model.pots[pot], np.array(last))))


def nearest_stages(own_pots: Array, own_last: Array, pots: Array, last: Array) -> Array:
    distances = np.abs(np.log(pots)[..., None] - np.log(own_pots))
    nearest: Array = (distances + _LAST_HAND * (last[..., None] != own_last)).argmin(axis=-1)
    return nearest


def as_table(strategy: Array) -> Array:
    table: Array = np.rint(strategy * CERTAIN).astype(np.uint8)
    return table


def pots_before_bets(pots: Array, bets: Array, match_cap: float | None) -> Array:
    """A bet is the first pot or the cap, whichever is less."""
    uncapped: Array = pots / (1 + bets)
    return uncapped if match_cap is None else np.maximum(uncapped, pots - bets * match_cap)


def _first_pots(observations: Array, options: Options) -> Array:
    fractions = 1 + (observations[:, AT.pot_fraction] + 0.5) / 128
    pots = np.ldexp(fractions, observations[:, AT.pot_doublings]) - 1
    paid = AT.dealer + options.players * ROW.bets_paid
    bets = observations[:, paid : paid + options.players].sum(axis=1)
    return pots_before_bets(pots, bets, options.match_cap)


class StagePolicy(SpotPolicy):
    """Plays each hand by the nearest stage."""

    relies_on = ("wilds", "betting", "max_raises", "declare", "max_draw", "match_cap")

    def __init__(self, stages: Stages, options: Options, seed: int) -> None:
        super().__init__(GAME, options, seed)
        self.stages = stages

    def move_weights(self, spots: Spots, observations: Array) -> Array:
        stages, options = self.stages, self.options
        stage, starts = stages.find(observations, options)
        sequences = starts[:, None] + np.cumsum(spots.legal, axis=1) - 1
        buckets = stages.buckets[hand_numbers(spots.hand)]
        # A draw throws the cards that the model took it to throw.
        draws, wild_ranks = spots.phase == DRAW, read_ranks(options.wilds)
        spots.discards[draws] = discards_of(spots.hand[draws], wild_ranks, options.max_draw)
        weights = stages.strategies[stage[:, None], sequences, buckets[:, None]]
        return np.where(spots.legal, weights, 0.0)
