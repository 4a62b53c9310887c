"""Card games for reinforcement learning. Importing this package registers every environment id."""

from typing import TYPE_CHECKING, Any

import gymnasium

from card_envs.adapters import no_masks
from card_envs.adapters.ids import register_ids
from card_envs.adapters.mask_wrappers import MaskInObservation, VectorMaskInObservation
from card_envs.engine.batch import Batch, Snapshot, Step, make_batch
from card_envs.errors import (
    DealOverError,
    IllegalActionError,
    IllegalActionWarning,
    InputError,
    InputTypeError,
    ResetNeededError,
    needs_extra,
)
from card_envs.games import OUR_GAMES
from card_envs.outside import load_installed_games, register_game

if TYPE_CHECKING:
    from card_envs.adapters.one_seat import OneSeatEnv
    from card_envs.adapters.sb3 import BatchVecEnv

__version__ = "0.2.0"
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
    "make_open_spiel",
    "make_sb3",
    "register_game",
    "without_masks",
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


def make_open_spiel(game: str, **options: Any) -> Any:
    """A `pyspiel.Game`, with information states, cloning and resampling."""
    with needs_extra("openspiel"):
        from card_envs.adapters.open_spiel import make_game
    return make_game(game, options)


def without_masks(env: Any) -> Any:
    """An environment in which a masked action plays a random legal one, for a maskless learner.

    It takes a Gymnasium environment or vector environment, or a Stable-Baselines3 VecEnv. Given a
    function from observations to a score for each action, it gives an agent that plays the legal
    action with the best score.
    """
    if isinstance(env, gymnasium.Env):
        return no_masks.WithoutMasks(env)
    if isinstance(env, gymnasium.vector.VectorEnv):
        return no_masks.VectorWithoutMasks(env)
    if hasattr(env, "env_method"):
        from card_envs.adapters.sb3 import VecWithoutMasks

        return VecWithoutMasks(env)
    if callable(env):
        return no_masks.PolicyWithoutMasks(env)
    raise InputTypeError(
        "without_masks takes a Gymnasium environment, a vector environment or a function of the "
        f"observations, not {env!r:.60}"
    )


for _game in OUR_GAMES:
    register_ids(_game)
load_installed_games()
