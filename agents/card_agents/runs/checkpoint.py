"""Arrays and a little metadata in one safetensors file. Reading one executes no code."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from card_agents.files.formats import CHECKPOINT
from card_agents.files.writing import replacing
from card_envs.compiled import Array
from card_envs.errors import InputError


class Checkpoint(NamedTuple):
    path: Path
    arrays: dict[str, Array]
    metadata: dict[str, Any]  # The file has it under the key `facts`.

    @property
    def steps(self) -> int:
        return int(self.metadata["steps"])

    @property
    def seconds(self) -> float:
        return float(self.metadata["seconds"])

    def under(self, prefix: str) -> dict[str, Array]:
        """The arrays named `prefix.x`, by `x`."""
        start = f"{prefix}."
        return {k.removeprefix(start): v for k, v in self.arrays.items() if k.startswith(start)}

    def layers(self, prefix: str, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Array]:
        """Like `under`, for arrays that must have exactly these names and shapes."""
        layers = self.under(prefix)
        if {name: array.shape for name, array in layers.items()} != shapes:
            raise InputError(f"the checkpoint {self.path} does not hold its config's network")
        return layers


def path_for(folder: Path, steps: int) -> Path:
    return folder / f"{steps:013}.safetensors"


def files_by_steps(folder: Path) -> dict[int, Path]:
    """The files that `path_for` has named, in order. A user's own copies beside them are not."""
    paths = sorted(folder.glob("[0-9]*.safetensors"))
    return {int(path.stem): path for path in paths if path.stem.isdecimal()}


def write_checkpoint(path: Path, arrays: Mapping[str, Array], metadata: Mapping[str, Any]) -> None:
    packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    if name := _not_finite(packed):
        raise InputError(f"{path} is not written, since {name} holds NaN or infinite numbers")
    about = {**CHECKPOINT.label, "facts": metadata, "sha256": _digest(packed, metadata)}
    with replacing(path) as draft:
        draft.write_bytes(save(packed, {"card-envs": json.dumps(about)}))


def read_checkpoint(path: Path) -> Checkpoint:
    try:
        with safe_open(path, "numpy") as file:
            about = json.loads((file.metadata() or {})["card-envs"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        version = about["format_version"]
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise _damaged(path, "it is cut short, or not one of ours") from error
    CHECKPOINT.check(version, path)
    if about.get("sha256") != _digest(arrays, about.get("facts")):
        raise _damaged(path, "its contents do not match their checksum")
    if name := _not_finite(arrays):
        raise _damaged(path, f"{name} holds NaN or infinite numbers")
    return Checkpoint(path, arrays, about["facts"])


def _not_finite(arrays: Mapping[str, Array]) -> str | None:
    return next((name for name, array in arrays.items() if not np.isfinite(array).all()), None)


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(
        f"the checkpoint {path} is damaged: {cause}. Move it away to use the one before it"
    )


def _digest(arrays: Mapping[str, Array], metadata: Any) -> str:
    digest = hashlib.sha256(json.dumps(metadata).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
