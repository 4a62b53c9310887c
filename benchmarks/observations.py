"""Rollout speed with the `raw` observation, beside that with `features`.

python benchmarks/observations.py
"""

from card_agents.cli import speed
from card_envs.games import OUR_GAMES

KINDS, NUM_ENVS, SECONDS = ("features", "raw"), 1024, 3

if __name__ == "__main__":
    print("| game | values in `features` | in `raw` | speed of `raw` |\n" + "| --- " * 4 + "|")
    for game in OUR_GAMES:
        bursts = {kind: speed.batch_burst(game, NUM_ENVS, observation=kind) for kind in KINDS}
        rates = speed.steps_a_second(bursts, SECONDS)
        sizes = [game.observation_layout(game.options(observation=kind)).size for kind in KINDS]
        ratio = rates["raw"] / rates["features"]
        print(f"| {game.title} | {sizes[0]} | {sizes[1]} | {ratio:.2f}× |", flush=True)
