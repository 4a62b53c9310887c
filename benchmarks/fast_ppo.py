"""The method fast_ppo beside MaskablePPO: its speed, what it learns in a given time, its memory.

It takes about 70 minutes of one core. `speed` wants two idle cores.
"""

from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import card_agents
from card_agents.bluffing import exploitability
from card_agents.evaluation.result import Result
from card_agents.files.tables import markdown_table
from card_agents.learning import Config, load_config
from card_agents.learning.training import trainer_for
from card_agents.learning.with_torch import torch_on_the_cpu
from card_agents.stats.figures import with_interval
from card_envs.games import GAMES, OUR_GAMES, Game
from shared.manual import Bench, benchmark, with_hardware
from shared.training import config_for, trained

SECONDS, TINY_SECONDS = 180, 0.06
FIRST_DEAL = 1_000_001  # No setting was tried on the deals from here on.
SHORTER = (2.25, 4.5, 9, 18, 36, 72)
TURNS, WARM_UP = 15, 4  # Updates of each trainer.
FOR_AN_EQUILIBRIUM = {
    "width": 64,
    "batch_size": 4096,
    "learning_rate": 0.005,
    "gae_lambda": 0.97,
    "entropy": 0.1,
    "final_entropy": 0.002,
}
ENDS = "", "_low", "_high"
Figures = dict[str, Any]


def games_of(bench: Bench) -> list[Game]:
    return bench.size(list(OUR_GAMES), tiny=[GAMES["golf"]])


class Timed:
    """A trainer whose updates are timed."""

    def __init__(self, config: Config) -> None:
        self._trainer, self._steps = trainer_for(config)(config), 0
        self._trainer.compile()

    def rate(self, counts_forced: bool) -> float:
        start = perf_counter()
        update = self._trainer.update(self._steps, 0.5)
        self._steps += update.steps
        made = (
            update.steps if counts_forced else update.details.get("train/decisions", update.steps)
        )
        return made / (perf_counter() - start)


def speed_row(bench: Bench, game: Game) -> list[str]:
    """The trainers take turns. Both count a forced move only if MaskablePPO is asked for it."""
    baseline = config_for(bench, game.name)
    ours = baseline.replace(method="fast_ppo", steps=bench.size(30_000_000, tiny=1000))
    trainers = [Timed(each) for each in (baseline, ours, ours.replace(threads=2))]
    counts_forced = not baseline.tables["ppo"].skip_forced
    with torch_on_the_cpu(1):
        turns = range(bench.size(WARM_UP + TURNS, tiny=1))
        rates = [[each.rate(counts_forced) for each in trainers] for _ in turns][-TURNS:]
    slow, quick = (median(turn[place] for turn in rates) for place in range(2))
    gain, by_threads = (median(turn[at + 1] / turn[at] for turn in rates) for at in range(2))
    return [game.title, f"{slow:,.0f}", f"{quick:,.0f}", f"{gain:.1f}×", f"{by_threads:.2f}×"]


def speed(bench: Bench) -> str:
    heading = "steps per second", "MaskablePPO", "`fast_ppo`", "ratio", "two threads"
    rows = [speed_row(bench, game) for game in games_of(bench)]
    return with_hardware(markdown_table(heading, rows))


def played(
    bench: Bench, agent: Any, config: Config, games: int, rival: str = "heuristic"
) -> Result:
    opponents = None if config.game.solitaire else rival
    about = config.game.name, bench.size(games, tiny=80)
    options = config.options.as_dict()
    return card_agents.evaluate(
        agent, *about, opponents=opponents, first_deal=FIRST_DEAL, **options
    )


def trained_for(bench: Bench, game: Game, method: str, seconds: float) -> Path:
    """Each budget has a run of its own, since the learning rate falls over the budget."""
    minutes = bench.size(seconds, tiny=TINY_SECONDS) / 60
    config = config_for(bench, game.name, method=method, minutes=minutes)
    return trained(bench, f"{game.name}-{method}-{seconds}", config).folder


def race(bench: Bench, game: Game) -> Figures:
    games, usual = 20_000 if game.name == "freecell" else 100_000, config_for(bench, game.name)

    def after(method: str, seconds: float) -> Result:
        return played(bench, trained_for(bench, game, method, seconds), usual, games)

    baseline, ours = after("ppo", SECONDS).summary(), after("fast_ppo", SECONDS)
    heuristic = played(bench, "heuristic", usual, games)
    found = {"ppo": baseline, "fast_ppo": ours.summary(), "heuristic": heuristic.summary()}
    found["lead"] = ours.against(heuristic)
    for seconds in bench.size(SHORTER, tiny=SHORTER[:1]):
        early = after("fast_ppo", seconds).summary()
        if early["mean_return_interval"][0] > baseline["mean_return"]:
            return found | {"seconds": seconds, "early": early}
    return found


def races(bench: Bench) -> dict[Game, Figures]:
    def raced(name: str) -> Figures:
        return race(bench, GAMES[name])

    return {game: bench.kept(raced, game.name) for game in games_of(bench)}


def mean_return(figures: Figures) -> str:
    return with_interval(figures, "mean_return", ".3f")


def three_minutes(bench: Bench) -> str:
    heading = "game", "games", "MaskablePPO", "`fast_ppo`", "`heuristic`", "lead over `heuristic`"
    rows = (
        [
            game.title,
            f"{found['ppo']['games']:,}",
            *(mean_return(found[name]) for name in ("ppo", "fast_ppo")),
            f"{found['heuristic']['mean_return']:.3f}",
            with_interval(found["lead"], "mean_return_lead", "+.3f"),
        ]
        for game, found in races(bench).items()
    )
    return with_hardware(markdown_table(heading, rows))


def catching_up(bench: Bench) -> str:
    rows = []
    for game, found in races(bench).items():
        cells = [f"more than {SHORTER[-1]}", "", ""]
        if seconds := found.get("seconds"):
            cells = [f"{seconds:g}", f"1/{SECONDS / seconds:g}", mean_return(found["early"])]
        rows.append([game.title, f"{found['ppo']['mean_return']:.3f}", *cells])
    heading = "game", "the return to reach", "seconds", "share of three minutes", "mean return"
    return with_hardware(markdown_table(heading, rows))


def rivals(bench: Bench) -> str:
    """The race's runs in Fifty-Two, against a stronger opponent too."""
    game, rows = GAMES["fifty_two"], []
    usual, names = config_for(bench, game.name), ("heuristic", "learned")
    for method, seconds in (("ppo", SECONDS), ("fast_ppo", SECONDS // 10), ("fast_ppo", SECONDS)):
        run = trained_for(bench, game, method, seconds)
        found = [played(bench, run, usual, 100_000, name).summary() for name in names]
        rows.append(
            [f"`{method}`", str(seconds), f"{found[0]['games']:,}", *map(mean_return, found)]
        )
    heading = "method", "seconds", "games", *(f"against `{name}`" for name in names)
    return markdown_table(heading, rows)


def fifty_two(bench: Bench) -> str:
    """The least exploitable settings that we know, measured as `learned` is in right_play.py."""
    minutes, options = bench.size((12, {}), tiny=(0.001, {"num_players": 2, "max_hands": 1}))
    config = load_config("FiftyTwoBluff-v0", method="fast_ppo", minutes=minutes, options=options)
    run = trained(bench, "fifty_two-long", config.replace(fast_ppo=FOR_AN_EQUILIBRIUM))
    hands, agent = bench.size(600_000, tiny=1000), card_agents.load(run.folder, "fifty_two")
    found = exploitability(agent, response_hands=hands, aivat=not bench.tiny)[-1]
    bound = "{:.3f} ({:.3f} to {:.3f})".format(*(found[f"chips_a_game{end}"] for end in ENDS))
    row = [f"{minutes:g}", f"{run.latest().steps / 1e6:.0f}", bound, f"{found['games']:,}"]
    heading = "minutes", "million steps", "lower bound, with real cards", "its games"
    return with_hardware(markdown_table(heading, [row]))


BLOCKS = {
    "speed": speed,
    "three-minutes": three_minutes,
    "catching-up": catching_up,
    "rivals": rivals,
    "fifty-two": fifty_two,
}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
