"""What counts as a bluff: an aggressive move, where the rules give it room, with a weak hand.

The two definitions differ only in their *bars*: the equity below which a hand is weak.
"""

from typing import NamedTuple

import numpy as np

from card_agents.agent.base import Agent, ask
from card_agents.agent.raw_games import features_in
from card_agents.games.fifty_two.charts import charts_for
from card_agents.games.fifty_two.spots import (
    MOVE_OF,
    MOVES,
    Spots,
    aggressive_moves,
    discards_of,
    read_spots,
)
from card_envs import make_batch
from card_envs.compiled import Array
from card_envs.games.fifty_two.actions import CALL, CHECK, FOLD, PAT
from card_envs.games.fifty_two.options import MOST_PLAYERS, MOST_RAISES, Options
from card_envs.games.fifty_two.state import BETTING, COIN, DRAW, NAMING

DEFINITIONS = ("threshold", "reference")
CHANNELS = {"bet": BETTING, "stay": COIN, "draw": DRAW}
SPOTS = ("opening", "facing_bet")
OPENING, FACING_BET, NO_SPOT = 0, 1, 2
# The equity that a short draw must give up to count. A textbook's draws seldom give up so much.
DRAW_MARGIN = 0.15
REFERENCE_SHARE = 0.05  # Of the reference's own hands for a move, those below its bar.
_BARS = (MOST_RAISES + 2, MOST_PLAYERS, MOST_PLAYERS, MOVES)  # Bets, opponents, those behind.
_LEVELS, _FEWEST_SEEN = 200, 50
_WATCHED, _WATCHED_IF_SLOW = (2048, 150), (32, 100)  # Games at once, and steps.


def open_channels(options: Options) -> list[str]:
    has_room = options.betting == "limit", options.declare == "sequential", options.max_draw > 0
    return [channel for channel, room in zip(CHANNELS, has_room, strict=True) if room]


def passive_moves(spots: Spots, threshold: float) -> Array:
    """What the control does instead. Facing a bet, it folds below the threshold and else calls."""
    answer = np.where(spots.equity < threshold, FOLD, CALL)
    betting = np.where(spots.bets == 0, CHECK, answer)
    rounds = [spots.phase == BETTING, spots.phase == DRAW]
    return np.asarray(np.select(rounds, [betting, PAT + spots.best_draw], FOLD))


def spot_of(spots: Spots, options: Options) -> Array:
    """Whether there is a bet to answer, or at a sequential coin an earlier stay."""
    betting = spots.phase == BETTING
    open_coin = (spots.phase == COIN) & (options.declare == "sequential")
    facing = np.where(betting, spots.bets > 0, spots.opponents > spots.behind)
    return np.where(betting | open_coin, facing, NO_SPOT).astype(np.int8)


class Aggression(NamedTuple):
    """What some decisions could have done, and what they did."""

    legal: Array  # [decisions, moves]: the aggressive moves that were open.
    move: Array
    made: Array  # The move was aggressive.
    equity_given_up: Array  # By a draw, against one opponent. Otherwise NaN.

    @classmethod
    def of(cls, spots: Spots, actions: Array, options: Options) -> "Aggression":
        """A short draw counts only if it gives up the margin, as standing pat would."""
        legal, moves = aggressive_moves(spots, options), MOVE_OF[actions]
        made, given_up = legal[np.arange(len(moves)), moves], np.full(len(moves), np.nan)
        if (rows := np.flatnonzero(spots.phase == DRAW)).size:
            charts, hands, wilds = charts_for(options.max_draw), spots.hand[rows], spots.wilds[rows]
            discards, best = discards_of(actions[rows], hands, wilds), spots.equity[rows]
            given_up[rows] = best - charts.equity_after(hands, wilds, discards)
            has_room = best - charts.equity_after(hands, wilds, 0) > DRAW_MARGIN
            legal[rows[~has_room]] = False
            made[rows] &= has_room & (given_up[rows] > DRAW_MARGIN)
        return cls(legal, moves, made, given_up)


class Verdict(NamedTuple):
    chance: Array  # Some legal move would have been a bluff.
    bluff: Array


class Definition(NamedTuple):
    bars: Array  # [bets, opponents, behind, moves]

    @classmethod
    def by_threshold(cls, threshold: float) -> "Definition":
        return cls(np.full(_BARS, float(threshold)))

    @classmethod
    def by_reference(cls, reference: Agent, options: Options, seed: int) -> "Definition":
        """Watch which hands the reference makes each move with.

        A spot in which it seldom does takes the bar of all with as many bets, or else of all.
        """
        seen = _watch(reference, options, seed)
        bars = np.zeros(_BARS)
        for pooled in (seen.sum((0, 1, 2), keepdims=True), seen.sum((1, 2), keepdims=True), seen):
            running = np.cumsum(pooled, axis=-1)
            level = (running > REFERENCE_SHARE * running[..., -1:]).argmax(axis=-1)
            bars = np.where(running[..., -1] >= _FEWEST_SEEN, level / _LEVELS, bars)
        return cls(bars)

    def judge(self, spots: Spots, aggression: Aggression) -> Verdict:
        rows, moves = np.nonzero(aggression.legal)
        bars = self.bars[spots.bets[rows], spots.opponents[rows], spots.behind[rows], moves]
        is_weak = spots.equity[rows] < bars
        chance, chosen = np.zeros((2, len(spots.equity)), bool)
        chance[rows[is_weak]] = True
        chosen[rows[is_weak & (moves == aggression.move[rows])]] = True
        return Verdict(chance, chosen & aggression.made)


def _watch(reference: Agent, options: Options, seed: int) -> Array:
    """Its moves by spot and equity. A third of the seats play at random, to reach odd spots."""
    games, steps = _WATCHED_IF_SLOW if reference.slow else _WATCHED
    batch = make_batch("fifty_two", games, seed=seed, copy=False, **options.as_dict())
    reference.check_fit(batch)
    seated = np.random.default_rng(seed).random((games, options.players)) > 1 / 3
    seen, step = np.zeros((*_BARS, _LEVELS), np.int32), batch.reset()
    for _ in range(steps):
        actions = batch.sample_actions()
        if (rows := np.flatnonzero(seated[np.arange(games), step.player])).size:
            actions[rows] = ask(reference, batch, step, rows, with_probabilities=False)[0]
            spots = read_spots(features_in(batch, step, rows), step.action_mask[rows], options)
            level = np.minimum(spots.equity * _LEVELS, _LEVELS - 1).astype(int)
            cell = spots.bets, spots.opponents, spots.behind, MOVE_OF[actions[rows]], level
            np.add.at(seen, cell, spots.phase != NAMING)
        step = batch.step(actions)
    return seen
