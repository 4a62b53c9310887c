"""A run's configuration: read from TOML, checked, and written back in full."""

import dataclasses
import os
import tomllib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import tomli_w

from card_agents.files import read_typed
from card_agents.ladder import agent_names
from card_agents.learning.settings import PPO, Network, SelfPlay
from card_agents.learning.solitaire.settings import Reinforce
from card_envs.games import GAMES, Game, find_preset
from card_envs.options import Kind, Number, OneOf, Options, Whole, unknown

FORMAT_VERSION = 1
BUDGETS = ("steps", "minutes")
_SCALARS: dict[str, tuple[Kind, Any]] = {
    "method": (OneOf("ppo", "reinforce"), "ppo"),
    "seed": (Whole(0, 2**32 - 1), 0),
    "steps": (Whole(1, 10**12), None),
    "minutes": (Number(0.001, 10**6), None),
    "threads": (Whole(1, 256), 1),
    "eval_games": (Whole(0, 10**8), 10_000),
}
_STRAIGHT_QUOTES = str.maketrans("“”„‘’−", '"""\'\'-')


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
        check_version(values.get("format_version", FORMAT_VERSION), FORMAT_VERSION, "config")
        if "game" not in values:
            raise ValueError(f"the key 'game' is missing; choose from {', '.join(GAMES)}")
        game, preset = find_preset(values["game"])
        scalars = {
            name: kind.check(name, _meant(kind, values[name])) if name in values else default
            for name, (kind, default) in _SCALARS.items()
        }
        classes = _table_classes(game, scalars["method"])
        keys = ["format_version", "game", *_SCALARS, "options", *classes]
        for key in values:
            if key not in keys:
                raise unknown("key", key, keys)
        if (scalars["steps"] is None) == (scalars["minutes"] is None):
            raise ValueError("give either steps or minutes")
        options = _read_table("options", game.options_class, values, preset)
        tables: Any = {name: _read_table(name, of, values, {}) for name, of in classes.items()}
        # Only names: a config must not be able to import code.
        for name in tables["self_play"].opponents if "self_play" in tables else ():
            if name not in agent_names(game):
                raise unknown("opponent", name, agent_names(game))
        if "reinforce" in tables and tables["reinforce"].playout_steps and game.name != "klondike":
            raise ValueError(f"playout_steps is for klondike, not {game.name}")
        return cls(game, options, **scalars, tables=tables)

    def as_dict(self) -> dict[str, Any]:
        """All values, as a file holds them. TOML has no null, so None is `"none"`."""
        values = {"format_version": FORMAT_VERSION, "game": self.game.name}
        values |= {name: value for name in _SCALARS if (value := getattr(self, name)) is not None}
        for name, table in {"options": self.options, **self.tables}.items():
            values[name] = {k: "none" if v is None else v for k, v in table.as_dict().items()}
        return values

    def as_toml(self) -> str:
        return tomli_w.dumps(self.as_dict())

    def replace(self, **changes: Any) -> "Config":
        """A copy with other values, as in `replace(seed=1, steps=10**6, ppo={"gamma": 0.99})`.

        A key may also be dotted, as in `flat()`, and a value may be text as someone typed it.
        """
        values = self.as_dict()
        if any(budget in changes for budget in BUDGETS):
            values = {key: value for key, value in values.items() if key not in BUDGETS}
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


def check_version(version: Any, newest: int, what: str) -> None:
    if Whole(1, 10**9).check("format_version", version) > newest:
        raise ValueError(
            f"this {what} has format_version {version}, and this card-envs reads up to {newest}: "
            "upgrade card-envs"
        )


def packaged_configs() -> dict[str, Path]:
    folder = Path(str(resources.files("card_configs")))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def is_file_name(source: str | os.PathLike[str]) -> bool:
    """A name of ours wins over a file of that name."""
    if not isinstance(source, str):
        return True
    return source.lower().endswith(".toml") or (
        source not in packaged_configs() and Path(source).is_file()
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
        except ValueError:
            raise unknown("game or config", source, [*packaged, "a .toml file"]) from None
        config = dataclasses.replace(load_config(game.name), options=game.options(**preset))
    return config.replace(**changes)


def _read_file(path: Path) -> Config:
    text = read_typed(path).translate(_STRAIGHT_QUOTES)
    try:
        return Config.of(tomllib.loads(text))
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply to be a config") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
    except (ValueError, TypeError) as error:
        raise type(error)(f"{path}: {error}") from None


def _table_classes(game: Game, method: str) -> dict[str, type[Options]]:
    if method == "ppo":
        return {"network": Network, "ppo": PPO} | (
            {} if game.solitaire else {"self_play": SelfPlay}
        )
    if not game.solitaire:
        raise ValueError(f"the method 'reinforce' is for solitaires, not {game.name}")
    return {"reinforce": Reinforce}


def _read_table(
    name: str, table_class: type[Options], values: Mapping[str, Any], preset: Mapping[str, Any]
) -> Options:
    table, kinds = values.get(name, {}), table_class.kinds()
    if not isinstance(table, Mapping):
        raise TypeError(f"{name} must be a table, written [{name}], not {table!r:.60}")
    for key in table:
        if key not in kinds:
            raise unknown("option" if name == "options" else f"[{name}] key", key, kinds)
    return table_class.of({**preset, **{key: _meant(kinds[key], table[key]) for key in table}})


def _meant(kind: Kind, value: Any) -> Any:
    """`"none"` is None, and `1e6` a whole number."""
    if isinstance(value, str):
        return kind.read(value.strip())
    whole = isinstance(kind, Whole) and isinstance(value, float) and value.is_integer()
    return int(value) if whole else value
