"""A run's configuration: read from TOML, checked, and written back in full."""

import dataclasses
import os
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import tomli_w

from card_agents.files.formats import CONFIG
from card_agents.files.reading import read_toml
from card_agents.games import support_for
from card_agents.learning.settings import MMD, PPO, TD, Reinforce, SelfPlay
from card_agents.networks.design import (
    FICTITIOUS_PLAY,
    METHODS,
    Design,
    Network,
    read_method,
    read_table,
)
from card_agents.registry import agent_names
from card_envs.errors import InputError
from card_envs.games import GAMES, Game, find_preset
from card_envs.options import Kind, Number, Options, Whole, read_typed_value, unknown

BUDGETS = ("steps", "minutes")
_USUAL_MINUTES = 3  # For a game with no config of its own.
_METHOD_OF_TABLE = {"network": "ppo", "self_play": "ppo"} | {name: name for name in METHODS.words}
_SCALARS: dict[str, tuple[Kind, Any]] = {
    "seed": (Whole(0, 2**32 - 1), 0),
    "steps": (Whole(1, 10**12), None),
    "minutes": (Number(0.001, 10**6), None),
    "threads": (Whole(1, 256), 1),
    "eval_games": (Whole(0, 10**8), 10_000),
}


@dataclasses.dataclass(frozen=True)
class Config:
    """Everything that decides a run. One of `steps` and `minutes` is None."""

    game: Game
    options: Options
    method: str
    seed: int
    steps: int | None
    minutes: float | None
    threads: int
    eval_games: int
    tables: Mapping[str, Any]  # The method's own, by name. Each is an `Options`.

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Config":
        """Check what a file holds, and fill in the defaults."""
        game, options, method, _ = Design.of(values)
        scalars = {
            name: kind.check(name, read_typed_value(kind, values[name]))
            if name in values
            else default
            for name, (kind, default) in _SCALARS.items()
        }
        classes = _table_classes(game, method)
        keys = ["format_version", "game", "method", *_SCALARS, "options", *classes]
        for key in values:
            if (owner := _METHOD_OF_TABLE.get(key, method)) != method:
                raise InputError(f"[{key}] is for method = {owner!r}, not {method!r}")
            if key not in keys:
                raise unknown("key", key, keys)
        if (scalars["steps"] is None) == (scalars["minutes"] is None):
            raise InputError("give either steps or minutes")
        presets = {"td": support_for(game).td_settings} if "td" in classes else {}
        tables: Any = {
            name: read_table(name, of, values, presets.get(name, {}))
            for name, of in classes.items()
        }
        # Only names: a config must not be able to import code.
        for name in tables["self_play"].opponents if "self_play" in tables else ():
            if name not in agent_names(game):
                raise unknown("opponent", name, agent_names(game))
        if (
            "reinforce" in tables
            and tables["reinforce"].playout_steps
            and not support_for(game).teacher
        ):
            taught = [name for name, each in GAMES.items() if support_for(each).teacher]
            raise InputError(f"playout_steps is for {', '.join(taught)}, not {game.name}")
        if method != "ppo" and game.is_raw(options):
            raise InputError(
                f"the method {method!r} remembers for itself: train observation='raw' with 'ppo'"
            )
        return cls(game, options, method, **scalars, tables=tables)

    @property
    def design(self) -> Design:
        return Design(self.game, self.options, self.method, self.tables.get("network", Network()))

    @property
    def uses_torch(self) -> bool:
        return self.method != "td"

    def as_dict(self) -> dict[str, Any]:
        """All values, as a file holds them. TOML has no null, so None is `"none"`."""
        values = {**CONFIG.label, "game": self.game.name, "method": self.method}
        values |= {name: value for name in _SCALARS if (value := getattr(self, name)) is not None}
        for name, table in {"options": self.options, **self.tables}.items():
            values[name] = {k: "none" if v is None else v for k, v in table.as_dict().items()}
        return values

    def as_toml(self) -> str:
        return tomli_w.dumps(self.as_dict())

    def replace(self, **changes: Any) -> "Config":
        """A copy with other values, as in `replace(seed=1, steps=10**6, ppo={"gamma": 0.99})`.

        A key may also be dotted, as in `flat()`, and a value may be text as someone typed it.
        Another `method` starts from its own defaults.
        """
        values = self.as_dict()
        if any(budget in changes for budget in BUDGETS):
            values = {key: value for key, value in values.items() if key not in BUDGETS}
        method = read_method(changes.get("method", self.method))
        for name in self.tables.keys() - _table_classes(self.game, method).keys():
            del values[name]
        for key, value in changes.items():
            if "." in key:
                key, inner = key.split(".", 1)
                value = {inner: value}
            merges = isinstance(value, Mapping) and isinstance(values.get(key), dict)
            values[key] = {**values[key], **value} if merges else value
        return Config.of(values)

    def flat(self) -> dict[str, Any]:
        """All values, under names such as `seed` and `ppo.gamma`."""
        flat: dict[str, Any] = {}
        for key, value in self.as_dict().items():
            is_table = isinstance(value, dict)
            flat |= {f"{key}.{k}": v for k, v in value.items()} if is_table else {key: value}
        return flat


def packaged_configs() -> dict[str, Path]:
    folder = Path(str(resources.files("card_configs")))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def is_file_name(source: str | os.PathLike[str]) -> bool:
    """A name of ours wins over a file of that name."""
    if not isinstance(source, str):
        return True
    return source.lower().endswith(".toml") or (
        source not in (*packaged_configs(), *GAMES) and Path(source).is_file()
    )


def load_config(source: str | os.PathLike[str], **changes: Any) -> Config:
    """The config of a TOML file, or the packaged one of a name, with `Config.replace`'s changes.

    An environment id stands for its game's config, with just the options of that id.
    """
    packaged = packaged_configs()
    if is_file_name(source):
        config = _read_file(Path(source))
    elif source in packaged:
        config = _read_file(packaged[str(source)])
    else:
        try:
            game, preset = find_preset(str(source))
        except InputError:
            raise unknown("game or config", source, [*(packaged | GAMES), "a .toml file"]) from None
        own = packaged.get(game.name)
        usual = (
            _read_file(own) if own else Config.of({"game": game.name, "minutes": _USUAL_MINUTES})
        )
        config = dataclasses.replace(usual, options=game.options(**preset))
    return config.replace(**changes)


def _read_file(path: Path) -> Config:
    values = read_toml(path)
    try:
        return Config.of(values)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _table_classes(game: Game, method: str) -> dict[str, type[Options]]:
    if method == "ppo":
        return {"network": Network, "ppo": PPO} | (
            {} if game.solitaire else {"self_play": SelfPlay}
        )
    if method in ("mmd", FICTITIOUS_PLAY):
        if method not in support_for(game).players:
            raise InputError(f"the method {method!r} is for fifty_two, not {game.name}")
        return {"mmd": MMD} if method == "mmd" else {}
    if not game.solitaire:
        raise InputError(f"the method {method!r} is for solitaires, not {game.name}")
    if method == "td":
        return {"td": TD}
    if not support_for(game).move_features:
        raise InputError(f"the method 'reinforce' has no features for {game.name}: use 'td'")
    return {"reinforce": Reinforce}
