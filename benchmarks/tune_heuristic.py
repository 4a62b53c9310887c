"""Search for better weights for a game's `heuristic`, by an evolution strategy.

python benchmarks/tune_heuristic.py golf --rounds 30

It starts from the shipped weights. Each round plays new tuning deals, and the last comparison is
on others again.
"""

from typing import Any

import click
import numpy as np
from tqdm import trange

from card_agents import evaluate, load
from card_agents.agent.heuristic import Heuristic
from card_agents.evaluation.protocol import TUNING_DEALS
from card_agents.evaluation.result import Result
from card_agents.stats.figures import with_interval
from card_envs.compiled import Array
from shared.manual import TINY

PAIRS = 8  # Of opposite changes, in each round.


def played(shipped: Heuristic, weights: Array, games: int, first_deal: int) -> Result:
    whole = type(shipped.weights)(*weights.round().astype(int).tolist())
    changed = type("Changed", (type(shipped),), {"weights": whole})
    opponents = None if shipped.game.solitaire else "heuristic"
    about: Any = {"opponents": opponents, "first_deal": first_deal, **shipped.options.as_dict()}
    return evaluate(changed, shipped.game.name, games, **about)


@click.command(help=__doc__, params=[TINY])
@click.argument("game")
@click.option("--rounds", default=30, show_default=True)
@click.option("--games", default=2000, show_default=True, help="For each set of weights.")
@click.option("--seed", default=0, show_default=True)
def main(game: str, rounds: int, games: int, seed: int, tiny: bool) -> None:
    if tiny:
        rounds, games = 1, 8
    shipped = load("heuristic", game)
    if not isinstance(shipped, Heuristic) or not all(type(w) is int for w in shipped.weights):
        raise click.UsageError(f"the heuristic of {game} has no weights to tune")
    random, start = np.random.default_rng(seed), np.array(shipped.weights, float)
    weights, spread = start.copy(), 0.3 * np.abs(start).mean()
    for done in trange(rounds, leave=False):
        first_deal = TUNING_DEALS + done * games
        changes = random.standard_normal((PAIRS, len(start)))
        gains = np.array(
            [
                played(shipped, weights + spread * change, games, first_deal).mean_return
                - played(shipped, weights - spread * change, games, first_deal).mean_return
                for change in changes
            ]
        )
        step_size = 0.5 * spread * (1 - done / rounds)
        weights += step_size * gains @ changes / (PAIRS * np.abs(gains).mean() + 1e-12)

    unseen = 10 * games, TUNING_DEALS + rounds * games
    lead = played(shipped, weights, *unseen).against(played(shipped, start, *unseen))
    click.echo(type(shipped.weights)(*weights.round().astype(int).tolist()))
    click.echo(f"Lead over the shipped weights, in {unseen[0]:,} games:")
    click.echo(f"  games won {with_interval(lead, 'win_rate_lead', '+.2%')}")
    click.echo(f"  mean return {with_interval(lead, 'mean_return_lead', '+.4f')}")


if __name__ == "__main__":
    main()
