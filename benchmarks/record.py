"""Honest Klondike under the rules of the public record, with every game saved and replayed.

python benchmarks/record.py --out runs/record

It takes about twenty minutes of one core. Started again, it goes on where it stopped.
"""

import time
from pathlib import Path

import click

from card_agents.evaluation.protocol import TUNING_DEALS, evaluate, plan
from card_agents.files.writing import replacing
from card_agents.records import Recorder, read_records
from card_agents.records.replay import Replay
from card_agents.stats.intervals import share_interval

GAME = "KlondikeOpenNoRepeat-v0"
RECORD, RECORD_MARGIN = 0.4758, 0.008  # github.com/vuonghy2442/lonelybot, of 15,024 games.
FIRST_DEAL = 6_000_001  # No other figure, and no tuning, has used these deals.
GAMES_A_FILE = 200


def played(out: Path, first_deal: int) -> Path:
    path = out / f"{first_deal}.jsonl"
    if not path.exists():
        start = time.process_time()
        with replacing(path) as draft, Recorder(draft) as recorder:
            plan("search", GAME, GAMES_A_FILE, first_deal=first_deal).run(recorder)
            path.with_suffix(".seconds").write_text(str(time.process_time() - start))
    return path


@click.command(help=__doc__)
@click.option("--out", type=Path, default="runs/record", show_default=True)
@click.option("--files", default=25, show_default=True, help=f"Of {GAMES_A_FILE} games each.")
def main(out: Path, files: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    evaluate("search", GAME, 8, first_deal=TUNING_DEALS)  # Compiles.
    paths = [played(out, FIRST_DEAL + GAMES_A_FILE * number) for number in range(files)]
    records = (record for path in paths for record in read_records(path).games)
    wins = [bool(Replay(record).finish()["winners"]) for record in records]
    low, high = share_interval(sum(wins), len(wins))
    seconds = sum(float(path.with_suffix(".seconds").read_text()) for path in paths)
    click.echo(f"{len(wins):,} games replayed, which took {seconds / len(wins):.2f} s each to play")
    click.echo(f"{sum(wins) / len(wins):.2%} won ({low:.2%} to {high:.2%})")
    is_above = low > RECORD + RECORD_MARGIN
    click.echo(f"That is {'' if is_above else 'not '}wholly above {RECORD + RECORD_MARGIN:.2%}")


if __name__ == "__main__":
    main()
