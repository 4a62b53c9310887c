"""Tasks as data: the suite's own in tasks.toml, and a user's in a file like it.

Any change to our tasks, or to how a run is scored, is a new `VERSION`.
"""

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from card_agents.agent.hiding import places_of
from card_agents.evaluation.protocol import TUNING_DEALS
from card_agents.files.formats import TASK_LIST
from card_agents.files.reading import read_toml
from card_agents.runs.settings import AGENT, AGENTS, PARTS, Name
from card_envs.compiled import Array
from card_envs.errors import InputError, InputTypeError
from card_envs.games import Game, find_preset
from card_envs.options import Kind, Number, OneOf, Options, Whole, read_typed_value, unknown

VERSION = 2
TRACKS = PLAY, MEMORY, SELF_PLAY = "play", "memory", "self_play"
STEPS = 5_000_000
SPLITS = TEST, TUNE = "test", "tune"
# The test deals lie far from the numbers that a curriculum is likely to list.
FIRST_DEALS = {TEST: 500_000_001, TUNE: TUNING_DEALS}
DEALS_OF_A_SPLIT = 10**6
MOST_TASKS = 100

_OURS = Path(__file__).with_name("tasks.toml")
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")  # It names a folder too.
# The groups of tasks, and the columns that stand beside the tasks' in matrix.csv.
_TAKEN = *TRACKS, "all", "algorithm", "seed", "steps", "split", "suite_version"
_RETURN = Number(-(10**12), 10**12)
_KINDS: dict[str, Kind] = {
    "game": Name("a game's name or an environment id"),
    "track": OneOf(*TRACKS),
    "opponents": AGENTS,
    "hide": PARTS,
    "games": Whole(1, DEALS_OF_A_SPLIT // 2),
    "exploit_steps": Whole(1, 10**9),
    "twin": Name("the name of another task"),
}


class TaskSpec(NamedTuple):
    name: str
    game: str
    options: Mapping[str, Any] = {}
    track: str = PLAY
    opponents: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    games: int = 10_000
    exploit_steps: int = 1_000_000
    twin: str | None = None  # The task that shows what this one must remember.
    # The returns that score 0 and 1, or the agents that give them. None has them searched for.
    zero: float | str | None = None
    one: float | str | None = None

    @property
    def definition(self) -> Game:
        return find_preset(self.game)[0]

    @property
    def id(self) -> str:
        """The id that was named, or else the game's own."""
        ids = self.definition.ids
        named = (each for each in ids if self.game in (each, each.partition("/")[2]))
        return next(named, next(iter(ids)))

    @property
    def settled(self) -> Options:
        """All the options of its game."""
        definition, preset = find_preset(self.game)
        return definition.options(**preset | dict(self.options))

    @property
    def hidden_places(self) -> Array:
        return places_of(self.hide, self.definition.observation_layout(self.settled))

    def score(self, outcome: float) -> float:
        assert isinstance(self.zero, float) and isinstance(self.one, float)
        return (outcome - self.zero) / (self.one - self.zero)


@functools.cache
def our_tasks() -> list[TaskSpec]:
    return read_tasks(_OURS)


def read_tasks(source: Path | Mapping[str, Any]) -> list[TaskSpec]:
    """The tasks of a TOML file, or of a dict with the same tables."""
    if isinstance(source, Path):
        tables = read_toml(source)
        try:
            return read_tasks(tables)
        except InputError as error:
            raise type(error)(f"{source}: {error}") from None
    tables = dict(source)
    TASK_LIST.check(tables.pop(TASK_LIST.key, TASK_LIST.version))
    if not 1 <= len(tables) <= MOST_TASKS:
        raise InputError(
            f"give 1 to {MOST_TASKS} tasks, each as a table that starts with [ITS_NAME]"
        )
    if len({str(name).lower() for name in tables}) < len(tables):
        raise InputError("two tasks have the same name, but for its capital letters")
    tasks = []
    for name, table in tables.items():
        try:
            tasks.append(_read_task(name, table))
            if (twin := tasks[-1].twin) and twin not in tables:
                raise unknown("twin", twin, tables)
        except InputError as error:
            raise type(error)(f"the task {name!r:.70}: {error}") from None
    return tasks


def _read_task(name: Any, table: Any) -> TaskSpec:
    if not isinstance(table, Mapping):
        raise InputTypeError("a task is a table, which starts with its name in square brackets")
    if not isinstance(name, str) or not _NAME.fullmatch(name) or name in _TAKEN:
        raise InputError(
            f"a name has up to 60 of A-Z, a-z, 0-9, - and _, and is none of {', '.join(_TAKEN)}"
        )
    for key in table:
        if key not in TaskSpec._fields[1:]:
            raise unknown("key", key, TaskSpec._fields[1:])
    if "game" not in table:
        raise InputError("the key 'game' is missing")
    values = {
        key: kind.check(key, read_typed_value(kind, table[key]))
        for key, kind in _KINDS.items()
        if key in table
    }
    values |= {key: _read_anchor(key, table[key]) for key in ("zero", "one") if key in table}
    options = _read_options(values["game"], table.get("options", {}))
    return _checked(TaskSpec(name, options=options, **values))


def _read_anchor(key: str, value: Any) -> float | str:
    if isinstance(number := read_typed_value(_RETURN, value), str):
        return AGENT.check(key, number)
    return float(_RETURN.check(key, number))


def _read_options(game: str, given: Any) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InputTypeError(f"options must be a table, such as {{ draw = 1 }}, not {given!r:.60}")
    definition, preset = find_preset(game)
    settled = definition.options_class.read(preset | dict(given)).as_dict()
    return {name: settled[name] for name in given}


def _checked(task: TaskSpec) -> TaskSpec:
    game = task.definition
    if game.solitaire and (task.opponents or task.track == SELF_PLAY):
        raise InputError(f"{game.title} has one player, so it has no opponents and no self-play")
    if not game.solitaire and not task.opponents:
        raise InputError('a table game needs opponents, as in opponents = ["random"]')
    if task.hidden_places.size and task.track == SELF_PLAY:
        raise InputError("a task of self-play cannot hide any part")
    if isinstance(task.zero, float) and isinstance(task.one, float) and task.one <= task.zero:
        raise InputError(f"one must be above zero, and is {task.one:g} against {task.zero:g}")
    return task


def find_tasks(names: Sequence[str], among: Sequence[TaskSpec] | None = None) -> list[TaskSpec]:
    """The tasks that these names and tracks stand for, in their own order. No names mean all."""
    tasks = among or our_tasks()
    wanted = [str(name).removeprefix("card_envs/") for name in names]
    known = [*(task.name for task in tasks), *dict.fromkeys(task.track for task in tasks)]
    for name in wanted:
        if name not in known:
            raise unknown("task", name, known)
    return [task for task in tasks if not wanted or {task.name, task.track} & set(wanted)]
