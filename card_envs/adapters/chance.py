"""How Gymnasium's `np_random` and `np_random_seed` decide a batch's deals.

A seed starts streams in the batch, which no wrapper that draws from `np_random` can shift. Only a
generator that was assigned, and so has no seed, is drawn from.
"""

from typing import Any

import numpy as np

from card_envs.errors import InputTypeError

ASSIGNED = -1  # What Gymnasium's `np_random_seed` says of such a generator.


def draw_seed(generator: Any) -> int:
    if not isinstance(generator, np.random.Generator | np.random.RandomState):
        raise InputTypeError(f"np_random must be a NumPy Generator, not {generator!r:.60}")
    return int.from_bytes(generator.bytes(8), "little") >> 1


def implied_seed(env: Any) -> int | None:
    """The seed of a reset that is given none. It is None if the batch's streams go on."""
    if env._np_random_seed == ASSIGNED:
        return draw_seed(env.np_random)
    return env.np_random_seed if env.batch._has_no_seed else None
