"""How long each shipped network was trained. It reads their files, and trains nothing."""

from pathlib import Path

from card_agents import games
from card_agents.files.tables import markdown_table
from card_agents.runs.checkpoint import read_checkpoint
from card_agents.runs.config import Config
from card_envs.games import OUR_GAMES
from shared.manual import Bench, benchmark


def networks(_: Bench) -> str:
    rows = []
    for game in OUR_GAMES:
        for path in sorted((Path(games.__file__).parent / game.name).glob("*.safetensors")):
            checkpoint = read_checkpoint(path)
            method = Config.of(checkpoint.metadata["config"]).method
            amounts = f"{checkpoint.steps / 1e6:.0f}", f"{checkpoint.seconds / 60:.0f}"
            rows.append([game.title, f"`{path.stem}`", f"`{method}`", *amounts])
    return markdown_table(["game", "config", "method", "million steps", "minutes"], rows)


BLOCKS = {"networks": networks}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
