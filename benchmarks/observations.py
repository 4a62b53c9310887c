"""Rollout speed with the `raw` observation, beside that with `features`."""

from card_agents.cli import speed
from card_agents.files.tables import markdown_table
from card_envs.games import OUR_GAMES
from shared.manual import Bench, benchmark, with_hardware

KINDS = "features", "raw"


def observations(bench: Bench) -> str:
    (num_envs, seconds), rows = bench.size((1024, 3), tiny=(16, 0.001)), []
    for game in OUR_GAMES:
        bursts = {kind: speed.batch_burst(game, num_envs, observation=kind) for kind in KINDS}
        rates = speed.steps_a_second(bursts, seconds)
        sizes = [game.observation_layout(game.options(observation=kind)).size for kind in KINDS]
        rows.append([game.title, *map(str, sizes), f"{rates['raw'] / rates['features']:.2f}×"])
    heading = "game", "values in `features`", "in `raw`", "speed of `raw`"
    return with_hardware(markdown_table(heading, rows))


BLOCKS = {"observations": observations}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
