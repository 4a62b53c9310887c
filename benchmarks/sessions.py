"""What `adaptive` and `equilibrium` win in sessions of Fifty-Two, from tables of other agents."""

from typing import Any

from card_agents.evaluation.protocol import evaluate
from card_agents.files.tables import markdown_table
from shared.cells import estimate
from shared.manual import Bench, benchmark

GAME = "FiftyTwoSession-v0"
# With `speed=0` it reads no record, which shows how much of its lead comes from adapting.
AGENTS = "adaptive", "equilibrium", "adaptive,speed=0"
TABLES = (
    ["bluffer,rate=0.8"],
    ["tight"],
    ["bluffer,rate=0.5"],
    ["bluffer,rate=0.2"],
    ["never_bluff"],
    ["loose"],
    ["heuristic"],
    ["tight", "bluffer,rate=0.8", "loose"],
    ["equilibrium", "tight", "bluffer,rate=0.8"],
    ["equilibrium"],
)


def _cell(figures: dict[str, Any], name: str, games: int) -> str:
    mean, low, high = (total / games for total in (figures[name], *figures[f"{name}_interval"]))
    return estimate(mean, (low, high), "+.2f")


def row(bench: Bench, opponents: list[str]) -> list[str]:
    sessions = bench.size(1000, tiny=80)
    options: Any = bench.size({}, tiny={"session_games": 2})
    results = {
        agent: evaluate(agent, GAME, sessions, opponents=opponents, **options) for agent in AGENTS
    }
    games = results["adaptive"].options["session_games"]
    means = (_cell(results[agent].summary(), "mean_return", games) for agent in AGENTS[:2])
    leads = (
        _cell(results["adaptive"].against(results[other]), "mean_return_lead", games)
        for other in AGENTS[1:]
    )
    return [", ".join(f"`{name}`" for name in opponents), *means, *leads]


def winnings(bench: Bench) -> str:
    rows = (row(bench, opponents) for opponents in bench.size(TABLES, tiny=TABLES[:1]))
    heading = "table", "`adaptive`", "`equilibrium`", "paired lead", "lead over `speed=0`"
    return markdown_table(heading, rows)


BLOCKS = {"winnings": winnings}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
