"""What counts as a bluff: an aggressive move, where the rules give it room, with a weak hand.

The two definitions differ only in their *bars*: the equity below which a hand is weak.
"""

from typing import NamedTuple

import numpy as np

from card_agents.agent import Agent
from card_agents.games.fifty_two.spots import MOVE_OF, MOVES, Spots, read_spots
from card_agents.on_features import features_in
from card_envs import make_batch
from card_envs.compiled import Array
from card_envs.games.fifty_two.actions import CALL, CHECK, FOLD, PAT
from card_envs.games.fifty_two.options import MOST_PLAYERS, MOST_RAISES, Options
from card_envs.games.fifty_two.state import BETTING, COIN, DRAW, NAMING

DEFINITIONS = ("threshold", "reference")
CHANNELS = {"bet": BETTING, "stay": COIN, "draw": DRAW}
REFERENCE_SHARE = 0.05  # Of the reference's own hands for a move, those below its bar.
_SPOTS = (MOST_RAISES + 2, MOST_PLAYERS, MOST_PLAYERS, MOVES)  # Bets, opponents, those behind.
_LEVELS, _FEWEST_SEEN = 200, 50


def open_channels(options: Options) -> list[str]:
    has_room = options.betting == "limit", options.declare == "sequential", options.max_draw > 0
    return [channel for channel, room in zip(CHANNELS, has_room, strict=True) if room]


def passive_moves(spots: Spots, threshold: float) -> Array:
    """What the control does instead. Facing a bet, it folds below the threshold and else calls."""
    answer = np.where(spots.equity < threshold, FOLD, CALL)
    betting = np.where(spots.bets == 0, CHECK, answer)
    rounds = [spots.phase == BETTING, spots.phase == DRAW]
    return np.asarray(np.select(rounds, [betting, PAT + spots.best_draw], FOLD))


class Verdict(NamedTuple):
    chance: Array  # Some legal move would have been a bluff.
    bluff: Array


class Definition(NamedTuple):
    bars: Array  # [bets, opponents, behind, moves]

    @classmethod
    def by_threshold(cls, threshold: float) -> "Definition":
        return cls(np.full(_SPOTS, float(threshold)))

    @classmethod
    def by_reference(cls, reference: Agent, options: Options, seed: int) -> "Definition":
        """Watch which hands the reference makes each move with.

        A spot in which it seldom does takes the bar of all with as many bets, or else of all.
        """
        seen = _watch(reference, options, seed)
        bars = np.zeros(_SPOTS)
        for pooled in (seen.sum((0, 1, 2), keepdims=True), seen.sum((1, 2), keepdims=True), seen):
            running = np.cumsum(pooled, axis=-1)
            level = (running > REFERENCE_SHARE * running[..., -1:]).argmax(axis=-1)
            bars = np.where(running[..., -1] >= _FEWEST_SEEN, level / _LEVELS, bars)
        return cls(bars)

    def judge(self, spots: Spots, aggressive: Array, actions: Array) -> Verdict:
        bars = self.bars[spots.bets, spots.opponents, spots.behind]
        bluffs = aggressive & (spots.equity[:, None] < bars)
        return Verdict(
            np.asarray(bluffs.any(axis=1)), bluffs[np.arange(len(actions)), MOVE_OF[actions]]
        )


def _watch(reference: Agent, options: Options, seed: int) -> Array:
    """Its moves by spot and equity. A third of the seats play at random, to reach odd spots."""
    games, steps = (32, 100) if reference.slow else (2048, 150)
    batch = make_batch("fifty_two", games, seed=seed, illegal="raise", **options.as_dict())
    reference.check_fit(batch)
    seated = np.random.default_rng(seed).random((games, options.players)) > 1 / 3
    seen, step = np.zeros((*_SPOTS, _LEVELS), np.int32), batch.reset()
    for _ in range(steps):
        actions = batch.sample_actions()
        if (rows := np.flatnonzero(seated[np.arange(games), step.player])).size:
            actions[rows] = reference.choose(batch, step, rows)
            spots = read_spots(features_in(batch, step, rows), step.action_mask[rows], options)
            level = np.minimum(spots.equity * _LEVELS, _LEVELS - 1).astype(int)
            cell = spots.bets, spots.opponents, spots.behind, MOVE_OF[actions[rows]], level
            np.add.at(seen, cell, spots.phase != NAMING)
        step = batch.step(actions)
    return seen
