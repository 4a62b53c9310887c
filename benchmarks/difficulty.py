"""Whether the deals that `find_deals` calls easy are also easy for a player who cannot see all."""

import numpy as np

from card_agents import load
from card_agents.files.tables import markdown_table
from card_agents.solvers import find_deals
from card_envs import make_batch
from card_envs.games import GAMES, OUR_GAMES
from shared.cells import share_won
from shared.manual import Bench, benchmark


def wins(game: str, deals: list[int]) -> int:
    batch, agent = make_batch(game, len(deals), autoreset=False), load("heuristic", game)
    batch.reset(0, deals)
    won = np.zeros(len(deals), bool)
    while not batch.finished.all():
        won |= batch.step(agent.act(batch)).won
    return int(won.sum())


def difficulty(bench: Bench) -> str:
    rows = []
    for game in bench.size([each for each in OUR_GAMES if each.solitaire], tiny=[GAMES["golf"]]):
        thirds = np.array_split(find_deals(game.name, bench.size(900, tiny=9)), 3)
        cells = [share_won(wins(game.name, each.tolist()), len(each), ".0%") for each in thirds]
        rows.append([game.title, *cells])
    return markdown_table(["`heuristic` wins", "easiest third", "middle", "hardest"], rows)


BLOCKS = {"difficulty": difficulty}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
