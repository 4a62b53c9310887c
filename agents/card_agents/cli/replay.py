"""`card-envs replay`."""

from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from card_agents.cli.common import json_flag, print_json
from card_agents.cli.outputs import check_apart, write_unused
from card_agents.files.writing import write_text
from card_agents.games import support_for
from card_agents.grading.graders import EQUILIBRIUM, has_equilibrium
from card_agents.grading.saved_games import grade_games
from card_agents.records import Record, read_records
from card_agents.records.format import SavedGames
from card_agents.records.page import MOST_GAMES, MOST_PICTURES, build_page, games_that_fit
from card_agents.records.replay import Replay
from card_agents.stats.intervals import Rows
from card_envs.errors import InputError
from card_envs.games import find_game
from card_envs.scene import counted

_MOVES_TO_SEARCH = 300


@click.command("replay")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page to write. [default: a new file beside FILE]",
)
@click.option(
    "--first",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help=f"Start the page at the file's Nth game. It holds up to {MOST_GAMES}.",
)
@click.option(
    "--grades/--no-grades",
    default=None,
    help="Mark the mistakes in all games of the page, or in none.  [default: where it is quick]",
)
@json_flag
def command(file: Path, out: Path | None, first: int, grades: bool | None, as_json: bool) -> None:
    """Check saved games against the rules, and write a page that steps through them."""
    if out is not None:
        check_apart([out], "FILE", file)
        if out.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"the page needs a file of its own that ends in .html, not {out}")
    saved = read_records(file)
    shown = _choose(file, saved, first)
    results = _check(file, saved)
    numbered = [*enumerate(shown, start=first)]
    to_grade = _quick_to_grade(numbered) if grades is None else numbered * grades
    graded: dict[int, Rows] = {number: [] for number, _ in to_grade}
    for row in grade_games(file, to_grade, progress=True):
        graded[row["line"]].append(row)
    page = build_page(file.name, tqdm(shown, unit="game", leave=False, delay=1), first, graded)
    if out is None:
        out = _write_beside(page, file.with_suffix(".html"))
    else:
        write_text(out, page)

    total, last = len(saved.games), first + len(shown) - 1
    if saved.cut_off_line:
        click.echo(
            f"{file} is cut off in line {saved.cut_off_line}: that game is left out", err=True
        )
    if as_json:
        about = {"games": total, "cut_off_line": saved.cut_off_line, "page": str(out)}
        print_json({**about, "on_page": [first, last], "results": results})
        return
    moves = counted(sum(result["moves"] for result in results), "move")
    click.echo(f"Checked {counted(total, 'game')} with {moves}: all legal.")
    part = f" It holds games {first} to {last}; --first chooses others." * (len(shown) < total)
    if grades is None and len(graded) < len(shown):
        click.echo(f"Mistakes are marked in {counted(len(graded), 'game')}; --grades marks all.")
    click.echo(f"Open {out} in a browser.{part}")


def _quick_to_grade(games: list[tuple[int, Record]]) -> list[tuple[int, Record]]:
    """Those whose equilibrium is at hand, and the first of those that need a search."""
    chosen, searched = [], 0
    for number, record in games:
        options = (game := find_game(record.game)).options(**record.options)
        if has_equilibrium(game, options):
            is_quick = EQUILIBRIUM not in support_for(game).slow_to_load(options)
        else:
            is_quick, searched = searched < _MOVES_TO_SEARCH, searched + len(record.moves)
        if is_quick:
            chosen.append((number, record))
    return chosen


def _write_beside(page: str, usual: Path) -> Path:
    """Under the usual name if it is free or holds this very page, and else under a new one."""
    if usual.is_file() and usual.read_bytes() == page.encode():
        return usual
    return write_unused(usual, lambda path: write_text(path, page))


def _choose(file: Path, saved: SavedGames, first: int) -> list[Record]:
    if not saved.games:
        cause = f": it is cut off in line {saved.cut_off_line}" if saved.cut_off_line else ""
        raise InputError(f"{file} holds no whole game{cause}")
    if first > len(saved.games):
        raise InputError(
            f"--first is {first}, but {file} holds {counted(len(saved.games), 'game')}"
        )
    games = saved.games[first - 1 :]
    if not (fitting := games_that_fit(games)):
        raise InputError(
            f"{file}, line {saved.lines[first - 1]}: {len(games[0].moves):,} moves are too many "
            f"for a page, which holds {MOST_PICTURES:,} pictures, one for each move and view"
        )
    return games[:fitting]


def _check(file: Path, saved: SavedGames) -> list[dict[str, Any]]:
    results = []
    with tqdm(saved.games, unit="game", leave=False, delay=1) as games:
        for record, line in zip(games, saved.lines, strict=True):
            try:
                outcome = Replay(record).finish()
            except InputError as error:
                raise InputError(f"{file}, line {line}: {error}") from error
            results.append({"game": record.game, "moves": len(record.moves), **outcome})
    return results
