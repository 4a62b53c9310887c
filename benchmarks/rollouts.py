"""Rollout speed by game, interface, batch size and threads, beside OpenSpiel and PettingZoo.

It wants two idle cores.
"""

from pathlib import Path

from matplotlib.figure import Figure

from card_agents.cli import speed
from card_agents.files.tables import markdown_table
from card_envs.games import GAMES, OUR_GAMES, Game
from shared.bursts import filling_burst, leduc_burst, open_spiel_burst, vector_burst
from shared.manual import Bench, benchmark, with_hardware
from shared.plotting import save

SIZES, USUAL_SIZE, THREADED_SIZES = (1, 16, 128, 1024, 8192), 1024, (8192, 32_768)
Rates = dict[str, float]


def peer_of(game: Game) -> str:
    return "solitaire" if game.solitaire else "go_fish"


def measure(name: str, seconds: float, most_games: int) -> Rates:
    """A game and its peers take turns, so that each ratio is from one stretch of time."""
    game = GAMES[name]

    def batch(size: int, threads: int = 1, copy: bool = True) -> speed.Burst:
        return speed.batch_burst(game, min(size, most_games), threads, copy=copy)

    bursts = {"peer": open_spiel_burst(peer_of(game))}
    for size in SIZES:
        bursts |= {f"batch {size}": batch(size), f"reused {size}": batch(size, copy=False)}
    for size in THREADED_SIZES:
        bursts |= {f"one thread {size}": batch(size), f"two threads {size}": batch(size, 2)}
    bursts |= {"fill": filling_burst(game, USUAL_SIZE), "single": speed.single_burst(game)}
    if not game.solitaire:
        bursts["leduc"] = leduc_burst()
    else:
        bursts["vector"] = vector_burst(game, USUAL_SIZE)
        if "no_repeat" in game.options_class.kinds():
            bursts["no_repeat"] = vector_burst(game, USUAL_SIZE, no_repeat=True)
    return speed.steps_a_second(bursts, seconds)


def measured(bench: Bench) -> dict[Game, Rates]:
    games = bench.size(OUR_GAMES, tiny=(GAMES["klondike"], GAMES["go_fish"]))
    effort = bench.size((2, max(THREADED_SIZES)), tiny=(0.001, 16))
    return {game: bench.kept(measure, game.name, *effort) for game in games}


def interface_row(game: Game, rates: Rates) -> list[str]:
    def cell(key: str, against: str = "peer") -> str:
        if key not in rates:
            return ""
        ratio = rates[key] / rates[against]
        return f"{rates[key] / 1e6:.3g} ({ratio:,.{0 if ratio >= 100 else 1}f}×)"

    gains = (rates[f"two threads {n}"] / rates[f"one thread {n}"] for n in THREADED_SIZES)
    return [
        game.title,
        f"{rates['peer'] / 1e6:.3g}",
        cell(f"batch {USUAL_SIZE}"),
        cell("vector"),
        cell("no_repeat"),
        cell("single", "peer" if game.solitaire else "leduc"),
        ", ".join(f"{gain:.2f}×" for gain in gains),
        cell("fill"),
    ]


def plot(found: dict[Game, Rates], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    for axes, solitaire in zip(figure.subplots(1, 2, sharey=True), (True, False), strict=True):
        games = [game for game in found if game.solitaire == solitaire]
        for game in games:
            axes.loglog(SIZES, [found[game][f"batch {n}"] for n in SIZES], "o-", label=game.title)
        peer = sum(found[game]["peer"] for game in games) / len(games)
        axes.axhline(peer, color="grey", ls="--", label=f"OpenSpiel {peer_of(games[0])}")
        axes.legend(frameon=False, loc="center right", bbox_to_anchor=(1, 0.5))
        axes.set(xlabel="games in the batch")
        axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES])
    figure.axes[0].set_ylabel("steps per second, one core")
    save(figure, path)


def interfaces(bench: Bench) -> str:
    found = measured(bench)
    plot(found, bench.picture("speed.svg"))
    ours = "`make_batch`", "`gym.make_vec`", "with `no_repeat`", "one environment", "two threads"
    heading = "million steps per second", "OpenSpiel", *ours, "only filling"
    return with_hardware(markdown_table(heading, (interface_row(*each) for each in found.items())))


def copying(bench: Bench) -> str:
    rows = (
        [game.title, *(f"{rates[f'batch {n}'] / rates[f'reused {n}']:.0%}" for n in SIZES)]
        for game, rates in measured(bench).items()
    )
    heading = "games in the batch", *(f"{size:,}" for size in SIZES)
    return with_hardware(markdown_table(heading, rows))


BLOCKS = {"interfaces": interfaces, "copying": copying}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
