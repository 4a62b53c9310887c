"""How often a ranking's intervals hold the truth, and how often it finds a cycle that is none."""

import itertools

import numpy as np

from card_agents import load
from card_agents.files.tables import markdown_table
from card_agents.multiagent.ranking import rank
from card_agents.multiagent.ranking.cycles import find_cycles
from card_agents.multiagent.ranking.payoffs import Payoffs
from card_agents.multiagent.ranking.rating import rate
from card_agents.stats.nash import nash_averages
from shared.cells import share_won
from shared.manual import Bench, benchmark

DEALS = 250
EQUALS = [("GoFish-v0", "random"), ("FiftyTwoBluff-v0", "random"), ("FiftyTwo-v0", "learned")]


def by_strength(strength: np.ndarray) -> np.ndarray:
    return strength[:, None] - strength


def in_a_circle(agents: int) -> np.ndarray:
    """Three kinds of agent, each of which beats the next."""
    kinds = np.arange(agents) % 3
    return 6.0 * ((kinds - kinds[:, None] + 1) % 3 - 1)


# The true payoffs, in standard errors of one payoff.
TRUTHS = {
    "all equal": lambda agents: np.zeros((agents, agents)),
    "a ladder with steps of 1": lambda agents: by_strength(np.arange(agents) * 1.0),
    "one agent is 3 ahead": lambda agents: by_strength(3.0 * (np.arange(agents) == 0)),
    "a cycle with wins of 6": in_a_circle,
}


def simulate(truth_name: str, agents: int, tables: int) -> tuple[float, int]:
    """The share of the ratings' intervals that hold the truth, and the tables with a cycle."""
    random, truth = np.random.default_rng(0), TRUTHS[truth_name](agents) / DEALS**0.5
    true_ratings, held, with_cycle = nash_averages(truth)[0], [], 0
    for _ in range(tables):
        # Half of the variance is an agent's own luck with a deal, which all its pairs share.
        luck = random.normal(0, 0.5, (agents, DEALS, 1))
        leads = {
            (a, b): truth[a, b]
            + luck[a]
            - luck[b]
            + (random.exponential(1, (DEALS, 1)) - 1) / 2**0.5
            for a, b in itertools.combinations(range(agents), 2)
        }
        payoffs = Payoffs.of(leads, agents)
        low, high = rate(payoffs)[1].T
        held.append((low <= true_ratings) & (true_ratings <= high))
        with_cycle += bool(find_cycles(payoffs.means * payoffs.beats))
    return float(np.mean(held)), with_cycle


def simulated(bench: Bench) -> str:
    rows, tables = [], bench.size(200, tiny=2)
    for name, agents in itertools.product(TRUTHS, bench.size([3, 12], tiny=[3])):
        held, with_cycle = bench.kept(simulate, name, agents, tables)
        rows.append([name, str(agents), f"{held:.1%}", share_won(with_cycle, tables, ".1%")])
    heading = ["the truth", "agents", "ratings' intervals that hold it", "tables with a cycle"]
    return markdown_table(heading, rows)


def rank_equals(game: str, agent: str, tables: int, games: int) -> list[int]:
    """How many tables show a win, and how many show a cycle."""
    with_win = with_cycle = 0
    for table in range(tables):
        equals = [load(agent, game, seed=4 * table + number) for number in range(4)]
        found = rank(equals, game, games, first_deal=1 + table * games)
        with_win += any(map(any, found.payoffs["beats"]))
        with_cycle += bool(found.cycles)
    return [with_win, with_cycle]


def equals(bench: Bench) -> str:
    rows, tables, games = [], bench.size(100, tiny=1), bench.size(480, tiny=8)
    for game, agent in bench.size(EQUALS, tiny=EQUALS[:1]):
        counts = bench.kept(rank_equals, game, agent, tables, games)
        rows.append([f"`{game}`", f"`{agent}`", *(share_won(n, tables, ".0%") for n in counts)])
    heading = ["game", "agent", "tables with a false win", "tables with a false cycle"]
    return markdown_table(heading, rows)


BLOCKS = {"simulated": simulated, "equals": equals}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
