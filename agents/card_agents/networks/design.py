"""The part of a run's config that says which network plays."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from card_agents.files.formats import CONFIG
from card_agents.files.reading import read_toml
from card_agents.networks.checkpoint import Checkpoint, read_checkpoint
from card_envs.errors import InputError, InputTypeError
from card_envs.games import GAMES, Game, find_preset
from card_envs.options import Flag, OneOf, Options, Whole, option, read_typed_value, unknown

T = TypeVar("T", bound=Options)

CONFIG_FILE = "config.toml"
METHODS = OneOf("ppo", "td", "reinforce", "mmd")
# The method of a saved `bluffing.self_play`. Its folder plays as a run, but cannot be trained on.
FICTITIOUS_PLAY = "fictitious_play"
_SCALARS = ("game", "method", "seed", "steps", "minutes", "threads", "eval_games")
_KEYS = (CONFIG.key, *_SCALARS, "options", "network", "self_play", *METHODS.words)


@dataclass(frozen=True, kw_only=True)
class Network(Options):
    policy: str = option(
        "cards", OneOf("cards", "mlp"), "weights shared between cards, or SB3's `MlpPolicy`"
    )
    width: int = option(64, Whole(1, 2048), "units in each of the actor's two hidden layers")
    value_width: int = option(128, Whole(1, 2048), "the same for the critic")
    greedy: bool = option(True, Flag(), "the trained agent plays its likeliest move, not a sample")


class Design(NamedTuple):
    game: Game
    options: Options
    method: str
    network: Network  # Of the method `ppo`.

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Design":
        """From all that a config holds."""
        CONFIG.check(values.get(CONFIG.key, CONFIG.version))
        if "game" not in values:
            raise InputError(f"the key 'game' is missing; choose from {', '.join(GAMES)}")
        game, preset = find_preset(values["game"])
        method = read_method(values.get("method", "ppo"))
        options = read_table("options", game.options_class, values, preset)
        return cls(game, options, method, read_table("network", Network, values, {}))


def read_method(value: Any) -> str:
    if isinstance(value, str) and value == FICTITIOUS_PLAY:
        return value
    return str(METHODS.check("method", read_typed_value(METHODS, value)))


def config_file_of(folder: Path) -> Path:
    if not (folder / CONFIG_FILE).is_file():
        cause = f"it has no {CONFIG_FILE}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a run's folder: {cause}")
    return folder / CONFIG_FILE


def design_of_run(folder: Path) -> Design:
    values = read_toml(path := config_file_of(folder))
    for key in values:
        if key not in _KEYS:
            fault = unknown("key", key, _KEYS)
            warnings.warn(f"a part of {path} is ignored: {fault}", stacklevel=2)
    try:
        return Design.of(values)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def checkpoint_path(folder: Path, steps: int) -> Path:
    return folder / "checkpoints" / f"{steps:013}.safetensors"


def checkpoints_of(folder: Path) -> list[Path]:
    """Oldest first."""
    return sorted((folder / "checkpoints").glob("[0-9]*.safetensors"))


def latest_checkpoint(folder: Path) -> Checkpoint:
    if not (paths := checkpoints_of(folder)):
        raise InputError(f"the run {folder} has no checkpoint yet")
    return read_checkpoint(paths[-1])


def read_table(
    name: str, table_class: type[T], values: Mapping[str, Any], preset: Mapping[str, Any]
) -> T:
    table, kinds = values.get(name, {}), table_class.kinds()
    if not isinstance(table, Mapping):
        raise InputTypeError(f"{name} must be a table, written [{name}], not {table!r:.60}")
    for key in table:
        if key not in kinds:
            raise unknown("option" if name == "options" else f"[{name}] key", key, kinds)
    return table_class.of(
        {**preset, **{key: read_typed_value(kinds[key], table[key]) for key in table}}
    )
