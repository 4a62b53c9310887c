"""A policy that is a table: a row for each kind of spot and bucket of hands."""

import math

import numpy as np

from card_agents.agent.option_checks import differences, options_as_text
from card_agents.games.fifty_two.spots import MOVES, SpotPolicy, Spots
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_envs.compiled import Array
from card_envs.errors import InputError
from card_envs.games import find_game
from card_envs.games.fifty_two.actions import BET, CALL, CHECK, FOLD, PAT, RAISE, STAY
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import BETTING, COIN, DRAW
from card_envs.games.fifty_two.view import AT

# A row has three *answers*: give way, go along, and bet. This is the answer that each move gives.
ANSWERS = 3
ANSWER_OF = np.zeros(MOVES, np.int64)
ANSWER_OF[[FOLD, CHECK, STAY, CALL, BET, RAISE]] = 0, 0, 1, 1, 2, 2
# Buckets are narrow among the strong hands, where play changes fastest.
_PERCENTILES = 10, 20, 30, 40, 50, 58, 66, 73, 79, 84, 88, 92, 95, 97, 99
_BUCKETS = np.searchsorted(_PERCENTILES, np.arange(101), side="right")
_PRICES = np.searchsorted((20, 45, 90), np.arange(101), side="right")


def table_shape(options: Options) -> tuple[int, ...]:
    """Betting or the coin, bets, bucket; opponents; those behind, own part in the bets, price."""
    bets = options.max_raises + 2 if options.betting == "limit" else 1
    players = options.players
    return 2, bets, int(_BUCKETS[-1]) + 1, players, players, 3, int(_PRICES[-1]) + 1


def rows_of(spots: Spots, observations: Array, options: Options) -> Array:
    places = (
        spots.phase == COIN,
        spots.bets,
        _BUCKETS[(100 * spots.percentile).astype(np.int64)],
        spots.opponents,
        spots.behind,
        spots.raised + (spots.paid > 0),
        _PRICES[observations[:, AT.match_percent]],
    )
    return np.asarray(np.ravel_multi_index(places, table_shape(options)))


def weights_of(answers: Array, spots: Spots) -> Array:
    """Weights for the moves, from those for the answers. A draw is always the best discard."""
    weights: Array = (answers[:, ANSWER_OF] + 1e-300) * spots.legal
    weights[:, PAT:] = np.arange(MOVES - PAT) == spots.best_draw[:, None]
    weights[:, PAT:] *= (spots.phase == DRAW)[:, None]
    return weights


def chooses(spots: Spots) -> Array:
    """Which of these decisions are the table's."""
    own: Array = (spots.phase == BETTING) | (spots.phase == COIN)
    return own


class TablePolicy(SpotPolicy):
    relies_on = (*SpotPolicy.relies_on, "betting", "max_raises")

    def __init__(self, name: str, table: Array, options: Options, seed: int) -> None:
        super().__init__(find_game("fifty_two"), options, seed)
        self.name, self.table = name, table

    def move_weights(self, spots: Spots, observations: Array) -> Array:
        return weights_of(self.table[rows_of(spots, observations, self.options)], spots)


class SavedTable(TablePolicy):
    """The table in a run's folder."""

    def __init__(self, checkpoint: Checkpoint, config: Config, options: Options, seed: int) -> None:
        trained_with = config.options
        if changed := [n for n in differences(trained_with, options) if n in self.relies_on]:
            own, asked = (options_as_text(each, changed) for each in (trained_with, options))
            raise InputError(
                f"the table {checkpoint.path} was learned with {own}, and cannot play with {asked}"
            )
        table = checkpoint.arrays.get("table", np.empty(0))
        if table.shape != (math.prod(table_shape(options)), ANSWERS):
            raise InputError(f"the checkpoint {checkpoint.path} does not hold its config's table")
        super().__init__("self-play", table, options, seed)
