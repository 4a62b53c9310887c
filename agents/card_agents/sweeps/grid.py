"""From a config and lists of values to the runs of a sweep."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from card_agents.evaluation.protocol import plan
from card_agents.jobs.grids import folder_name, label_of, read_values
from card_agents.jobs.packed_runs import PackedRuns
from card_agents.jobs.user_code import UserCode
from card_agents.learning import Config
from card_agents.learning.copies import missing_copies
from card_agents.learning.opponents import named_code
from card_agents.sweeps.jobs import TrainingJob
from card_envs.errors import InputError
from card_envs.options import unknown

MOST_RUNS = 10_000
_FIXED = ("format_version", "game", "method", "minutes", "seed", "eval_games")


class GridPoint(NamedTuple):
    """One combination of the grid's values, with a job for each seed."""

    values: dict[str, Any]
    jobs: list[TrainingJob]

    @property
    def label(self) -> str:
        return label_of(self.values)


def read_grid(config: Config, typed: Sequence[str]) -> dict[str, list[str]]:
    """The values of each `KEY=A,B,C`, by the key's full name. A key may leave out its table."""
    keys = [key for key in {"steps": 0, "start_from": 0} | config.flat() if key not in _FIXED]
    grid: dict[str, list[str]] = {}
    for text in typed:
        name = text.partition("=")[0].strip()
        found = [name] if name in keys else [key for key in keys if key.endswith(f".{name}")]
        if len(found) != 1:
            raise unknown("grid key", name, found or keys)
        grid.setdefault(found[0], []).extend(read_values(text, "--grid"))
    return grid


def expand(
    base: Config,
    grid: Mapping[str, Sequence[str]],
    seeds: int,
    opponents: Sequence[str],
    first_deal: int,
) -> list[GridPoint]:
    """Every combination with every seed. All are checked before any is run."""
    if (runs := seeds * math.prod(map(len, grid.values()))) > MOST_RUNS:
        raise InputError(f"the sweep has {runs:,} runs, past the limit of {MOST_RUNS:,}")
    settings: dict[str, GridPoint] = {}
    packed_runs = PackedRuns.pack(opponents, base.game)
    code = UserCode.of(opponents, base.game)
    for typed in itertools.product(*grid.values()):
        config = base.replace(**dict(zip(grid, typed, strict=True)))
        with code.watched():
            _check(config, opponents, first_deal)
        values, jobs = {key: config.flat()[key] for key in grid}, []
        if (folder := folder_name(values)) in settings:
            raise InputError(f"the grid holds {label_of(values)} twice")
        shared = tuple(opponents), first_deal, packed_runs, code, missing_copies(config)
        for seed in range(base.seed, base.seed + seeds):
            name, own = f"runs/{folder}/seed-{seed}", config.replace(seed=seed)
            jobs.append(TrainingJob(name, own, *shared))
        settings[folder] = GridPoint(values, jobs)
    return list(settings.values())


def _check(config: Config, opponents: Sequence[str], first_deal: int) -> None:
    if config.steps is None:
        raise InputError(
            "a sweep counts steps, so that every machine gives one result: give --steps"
        )
    if not config.eval_games:
        raise InputError("a sweep evaluates each run: give --games above 0")
    if code := named_code(config):
        raise InputError(
            f"a sweep cannot train against code, such as {code[0]}, since it could not tell when "
            "that code changes: train each run with card-envs train"
        )
    about: Any = {"opponents": list(opponents) or None, **config.options.as_dict()}
    plan("random", config.game.name, config.eval_games, first_deal=first_deal, **about)
