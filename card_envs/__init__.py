"""Card games for reinforcement learning. Importing this package registers every environment id."""

from typing import TYPE_CHECKING, Any

from card_envs.adapters.ids import register_ids
from card_envs.adapters.mask_wrappers import MaskInObservation, VectorMaskInObservation
from card_envs.engine.batch import Batch, Snapshot, Step, make_batch
from card_envs.errors import (
    DealOverError,
    IllegalActionError,
    IllegalActionWarning,
    InputError,
    ResetNeededError,
    needs_extra,
)
from card_envs.games import OUR_GAMES
from card_envs.outside import load_installed_games, register_game

if TYPE_CHECKING:
    from card_envs.adapters.one_seat import OneSeatEnv
    from card_envs.adapters.sb3 import BatchVecEnv

__version__ = "0.1.0"
__all__ = [
    "Batch",
    "DealOverError",
    "IllegalActionError",
    "IllegalActionWarning",
    "InputError",
    "MaskInObservation",
    "ResetNeededError",
    "Snapshot",
    "Step",
    "VectorMaskInObservation",
    "make_batch",
    "make_one_seat",
    "make_sb3",
    "register_game",
]


def make_sb3(game: str, num_envs: int = 1, **arguments: Any) -> "BatchVecEnv":
    """A Stable-Baselines3 VecEnv that MaskablePPO takes as it is.

    At a table the learner has one seat, and `opponents` (random by default) have the others.
    """
    with needs_extra("train"):
        from card_envs.adapters.sb3 import BatchVecEnv
    return BatchVecEnv(game, num_envs, **arguments)


def make_one_seat(game: str, opponents: Any = None, **arguments: Any) -> "OneSeatEnv":
    """A Gymnasium environment for one seat at a table. The seat moves on with each game."""
    from card_envs.adapters.one_seat import OneSeatEnv

    return OneSeatEnv(game, opponents, **arguments)


for _game in OUR_GAMES:
    register_ids(_game)
load_installed_games()
