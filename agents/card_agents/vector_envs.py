"""The games of a vector environment that is made of single ones, as batches.

Gymnasium's `SyncVectorEnv` and `AsyncVectorEnv` are such, and so are Stable-Baselines3's
`DummyVecEnv` and `SubprocVecEnv`.
"""

import weakref
from collections import defaultdict
from typing import Any

import numpy as np

from card_envs import Batch, Snapshot
from card_envs.errors import InputTypeError
from card_envs.games import Game
from card_envs.options import Options

# An environment keeps its batches, since an agent's memory goes by the batch.
_MIRRORS: weakref.WeakKeyDictionary[Any, dict[Any, Batch]] = weakref.WeakKeyDictionary()


def mirrors_of(envs: Any) -> list[tuple[list[int], Batch]]:
    """For each set of options: the places of its games in `envs`, and a copy of those games."""
    call = getattr(envs, "call", None) or getattr(envs, "env_method", None)
    if call is None or not all(call("has_wrapper_attr", "batch")):
        raise InputTypeError(
            f"act takes an environment or a batch of card-envs, not {type(envs).__name__}"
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
    return [(list(saved), mirrors[key]) for key, saved in alike.items()]
