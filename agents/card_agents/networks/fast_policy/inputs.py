"""What a game tells the policy network beyond its observation."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from card_envs.compiled import Array, rule
from card_envs.layout import Layout


@rule
def _write_nothing(observation: Array, out: Array, constants: Any) -> float:
    return 1.0


class Inputs(NamedTuple):
    """Further inputs for one set of options. They follow from the present observation alone.

    Attributes:
        layout: Their parts. A `Link` shows the network the first part with a value for each card,
            for the card that it points to. A part named `action_kinds` has a value for each
            action, and actions with the same value share their weights.
        write: A rule that writes all these parts, from an observation and the `constants`. Both
            rows go on for 64 spare values. It gives the scale of the returns from here on.
        constants: Whatever else `write` needs, as a value that compiled code can take.
        replaces: The parts of the observation that the network then need not read.
        for_moves: The parts that are read only for cards with a legal move, which is quicker.
        is_zero_sum: The seats' returns add up to 0. Then each step's rewards are centred, which
            changes no return, and counts a pot as if it were shared out evenly.
        prepare: Completes the `constants` for these observations, or for all if given None.
        more: The inputs under the setting `more_inputs`, if they are others.
    """

    layout: Layout = Layout()
    write: Callable[[Array, Array, Any], float] = _write_nothing
    constants: Any = np.zeros(0)
    replaces: tuple[str, ...] = ()
    for_moves: tuple[str, ...] = ()
    is_zero_sum: bool = False
    prepare: Callable[[Array | None], None] = lambda observations: None
    more: "Inputs | None" = None

    def under(self, settings: Any) -> "Inputs":
        return self.more if self.more and settings.more_inputs else self

    def for_features(self, options: Any) -> "Inputs":
        """For inputs that are made from the usual observation: a raw one gets none."""
        return self if options.observation == "features" else Inputs()
