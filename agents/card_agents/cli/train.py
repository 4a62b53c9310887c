"""`card-envs train`."""

import os
import shlex
import subprocess
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from card_agents.cli.common import json_flag, options_flag, print_json, print_tables, read_options
from card_agents.evaluation.protocol import evaluate
from card_agents.evaluation.report import unusual_settings, why_no_interval
from card_agents.files.reading import read_toml
from card_agents.files.tables import with_column
from card_agents.files.writing import new_numbered_folder
from card_agents.learning.opponents import named_code
from card_agents.learning.training import train, trainer_for
from card_agents.runs.config import BUDGETS, Config, is_file_name, load_config
from card_agents.runs.methods import TRAINABLE, read_method_name
from card_agents.runs.run import CONFIG_FILE, Run
from card_agents.runs.settings import SELF, SelfPlay
from card_agents.stats.figures import with_interval
from card_envs.errors import InputError

RUNS = Path("runs")
method_flag = click.option(
    "--method",
    type=read_method_name,
    metavar="|".join(TRAINABLE.words),
    help="The training method.  [default: the config's]",
)


@click.command()
@click.argument("source", metavar="GAME|FILE.toml")
@method_flag
@click.option("--minutes", type=float, help="Train for this many minutes.")
@click.option("--steps", type=int, help="Train for this many steps. A seed then gives one result.")
@click.option("--seed", type=int, help="The seed of the run.  [default: the config's]")
@click.option(
    "--out", type=Path, metavar="FOLDER", help="The run's folder.  [default: a new one under runs/]"
)
@click.option("--resume", is_flag=True, help="Go on with the run in --out, or the game's latest.")
@click.option("--start-from", metavar="RUN[@STEPS]", help="Start with the weights of this run.")
@click.option(
    "--opponent",
    "opponents",
    multiple=True,
    metavar="AGENT",
    help="Train against this agent. Repeat it for several. The name self is the learner.",
)
@click.option(
    "--opponent-weight",
    "weights",
    type=float,
    multiple=True,
    help="How often an opponent plays. Give one for each opponent, in their order.",
)
@click.option(
    "--policy",
    type=click.Choice(["cards", "mlp"]),
    help="The network that ppo trains.  [default: the config's]",
)
@click.option("--games", "eval_games", type=int, help="How many games measure the trained agent.")
@options_flag
@json_flag
def command(
    source: str,
    out: Path | None,
    resume: bool,
    opponents: Sequence[str],
    weights: Sequence[float],
    policy: str | None,
    typed_options: Sequence[str],
    as_json: bool,
    **flags: Any,
) -> None:
    """Train an agent, and then compare it with random play.

    Give a game's name, an environment id, the name of a packaged config, or a config file.
    """
    config = load_config(source)
    changes = {name: value for name, value in flags.items() if value is not None}
    changes["options"] = read_options(config.game, typed_options)
    started = None
    if resume:
        out = out or _latest_run(config, flags["method"])
        started = Run(out).config
        config = _as_started(source, config, started)
    config = config.replace(**changes)
    if opponents or weights:
        config = _with_opponents(config, opponents, weights, started)
    if policy:
        if "network" not in config.tables:
            raise InputError(f"--policy is for the method 'ppo', not {config.method!r}")
        config = config.replace(network={"policy": policy})
    with warnings.catch_warnings(action="ignore"):  # `train` gives them.
        trainer_for(config, out if resume else None)  # It may refuse, before a folder is made.
    folder = out or new_numbered_folder(RUNS, f"{config.game.name}-")
    if config.method_row.model_free:
        _warn_of_hard_options(config)
    click.echo(f"The run's folder is {folder}", err=True)
    saved = threading.Event()
    try:
        run = train(config, folder, resume=resume, progress=True, on_checkpoint=saved.set)
    except KeyboardInterrupt:
        again = ["card-envs", "train", config.game.name, "--out", str(folder), "--resume"]
        if named_code(config):
            again += [word for name in config.opponents for word in ("--opponent", name)]
        click.echo(f"Stopped. To go on from the last checkpoint: {_as_typed(again)}", err=True)
        raise
    if not saved.is_set():
        click.echo("This run was already finished. To train on, give a larger budget.", err=True)
    report = _report(run)
    if as_json:
        print_json(report)
    else:
        _print_report(report)


def _as_typed(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _latest_run(config: Config, method: str | None) -> Path:
    started = RUNS.glob(f"{config.game.name}-*/{CONFIG_FILE}")
    for path in sorted(started, key=lambda path: path.stat().st_mtime, reverse=True):
        if not method or Run(path.parent).config.method == method:
            return path.parent
    wanted = config.game.name + (f" by the method {method!r}" if method else "")
    raise InputError(f"{RUNS}/ holds no run of {wanted} to resume: give --out")


def _as_started(source: str, asked: Config, started: Config) -> Config:
    """The config to resume with. `train` then takes each change, or refuses it by name.

    A game's name stands for the run's own config. Any other source keeps the run's own budget,
    seed, threads, games and start, but for those that a user's file states.
    """
    if not is_file_name(source) and source == started.game.name:
        return started
    kept = {"seed", "threads", "eval_games", "start_from"}
    kept = kept - read_toml(Path(source)).keys() if is_file_name(source) else {*kept, *BUDGETS}
    return asked.replace(**{k: value for k, value in started.as_dict().items() if k in kept})


def _with_opponents(
    config: Config, names: Sequence[str], weights: Sequence[float], started: Config | None
) -> Config:
    """These opponents and no others. A resumed run keeps the weights and the pool that it has."""
    if config.game.solitaire:
        raise InputError(f"{config.game.title} has one player, so it takes no opponents")
    if (table := config.opponents_table) is None:
        raise InputError(f"the method {config.method!r} takes no opponents")
    before = started.tables.get(table) if started else None
    keys: dict[str, Any] = {"opponent_weights": weights or getattr(before, "opponent_weights", ())}
    if names:
        keys["opponents"] = names
        if isinstance(before, SelfPlay):
            keys["pool_size"] = before.pool_size
        elif isinstance(config.tables[table], SelfPlay) and SELF not in names:
            keys["pool_size"] = 0
    return config.replace(**{table: keys})


def _warn_of_hard_options(config: Config) -> None:
    options = config.options.as_dict()
    if options.get("no_repeat") is False:
        click.echo("Learners tend to loop without -o no_repeat=true.", err=True)
    if "ppo" in config.tables and options.get("match_cap", 1) is None:
        click.echo("Without -o match_cap=N a few huge pots drown all other rewards.", err=True)


def _report(run: Run) -> dict[str, Any]:
    config, latest = run.config, run.latest()
    report = {"run": str(run.folder), "steps": latest.steps, "seconds": latest.seconds}
    if config.eval_games:
        about = config.game.name, config.eval_games
        trained = evaluate(run.folder, *about, progress=True)
        random = evaluate("random", *about, progress=True, **config.options.as_dict())
        report |= trained.summary() | {"random": random.summary()}
    return report


def _print_report(report: dict[str, Any]) -> None:
    click.echo(
        f"{report['run']} has trained {report['steps']:,} steps in {report['seconds']:.0f} s"
    )
    if "random" not in report:
        return
    against = ", against random players" if report["opponents"] else ""
    click.echo(f"{report['games']:,} games on held-out deals{against}, with 95% intervals:")
    rows = [["agent", "won", "", "mean return", ""]]
    for name, result in (("trained", report), ("random", report["random"])):
        row = [name]
        for figure, form in (("win_rate", ".2%"), ("mean_return", ".3f")):
            value, _, spread = with_interval(result, figure, form).partition(" ")
            row += [value, spread]
        rows.append(row)
    print_tables(with_column(rows, "options", [unusual_settings(report)] * 2))
    click.echo(why_no_interval([report, report["random"]]), nl=False)
