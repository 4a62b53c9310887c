"""What OpenSpiel's NFSP and IS-MCTS win in the manual's example, against random play."""

import runpy

import card_agents
import card_envs
from card_agents.files.tables import markdown_table
from card_agents.learning.with_torch import torch_on_the_cpu
from card_agents.stats.figures import with_interval
from shared.manual import ROOT, Bench, benchmark

EXAMPLE, SEED = ROOT / "docs" / "examples" / "open_spiel_algorithms.py", 0


def algorithms(bench: Bench) -> str:
    example = runpy.run_path(str(EXAMPLE))
    name, options = example["GAME"], example["OPTIONS"]
    game = card_envs.make_open_spiel(name, **options)

    def row(label: str, agent: object, games: int) -> list[str]:
        games = bench.size(games, tiny=40)
        figures = card_agents.evaluate(agent, name, games, opponents="random", **options).summary()
        return [label, f"{games:,}", with_interval(figures, "mean_return", ".2f")]

    episodes, simulations = bench.size((20_000, 100), tiny=(10, 3))
    with torch_on_the_cpu(1):
        nfsp = example["average_policy"](example["train_nfsp"](game, episodes, SEED)[0])
        search = example["InformationSetSearch"](game, simulations, SEED)
        rows = [
            row("`random`", "random", 10_000),
            row(f"NFSP's average policy, after {episodes:,} games of self-play", nfsp, 10_000),
            row(f"IS-MCTS, with {simulations} simulations", search, 1000),
        ]
    return markdown_table(["agent", "games", "mean return"], rows)


BLOCKS = {"algorithms": algorithms}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
