"""The runs that a job's agents play by. They travel with the job to a worker's disk."""

import dataclasses
import hashlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from card_agents.jobs.storage import NETWORK_OF, Files, write_files
from card_agents.registry import AgentName, parse_name
from card_agents.runs.run import files_to_play
from card_envs.games import Game


class _PackedRun(NamedTuple):
    name: AgentName
    files: Files
    digest: str


@dataclasses.dataclass(frozen=True)
class PackedRuns:
    runs: Mapping[str, _PackedRun]  # By the agent's name, as the user gave it.

    @classmethod
    def pack(cls, agents: Sequence[Any], game: Game) -> "PackedRuns":
        runs = {}
        for agent in agents:
            if folder := (name := parse_name(agent, game)).run:
                files = files_to_play(folder)
                runs[agent] = _PackedRun(name, files, digest_of(files))
        return cls(runs)

    def __or__(self, other: "PackedRuns") -> "PackedRuns":
        return PackedRuns({**self.runs, **other.runs})

    def describe(self) -> dict[str, str]:
        return {
            NETWORK_OF + run.name.settings.get("run", str(agent)): run.digest
            for agent, run in self.runs.items()
        }

    @contextmanager
    def unpacked(self) -> Iterator[dict[Any, str]]:
        """For each agent's name, the name of its copy on this machine."""
        with tempfile.TemporaryDirectory() as scratch:
            copies = {}
            for number, (agent, run) in enumerate(self.runs.items()):
                write_files(folder := Path(scratch, str(number)), run.files)
                copies[agent] = run.name.with_run_at(str(folder))
            yield copies


def digest_of(files: Files) -> str:
    return hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
