"""The formats of the files that card-envs writes, each with its version."""

from pathlib import Path
from typing import Any, NamedTuple

from card_envs.errors import InputError
from card_envs.options import Whole, read_typed_value

_VERSION = Whole(1, 10**9)


class Format(NamedTuple):
    """A kind of file. Any change but a new key raises `version`, and older files still open."""

    name: str
    version: int
    key: str = "format_version"

    @property
    def label(self) -> dict[str, Any]:
        """What a file of this format says of itself."""
        return {self.key: self.version}

    def check(self, version: Any, path: Path | None = None) -> None:
        """Refuse a file that a later release wrote."""
        version = _VERSION.check(self.key, read_typed_value(_VERSION, version))
        if version > self.version:
            which = f"the {self.name} {path}" if path else f"this {self.name}"
            raise InputError(
                f"{which} has {self.key} {version}, and this card-envs reads up to "
                f"{self.version}: upgrade card-envs"
            )


CONFIG = Format("config", 1)
CHECKPOINT = Format("checkpoint", 1)
CURVE = Format("learning curve", 1)
RESULT = Format("result", 1)
SWEEP = Format("sweep's file", 1)
SUITE = Format("suite's result", 2)  # In version 1 a run had no curve, and could overspend.
TASK_LIST = Format("list of tasks", 1)
RESPONSE = Format("best response's result", 1)
RANKING = Format("ranking", 1)
COLLUSION = Format("collusion report", 1)
GRADES = Format("list of grades", 1)
REPLIES = Format("list of replies", 1)
DATA_SET = Format("data set", 1)
# In version 1 any short draw was aggressive. Up to 2, `exact` was also said of an agent's stand-in.
BLUFF_LOG = Format("log", 3)
BLUFF_REPORT = Format("report", 3)
# These two were released under another key.
GAME_RECORD = Format("saved game", 1, key="version")
VERDICTS = Format("list of verdicts", 1, key="version")
