"""A game: its names, and its parts, which are loaded when first used."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.compiled.records import converted
from card_envs.errors import InputError
from card_envs.games.contract import Facts, Notation, Parts, Picture, Rules, View, WholeTable
from card_envs.games.observation_sizes import note_size, option_bits
from card_envs.layout import Layout
from card_envs.options import Options, unknown

Presets = Mapping[str, Mapping[str, Any]]
RAW = {"observation": "raw"}


@dataclass(frozen=True, eq=False)
class Game:
    name: str
    title: str
    solitaire: bool
    ids: Presets = field(repr=False)  # The options that each id sets. The first is the game's own.
    load_parts: Callable[[], Parts] = field(repr=False)
    _options_by_code: dict[tuple[Any, ...], Options] = field(default_factory=dict, repr=False)
    _have_sound_worlds: set[Options] = field(default_factory=set, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return find_game, (self.name,)

    @functools.cached_property
    def parts(self) -> Parts:
        return self.load_parts()

    @property
    def rules(self) -> Rules:
        return self.parts.rules

    @property
    def view(self) -> View:
        return self.parts.view

    @property
    def notation(self) -> Notation:
        return self.parts.notation

    @property
    def scene(self) -> Picture:
        return self.parts.scene

    @property
    def whole_table(self) -> WholeTable:
        if self.parts.whole_table is None:
            raise InputError("only a table game has a state; thoughtful=True opens a solitaire")
        return self.parts.whole_table

    @property
    def options_class(self) -> type[Options]:
        return self.rules.Options

    def options(self, **values: Any) -> Options:
        return self.options_class.of(values)

    def observation_layout(self, options: Options) -> Layout:
        raw = self.parts.raw
        return (raw if raw and self.is_raw(options) else self.view).observation_layout(options)

    def is_raw(self, options: Any) -> bool:
        """A game from another package may mean something else by an option of this name."""
        return self.parts.raw is not None and options.observation == "raw"

    def with_features(self, options: Any) -> Options:
        """The same options, but for the observation."""
        same: Options = (
            replace(options, observation="features") if self.is_raw(options) else options
        )
        return same

    def history_layout(self, options: Options) -> Layout | None:
        return self.parts.history.history_layout(options) if self.parts.history else None

    def action_layout(self, options: Options) -> Layout:
        return self.rules.action_layout(options)

    def facts(self, options: Options) -> Facts:
        if self.parts.limits:
            moves, chips = self.parts.limits(options)
            return Facts(True, (-float(chips), float(chips)), moves)
        return self.parts.facts(options) if self.parts.facts else Facts()

    def is_zero_sum(self, options: Options) -> bool:
        """Whether the seats' returns are known to add up to 0 in every game."""
        return self.facts(options).is_zero_sum

    def blank(self, options: Options) -> Array:
        """An array of one record that holds these options and no cards."""
        state = blank_record(self.rules, options)
        if (code := self._code_of(state[0])) not in self._options_by_code:
            if self.parts.try_out:
                self.parts.try_out(options)
            note_size(state[0], self.option_bits, self.observation_layout(options).size)
            self._options_by_code[code] = options
        return state

    @functools.cached_property
    def option_bits(self) -> Array:
        return option_bits(
            self.name, self.rules.STATE, ["num_players", *self.options_class.kinds()]
        )

    def require_sound_worlds(self, options: Options) -> None:
        """Refuse a game whose worlds would give its hidden cards away. Call it before using any."""
        if self.parts.check_worlds and options not in self._have_sound_worlds:
            self.parts.check_worlds(options)
            self._have_sound_worlds.add(options)

    def options_of(self, record: Any) -> Options:
        """The options of a record, which like every record was dealt from a `blank`."""
        return self._options_by_code[self._code_of(record)]

    def read_back(self, stored: Array) -> Array:
        """Unpickled records as today's, which may have gained fields."""
        records = converted(stored, self.rules.STATE)
        if self.parts.derive and stored.dtype.names != records.dtype.names:
            for record in records:
                self.parts.derive(record)
        return records

    def _code_of(self, record: Any) -> tuple[Any, ...]:
        return tuple(record[name].item() for name in self.options_class.kinds())


def blank_record(rules: Rules, options: Options) -> Array:
    state = np.zeros(1, rules.STATE)
    state["num_players"] = options.players
    for name, kind in options.kinds().items():
        state[name] = kind.code(getattr(options, name))
    return state


# By name: our own games, and then those of other packages.
GAMES: dict[str, Game] = {}


def find_game(name: str) -> Game:
    if not isinstance(name, str) or name not in GAMES:
        raise unknown("game", name, GAMES)
    return GAMES[name]


def find_preset(name: str) -> tuple[Game, dict[str, Any]]:
    """The game that a name or an environment id stands for, and the options that the id sets."""
    if isinstance(name, str) and name not in GAMES:
        for game in GAMES.values():
            for env_id, options in game.ids.items():
                if name in (env_id, env_id.partition("/")[2]):
                    return game, dict(options)
    return find_game(name), {}


def our_ids(stem: str, **variants: Mapping[str, Any]) -> Presets:
    """A game's own id, and one for each variant, by what it adds to the stem."""
    presets = {"": {}, **variants}
    return {f"card_envs/{stem}{suffix}-v0": dict(options) for suffix, options in presets.items()}


def with_no_repeat(**variants: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    twins = {"": {}, **variants}.items()
    return variants | {f"{name}NoRepeat": {**options, "no_repeat": True} for name, options in twins}
