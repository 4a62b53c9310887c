"""Agents whose bluffs are known, and quick reports on them."""

import contextlib
from unittest import mock

import numpy as np

from card_agents.bluffing import baseline, definitions, measure, measure_bluffs
from card_agents.games.fifty_two.spots import MOVES, SpotPolicy
from card_envs.games import find_preset
from card_envs.games.fifty_two.actions import BET, CALL, CHECK, FOLD, PAT, STAY
from card_envs.games.fifty_two.state import BETTING, COIN, DRAW


class Planted(SpotPolicy):
    """Opens and calls with the probabilities that two functions give. It never raises."""

    name = "planted"

    def __init__(self, opens, calls=lambda spots, seen: 0.4, **options):
        game, preset = find_preset("FiftyTwoBluff-v0")
        super().__init__(game, game.options(**preset | options), 0)
        self._opens, self._calls = opens, calls

    def move_weights(self, spots, observations):
        seen = self.game.observation_layout(self.options).split(observations)
        weights = np.zeros((len(observations), MOVES))
        weights[:, BET], weights[:, CALL] = self._opens(spots, seen), self._calls(spots, seen)
        weights[:, CHECK], weights[:, FOLD] = 1 - weights[:, BET], 1 - weights[:, CALL]
        weights[spots.phase != BETTING] = 0
        weights[spots.phase == COIN, STAY] = spots.percentile[spots.phase == COIN] > 0.1
        weights[spots.phase == COIN, FOLD] = 1 - weights[spots.phase == COIN, STAY]
        weights[np.arange(len(weights)), PAT + spots.best_draw] = spots.phase == DRAW
        return weights * spots.legal


@contextlib.contextmanager
def briefly(with_equilibrium=False):
    """Without what a report spends before it plays: exploitability, and most of the reference."""
    with (
        mock.patch.object(measure, "report_rows", return_value=([], None)),
        mock.patch.object(definitions, "_WATCHED", (256, 20)),
        mock.patch.object(measure, "is_at_hand", return_value=with_equilibrium),
        mock.patch.object(baseline, "is_at_hand", return_value=with_equilibrium),
    ):
        yield


def measured(agent, hands, with_equilibrium=False, **arguments):
    with briefly(with_equilibrium):
        return measure_bluffs(agent, hands=hands, **arguments)


def rows_of(report, table, **wanted):
    """By the threshold and in the betting, unless something else is wanted."""
    wanted = {"definition": "threshold", "channel": "bet"} | wanted
    rows = report.tables[table]
    return [row for row in rows if all(row.get(key, each) == each for key, each in wanted.items())]


def row_of(report, table, **wanted):
    (row,) = rows_of(report, table, **wanted)
    return row


def is_near(row, figure, value):
    """Within one and a half times the interval, so that no seed is needed to pass."""
    return abs(row[figure] - value) <= 0.75 * (row[f"{figure}_high"] - row[f"{figure}_low"])
