"""Whether the deals that `find_deals` calls easy are also easy for a player who cannot see all.

python benchmarks/difficulty.py
"""

import numpy as np

from card_agents import load
from card_agents.solvers import find_deals
from card_agents.stats.intervals import share_interval
from card_envs import make_batch
from card_envs.games import OUR_GAMES

DEALS = 900


def wins(game: str, deals: list[int]) -> int:
    batch, agent = make_batch(game, len(deals), autoreset=False), load("heuristic", game)
    batch.reset(0, deals)
    won = np.zeros(len(deals), bool)
    while not batch.finished.all():
        won |= batch.step(agent.act(batch)).won
    return int(won.sum())


def cell(won: int, games: int) -> str:
    low, high = share_interval(won, games)
    return f"{won / games:.0%} ({100 * low:.0f} to {high:.0%})"


if __name__ == "__main__":
    print("| `heuristic` wins | easiest third | middle | hardest |\n" + "| --- " * 4 + "|")
    for game in (each for each in OUR_GAMES if each.solitaire):
        thirds = np.array_split(find_deals(game.name, DEALS), 3)
        cells = [cell(wins(game.name, third.tolist()), len(third)) for third in thirds]
        print(f"| {game.title} | {' | '.join(cells)} |", flush=True)
