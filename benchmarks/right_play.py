"""Equilibrium play in Fifty-Two: exploitability, the time to solve, and what AIVAT saves.

Exploitability and solving each take about five minutes of one core.
"""

import time
from typing import Any

from card_agents import evaluate
from card_agents.bluffing import exploitability
from card_agents.bluffing.options import settle_options
from card_agents.bluffing.right_play.exploitability import EXACT, LOWER_BOUND
from card_agents.files.tables import markdown_table
from card_agents.games.fifty_two.theory.model import Model
from card_agents.games.fifty_two.theory.solving import solve
from card_agents.stats.figures import with_interval
from shared.manual import Bench, benchmark, with_hardware

BOOK, PRESET = "FiftyTwo-v0", "FiftyTwoBluff-v0"
TABLES = [(PRESET, players) for players in (2, 3, 4)] + [(BOOK, players) for players in range(2, 7)]
MATCHES = [
    (PRESET, "equilibrium", "equilibrium"),
    (PRESET, "equilibrium", "bluffer"),
    (PRESET, "learned", "equilibrium"),
    (PRESET, "bluffer", "tight"),
    (PRESET, "equilibrium", "random"),
    (PRESET, "equilibrium", "heuristic"),
    (BOOK, "equilibrium", "tight"),
]


def exploited(agent: str, game: str, players: int, hands: int) -> dict[str, Any]:
    rows = exploitability(agent, game, response_hands=hands, aivat=True, num_players=players)
    return {row["kind"]: row for row in rows}


def exploitabilities(bench: Bench) -> str:
    """Real games are played only at the tables of two."""
    every = [("equilibrium", *table) for table in TABLES] + [
        ("learned", PRESET, 2),
        ("learned", BOOK, 2),
    ]
    rows = []
    for agent, game, players in bench.size(every, tiny=[("equilibrium", BOOK, 3)]):
        found = bench.kept(exploited, agent, game, players, 600_000 if players == 2 else 0)
        exact = f"{found[EXACT]['chips_a_game']:z.4f}" if EXACT in found else ""
        real = ["", ""]
        if bound := found.get(LOWER_BOUND):
            real = [with_interval(bound, "chips_a_game", "z.3f"), f"{bound['games']:,}"]
        rows.append([f"`{agent}`", f"`{game}`", str(players), exact, *real])
    columns = "exact, in the model", "lower bound, with real cards", "its games"
    return markdown_table(["agent", "game", "players", *columns], rows)


def solved(game: str, players: int) -> dict[str, float]:
    start = time.process_time()
    stages, _ = solve(model := Model(settle_options(game, {"num_players": players})))
    seconds = time.process_time() - start
    return {"seconds": seconds, "sequences": len(model.tree.owners), "stages": len(stages.pots)}


def solving(bench: Bench) -> str:
    if not bench.tiny:
        solved(BOOK, 2)  # Compiles, and makes the buckets.
    rows = []
    for game, players in bench.size(sorted(TABLES), tiny=[(BOOK, 2)]):
        found = bench.kept(solved, game, players)
        counts = (f"{found[name]:,}" for name in ("sequences", "stages"))
        rows.append([f"`{game}`", str(players), *counts, f"{found['seconds']:.1f}"])
    heading = "game", "players", "sequences", "stages", "seconds"
    return with_hardware(markdown_table(heading, rows))


def matched(game: str, agent: str, opponent: str, games: int, options: Any) -> dict[str, Any]:
    return evaluate(agent, game, games, opponents=opponent, aivat=True, **options).summary()


def aivat(bench: Bench) -> str:
    rows, figures = [], ("mean_return", "aivat_return")
    for match in bench.size(MATCHES, tiny=MATCHES[:1]):
        found = bench.kept(
            matched, *match, *bench.size((12_000, {}), tiny=(40, {"num_players": 2}))
        )
        plain, narrow = (found[f"{name}_interval"][1] - found[name] for name in figures)
        means = (with_interval(found, name, "+.2f") for name in figures)
        rows.append([*(f"`{name}`" for name in match), *means, f"{(plain / narrow) ** 2:.0f}×"])
    heading = "game", "agent", "against", "mean return", "by AIVAT", "fewer games"
    return markdown_table(heading, rows)


BLOCKS = {"exploitability": exploitabilities, "solving": solving, "aivat": aivat}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
