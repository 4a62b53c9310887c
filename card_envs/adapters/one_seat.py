"""One seat at a table as a Gymnasium environment."""

import warnings
from typing import Any

import gymnasium
import numpy as np

from card_envs.adapters import spaces
from card_envs.adapters.chance import ASSIGNED, implied_seed
from card_envs.adapters.one_game import FloatObservations, OneGame
from card_envs.adapters.seats import OneSeat, SeatStep
from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.engine.arguments import read_reset_options, starts_in
from card_envs.engine.locks import locked
from card_envs.render import RENDER_FPS, RENDER_MODES


class OneSeatEnv(FloatObservations, OneGame, gymnasium.Env[Array, np.int64]):
    """One seat of a table game, as `make_one_seat` and `gymnasium.make` give it.

    Its `reset` and `step` are those of a solitaire. Its info also has the learner's `seat`, and the
    `seating`, which says who plays each seat.

    Args:
        game: A game's name or an environment id.
        opponents: Who plays the other seats, as in `make_one_seat`.
        render_mode: `"ansi"`, `"svg"`, `"rgb_array"`, `"human"` or None.
        opponent_weights: How often each opponent plays, as in `make_one_seat`.
        **options: The game's options, and also `illegal` (by default `"lenient"`) and `starts`.

    Attributes:
        observation_layout: The named parts of an observation.
        action_layout: The named groups of actions.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012
    _last_generator: Any = None  # `np_random` as it was at the last reset.

    def __init__(
        self,
        game: str,
        opponents: Any = None,
        render_mode: str | None = None,
        opponent_weights: Any = None,
        **options: Any,
    ) -> None:
        self._table = OneSeat(game, 1, opponents, opponent_weights, **options)
        self._show(self._table.batch, render_mode)
        if self.batch.game.solitaire and opponents is not None:
            title = self.batch.game.title
            warnings.warn(f"{title} has one player, so the opponents are ignored", stacklevel=3)
        self.observation_space = spaces.float_box(self.observation_layout)
        self.action_space = spaces.action_space(self.batch)

    @locked
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        deals, positions = starts_in([read_reset_options(options)])
        # An assigned generator seeds every game, but only its first starts the seats anew.
        is_assigned = seed is None and self._np_random_seed == ASSIGNED
        seen = self._table.reset(
            implied_seed(self) if seed is None else seed,
            deals,
            positions=positions,
            carry_on=is_assigned and self._np_random is self._last_generator,
        )
        super().reset(seed=None if seed is None else int(seed))
        self._last_generator = self._np_random if is_assigned else None
        return self._observed(seen.observation[0]), self._shown(seen)

    @locked
    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        seen = self._table.step([inputs.read_action(action, self.batch.num_actions)])
        ending = seen.terminated.item(), seen.truncated.item()
        observation = self._observed(seen.observation[0])
        return observation, seen.rewards.item(), *ending, self._shown(seen)

    @locked
    def information_state(self, seat: int | None = None) -> list[str]:
        """Tell everything that a seat has seen in this game.

        Args:
            seat: The seat. By default it is the learner's.

        Returns:
            Lines of text, oldest first.
        """
        return self._table.seen_by(int(self._table.seats[0]) if seat is None else seat)

    @property
    def is_waiting(self) -> bool:
        """Whether the game ended before the learner's first turn, so that only action 0 is left."""
        return bool(self._table._unplayed[0])

    def _current_masks(self) -> Array:
        return self._table.current_masks()

    def _own_seat(self, state: Any) -> int:
        return int(self._table.seats[0])

    def _shown(self, seen: SeatStep) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        flags = {"won": seen.won.item(), "illegal": seen.illegal.item()}
        seats = {"seat": int(self._table.seats[0]), "seating": self._table.seatings()[0]}
        return {"action_mask": seen.action_mask[0], **seats, **flags}
