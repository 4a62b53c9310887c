"""`card-envs play`."""

import contextlib
import importlib
import secrets
from pathlib import Path

import click

from card_agents.agent.teams import refuse_team
from card_agents.cli.common import options_flag, options_for, read_game
from card_agents.cli.terminal.session import TerminalGame
from card_agents.evaluation.lineup import for_each_seat
from card_agents.records import Record, Recorder
from card_agents.records.format import read_subject
from card_agents.registry import agent_names, load
from card_agents.solvers.boards import read_deal
from card_agents.solvers.implied_options import implied_options
from card_agents.text.agent import saving_replies
from card_envs.errors import InputError
from card_envs.games.positions import reset_options
from card_envs.options import Whole


@click.command("play")
@click.argument("game_name", metavar="GAME")
@click.option(
    "--deal",
    metavar="N|FILE",
    help="A solitaire's numbered deal, or a file with a deal or a position.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**63 - 1),
    metavar="N",
    help="Of the shuffles.  [default: a new one; 0 with --deal]",
)
@click.option(
    "--opponent",
    "opponents",
    multiple=True,
    metavar="AGENT",
    help="At a table: one for all other seats, or one for each from your left.  "
    "[default: heuristic]",
)
@click.option("--seat", type=int, default=0, show_default=True, help="Yours, at a table.")
@click.option(
    "--hint", metavar="AGENT", help="Who gives the hints.  [default: heuristic; none with --record]"
)
@click.option(
    "--record",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Add the game to this JSON Lines file.",
)
@click.option("--subject", metavar="ID", help="With --record: who plays, in an experiment.")
@click.option(
    "--show-seed", is_flag=True, help="With --record: show the seed or the deal's number."
)
@options_flag
def command(
    game_name: str,
    deal: str | None,
    seed: int | None,
    opponents: tuple[str, ...],
    seat: int,
    hint: str | None,
    record: Path | None,
    subject: str | None,
    show_seed: bool,
    typed_options: tuple[str, ...],
) -> None:
    """Play a game in the terminal."""
    if subject is not None and record is None:
        raise InputError("--subject goes into the record, so it needs --record")
    game, given = read_game(game_name, typed_options)
    cards = None if deal is None else read_deal(deal, game)
    given |= implied_options(game_name, cards, given)
    options = game.options(**options_for([*opponents, hint], game, given))
    players = options.players
    Whole(0, players - 1).check("--seat", seat)
    if seed is None:
        seed = secrets.randbelow(10**6) if deal is None else 0
    start = Record(game.name, options.as_dict(), seed, **reset_options(game, options, cards))
    start.seed_shown = show_seed or record is None
    usual = "heuristic" if "heuristic" in agent_names(game) else "random"
    names = for_each_seat(game, players - 1, opponents or None, usual)
    if hint is not None:
        # So that a wrong name is refused before the game.
        refuse_team(load(hint, game.name, **start.options), "asked for hints")
    rivals = {
        (seat + left) % players: load(name, game.name, seed * players + left, **start.options)
        for left, name in enumerate(names, start=1)
    }
    for rival in rivals.values():
        refuse_team(rival, "an opponent in the terminal")
    if subject is not None:
        start.subject = read_subject(subject, [rival.name for rival in rivals.values()])
    session = TerminalGame(start, seat, rivals, hint or (None if record else usual))

    with contextlib.suppress(ImportError):
        importlib.import_module("readline")  # Gives input() its line editing and history.
    if record is None:
        session.run()
        return
    with Recorder(record) as recorder, saving_replies(rivals.values(), record, start.as_line()):
        try:
            session.run(on_move=lambda: recorder.save_so_far(session.record()))
        finally:
            if recorder.games:
                click.echo(f"Saved the game in {record}.")
