"""The games of any environment, as batches.

Our own environments hold a batch. Gymnasium's `SyncVectorEnv` and `AsyncVectorEnv`, and
Stable-Baselines3's `DummyVecEnv` and `SubprocVecEnv`, hold single games, which are copied into one.
"""

import weakref
from collections import defaultdict
from typing import Any

import numpy as np

from card_envs import Batch, Snapshot
from card_envs.compiled import Array
from card_envs.errors import InputTypeError
from card_envs.games import Game
from card_envs.options import Options

# An environment keeps its batches, since an agent's memory goes by the batch.
_MIRRORS: weakref.WeakKeyDictionary[Any, dict[Any, Batch]] = weakref.WeakKeyDictionary()


def batches_in(env: Any) -> list[tuple[Array, Batch]]:
    """The games of an unwrapped environment as batches, each with the places of its games."""
    batch = env if isinstance(env, Batch) else getattr(env, "batch", None)
    return [(np.arange(batch.num_envs), batch)] if isinstance(batch, Batch) else _mirrors_of(env)


def _mirrors_of(envs: Any) -> list[tuple[Array, Batch]]:
    """For each set of options: the places of its games in `envs`, and a copy of those games."""
    call = getattr(envs, "call", None) or getattr(envs, "env_method", None)
    if call is None or not all(call("has_wrapper_attr", "batch")):
        raise InputTypeError(
            f"an agent takes an environment or a batch of card-envs, not {type(envs).__name__}"
        )
    alike: dict[tuple[Game, Options], dict[int, Snapshot]] = defaultdict(dict)
    for place, single in enumerate(call("get_wrapper_attr", "batch")):
        alike[single.game, single.options][place] = single.snapshot()

    mirrors = _MIRRORS.setdefault(envs, {})
    for (game, options), saved in alike.items():
        if (game, options) not in mirrors:
            mirrors[game, options] = Batch(game.name, len(saved), **options.as_dict())
            mirrors[game, options].restore(saved[min(saved)])  # The first must fill every game.
        for row, snapshot in enumerate(saved.values()):
            mirrors[game, options].restore(snapshot, where=np.arange(len(saved)) == row)
    return [(np.array(list(saved)), mirrors[key]) for key, saved in alike.items()]
