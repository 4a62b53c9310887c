"""Klondike under the rules of the public record, with every game saved and replayed.

It takes about twenty minutes of one core. With --out, the saved games are kept.
"""

from pathlib import Path

from card_agents.evaluation.protocol import plan
from card_agents.files.tables import markdown_table
from card_agents.files.writing import replacing
from card_agents.records import Recorder, read_records
from card_agents.records.replay import Replay
from shared.cells import share_won
from shared.manual import Bench, benchmark

GAME = "KlondikeOpenNoRepeat-v0"
RECORD, RECORD_MARGIN = 0.4758, 0.008  # github.com/vuonghy2442/lonelybot, of 15,024 games.
FIRST_DEAL = 6_000_001  # No other figure, and no tuning, has used these deals.


def saved_games(bench: Bench, number: int) -> Path:
    agent, games = bench.size(("search", 200), tiny=("search,nodes=20", 2))
    first_deal = FIRST_DEAL + games * number
    if not (path := bench.folder / f"{first_deal}.jsonl").exists():
        with replacing(path) as draft, Recorder(draft) as recorder:
            plan(agent, GAME, games, first_deal=first_deal).run(recorder)
    return path


def record(bench: Bench) -> str:
    paths = [saved_games(bench, number) for number in range(bench.size(25, tiny=2))]
    games = (game for path in paths for game in read_records(path).games)
    wins = [bool(Replay(game).finish()["winners"]) for game in games]
    row = ["`search`", f"{len(wins):,}", share_won(sum(wins), len(wins), ".2%")]
    return markdown_table(["on unused deals", "games", "won"], [row])


BLOCKS = {"record": record}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
