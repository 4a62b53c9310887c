"""What each of our agents wins in each game. The searches take about an hour of one core."""

import functools
import time
from collections.abc import Iterable
from typing import Any

from card_agents.evaluation import report
from card_agents.evaluation.protocol import TUNING_DEALS, evaluate
from card_agents.files.tables import markdown_table
from card_agents.stats.figures import with_interval
from card_envs.games import find_preset
from shared.manual import Bench, Measure, benchmark, with_hardware

Figures = dict[str, Any]
SOLITAIRE_AGENTS = "random", "heuristic", "learned", "search", "oracle"
TABLE_AGENTS = SOLITAIRE_AGENTS[:-1]
# Each block's game, and how many games are played by a quick agent and by `search`.
LADDERS = {
    "klondike": ("KlondikeNoRepeat-v0", 100_000, 2000),
    "klondike-one-pass": ("KlondikeDrawOneOnePassNoRepeat-v0", 100_000, 1000),
    "klondike-unlimited": ("KlondikeUnlimitedNoRepeat-v0", 100_000, 1000),
    "freecell": ("FreeCellSupermoveNoRepeat-v0", 10_000, 10_000),
    "golf": ("Golf-v0", 100_000, 10_000),
    "la-belle-lucie": ("LaBelleLucie-v0", 100_000, 40_000),
    "go-fish": ("GoFish-v0", 100_000, 4000),
    "fan-tan": ("FanTan-v0", 100_000, 4000),
    "fifty-two": ("FiftyTwoBluff-v0", 100_000, 4000),
}
ORACLE_GAMES, CROSS_PLAY_GAMES = 2000, 20_000
VEGAS_LADDERS, DOLLARS_A_CARD = ("klondike", "klondike-one-pass"), 5
# The agents and opponents that do not meet in a game's ladder.
CROSS_PLAY = ("random", "learned"), ("heuristic", "learned"), ("learned", "random")


def played(agent: str, game: str, games: int, opponent: str | None) -> Figures:
    start = time.process_time()
    result = evaluate(agent, game, games, opponents=opponent, progress=True)
    seconds = time.process_time() - start
    return report.summary(result) | {"seconds_a_game": seconds / games}


def measured(bench: Bench, agent: str, game: str, games: int, opponent: str | None) -> Figures:
    player = agent
    if not bench.tiny:
        evaluate(agent, game, 8, opponents=opponent, first_deal=TUNING_DEALS)  # Compiles.
    else:
        games = 80 if opponent else 15  # Enough to fill every cell.
        if agent.startswith(("search", "oracle")):
            player = f"{agent.partition(',')[0]},nodes=20"
    figures: Figures = bench.kept(played, player, game, games, opponent)
    return figures | {"agent": agent}


def _cells(figures: Figures) -> list[str]:
    won = with_interval(figures, "win_rate", ".2%")
    shown = [f"`{figures['agent']}`", f"{figures['games']:,}", won]
    if figures["opponents"]:
        shown += [f"`{figures['opponents'][0]}`", with_interval(figures, "mean_return", "+.3f")]
    else:
        shown += [f"{figures['winnable_won']:.1%}", f"{figures['mean_return']:.3f}"]
    milliseconds = 1000 * figures["seconds_a_game"]
    steps = f"{figures['mean_steps']:.0f}", f"{figures['truncated_share']:.1%}"
    return [*shown, *steps, f"{milliseconds:,.{2 if milliseconds < 10 else 0}f}"]


def is_solitaire(game: str) -> bool:
    return find_preset(game)[0].solitaire


def table_of(game: str, results: Iterable[Figures]) -> str:
    middle = "of winnable" if is_solitaire(game) else "against"
    heading = (
        f"`{game}`",
        "games",
        "won",
        middle,
        "mean return",
        "steps",
        "truncated",
        "ms per game",
    )
    return with_hardware(markdown_table(heading, map(_cells, results)))


def rung(bench: Bench, name: str, agent: str) -> Figures:
    game, quick_games, search_games = LADDERS[name]
    games = {"search": search_games, "oracle": ORACLE_GAMES}.get(agent, quick_games)
    opponent = "random" if agent == "heuristic" else "heuristic"
    return measured(bench, agent, game, games, None if is_solitaire(game) else opponent)


def ladder(name: str, bench: Bench) -> str:
    game = LADDERS[name][0]
    agents = SOLITAIRE_AGENTS if is_solitaire(game) else TABLE_AGENTS
    return table_of(game, [rung(bench, name, agent) for agent in agents])


def _dollars(figures: Figures) -> str:
    """The mean return is the share of the 52 cards that came home."""
    shares = figures["mean_return"], *figures["mean_return_interval"]
    mean, low, high = (52 * DOLLARS_A_CARD * share for share in shares)
    return f"${mean:.2f} ({low:.2f} to {high:.2f})"


def vegas(bench: Bench) -> str:
    rows = [
        [f"`{agent}`", *(_dollars(rung(bench, name, agent)) for name in VEGAS_LADDERS)]
        for agent in SOLITAIRE_AGENTS
    ]
    games = (f"`{LADDERS[name][0]}`" for name in VEGAS_LADDERS)
    return markdown_table(["back from $52", *games], rows)


def cross_play(bench: Bench) -> str:
    rows = []
    for game in (game for game, *_ in LADDERS.values() if not is_solitaire(game)):
        for agent, opponent in CROSS_PLAY:
            figures = measured(bench, agent, game, CROSS_PLAY_GAMES, opponent)
            names = (f"`{name}`" for name in (game, agent, opponent))
            returns = with_interval(figures, "mean_return", "+.3f")
            rows.append([*names, f"{figures['games']:,}", returns])
    return markdown_table(["game", "agent", "against", "games", "mean return"], rows)


BLOCKS: dict[str, Measure] = {name: functools.partial(ladder, name) for name in LADDERS}
BLOCKS |= {"vegas": vegas, "cross-play": cross_play}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
