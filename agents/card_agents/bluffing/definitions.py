"""What counts as a bluff: an aggressive move, where the rules give it room, with a weak hand.

The two definitions differ only in their cutoffs. A hand is weak if its equity is below the cutoff.
"""

from typing import NamedTuple, cast

import numpy as np

from card_agents.agent.base import Agent
from card_agents.agent.raw_games import features_in
from card_agents.evaluation.table import Choice, Table
from card_agents.games.fifty_two.charts import charts_for
from card_agents.games.fifty_two.spots import (
    MOVE_OF,
    MOVES,
    Spots,
    actions_of,
    aggressive_moves,
    discards_of,
    read_spots,
)
from card_agents.games.fifty_two.theory.buckets import DRAWN_AGAINST
from card_envs import make_batch
from card_envs.compiled import Array
from card_envs.games.fifty_two.actions import CALL, CHECK, FOLD, PAT
from card_envs.games.fifty_two.options import MOST_PLAYERS, MOST_RAISES, Options
from card_envs.games.fifty_two.state import BETTING, COIN, DRAW, NAMING

DEFINITIONS = ("threshold", "reference")
CHANNELS = {"bet": BETTING, "stay": COIN, "draw": DRAW}  # With the phase of each.
SPOTS = ("opening", "facing_bet", None)
OPENING, FACING_BET, NO_SPOT = range(len(SPOTS))
OUTCOMES = ("folded", "uncontested", "won showdown", "lost showdown")
FOLDED, UNCONTESTED, WON, LOST = range(len(OUTCOMES))
# The equity that a short draw must give up to count. A textbook's draws seldom give up so much.
DRAW_MARGIN = 0.15
KINDS = ("pure", "semi", None)
PURE, SEMI, NO_KIND = range(len(KINDS))
# What the draw must add to a semi-bluff's chance against a strong hand. Under the default wilds,
# one wild card or a high pair gives as much, and most other weak hands do not.
SEMI_BLUFF_HELP = 0.09
REFERENCE_SHARE = 0.05  # Of the reference's own hands for a move, those below its cutoff.
_CUTOFFS = (MOST_RAISES + 2, MOST_PLAYERS, MOST_PLAYERS, MOVES)  # Bets, opponents, those behind.
_LEVELS, _FEWEST_SEEN = 200, 50
_WATCHED, _WATCHED_IF_SLOW = (2048, 150), (32, 100)  # Games at once, and steps.
_PERIODS = 5  # Of a session.


def open_channels(options: Options) -> list[str]:
    has_room = options.betting == "limit", options.declare == "sequential", options.max_draw > 0
    return [channel for channel, room in zip(CHANNELS, has_room, strict=True) if room]


def spots_at(table: Table, rows: Array) -> Spots:
    batch, step = table.batch, table.step
    observations = features_in(batch, step, rows)
    return read_spots(observations, step.action_mask[rows], cast(Options, batch.options))


def spot_of(spots: Spots, options: Options) -> Array:
    """Whether there is a bet to answer, or at a sequential coin an earlier stay."""
    betting = spots.phase == BETTING
    open_coin = (spots.phase == COIN) & (options.declare == "sequential")
    facing = np.where(betting, spots.bets > 0, spots.opponents > spots.behind)
    return np.where(betting | open_coin, facing, NO_SPOT)


def draw_help(spots: Spots, rows: Array, options: Options) -> Array:
    """What the best discard adds to these hands' chance against a strong hand, like a caller's."""
    charts, hands, wilds = charts_for(options.max_draw), spots.hand[rows], spots.wilds[rows]
    after_drawing = charts.appraise(hands, wilds, DRAWN_AGAINST).equity
    helps: Array = after_drawing - charts.equity_after(hands, wilds, 0) ** DRAWN_AGAINST
    return helps


def was_shown(outcomes: Array) -> Array:
    return np.isin(outcomes, [WON, LOST])


def period_of(games: Array, session_games: int) -> Array:
    """The fifth of the session, from 0, in which each game lies. The games count from 1."""
    return (games.astype(np.int64) - 1) * min(_PERIODS, session_games) // session_games


class Verdicts(NamedTuple):
    """What some decisions could have been, and what they were."""

    could_be_aggressive: Array
    aggressive: Array
    equity_given_up: Array  # By a draw, against one opponent. Otherwise NaN.
    chances: Array  # [definitions, decisions]: some legal move would have been a bluff.
    bluffs: Array  # Likewise.


class Criteria(NamedTuple):
    """All that decides whether a move is a bluff."""

    options: Options
    threshold: float
    cutoffs: Array  # [definitions, bets, opponents, behind, moves]

    @classmethod
    def of(cls, options: Options, threshold: float, reference: Agent, seed: int) -> "Criteria":
        by_threshold = np.full(_CUTOFFS, float(threshold))
        by_reference = _ReferenceGames(reference, options, seed).cutoffs()
        return cls(options, threshold, np.array([by_threshold, by_reference]))

    def judge(self, spots: Spots, actions: Array, unchosen: Array | None = None) -> Verdicts:
        """A short draw is aggressive only if it gives up the margin, as standing pat would.

        An `unchosen` move was made at random in the player's place, and is no chance to bluff.
        """
        legal, made = aggressive_moves(spots, self.options), MOVE_OF[actions]
        if unchosen is not None:
            legal[unchosen] = False
        aggressive, given_up = legal[np.arange(len(made)), made], np.full(len(made), np.nan)
        if (rows := np.flatnonzero(spots.phase == DRAW)).size:
            charts = charts_for(self.options.max_draw)
            hands, wilds, best = spots.hand[rows], spots.wilds[rows], spots.equity[rows]
            discards = discards_of(actions[rows], hands, wilds)
            given_up[rows] = best - charts.equity_after(hands, wilds, discards)
            has_room = best - charts.equity_after(hands, wilds, 0) > DRAW_MARGIN
            legal[rows[~has_room]] = False
            aggressive[rows] &= has_room & (given_up[rows] > DRAW_MARGIN)

        rows, moves = np.nonzero(legal)
        spot = spots.bets[rows], spots.opponents[rows], spots.behind[rows]
        chances, chosen = np.zeros((2, len(DEFINITIONS), len(made)), bool)
        for number, cutoffs in enumerate(self.cutoffs):
            is_weak = spots.equity[rows] < cutoffs[*spot, moves]
            chances[number, rows[is_weak]] = True
            chosen[number, rows[is_weak & (moves == made[rows])]] = True
        had_choice = np.asarray(legal.any(axis=1))
        return Verdicts(had_choice, aggressive, given_up, chances, chosen & aggressive)

    def passive_actions(self, spots: Spots) -> Array:
        """What replaces a bluff. Facing a bet, it folds below the threshold, and else calls."""
        answer = np.where(spots.equity < self.threshold, FOLD, CALL)
        betting = np.where(spots.bets == 0, CHECK, answer)
        rounds = [spots.phase == BETTING, spots.phase == DRAW]
        return actions_of(spots, np.select(rounds, [betting, PAT + spots.best_draw], FOLD))


class _ReferenceGames(Table):
    """Counts the reference's moves. A third of the seats play at random, to reach rare spots."""

    def __init__(self, reference: Agent, options: Options, seed: int) -> None:
        games, self._steps = _WATCHED_IF_SLOW if reference.slow else _WATCHED
        batch = make_batch("fifty_two", games, seed=seed, copy=False, **options.as_dict())
        batch.reset()
        is_random = np.random.default_rng(seed).random((games, options.players)) <= 1 / 3
        super().__init__(batch, [reference], is_random.astype(np.int64))
        self._seen = np.zeros((*_CUTOFFS, _LEVELS), np.int32)  # The last axis is equity.

    def choose(self, number: int, rows: Array, with_probabilities: bool) -> Choice:
        if number:
            return self.batch.sample_actions()[rows], None
        actions, _ = super().choose(number, rows, False)
        spots = spots_at(self, rows)
        level = np.minimum(spots.equity * _LEVELS, _LEVELS - 1).astype(int)
        cells = spots.bets, spots.opponents, spots.behind, MOVE_OF[actions], level
        np.add.at(self._seen, cells, spots.phase != NAMING)
        return actions, None

    def cutoffs(self) -> Array:
        """Where a move is rare, it gets the cutoff of all spots with as many bets, or of all."""
        for _ in range(self._steps):
            next(self.moves())
        seen, cutoffs = self._seen, np.zeros(_CUTOFFS)
        for pooled in (seen.sum((0, 1, 2), keepdims=True), seen.sum((1, 2), keepdims=True), seen):
            running = np.cumsum(pooled, axis=-1)
            level = (running > REFERENCE_SHARE * running[..., -1:]).argmax(axis=-1)
            cutoffs = np.where(running[..., -1] >= _FEWEST_SEEN, level / _LEVELS, cutoffs)
        return cutoffs
