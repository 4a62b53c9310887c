"""One seat at each of many tables as a native Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from card_envs.adapters.chance import ASSIGNED, implied_seed
from card_envs.adapters.native_vector import NO_TIME_LIMIT, RESET_KEYS, NativeVectorEnv, read_mode
from card_envs.adapters.seats import OneSeat, SeatStep
from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.engine.arguments import read_reset_options
from card_envs.engine.locks import locked
from card_envs.options import Flag, Whole


class OneSeatVectorEnv(NativeVectorEnv):
    """One seat at each of many tables, as `gymnasium.make_vec` gives it. Observations are int8.

    One step is a move of the learner, followed by the opponents' moves until its next turn.

    Args:
        game: A game's name or an environment id. `gymnasium.make_vec` fills it in.
        num_envs: The number of games.
        autoreset_mode: Gymnasium's `AutoresetMode`, which says when a finished game restarts.
        max_episode_steps: The number of the learner's steps after which an episode is truncated.
        render_mode: `"ansi"`, `"svg"`, `"rgb_array"`, `"human"` or None.
        copy: Has no effect, since each step returns new arrays.
        opponents: Who plays the other seats, as in `make_one_seat`.
        opponent_weights: How often each opponent plays, as in `make_one_seat`.
        **options: The game's options, and also `illegal`, `num_threads` and `starts`.
    """

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        copy: bool = True,
        opponents: Any = None,
        opponent_weights: Any = None,
        **options: Any,
    ) -> None:
        mode = read_mode(autoreset_mode)
        self.copy = Flag().check("copy", copy)  # Its arrays are always new.
        self._time_limit = np.inf
        if max_episode_steps not in (None, NO_TIME_LIMIT):
            self._time_limit = Whole(1, 10**9).check("max_episode_steps", max_episode_steps)
        self._table = OneSeat(game, num_envs, opponents, opponent_weights, **options)
        self._open(self._table.batch, mode, render_mode)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._ended = np.zeros(self.num_envs, bool)

    @locked
    def set_opponents(self, opponents: Any, opponent_weights: Any = None) -> None:
        """Change the opponents at once, also in the games that are under way.

        Args:
            opponents: An opponent or a list of opponents, as in `make_one_seat`.
            opponent_weights: How often each of them plays. By default they play equally often.

        Raises:
            InputError: The list is empty, the weights do not fit it, or an opponent cannot play
                this game.
        """
        self._table.set_opponents(opponents, opponent_weights)

    @locked
    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """`options` may hold a `reset_mask`, and a `deal`: one for all games, or one for each."""
        given = read_reset_options(options, known=RESET_KEYS)
        where = self.batch._chosen(given.get("reset_mask"))
        is_assigned = seed is None and self._np_random_seed == ASSIGNED
        used = implied_seed(self) if seed is None else seed
        if seed is None:
            self._draw_from_assigned()
        seen = self._deal(where, used, given.get("deal"), given.get("position"))
        if used is not None and not is_assigned:
            self._note_seed(used, where)
        if seed is not None:
            self._seed_np_random(seed)
        return seen.observation, self._shown(seen)

    @locked
    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if self._mode == AutoresetMode.DISABLED:
            self._require_live(self._ended)
        actions = inputs.read_whole_numbers("actions", actions, self.num_envs)
        waiting = self._ended.copy()  # In next-step mode, their actions are ignored.
        if waiting.all():
            seen = self._deal(waiting)
        else:
            seen = self._move(actions, ~waiting)
            if waiting.any():
                seen = _merged(seen, self._deal(waiting), waiting)
        outcome = seen.rewards, seen.terminated, seen.truncated
        if self._mode != AutoresetMode.SAME_STEP or not self._ended.any():
            return seen.observation, *outcome, self._shown(seen)
        ended = self._ended.copy()
        last_masks = seen.action_mask * ended[:, None]
        last_info = self._info(last_masks, seen.won.copy(), seen.illegal & ended, ended)
        new = self._deal(ended)
        info = self._shown(seen._replace(action_mask=new.action_mask))
        return new.observation, *outcome, info | self._endings(ended, seen.observation, last_info)

    def _deal(
        self, where: Array, seed: Any = None, deals: Any = None, positions: Any = None
    ) -> SeatStep:
        seen = self._table.reset(seed, deals, where, positions=positions)
        self._lengths[where], self._ended[where] = 0, False
        return seen

    def _move(self, actions: Array, where: Array) -> SeatStep:
        seen = self._table.step(actions, where)
        self._lengths += where
        truncated = seen.truncated | ((self._lengths >= self._time_limit) & ~seen.terminated)
        self._ended = seen.terminated | truncated
        return seen._replace(truncated=truncated)

    def _current_masks(self) -> Array:
        return self._table.current_masks()

    def _seat_in(self, index: int) -> int:
        return int(self._table.seats[index])

    def _shown(self, seen: SeatStep) -> dict[str, Any]:
        if self.render_mode == "human":
            self._attribute("render", 0)()
        if self._mode == AutoresetMode.NEXT_STEP:  # An empty mask would turn a softmax into NaN.
            seen.action_mask[~seen.action_mask.any(axis=1), 0] = 1
        return self._info(seen.action_mask, seen.won, seen.illegal)

    def _info(self, masks: Array, won: Array, illegal: Array, rows: Any = True) -> dict[str, Any]:
        seats = {"seat": self._table.seats.copy(), "_seat": np.full(self.num_envs, rows)}
        seats |= {"seating": self._table.seatings(), "_seating": np.full(self.num_envs, rows)}
        return super()._info(masks, won, illegal, rows) | seats


def _merged(seen: SeatStep, new: SeatStep, rows: Array) -> SeatStep:
    for old_part, new_part in zip(seen, new, strict=True):
        old_part[rows] = new_part[rows]
    return seen
