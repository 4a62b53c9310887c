"""The coverage of each kind of 95% interval, at its smallest sample and its default one.

Samples of games are drawn from a large pool of real ones, whose mean is the truth. Runs and
people's sessions are made up, around a known truth. It fails if a kind covers less than 92%.
"""

import dataclasses
import functools
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import click
import numpy as np

from card_agents import evaluate
from card_agents.evaluation.protocol import TUNING_DEALS
from card_agents.evaluation.result import Result
from card_agents.files.tables import markdown_table
from card_agents.stats import intervals
from card_agents.stats.figures import Figures
from card_agents.suite import aggregates
from card_agents.suite.references import stored_runs
from card_agents.suite.specs import MEMORY, PLAY, find_tasks
from card_envs.compiled import Array
from shared.manual import Bench, benchmark

TARGET = 0.92
Random = np.random.Generator


class Case(NamedTuple):
    kind: str
    population: str
    sample: str
    truth: Any
    draw: Callable[[Random], Any]  # The interval of a new sample, or None if it gets none.

    def __str__(self) -> str:
        return f"{self.kind}, {self.population}, {self.sample}"


def measure(case: Case, trials: int) -> tuple[int, float]:
    """How many samples got an interval, and the share of those that hold the truth."""
    random = np.random.default_rng(0)
    intervals = [case.draw(random) for _ in range(trials)]
    held = [(each[0] <= case.truth) & (case.truth <= each[1]) for each in intervals if each]
    return len(held), float(np.mean(held, axis=0).min()) if held else 1.0


def _rows(pool: Result, rows: Array) -> Result:
    names = "won", "returns", "steps", "truncated", *(() if pool.luck is None else ("luck",))
    chosen = {name: getattr(pool, name)[rows] for name in names}
    return dataclasses.replace(pool, deals=rows, **chosen)


def _of_games(kind: str, name: str, pools: list[Result], fewest: int) -> Iterator[Case]:
    """A figure of one result, or with two pools the first's lead."""

    def figures(rows: Array) -> dict[str, Any]:
        mine, *other = (_rows(pool, rows) for pool in pools)
        return mine.against(other[0]) if other else mine.summary()

    def draw(deals: int, random: Random) -> Any:
        return figures(random.integers(size, size=deals))[f"{name}_interval"]

    (size, seats), first = pools[0].won.shape, pools[0]
    who = " over ".join(f"`{pool.agent}`" for pool in pools)
    who += f" against `{first.opponents[0]}`" if first.opponents else ""
    uncapped = first.options.get("match_cap", 0) is None
    where = f"{who}, `{first.game}`" + ", no cap" * uncapped
    truth = figures(np.arange(size))[name]
    for deals in (fewest, -(-1000 // seats)):
        yield Case(kind, where, f"{deals * seats:,}", truth, functools.partial(draw, deals))


def _of_the_lab(pool: Result) -> Iterator[Case]:
    """The lab's sums, over deals that hold the event some times and else never."""
    chips, events = (pool.returns * pool.won).sum(axis=1), pool.won.sum(axis=1)
    amounts = np.array([chips, events, np.full(len(chips), pool.won.shape[1])])

    def draw(figure: str, rows: Array, deals: int, random: Random) -> Any:
        sums = intervals.Sums(("chips", "events", "games"))
        sums.add(amounts[:, random.choice(rows, deals)])
        if figure == "mean":
            return _ends(sums.mean("", "chips", "events"))
        return _ends(sums.share("", "events", "games"))

    where = f"`{pool.agent}`'s won games, `{pool.game}`"
    for figure, truth, rows, fewest in (
        ("mean", chips.sum() / events.sum(), np.flatnonzero(events), intervals.FEWEST_VALUES),
        ("rate", pool.win_rate, np.arange(len(chips)), 1),
    ):
        for deals in (fewest, 10_000):
            sample = functools.partial(draw, figure, rows, deals)
            yield Case(f"the lab's {figure} over deals", where, f"{deals:,}", truth, sample)


def _ends(figures: Figures) -> Any:
    _, low, high = figures.values()
    return None if low is None else (low, high)


def real_cases(bench: Bench) -> Iterator[Case]:
    games = bench.size(120_000, tiny=120)

    def pool(agent: str, game: str, opponents: str | None = None, **more: Any) -> Result:
        return evaluate(agent, game, games, opponents=opponents, first_deal=TUNING_DEALS, **more)

    klondike = [pool(agent, "klondike") for agent in ("heuristic", "random")]
    go_fish = [pool(agent, "go_fish", "random") for agent in ("heuristic", "random")]
    capped = [pool(agent, "FiftyTwoBluff-v0", "random") for agent in ("heuristic", "tight")]
    for each in (*klondike, go_fish[0]):
        yield from _of_games("win rate", "win_rate", [each], 1)
    for each in klondike:
        yield from _of_games("mean return", "mean_return", [each], 2)
    for each in (go_fish[0], pool("heuristic", "fan_tan", "random"), capped[0]):
        yield from _of_games("mean return", "mean_return", [each], intervals.FEWEST_VALUES)
    for agent, opponent in ("loose", "tight"), ("tight", "loose"):
        uncapped = pool(agent, "FiftyTwo-v0", opponent)
        yield from _of_games("mean return", "mean_return", [uncapped], 100)
    players = bench.size(4, tiny=2)  # AIVAT takes seconds to prepare for four.
    lucky = pool("tight", "FiftyTwoBluff-v0", "equilibrium", aivat=True, num_players=players)
    yield from _of_games("mean by AIVAT", "aivat_return", [lucky], intervals.FEWEST_VALUES)
    for pools in klondike, go_fish:
        yield from _of_games("lead in wins", "win_rate_lead", pools, 2)
    yield from _of_games("lead in return", "mean_return_lead", klondike, 2)
    yield from _of_games("lead in return", "mean_return_lead", capped, intervals.FEWEST_VALUES)
    yield from _of_the_lab(capped[0])


def _of_sessions() -> Iterator[Case]:
    def sums_of(sessions: int, random: Random) -> intervals.Sums:
        rates = random.choice([0.05, 0.55], sessions)
        early, late = random.binomial(40, [rates, rates + random.uniform(0, 0.2, sessions)])
        chips = random.normal(100 * rates, 50)
        sums = intervals.Sums(("early", "late", "chances", "chips", "games"))
        sums.add(np.array(np.broadcast_arrays(early, late, 40, chips, 100)))
        return sums

    def draw(figure: Callable[[intervals.Sums], Figures], sessions: int, random: Random) -> Any:
        return _ends(figure(sums_of(sessions, random)))

    early, late = ("early", "chances"), ("late", "chances")
    for kind, truth, figure in (
        ("rate", 0.3, lambda sums: sums.share("", *early)),
        ("change of a rate", 0.1, lambda sums: sums.difference("", late, early)),
        ("mean", 0.3, lambda sums: sums.mean("", "chips", "games")),
    ):
        for sessions in (2 if kind == "mean" else 1, 3, 6, 29):
            about = f"the lab's {kind} over sessions", "people who bluff at 5% or 55%"
            yield Case(*about, str(sessions), truth, functools.partial(draw, figure, sessions))


class _Learner:
    """Normal scores, with the mean and the spread of a reference's stored runs in each task."""

    def __init__(self, name: str, *tasks: str) -> None:
        runs = [run for run in stored_runs() if run.algorithm == name]
        scores = [
            [task.score(run.outcome) for run in runs if run.task == task.name]
            for task in find_tasks(tasks)
        ]
        self._means, self._spreads = np.mean(scores, 1), np.std(scores, 1, ddof=1)

    def scores(self, seeds: int, random: Random) -> Array:
        return random.normal(self._means, self._spreads, (seeds, len(self._means)))


def _of_seeds(truth_samples: int) -> Iterator[Case]:
    ppo, dqn = _Learner("ppo"), _Learner("dqn")
    few, one = _Learner("dqn", MEMORY), _Learner("dqn", "Golf-v0")
    steady = _Learner("fast_ppo", MEMORY)
    thresholds = np.linspace(0, 1, 11)

    def mean(seeds: int, random: Random) -> Any:
        return intervals.over_seeds(one.scores(seeds, random))

    def middle(learner: _Learner) -> Callable[[int, Random], Any]:
        return lambda seeds, random: intervals.interquartile_mean(learner.scores(seeds, random))

    def better(learner: _Learner) -> Callable[[int, Random], Any]:
        return lambda seeds, random: aggregates.probability_of_improvement(
            learner.scores(seeds, random), dqn.scores(seeds, random)
        )

    def profile(seeds: int, random: Random) -> Any:
        return aggregates.performance_profile(dqn.scores(seeds, random), thresholds)

    def interval(figure: Callable[[int, Random], Any], seeds: int, random: Random) -> Any:
        return figure(seeds, random)[1]

    for kind, population, figure in (
        ("mean over seeds", "`dqn`, one task", mean),
        ("interquartile mean", "`dqn`, one task", middle(one)),
        ("interquartile mean", "`dqn`, the memory tasks", middle(few)),
        ("interquartile mean", "`dqn`, all tasks", middle(dqn)),
        ("interquartile mean", "`ppo`, the play tasks", middle(_Learner("ppo", PLAY))),
        ("interquartile mean", "`fast_ppo`, the memory tasks", middle(steady)),
        ("probability of improvement", "`dqn` over itself", better(dqn)),
        ("probability of improvement", "`ppo` over `dqn`", better(ppo)),
        ("performance profile", "`dqn`, at its worst score", profile),
    ):
        # Samples that are this large give the truth.
        large = [figure(200, np.random.default_rng(1 + n))[0] for n in range(truth_samples)]
        truth = np.mean(large, axis=0)
        for seeds in (2, 5, 10):
            draw = functools.partial(interval, figure, seeds)
            yield Case(kind, population, str(seeds), truth, draw)


def made_up_cases(truth_samples: int = 20) -> list[Case]:
    return [*_of_sessions(), *_of_seeds(truth_samples)]


def coverage(bench: Bench) -> str:
    trials, truth_samples = bench.size((2000, 20), tiny=(1, 1))
    cells: dict[tuple[str, str], list[str]] = {}
    short = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*AIVAT's interval is the wider")  # In small samples.
        for case in (*real_cases(bench), *made_up_cases(truth_samples)):
            given, covered = measure(case, trials)
            cell = f"{covered:.1%}" + (f" of {given:,}" if given < trials else "")
            found = cells.setdefault(case[:2], [])
            found.append(f"{case.sample}: {cell if given else 'none given'}")
            if covered < TARGET:
                short.append(f"{case}: {cell}")
    if short and not bench.tiny:
        raise click.ClickException("\n".join([f"these cover less than {TARGET:.0%}:", *short]))
    rows = ([*labels, "; ".join(found)] for labels, found in cells.items())
    return markdown_table(["interval", "of", "sample size: coverage"], rows)


BLOCKS = {"coverage": coverage}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
