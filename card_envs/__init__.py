"""Card games for reinforcement learning.

Importing this package registers every environment id with Gymnasium and PettingZoo, including
the ids of games that other installed packages add. It never imports torch.
"""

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
    """Make many games as one Stable-Baselines3 `VecEnv`, ready for MaskablePPO.

    In a table game the learner plays one seat, and the opponents play the other seats.

    Args:
        game: A game's name, such as `"golf"`, or an environment id.
        num_envs: How many games run side by side.
        **arguments: The game's options, and any of these. `seed` seeds the first reset.
            `opponents` and `opponent_weights` are as in `make_one_seat`. `render_mode`, `illegal`
            and `starts` are as in a single environment, and `num_threads` is as in `make_batch`.

    Returns:
        The `VecEnv`. Its observations are float32.

    Raises:
        InputError: The game, an option or an opponent is not valid, or a solitaire was given
            opponents.
        ImportError: The extra `train` is not installed.

    Example:
        >>> envs = make_sb3("go_fish", num_envs=4, seed=0, opponents="heuristic")
        >>> envs.reset().shape
        (4, 160)
    """
    with needs_extra("train"):
        from card_envs.adapters.sb3 import BatchVecEnv
    return BatchVecEnv(game, num_envs, **arguments)


def make_one_seat(game: str, opponents: Any = None, **arguments: Any) -> "OneSeatEnv":
    """Make a Gymnasium environment in which the learner plays one seat of a table game.

    The learner moves to the next seat with each new game. `gymnasium.make` gives the same
    environment for a table game's id.

    Args:
        game: A game's name, such as `"go_fish"`, or an environment id.
        opponents: Who plays the other seats: anything that `card_agents.load` takes, or None for
            random play. Given a list, each game draws one entry for each other seat.
        **arguments: The game's options, and any of `render_mode`, `illegal` (by default
            `"lenient"`), `starts` and `opponent_weights`. The last is a list with a number for
            each opponent, which says how often it is drawn, relative to the others.

    Returns:
        The environment. One step is a move of the learner, followed by the opponents' moves
        until the learner's next turn.

    Raises:
        InputError: The game, an option or an opponent is not valid.

    Example:
        >>> env = make_one_seat("go_fish", "heuristic")
        >>> observation, info = env.reset(seed=0)
        >>> info["seat"]
        0
    """
    from card_envs.adapters.one_seat import OneSeatEnv

    return OneSeatEnv(game, opponents, **arguments)


def make_open_spiel(game: str, **options: Any) -> Any:
    """Make a game for OpenSpiel's algorithms.

    Args:
        game: A game's name or an environment id.
        **options: The game's options.

    Returns:
        A `pyspiel.Game` whose states have information states and can be cloned and resampled.
        Its extra method `state_from(snapshot)` turns a snapshot of one game into a state.

    Raises:
        InputError: The game or an option is not valid.
        ImportError: The extra `openspiel` is not installed.
    """
    with needs_extra("openspiel"):
        from card_envs.adapters.open_spiel import make_game
    return make_game(game, options)


def without_masks(env: Any) -> Any:
    """Adapt an environment or a policy for a learner that cannot use action masks.

    Args:
        env: For training: a Gymnasium environment, a Gymnasium vector environment or a
            Stable-Baselines3 `VecEnv`. For evaluation: a policy, which is a function from a batch
            of observations to a score for each action.

    Returns:
        For an environment, a wrapper that replaces each masked action with a uniformly random
        legal action. For a policy, an agent that plays the legal action with the highest score.

    Raises:
        InputError: `env` is neither an environment nor a function.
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
