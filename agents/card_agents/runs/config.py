"""A run's config: read from TOML, checked, and written back in full."""

import dataclasses
import os
import warnings
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import tomli_w

from card_agents.agent.hiding import places_of
from card_agents.files.formats import CONFIG
from card_agents.files.reading import read_toml
from card_agents.runs.methods import DEFAULT_METHOD, METHODS, Method, find_method, read_method_name
from card_agents.runs.settings import SELF, Name, Opponents
from card_envs.errors import InputError, InputTypeError
from card_envs.games import GAMES, Game, find_preset
from card_envs.options import Number, Options, Whole, option, read_typed_value, unknown

BUDGETS = ("steps", "minutes")
VERSIONS_FILE = "versions.json"  # Every trained run has it beside its config.
_USUAL_MINUTES = 3  # For a game with no config of its own.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config:
    """All the settings of one training run. `load_config` makes one.

    Attributes:
        game: The game. `game.name` is its name.
        options: The game's options, each as an attribute.
        method: The name of the training method, such as `"ppo"`.
        tables: The method's own settings by the name of their table, as in `tables["ppo"].gamma`.
        seed: The seed of the whole run.
        steps: The budget in steps, or None if the budget is in minutes.
        minutes: The budget in minutes, or None if the budget is in steps.
        threads: How many threads train.
        eval_games: How many games `card-envs train` plays at the end, to measure the agent.
        start_from: The run whose weights this run starts with, such as `"runs/a@500000"`, or None.
        is_stored: Whether its opponents were read from a run's folder. `train` then imports none.
    """

    game: Game
    options: Options
    method: str
    tables: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    seed: int = option(0, Whole(0, 2**32 - 1), "The seed of the whole run. It is below 2³².")
    steps: int | None = option(None, Whole(1, 10**12), "The budget, in steps.")
    minutes: float | None = option(None, Number(0.001, 10**6), "The budget, in minutes.")
    threads: int = option(1, Whole(1, 256), "How many threads train.")
    eval_games: int = option(10_000, Whole(0, 10**8), "How many games measure the trained agent.")
    start_from: str | None = option(None, Name("a run's folder"), "The run to take weights from.")
    is_stored: bool = dataclasses.field(default=False, compare=False)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Config":
        """Make a config from the contents of a TOML file, and fill in the defaults.

        Args:
            values: The file's keys and tables.

        Returns:
            The checked config.

        Raises:
            InputError: A key is unknown, a value is not allowed, or the method does not fit.
        """
        CONFIG.check(values.get(CONFIG.key, CONFIG.version))
        if "game" not in values:
            raise InputError(f"the key 'game' is missing; choose from {', '.join(GAMES)}")
        game, preset = find_preset(values["game"])
        name = read_method_name(values.get("method", DEFAULT_METHOD))
        method = find_method(name)
        if not method.fits(game):
            raise InputError(f"the method {name!r} is for {method.games}, not {game.name}")
        defaults = method.defaults(game)
        _check_keys(values, game, name, [CONFIG.key, "game", "method", "options", *defaults])

        options = _read_table("options", values, game.options(**preset))
        if game.is_raw(options) and not method.model_free:
            raise InputError(
                f"the method {name!r} remembers for itself: "
                f"train observation='raw' with {DEFAULT_METHOD!r}"
            )
        tables = {key: _read_table(key, values, default) for key, default in defaults.items()}
        scalars = {
            key: kind.check(key, read_typed_value(kind, values[key]))
            for key, kind in _SCALARS.items()
            if key in values
        }
        if ("steps" in scalars) == ("minutes" in scalars):
            raise InputError("give either steps or minutes")
        config = cls(game=game, options=options, method=name, tables=tables, **scalars)
        if game.solitaire and set(config.opponents) - {SELF}:
            raise InputError(f"{game.title} has one player, so it takes no opponents")
        if hidden := getattr(tables.get("fast_ppo"), "hide", ()):
            places_of(hidden, game.observation_layout(options))
        if (team := getattr(tables.get("fast_ppo"), "team", 1)) >= max(options.players, 2):
            raise InputError(
                f"a team of {team} leaves no seat for an opponent at a table of {options.players}"
            )
        return config

    @property
    def method_row(self) -> Method:
        """The method's row in the table of methods."""
        return find_method(self.method)

    @property
    def opponents_table(self) -> str | None:
        """The name of the table that has the key `opponents`, if the method has one."""
        return next((name for name, own in self.tables.items() if isinstance(own, Opponents)), None)

    @property
    def opponents(self) -> tuple[str, ...]:
        """The names of the opponents in training."""
        return self.tables[self.opponents_table].opponents if self.opponents_table else ()

    def as_dict(self) -> dict[str, Any]:
        """Give all values as a TOML file holds them.

        Returns:
            The keys and tables. TOML has no null, so None is the text `"none"`.
        """
        values = {**CONFIG.label, "game": self.game.name, "method": self.method}
        values |= {name: value for name in _SCALARS if (value := getattr(self, name)) is not None}
        for name, table in {"options": self.options, **self.tables}.items():
            values[name] = {k: "none" if v is None else v for k, v in table.as_dict().items()}
        return values

    def as_toml(self) -> str:
        """Write the config as text.

        Returns:
            The text of a TOML file with every value filled in.
        """
        return tomli_w.dumps(self.as_dict())

    def replace(self, **changes: Any) -> "Config":
        """Make a copy with some other values.

        Args:
            **changes: New values by their keys, as in `seed=1`. A dict changes some keys of a
                table, as in `ppo={"gamma": 0.99}`, and so does a dotted key. One budget replaces
                the other. Another `method` starts from that method's defaults.

        Returns:
            The new config.

        Raises:
            InputError: A key is unknown, or a value is not allowed.
        """
        values, is_stored = self.as_dict(), self.is_stored
        if any(budget in changes for budget in BUDGETS):
            values = {key: value for key, value in values.items() if key not in BUDGETS}
        method = find_method(read_method_name(changes.get("method", self.method)))
        for name in self.tables.keys() - method.defaults(self.game).keys():
            del values[name]
        for key, value in changes.items():
            if "." in key:
                key, inner = key.split(".", 1)
                value = {inner: value}
            merges = isinstance(value, Mapping) and isinstance(values.get(key), dict)
            values[key] = {**values[key], **value} if merges else value
            if merges and "opponents" in value:
                is_stored = False
        return dataclasses.replace(Config.of(values), is_stored=is_stored)

    def flat(self) -> dict[str, Any]:
        """Give all values in one flat dict.

        Returns:
            Each value under a key such as `seed` or `ppo.gamma`.
        """
        flat: dict[str, Any] = {}
        for key, value in self.as_dict().items():
            is_table = isinstance(value, dict)
            flat |= {f"{key}.{k}": v for k, v in value.items()} if is_table else {key: value}
        return flat


_SCALARS = {f.name: f.metadata["kind"] for f in dataclasses.fields(Config) if f.metadata}


def packaged_configs() -> dict[str, Path]:
    folder = Path(str(resources.files("card_configs")))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def is_file_name(source: str | os.PathLike[str]) -> bool:
    """The name of a game or of a packaged config wins over a file of that name."""
    if not isinstance(source, str):
        return True
    return source.lower().endswith(".toml") or (
        source not in (*packaged_configs(), *GAMES) and Path(source).is_file()
    )


def load_config(source: str | os.PathLike[str], **changes: Any) -> Config:
    """Read the settings of a training run.

    Args:
        source: The path of a TOML file, a game's name, or the name of a packaged config, such as
            `"golf_td"`. An environment id gives its game's config with the options of that id.
        **changes: Values that replace those of the source, as in `Config.replace`.

    Returns:
        A `Config`, which `train` takes.

    Raises:
        InputError: The source or a key is unknown, or a value is not allowed.

    Example:
        >>> load_config("golf", method="td", steps=10_000, td={"width": 64}).tables["td"].width
        64
    """
    packaged = packaged_configs()
    if is_file_name(source):
        config = read_config(Path(source))
    elif source in packaged:
        config = read_config(packaged[str(source)])
    else:
        try:
            game, preset = find_preset(str(source))
        except InputError:
            names = [*(packaged | GAMES)]
            # A name that starts with a game's name is offered only that game's configs.
            named = tuple(game for game in GAMES if str(source).startswith(f"{game}_"))
            names = [name for name in names if name.startswith(named)] or names
            raise unknown("game or config", source, [*names, "a .toml file"]) from None
        own = packaged.get(game.name)
        usual = (
            read_config(own) if own else Config.of({"game": game.name, "minutes": _USUAL_MINUTES})
        )
        config = dataclasses.replace(usual, options=game.options(**preset))
    return config.replace(**changes) if changes else config


class _UnknownKeyError(InputError):
    key: str


def read_config(path: Path, only_to_play: bool = False) -> Config:
    """A run still plays if someone has added a key to its config. Training would drop that key."""
    values = read_toml(path)
    is_stored = only_to_play or (path.stem == "config" and path.with_name(VERSIONS_FILE).exists())
    while True:
        try:
            return dataclasses.replace(Config.of(values), is_stored=is_stored)
        except InputError as error:
            if not (only_to_play and isinstance(error, _UnknownKeyError)):
                raise type(error)(f"{path}: {error}") from None
            warnings.warn(f"a part of {path} is ignored: {error}", stacklevel=2)
            del values[error.key]


def _check_keys(values: Mapping[str, Any], game: Game, method: str, others: list[str]) -> None:
    for key in values:
        if key in (known := [*others, *_SCALARS]):
            continue
        if key == "self_play" and game.solitaire:
            raise InputError(f"{game.title} has one player, so it takes no [self_play]")
        for owner, row in METHODS.items():
            if key in row.defaults(game):
                raise InputError(f"[{key}] is for method = {owner!r}, not {method!r}")
        error = _UnknownKeyError(unknown("key", key, known))
        error.key = key
        raise error


def _read_table(name: str, values: Mapping[str, Any], defaults: Options) -> Options:
    table, kinds = values.get(name, {}), defaults.kinds()
    if not isinstance(table, Mapping):
        raise InputTypeError(f"{name} must be a table, written [{name}], not {table!r:.60}")
    for key in table:
        if key not in kinds:
            raise unknown("option" if name == "options" else f"[{name}] key", key, kinds)
    return defaults.read({**defaults.as_dict(), **table})
