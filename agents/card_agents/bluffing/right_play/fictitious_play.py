"""The tabular learner of self-play.

It keeps each answer's mean value over all its past play, with later rounds counting for more, and
plays the softmax of those values: smooth fictitious play. A value runs to the end of the hand, and
counts an even share of the pot that is left.
"""

import math

import numpy as np

from card_agents.bluffing.play.hands import progress_bar
from card_agents.evaluation.table import Choice, Table
from card_agents.games.fifty_two.spots import Spots, actions_or_wilds, read_spots
from card_agents.games.fifty_two.tabular import (
    ANSWER_OF,
    ANSWERS,
    TablePolicy,
    chooses,
    rows_of,
    table_shape,
    weights_of,
)
from card_envs import make_batch
from card_envs.compiled import Array, Float64, Int32, kernel, record
from card_envs.engine.inputs import sample
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import LONGEST_HAND

TEMPERATURE = 0.1  # In pots, in the first round. It falls with the root of the rounds.
_STEPS_A_ROUND, _MOST_GAMES = 8, 2048
_EXPLORATION = 0.4  # The share of an exploring seat's moves that are random.
_DISTURBED = 0.02  # The weight of what a seat learns while another explores.
_PRIOR = 4  # A row starts from its like rows' mean, as if from so many samples.
_SUM, _WEIGHT, _VALUE, _POLICY = range(4)


class Answered:
    row: Int32
    answer: Int32
    seat: Int32
    chips: Float64
    pot: Float64
    trace: Float64  # How likely the policy was to answer so, against the exploring player.


ANSWERED = record(Answered)


@kernel
def _learn_from_hands(
    games: Array, trails: Array, lengths: Array, returns: Array, weights: Array, table: Array
) -> None:
    """Go back through each finished hand, with Retrace's correction for exploring moves."""
    for index in range(len(games)):
        game = games[index]
        for place in range(lengths[game] - 1, -1, -1):
            made = trails[game, place]
            row, weight = table[made.row], weights[game, made.seat]
            value = (returns[index, made.seat] - made.chips) / made.pot
            row[_SUM, made.answer] += weight * value
            row[_WEIGHT, made.answer] += weight
            value = made.trace * (value - row[_VALUE, made.answer])
            for answer in range(ANSWERS):
                value += row[_POLICY, answer] * row[_VALUE, answer]
            returns[index, made.seat] = made.chips + made.pot * value
        lengths[game] = 0


def smoothed_means(sums: Array, weights: Array, prior: float) -> Array:
    """The mean of each row of a table. It starts from the mean of like rows, at weight `prior`."""
    coarse = [each.sum(axis=(4, 5, 6), keepdims=True) for each in (sums, weights)]
    coarsest = [each.sum(axis=3, keepdims=True) for each in coarse]
    means = np.zeros(())
    for total, weight in (coarsest, coarse, (sums, weights)):
        means = (total + prior * means) / (weight + prior)
    return means


class FictitiousPlay(Table):
    """Learns in every seat."""

    def __init__(self, options: Options, hands: int, seed: int) -> None:
        self.options, self.seed, self.hands = options, seed, 0
        games, players = min(max(hands // 256, 16), _MOST_GAMES), options.players
        batch = make_batch("fifty_two", games, seed=seed, copy=False, **options.as_dict())
        batch.reset()
        super().__init__(batch, [], np.zeros((games, players), np.int64))
        self._random, self._round = np.random.default_rng(seed), 0
        self._values = np.zeros((math.prod(table_shape(options)), 4, ANSWERS))
        self._average = np.zeros((len(self._values), ANSWERS))
        self._trails = np.zeros((games, LONGEST_HAND), ANSWERED)
        self._lengths, self._chips = np.zeros(games, np.int64), np.zeros((games, players))
        # The first seat explores, in a third of the games.
        self._explores = np.zeros((games, players), bool)
        self._explores[::3, 0] = True
        self._weights = np.where(self._explores[:, :1] & ~self._explores, _DISTURBED, 1)

    def train(self, hands: int, progress: str | None = None) -> None:
        """Go on until so many hands have been played in all."""
        with progress_bar(hands, progress) as bar:
            while self.hands < hands:
                self._round += 1
                self._visits = [np.zeros(0, np.int64)]  # The rows in which the policy was followed.
                for _ in range(_STEPS_A_ROUND):
                    self._move_and_learn()
                counts = np.bincount(np.concatenate(self._visits), minlength=len(self._values))
                self._average += self._round * counts[:, None] * self._values[:, _POLICY]
                self._update()
                bar.update(min(self.hands, hands) - bar.n)

    def average(self) -> TablePolicy:
        """The mean of all its policies so far, with later ones counting for more."""
        table = self._average + 1e-9 * self._values[:, _POLICY]
        return TablePolicy("self-play", table, self.options, self.seed)

    def _update(self) -> None:
        table = self._values.reshape(*table_shape(self.options), 4, ANSWERS)
        sums, weights = table[..., _SUM, :], table[..., _WEIGHT, :]
        values = smoothed_means(sums, weights, _PRIOR * self._round / 2)
        # An answer that was never given in such a spot is most likely not legal there.
        tried = weights.sum(axis=(2, 3, 4, 5, 6), keepdims=True) > 0
        scores = np.where(tried, values * math.sqrt(self._round) / TEMPERATURE, -1e9)
        policy = np.exp(scores - scores.max(axis=-1, keepdims=True))
        table[..., _VALUE, :] = values
        table[..., _POLICY, :] = policy / policy.sum(-1, keepdims=True)

    def _move_and_learn(self) -> None:
        games = self.batch.records
        hands_before = games["hands_played"].copy()
        next(self.moves())
        step = self.step
        self._chips += step.rewards
        ended = np.flatnonzero(step.terminated | (games["hands_played"] != hands_before))
        left = games["pot"][ended] * ~step.terminated[ended] / self.options.players
        returns, weights = self._chips[ended] + left[:, None], self._round * self._weights
        _learn_from_hands(ended, self._trails, self._lengths, returns, weights, self._values)
        self._chips[step.terminated] = 0
        self.hands += len(ended)

    def choose(self, number: int, rows: Array, with_probabilities: bool) -> Choice:
        observations, masks = self.step.observation[rows], self.step.action_mask[rows]
        spots = read_spots(observations, masks, self.options)
        cells = rows_of(spots, observations, self.options)
        return actions_or_wilds(spots, masks, self._own_moves(rows, spots, cells)), None

    def _own_moves(self, own: Array, spots: Spots, rows: Array) -> Array:
        """The learner's moves in the games `own`. `rows` are those of its table."""
        games, seats, learns = self.batch.records, self.step.player[own], chooses(spots)
        move_weights = weights_of(self._values[rows, _POLICY], spots)
        moves, explores = sample(move_weights, self._random), self._explores[own, seats] & learns

        traces, tried = np.ones(len(own)), np.flatnonzero(explores)
        policy, legal = move_weights[tried], spots.legal[tried]
        policy /= policy.sum(axis=1, keepdims=True)
        mixed = (1 - _EXPLORATION) * policy + _EXPLORATION * legal / legal.sum(1, keepdims=True)
        moves[tried] = sample(mixed, self._random)
        ratios = np.minimum(policy / (mixed + ~legal), 1)
        traces[tried] = ratios[np.arange(len(tried)), moves[tried]]

        at = own[learns]
        made = np.empty(len(at), ANSWERED)
        made["row"], made["answer"] = rows[learns], ANSWER_OF[moves[learns]]
        made["seat"], made["trace"] = seats[learns], traces[learns]
        made["chips"], made["pot"] = games["chips"][at, seats[learns]], games["pot"][at]
        self._trails[at, self._lengths[at]] = made
        self._lengths[at] += 1
        self._visits.append(rows[learns & ~explores])
        return moves
