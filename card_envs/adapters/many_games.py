"""The games of a vector environment, reached one by one as if each were an environment."""

import functools
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from card_envs.adapters.chance import ASSIGNED, draw_seed
from card_envs.adapters.one_game import Adapter, OneGame
from card_envs.compiled import Array
from card_envs.engine.locks import locked
from card_envs.errors import InputError

_GAME_METHODS = ("action_masks", "legal_moves", "position", "picture", "render", "close")
_SHARED_ATTRIBUTES = (
    "observation_space",
    "action_space",
    "observation_layout",
    "action_layout",
    "render_mode",
    "metadata",
    "spec",
)


class _Member(OneGame):
    def __init__(self, games: "ManyGames", index: int) -> None:
        self.batch, self._viewer = games.batch, games._current_viewer()
        self.render_mode = games._attribute("render_mode", index)
        self._index, self._seat = index, games._seat_in(index)
        self._games = games

    def _current_masks(self) -> Array:
        return self._games._current_masks()

    def _own_seat(self, state: Any) -> int:
        return self._seat

    def render(self) -> Any:
        """There is one window, and it shows the first game."""
        return None if self.render_mode == "human" and self._index else super().render()


class ManyGames(Adapter):
    """The part that Gymnasium's and Stable-Baselines3's vector environments share."""

    def action_masks(self) -> Array:
        """Give the action masks, under the name that MaskablePPO looks for.

        Returns:
            Booleans of the shape (games, actions): whether each action is legal.
        """
        return self._current_masks().astype(bool)

    def _seat_in(self, index: int) -> int:
        return 0

    def _shared_attribute(self, name: str) -> Any:
        return getattr(self, name, None)

    @functools.cached_property
    def _own_attributes(self) -> dict[str, dict[int, Any]]:
        """What has been set on single games, by name and then by game."""
        return {}

    @functools.cached_property
    def _generators(self) -> dict[int, Any]:
        """The `np_random` of each game that has been asked for it, or given one."""
        return {}

    @functools.cached_property
    def _game_seeds(self) -> Array:
        return np.full(self.batch.num_envs, None, object)

    def _has_attribute(self, name: str) -> bool:
        names = *_GAME_METHODS, *_SHARED_ATTRIBUTES, "np_random", "np_random_seed"
        return name in names or name in self._own_attributes

    def _attribute(self, name: str, index: int) -> Any:
        if index in self._own_attributes.get(name, ()):
            return self._own_attributes[name][index]
        if name in _GAME_METHODS:
            return getattr(_Member(self, index), name)
        if name in _SHARED_ATTRIBUTES:
            return self._shared_attribute(name)
        seed = self._game_seeds[index]
        if name == "np_random_seed":
            return ASSIGNED if seed is None else seed
        if name == "np_random":
            if index not in self._generators:
                entropy = None if seed is None else [seed, index]
                self._generators[index] = np.random.default_rng(entropy)
            return self._generators[index]
        raise AttributeError(
            f"game {index} of the batch has no {name!r}; its methods are {', '.join(_GAME_METHODS)}"
        )

    @locked
    def _call(
        self, name: str, indices: Sequence[int], arguments: Sequence[Any], keywords: dict[str, Any]
    ) -> list[Any]:
        """What each game's method returns, or its attribute if that cannot be called."""
        is_ours = not (arguments or keywords or name in self._own_attributes)
        if name == "action_masks" and is_ours:  # A learner asks at every step.
            masks = self.action_masks()
            return list(masks if indices == range(len(masks)) else masks[list(indices)])
        if name == "set_starts":
            if len(set(indices)) < self.batch.num_envs:
                raise InputError("all games of a batch share one pool of starts: leave out indices")
            self.set_starts(*arguments, **keywords)
            return [None] * len(indices)
        found = [self._attribute(name, index) for index in indices]
        return [each(*arguments, **keywords) if callable(each) else each for each in found]

    @locked
    def _assign(self, name: str, values: dict[int, Any]) -> None:
        if name == "np_random":
            self._draw_from(values)
            self._generators.update(values)
            self._game_seeds[list(values)] = ASSIGNED
            return
        if name in (
            *self.batch.options.as_dict(),
            "illegal",
            "opponents",
            "opponent_weights",
            "starts",
            "np_random_seed",
        ):
            fault = f"setting the attribute {name!r} changes no game"
            warnings.warn(f"{fault}: give it when the games are made or reset", stacklevel=4)
        self._own_attributes.setdefault(name, {}).update(values)

    def _note_seed(self, seed: Any, where: Any = None) -> None:
        """After a reset with this seed, or with one for each game."""
        chosen = np.ones(self.batch.num_envs, bool) if where is None else np.array(where)
        if np.ndim(seed):
            chosen &= [each is not None for each in seed]
            self._game_seeds[chosen] = [int(seed[index]) for index in chosen.nonzero()[0]]
        else:
            self._game_seeds[chosen] = int(seed)
        for index in [index for index in self._generators if chosen[index]]:
            del self._generators[index]

    def _draw_from_assigned(self) -> None:
        """Before a reset with no seed."""
        seeds, generators = self._game_seeds, self._generators.items()
        self._draw_from({index: each for index, each in generators if seeds[index] == ASSIGNED})

    def _draw_from(self, generators: dict[int, Any]) -> None:
        if generators:
            seeds = {index: draw_seed(generator) for index, generator in generators.items()}
            self.batch._reseed([seeds.get(index) for index in range(self.batch.num_envs)])
