"""Tables of Fifty-Two that play one hand at a time, and what the learner sees of them."""

import math
from typing import Any, NamedTuple

import numpy as np

from card_agents.games.fifty_two.charts import charts_for
from card_agents.games.fifty_two.network_inputs import network_inputs
from card_agents.games.fifty_two.spots import actions_or_wilds, read_spots
from card_envs import make_batch
from card_envs.compiled import Array, kernel
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import DRAW, NAMING

_HIDDEN_BY_SEAT = 4


def hidden_size(players: int) -> int:
    return _HIDDEN_BY_SEAT * players


class TurnInputs(NamedTuple):
    """What the networks read at a turn. There is a row for each table whose hand is not over."""

    tables: Array
    seats: Array
    inputs: Array  # The actor's,
    hidden: Array  # and what the critic reads besides.
    legal: Array
    is_draw: Array


@kernel
def _write_hidden(games: Array, tables: Array, percentiles: Array, out: Array) -> None:
    """From the player to act on: each hand, its lead over the best other one, and its coin."""
    players = percentiles.shape[1]
    for row in range(len(tables)):
        game, hands = games[tables[row]], percentiles[tables[row]]
        best = second = 0.0
        for seat in range(players):
            live = hands[seat] * (game.in_hand >> seat & 1)
            best, second = max(best, live), max(second, min(best, live))
        for place in range(players):
            seat = (game.player + place) % players
            is_in, own = game.in_hand >> seat & 1, hands[seat]
            rival = second if own == best else best
            lead = math.log((1.01 - rival) / (1.01 - own))
            out[row, place, 0] = is_in * (4 * own - 2)
            out[row, place, 1] = is_in * -math.log(1.01 - own) / 2
            out[row, place, 2] = is_in * lead / (0.5 + abs(lead))
            out[row, place, 3] = game.coins >> seat & 1


class Tables:
    def __init__(self, options: Any, count: int) -> None:
        self.options: Options = options
        self._batch = make_batch(
            "fifty_two", count, autoreset=False, copy=False, **options.as_dict()
        )

    def deal(self, seed: int) -> None:
        """Start a new game at every table."""
        self._step = self._batch.reset(seed=seed)
        self._games, self._wins, self._chips = 0, 0, 0.0

    def begin_hand(self) -> None:
        """A table whose game is over starts another."""
        batch = self._batch
        if batch.finished.any():
            self._step = batch.reset(where=batch.finished)
        while (naming := batch.records["phase"] == NAMING).any():
            self._name_usual_wilds(naming)
        games, players = batch.records, self.options.players
        hands, wilds = games["dealt"][:, :players].ravel(), games["wild_ranks"].repeat(players)
        appraisal = charts_for(self.options.max_draw).appraise(hands, wilds)
        self._percentiles = appraisal.percentile.reshape(-1, players)
        self._hands_played = games["hands_played"].copy()
        self.playing = np.arange(batch.num_envs)

    def _name_usual_wilds(self, naming: Array) -> None:
        """As the trained agent will."""
        rows, actions = np.flatnonzero(naming), np.zeros(len(naming), np.int64)
        masks = self._step.action_mask[rows]
        spots = read_spots(self._step.observation[rows], masks, self.options)
        actions[rows] = actions_or_wilds(spots, masks, actions[rows])
        self._step = self._batch.step(actions, where=naming)

    def turn_inputs(self) -> TurnInputs:
        tables, step = self.playing, self._step
        observations, self._masks = step.observation[tables], step.action_mask[tables]
        spots = self._spots = read_spots(observations, self._masks, self.options)
        inputs = network_inputs(spots, observations, self.options)
        by_seat = np.empty((len(tables), self.options.players, _HIDDEN_BY_SEAT), np.float32)
        _write_hidden(self._batch.records, tables, self._percentiles, by_seat)
        hidden = by_seat.reshape(len(tables), -1)
        legal = spots.legal.astype(np.float32)
        return TurnInputs(tables, step.player[tables], inputs, hidden, legal, spots.phase == DRAW)

    def play(self, moves: Array) -> None:
        """Make these moves at the tables of the latest `turn_inputs`."""
        batch, tables = self._batch, self.playing
        actions, chosen = np.zeros(batch.num_envs, np.int64), np.zeros(batch.num_envs, bool)
        actions[tables], chosen[tables] = actions_or_wilds(self._spots, self._masks, moves), True
        self._step = batch.step(actions, where=chosen)
        self.playing = tables[batch.records["hands_played"][tables] == self._hands_played[tables]]
        if not self.playing.size:
            self._tally_games()

    def _tally_games(self) -> None:
        chips = self._batch.records["chips"][self._batch.finished, : self.options.players]
        self._games += len(chips)
        self._wins += int((chips[:, 0] == chips.max(axis=1)).sum())
        self._chips += chips[:, 0].sum()

    def tally(self) -> dict[str, float | None]:
        """Seat 0's results in the games that have ended since the deal."""
        games = self._games
        return {
            "games": games,
            "win_rate": self._wins / games if games else None,
            "mean_return": self._chips / games if games else None,
        }

    @property
    def pots(self) -> Array:
        """0 where the game is over."""
        return np.array(self._batch.records["pot"])

    @property
    def positions(self) -> Array:
        """[tables, seats]: 0 for the dealer's left."""
        players, dealers = self.options.players, self._batch.records["dealer"]
        return np.asarray((np.arange(players) - dealers[:, None] - 1) % players)

    @property
    def wealth(self) -> Array:
        """[tables, seats]: a seat's chips, and an even share of the pot."""
        players = self.options.players
        return np.asarray(self._batch.records["chips"][:, :players] + self.pots[:, None] / players)
