"""A batch as a Stable-Baselines3 VecEnv."""

import functools
import secrets
import time
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvWrapper

from card_envs.adapters import spaces
from card_envs.adapters.many_games import ManyGames
from card_envs.adapters.no_masks import made_legal, stand_in_generator
from card_envs.adapters.one_game import FloatObservations
from card_envs.adapters.seats import OneSeat, SeatStep
from card_envs.compiled import Array
from card_envs.engine import inputs
from card_envs.engine.arguments import read_reset_options, starts_in
from card_envs.engine.locks import locked
from card_envs.errors import InputError, ResetNeededError
from card_envs.render import RENDER_FPS, RENDER_MODES


class _NoSuchGameError(InputError, IndexError):
    """`DummyVecEnv` raises an IndexError."""


class BatchVecEnv(FloatObservations, ManyGames, VecEnv):
    """Many games as a Stable-Baselines3 `VecEnv`, as `make_sb3` gives them.

    When a game ends, its info holds `won`, `is_success`, and `episode` as from a `Monitor`.

    Args:
        game: A game's name or an environment id.
        num_envs: The number of games.
        seed: The seed of the first reset.
        opponents: Who plays the other seats of a table game, as in `make_one_seat`.
        opponent_weights: How often each opponent plays, as in `make_one_seat`.
        render_mode: `"ansi"`, `"svg"`, `"rgb_array"`, `"human"` or None.
        **options: The game's options, and also `illegal`, `num_threads` and `starts`.
    """

    metadata: dict[str, Any]

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        seed: int | None = None,
        opponents: Any = None,
        opponent_weights: Any = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._table = OneSeat(game, num_envs, opponents, opponent_weights, **options)
        batch = self._table.batch
        if batch.game.solitaire and opponents is not None:
            raise InputError(f"{batch.game.title} has one player, so it takes no opponents")
        self._show(batch, render_mode)
        super().__init__(
            batch.num_envs, spaces.float_box(batch.observation_layout), spaces.action_space(batch)
        )
        self.metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}
        self._seed = seed
        self._actions: Any = None
        self._masks: Array | None = None
        self._returns = np.zeros(self.num_envs)
        self._lengths = np.zeros(self.num_envs, np.int64)
        self._started = time.time()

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
        if self.batch.game.solitaire and opponents is not None:
            title = self.batch.game.title
            warnings.warn(f"{title} has one player, so the opponents are ignored", stacklevel=3)
        self._table.set_opponents(opponents, opponent_weights)
        vars(self).pop("_seatings", None)

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        """Seed the next reset. Each game has a stream of its own from the one seed."""
        if seed is None:  # From NumPy's global generator, which `set_random_seed` governs.
            seed = int(np.random.randint(2**32, dtype=np.int64))
        inputs.read_seeds(seed, self.num_envs)
        self._seed = seed
        return list(np.full(self.num_envs, seed, object))

    def set_options(self, options: list[dict[str, Any]] | dict[str, Any] | None = None) -> None:
        """Options for the next reset: one dict for all games, or one for each."""
        listed = options if isinstance(options, list | tuple) else [options] * self.num_envs
        if len(listed) != self.num_envs:
            raise InputError(
                f"expected options for each of {self.num_envs} games, not {len(listed)}"
            )
        for each in listed:
            read_reset_options(each, stacklevel=3)
        super().set_options([dict(each or {}) for each in listed])

    @locked
    def reset(self) -> Array:
        deals, positions = starts_in(self._options)
        seed = self._seed
        if seed is None and self.batch._has_no_seed:
            seed = secrets.randbits(63)
        if seed is None:
            self._draw_from_assigned()
        seen = self._table.reset(seed, deals, positions=positions)
        if seed is not None:
            self._note_seed(seed)
        self._seed = None
        self._reset_options()
        self._masks = seen.action_mask.astype(bool)
        self._returns[:], self._lengths[:] = 0, 0
        self._note_resets(seen, range(self.num_envs))
        if self.render_mode == "human":
            self.render()
        return self._observed(seen.observation)

    @locked
    def step(self, actions: Array) -> Any:
        return super().step(actions)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    @locked
    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        seen = following = self._table.step(self._actions)
        if self.render_mode == "human":
            self.render()
        ended = seen.terminated | seen.truncated
        self._returns += seen.rewards
        self._lengths += 1
        infos = self._step_infos(seen)
        if (rows := ended.nonzero()[0]).size:
            self._add_endings(infos, seen, rows)
            self._returns[rows], self._lengths[rows] = 0, 0
            following = self._table.reset(where=ended)
            self._note_resets(following, rows.tolist())
        self._masks = following.action_mask.astype(bool)
        return self._observed(following.observation), seen.rewards.astype(np.float32), ended, infos

    def action_masks(self) -> Array:
        if self._masks is None:
            raise ResetNeededError("no game has been dealt yet: call reset() first")
        return self._masks.copy()

    def get_images(self) -> Sequence[Any]:
        if self.render_mode == "rgb_array":
            return self.env_method("render")
        warnings.warn(
            f"get_images needs the render_mode 'rgb_array', not {self.render_mode!r}; "
            "env_method('render') gives each game's picture in any mode",
            stacklevel=2,
        )
        return [None] * self.num_envs

    def close(self) -> None:
        self._viewer.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        games = self._get_indices(indices)
        if self._has_attribute(attr_name):
            return [self._attribute(attr_name, index) for index in games]
        return [getattr(self, attr_name)] * len(games)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        self._assign(attr_name, dict.fromkeys(self._get_indices(indices), value))
        if indices is None:  # What all the games have is the whole environment's too.
            setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        return self._call(method_name, self._get_indices(indices), method_args, kwargs)

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: Any = None
    ) -> list[bool]:
        # Endings carry a Monitor's statistics, which is what Stable-Baselines3 asks this for.
        return [wrapper_class.__name__ == "Monitor"] * len(self._get_indices(indices))

    def _get_indices(self, indices: VecEnvIndices) -> Sequence[int]:
        games = range(self.num_envs)
        if indices is None:
            return games
        try:
            listed = [indices] if isinstance(indices, int | np.integer) else indices
            return [games[index] for index in listed]
        except IndexError:
            fault = f"the indices {indices!r:.60} are not all among {self.num_envs} games"
            raise _NoSuchGameError(fault) from None

    def _current_masks(self) -> Array:
        return self._table.current_masks()

    def _seat_in(self, index: int) -> int:
        return int(self._table.seats[index])

    @functools.cached_property
    def _seatings(self) -> list[Array]:
        """All steps of a game share one array, since new ones would slow each step."""
        return list(self._table.seatings())

    def _step_infos(self, seen: SeatStep) -> list[dict[str, Any]]:
        """Programs tell an ending by the key `won`, and a masked action by the key `illegal`."""
        infos: list[dict[str, Any]]
        if self.batch.game.solitaire:
            infos = [{"action_mask": row, "TimeLimit.truncated": False} for row in seen.action_mask]
        else:
            seats, seatings = self._table.seats.tolist(), self._seatings
            infos = [
                {"action_mask": row, "TimeLimit.truncated": False, "seat": seat, "seating": seating}
                for row, seat, seating in zip(seen.action_mask, seats, seatings, strict=True)
            ]
        for index in seen.illegal.nonzero()[0].tolist():
            infos[index]["illegal"] = True
        return infos

    def _note_resets(self, seen: SeatStep, games: Iterable[int]) -> None:
        seatings = None if self.batch.game.solitaire else self._table.seatings()
        for index in games:
            # A copy, or each row would keep the masks of all the games alive.
            info = {"action_mask": seen.action_mask[index].copy(), "won": False, "illegal": False}
            if seatings is not None:
                info["seat"] = self._seat_in(index)
                info["seating"] = self._seatings[index] = seatings[index].copy()
            self.reset_infos[index] = info

    def _add_endings(self, infos: list[dict[str, Any]], seen: SeatStep, rows: Array) -> None:
        seconds = time.time() - self._started
        for index in rows.tolist():
            total, length = self._returns.item(index), self._lengths.item(index)
            infos[index] |= {
                "terminal_observation": self._observed(seen.observation[index]),
                "TimeLimit.truncated": seen.truncated.item(index),
                "episode": {"r": total, "l": length, "t": seconds},
                "won": seen.won.item(index),
                "is_success": seen.won.item(index),
            }


class VecWithoutMasks(VecEnvWrapper):
    _random: np.random.Generator | None = None
    _seeds: Any = None  # The games' seeds, from which `_random` comes.

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._seeds = None
        return self.venv.seed(seed)

    def reset(self) -> Any:
        observations = self.venv.reset()
        if (seeds := self.venv.get_attr("np_random_seed")) != self._seeds:
            self._random, self._seeds = None, seeds
        return observations

    def step_async(self, actions: Array) -> None:
        masks = np.stack(self.venv.env_method("action_masks"))
        self._random = self._random or stand_in_generator(self.venv.get_attr("np_random_seed"))
        self.venv.step_async(made_legal(actions, masks, self._random))

    def step_wait(self) -> Any:
        return self.venv.step_wait()
