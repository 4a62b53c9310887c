"""Where equilibria are kept: some ship with the package, and the others are cached once solved.

To make the shipped ones again: `python tools/ship_equilibria.py`.
"""

import contextlib
import functools
import lzma
import os
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import platformdirs

from card_agents.games.fifty_two.theory.model import Model, is_large, one_game, why_unsolved
from card_agents.games.fifty_two.theory.solving import solve
from card_agents.games.fifty_two.theory.stages import Stages
from card_agents.runs.checkpoint import read_checkpoint, write_checkpoint
from card_envs.errors import InputError
from card_envs.games.fifty_two.options import Options

_VERSION = 1  # Of the model and the solver. A cached file of another is not looked at.
SHIPPED = Path(__file__).with_name("shipped")
_SHORT_GAME, _LONG_GAME = 10, 100  # In hands. All longer games than the first share a solution.
_PACKED = "strategies", "buckets"
_TOO_MUCH = 0.02  # Of what one player can still gain, in antes per game.


def canonical(options: Options) -> Options:
    """The same for all options that have one solution."""
    return replace(
        one_game(options),
        max_hands=options.max_hands if options.max_hands <= _SHORT_GAME else _LONG_GAME,
        max_raises=options.max_raises if options.betting == "limit" else 0,
    )


def file_name(options: Options) -> str:
    cap = "none" if options.match_cap is None else float(options.match_cap)
    return (
        f"v{_VERSION}-players{options.players}-wilds{''.join(options.wilds)}-{options.betting}"
        f"-raises{options.max_raises}-{options.declare}-draw{options.max_draw}-cap{cap}"
        f"-hands{options.max_hands}.safetensors"
    )


def _cache() -> Path:
    folder = os.environ.get("CARD_ENVS_CACHE") or platformdirs.user_cache_dir("card-envs", False)
    return Path(folder).expanduser() / "equilibria"


def write_solution(path: Path, stages: Stages, gain: float) -> None:
    arrays, packed = stages._asdict(), {}
    for name in _PACKED:
        packed[name] = arrays[name].dtype.str, arrays[name].shape
        arrays[name] = np.frombuffer(lzma.compress(arrays[name].tobytes()), np.uint8)
    write_checkpoint(path, arrays, {"packed": packed, "gain": gain})


def _read_solution(path: Path) -> tuple[Stages, float]:
    _, arrays, metadata = read_checkpoint(path)
    for name, (dtype, shape) in metadata["packed"].items():
        arrays[name] = np.frombuffer(lzma.decompress(arrays[name].data), dtype).reshape(shape)
    return Stages(**arrays), metadata.get("gain", 0.0)


def is_at_hand(options: Options) -> bool:
    """Whether a solution is stored for these options, or found in seconds."""
    if why_unsolved(options):
        return False
    name = file_name(canonical(options))
    return not is_large(options) or any(os.path.isfile(at / name) for at in (SHIPPED, _cache()))


def solution_for(options: Options) -> Stages:
    if reason := why_unsolved(options):
        raise InputError(f"there is no equilibrium for these options: {reason}")
    stages, gain = _solution(canonical(options))
    if gain > _TOO_MUCH:
        warnings.warn(
            f"the solver came no nearer to an equilibrium than about {gain:.2g} antes per game; "
            "exploitability gives the exact figure",
            stacklevel=2,
        )
    return stages


@functools.lru_cache(maxsize=4)
def _solution(options: Options) -> tuple[Stages, float]:
    name = file_name(options)
    if (SHIPPED / name).exists():
        return _read_solution(SHIPPED / name)
    with contextlib.suppress(OSError, InputError):  # A damaged file is solved and written again.
        return _read_solution(_cache() / name)
    solution = solve(Model(options))
    try:
        write_solution(_cache() / name, *solution)
    except OSError as error:
        advice = "CARD_ENVS_CACHE names another folder"
        warnings.warn(f"the equilibrium could not be cached ({error}); {advice}", stacklevel=2)
    return solution
