"""Which tables a ranking plays, and where their results are kept."""

import dataclasses
import hashlib
import itertools
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import card_envs
from card_agents.evaluation.protocol import Evaluation
from card_agents.evaluation.result import Result
from card_agents.jobs.allowance import Allowance
from card_agents.jobs.running import Place, complete, still_to_do
from card_agents.multiagent.ranking.entrants import Entrant
from card_agents.multiagent.ranking.pair_job import PairJob
from card_envs.compiled import Array
from card_envs.games import Game
from card_envs.options import Options

_KIND = "rankings"


class Seating(NamedTuple):
    """Two entrants by their numbers. One takes a seat, and the other takes all other seats."""

    alone: int
    others: int


Schedule = dict[Seating, list[PairJob]]  # Each seating's jobs, in the order of their deals.


@dataclasses.dataclass(frozen=True)
class Tournament:
    entrants: Sequence[Entrant]
    game: Game
    options: Options
    seed: int
    loop_guard: bool | None
    place: Place
    progress: bool
    folder: Path  # For the games of named agents.
    scratch: Path  # For those of a user's objects, which a later call could not recognize.

    def seatings(self, slow: bool) -> list[Seating]:
        """Those with a slow agent, or those without."""
        numbers = sorted(range(len(self.entrants)), key=self._key)
        # With two players, the other way round would be the same games.
        pairs = itertools.combinations if self.options.players == 2 else itertools.permutations
        every = (Seating(*pair) for pair in pairs(numbers, 2))
        return [each for each in every if any(self.entrants[n].slow for n in each) == slow]

    def evaluation(self, agent: object, opponent: object, parts: list[range]) -> Evaluation:
        opponents = (opponent,) * (self.options.players - 1)
        about = self.game.name, self.options.as_dict(), self.seed
        return Evaluation(agent, opponents, *about, parts, loop_guard=self.loop_guard)

    def schedule(
        self, seatings: Iterable[Seating], parts: list[range], allowance: Allowance | None = None
    ) -> Schedule:
        setting = self.game.name, self.options.as_dict(), self.seed, self.loop_guard
        home = _folder_name([self.game.name], [card_envs.__version__, *setting])
        schedule: Schedule = {}
        for seating in seatings:
            alone, others = (self.entrants[number] for number in seating)
            packed_runs, code = alone.packed_run | others.packed_run, alone.code | others.code
            keys = [self._key(number) for number in seating]
            pair = _folder_name([name for _, name in keys], [*keys, allowance is not None])
            schedule[seating] = [
                PairJob(
                    f"{home}/{pair}/deals-{deals[0]}-{deals[-1]}",
                    self.evaluation(alone.given, others.given, [deals]),
                    packed_runs,
                    code,
                    allowance=allowance,
                )
                for deals in parts
            ]
        return schedule

    def folder_for(self, seating: Seating) -> Path:
        return self.folder if all(self.entrants[n].is_named for n in seating) else self.scratch

    def unfinished(self, schedule: Schedule) -> set[str]:
        """The names of the jobs that have no result yet, or a stale one."""
        by_folder = self._by_folder(schedule).items()
        return {job.name for out, jobs in by_folder for job in still_to_do(_KIND, jobs, out)}

    def play(self, schedule: Schedule, allowance: Allowance | None = None) -> dict[Seating, Array]:
        """Each seating's leads [deals, seats], up to the first deal that was left unplayed."""
        results: dict[str, Result] = {}
        for out, jobs in self._by_folder(schedule).items():
            place = self.place if out == self.folder else Place(serial=True)
            results |= complete(_KIND, jobs, out, place, allowance, self.progress)
        none, leads = np.zeros((0, self.options.players)), {}
        for seating, jobs in schedule.items():
            finished = itertools.takewhile(results.__contains__, (job.name for job in jobs))
            leads[seating] = np.vstack([none, *(results[name].returns for name in finished)])
        return leads

    def _by_folder(self, schedule: Schedule) -> dict[Path, list[PairJob]]:
        """The first deals of all seatings come first, so that a stop leaves a whole table."""
        by_folder: dict[Path, list[PairJob]] = {}
        for jobs in zip(*schedule.values(), strict=True):
            for seating, job in zip(schedule, jobs, strict=True):
                by_folder.setdefault(self.folder_for(seating), []).append(job)
        return by_folder

    def _key(self, number: int) -> tuple[str, str]:
        """For a named agent it is the same in any list, so adding an agent changes no other."""
        given = self.entrants[number].given
        if not self.entrants[number].is_named:
            return f"object {number:03}", self.entrants[number].names[0]
        return "name" if isinstance(given, str) else "path", str(given)


def _folder_name(words: Sequence[str], settings: object) -> str:
    """The words are for a reader, and a digest of the settings keeps it apart from any other."""
    plain = "-vs-".join(re.sub("[^A-Za-z0-9]+", "_", word)[-24:] for word in words)
    return f"{plain}-{hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:12]}"
