"""Equilibrium play in Fifty-Two: exploitability, the time to solve, and what AIVAT saves.

Exploitability takes about an hour of one core, and solving about five minutes.
"""

import time
from typing import Any

from card_agents import evaluate
from card_agents.bluffing import exploitability
from card_agents.bluffing.options import settle_options
from card_agents.files.tables import markdown_table
from card_agents.games.fifty_two.theory.model import Model
from card_agents.games.fifty_two.theory.solving import solve
from card_agents.stats.figures import with_interval
from shared.manual import Bench, benchmark, with_hardware

BOOK, PRESET = "FiftyTwo-v0", "FiftyTwoBluff-v0"
RULES_OF_THUMB = ("never_bluff", "bluffer", "tight", "loose", "adaptive")
NEARLY_RIGHT = "equilibrium", "learned"  # Their small figures need AIVAT.
EVERY_AGENT = (*NEARLY_RIGHT, "search", "heuristic", *RULES_OF_THUMB, "random")
# By game and number of players.
EXPLOITED: dict[tuple[str, int], tuple[str, ...]] = {
    (PRESET, 4): EVERY_AGENT,
    (BOOK, 6): EVERY_AGENT,
    (PRESET, 2): NEARLY_RIGHT,
    (BOOK, 2): NEARLY_RIGHT,
    (PRESET, 3): ("equilibrium",),
    **{(BOOK, players): ("equilibrium",) for players in (3, 4, 5)},
}
RESPONSE_HANDS = {"equilibrium": 2_000_000, "learned": 600_000, "search": 6000}
USUAL_RESPONSE_HANDS = 100_000
MATCHES = [
    (PRESET, "equilibrium", "equilibrium"),
    (PRESET, "equilibrium", "bluffer"),
    (PRESET, "learned", "equilibrium"),
    (PRESET, "bluffer", "tight"),
    (PRESET, "equilibrium", "random"),
    (PRESET, "equilibrium", "heuristic"),
    (BOOK, "equilibrium", "tight"),
]


def antes(value: float) -> str:
    if abs(value) >= 1e5:
        return f"{value / 1e6:.1f} million"
    return f"{value:z,.{4 if abs(value) < 0.01 else 2}f}"


def exploited(agent: str, game: str, players: int, hands: int) -> dict[str, Any]:
    about: Any = {"response_hands": hands, "aivat": agent in NEARLY_RIGHT, "num_players": players}
    *exact, bound = exploitability(agent, game, **about)
    return bound | {"exact": exact[0]["chips_a_game"] if exact else None}


def bound_cell(found: dict[str, Any]) -> str:
    """A mean that a few games may decide says nothing, so it is left out."""
    figures = [found[f"chips_a_game{end}"] for end in ("", "_low", "_high")]
    if None in figures:
        return f"none; median {found['chips_a_game_median']:z,.2f}"
    shown = (f"{each:z.3f}" if abs(figures[0]) < 1 else antes(each) for each in figures)
    return "{} ({} to {})".format(*shown)


def exploitabilities(bench: Bench) -> str:
    rows = []
    for game, players in bench.size([*EXPLOITED], tiny=[(BOOK, 3)]):
        for agent in EXPLOITED[game, players]:
            hands = bench.size(RESPONSE_HANDS.get(agent, USUAL_RESPONSE_HANDS), tiny=1000)
            found = bench.kept(exploited, agent, game, players, hands)
            exact = "" if found["exact"] is None else antes(found["exact"])
            figures = exact, bound_cell(found), f"{found['games']:,}"
            rows.append([f"`{game}`", str(players), f"`{agent}`", *figures])
    columns = "exact, in the model", "lower bound, with real cards", "its games"
    return markdown_table(["game", "players", "agent", *columns], rows)


def solved(game: str, players: int) -> dict[str, float]:
    start = time.process_time()
    stages, _ = solve(model := Model(settle_options(game, {"num_players": players})))
    seconds = time.process_time() - start
    return {"seconds": seconds, "sequences": len(model.tree.owners), "stages": len(stages.pots)}


def solving(bench: Bench) -> str:
    if not bench.tiny:
        solved(BOOK, 2)  # Compiles, and makes the buckets.
    rows = []
    for game, players in bench.size(sorted(EXPLOITED), tiny=[(BOOK, 2)]):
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
