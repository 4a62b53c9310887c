"""A reference opponent that adapts to the others' records.

In a session it estimates each opponent's habits, and makes the move that is worth most against
them. One game is too short for that. There it starts as `never_bluff`, bluffs and loosens up
against players who seldom stay, and doubts those who often bet.
"""

from typing import ClassVar

import numpy as np

from card_agents.games.fifty_two.habits import read_habits
from card_agents.games.fifty_two.move_values import MoveValues
from card_agents.games.fifty_two.reference_opponents import Dials, RuleOfThumb
from card_agents.games.fifty_two.spots import Spots
from card_envs.compiled import Array
from card_envs.games import Game
from card_envs.games.fifty_two.actions import PAT
from card_envs.games.fifty_two.state import BETTING, COIN
from card_envs.options import Kind, Number, Options

_HALF_CONVINCED = 2  # After so many hands, at a speed of 1.
_TEMPERATURE = 0.02  # In pots. Moves whose values lie about so close are mixed.


class Adaptive(RuleOfThumb):
    settings: ClassVar[dict[str, Kind]] = {"speed": Number(0, 100, keeps_whole=True)}

    def __init__(self, game: Game, options: Options, seed: int, speed: float = 1) -> None:
        super().__init__(game, options, seed)
        self._speed, self._layout = speed, game.observation_layout(options)

    def move_weights(self, spots: Spots, observations: Array) -> Array:
        if self.options.session_games == 1:
            return super().move_weights(spots, observations)
        weights = np.zeros(spots.legal.shape)
        weights[np.arange(len(weights)), PAT + spots.best_draw] = 1
        if (rows := np.flatnonzero(np.isin(spots.phase, (BETTING, COIN)))).size:
            weights[rows, :PAT] = self._response(observations[rows], spots.legal[rows, :PAT])
        weights *= spots.legal
        return weights

    def _response(self, observations: Array, legal: Array) -> Array:
        seen = self._layout.split(observations)
        values = MoveValues(seen, read_habits(seen, self._speed), self.options).by_move()
        values = np.where(legal, values, -np.inf)
        weights: Array = np.exp((values - values.max(axis=1, keepdims=True)) / _TEMPERATURE)
        weights /= weights.sum(axis=1, keepdims=True)
        return weights

    def dials_for(self, spots: Spots, observations: Array) -> Dials:
        seen = self._layout.split(observations)
        evidence = self._speed * seen["hands_played"][:, 0].astype(float)
        belief = evidence / (evidence + _HALF_CONVINCED)
        # 1 if those still in have stayed, or bet, in their even share of the hands.
        weights = (seen["folded"][:, 1:] == 0) / np.maximum(spots.opponents, 1)[:, None]
        stays, bets = (
            (seen[rate][:, 1:] * weights).sum(axis=1) * self.options.players / 100
            for rate in ("stay_rate", "bet_rate")
        )
        timidity = belief * np.maximum(1 - stays, 0)
        trust = 2 ** (belief * (1 - bets))
        return Dials(caution=1 - timidity / 2, trust=trust, rate=timidity / 2)
