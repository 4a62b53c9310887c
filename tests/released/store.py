"""Writes a small file of each format, and what this release reads from it.

    python -m tests.released.store tests/released/version_2

Run it when a release brings a new format. A folder that exists is never written again: its files
stand for those that users hold. version_1 was written by card-envs 0.1.0, at commit b4090b2.
"""

import contextlib
import gzip
import io
import json
import os
import pickle
import shutil
import sys
import zipfile
from pathlib import Path

import gymnasium
import pettingzoo
from sb3_contrib import MaskablePPO

import card_agents
import card_envs
from card_agents.cli import main as card_envs_command
from card_agents.datasets import make_dataset
from card_agents.learning import load_config, train
from card_agents.learning.policy import CardPolicy
from tests.released.readings import PLAY, reading

# As a user writes one, so that its defaults are held too.
CONFIG = """\
format_version = 1
game = "go_fish"
steps = 256
eval_games = 40

[network]
width = 2
value_width = 2

[ppo]
num_envs = 8
batch_size = 64
checkpoint_steps = 128
"""
TINY_PPO = {
    "network": {"width": 4, "value_width": 2},
    "ppo": {"num_envs": 8, "n_steps": 8, "batch_size": 32, "learning_rate": 0.01},
}
RUNS = {
    "golf": ("golf", {"steps": 1280, **TINY_PPO}),
    "golf_mlp": ("golf", {"steps": 1280, **TINY_PPO, "network.policy": "mlp", "network.width": 2}),
    "go_fish": (
        "go_fish",
        {
            "steps": 1280,
            **TINY_PPO,
            "ppo.checkpoint_steps": 640,
            "self_play": {"pool_size": 2, "opponents": ["heuristic"]},
        },
    ),
    "klondike": ("klondike", {"method": "td", "steps": 4000}),
}
COMMANDS = {
    "records": [
        "eval golf --agent heuristic --games 2 --record records/golf.jsonl",
        "eval FiftyTwoBluff-v0 --agent bluffer,rate=0.3 --opponent tight --games 4"
        " --record records/fifty_two.jsonl",
    ],
    "results": [
        "eval golf --agent heuristic --agent learned --games 40"
        " --out results/golf.json --out results/golf.csv",
        "eval fan_tan --agent learned --opponent heuristic --games 20"
        " --out results/fan_tan.json --out results/fan_tan.csv",
        # The stored verdicts ship with the package, and only these figures show them.
        *(
            f"eval {game} --agent heuristic --games 2000 --out results/winnable_{game}.csv"
            for game in ("klondike", "KlondikeUnlimited-v0", "golf", "la_belle_lucie")
        ),
        "eval freecell --agent heuristic --games 100 --out results/winnable_freecell.csv",
    ],
    "sweeps": [
        "sweep sweep.toml --seeds 2 --serial --out sweeps/training",
        "sweep golf --agent heuristic --games 40 --serial --out sweeps/evaluation",
    ],
    "logs": [
        "bluff --agent bluffer,rate=0.5 --hands 60 --response-hands 0 -o num_players=2"
        " --log logs/bluffer --out reports/bluffer.json --out reports/bluffer.csv"
    ],
}
BATCHES = (
    "KlondikeNoRepeat-v0",
    "FreeCellSupermoveNoRepeat-v0",
    "Golf-v0",
    "LaBelleLucie-v0",
    "GoFish-v0",
    "FiftyTwoBluff-v0",
    "FanTan-v0",
)
TABLES = {"go_fish": "GoFish-v0", "fan_tan": "FanTan-v0", "fifty_two": "FiftyTwoBluff-v0"}
GUTS = {"num_players": 2, "betting": "coin", "max_draw": 0, "max_hands": 1}


def store_runs():
    for name, (source, changes) in RUNS.items():
        train(load_config(source, eval_games=0, **changes), f"runs/{name}")


def store_model():
    vec = card_envs.make_sb3("golf", 8, seed=0)
    layouts = {"observation_layout": vec.observation_layout, "action_layout": vec.action_layout}
    shape = {"width": 4, "value_width": 2, **layouts}
    model = MaskablePPO(CardPolicy, vec, n_steps=16, batch_size=64, seed=0, policy_kwargs=shape)
    model.learn(256).save(saved := io.BytesIO())
    Path("models").mkdir()
    with (
        zipfile.ZipFile(saved) as whole,
        zipfile.ZipFile("models/golf.zip", "w", zipfile.ZIP_DEFLATED) as kept,
    ):
        for name in whole.namelist():
            if name != "system_info.txt":  # It describes the machine, and loading skips it.
                kept.writestr(name, whole.read(name))


def store_pickle(kind, name, value, steps=9):
    """Play some steps first, so that it is stored in mid-game."""
    if steps:
        list(PLAY[kind](value, steps))
    path = Path("pickles", kind, f"{name}.pkl.gz")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(pickle.dumps(value), mtime=0))


def store_environments():
    env = gymnasium.make("card_envs/KlondikeNoRepeat-v0")
    env.reset(seed=1)
    store_pickle("single", "klondike", env, steps=20)
    envs = gymnasium.make_vec("card_envs/Golf-v0", 3)
    store_pickle("vector", "golf", (envs, envs.reset(seed=1)[1]["action_mask"].copy()))
    for game, env_id in TABLES.items():
        table = pettingzoo.make("aec", f"card_envs/{env_id}")
        table.reset(seed=1)
        store_pickle("aec", game, table)
    table = pettingzoo.make("parallel", "card_envs/FiftyTwo-v0")
    store_pickle("parallel", "fifty_two", (table, dict(table.reset(seed=1)[0])))
    for env_id in BATCHES:
        batch = card_envs.make_batch(env_id, 3, seed=1)
        batch.reset()
        store_pickle("batch", env_id, batch)
        store_pickle("snapshot", env_id, (env_id, batch.snapshot()), steps=0)


def store_one_seat(name, env_id, agent, **options):
    rival = agent and card_agents.load(agent, env_id, seed=2, **options)
    env = card_envs.make_one_seat(env_id, rival, illegal="raise", **options)
    env.reset(seed=1)
    store_pickle("one_seat", name, env, steps=2)


def store_opponents():
    for game, env_id in TABLES.items():
        for agent in ("random", "heuristic", "search,nodes=200"):
            store_one_seat(f"{game}-{agent.split(',')[0]}", env_id, agent)
    for agent in ("never_bluff", "bluffer,rate=0.5", "tight", "loose", "adaptive"):
        store_one_seat(f"fifty_two-{agent.split(',')[0]}", "FiftyTwoBluff-v0", agent)
    store_one_seat("fifty_two-equilibrium", "FiftyTwoBluff-v0", "equilibrium", **GUTS)
    store_one_seat("go_fish-run", "GoFish-v0", "runs/go_fish")
    store_one_seat("fan_tan-none", "FanTan-v0", None)


def main(folder):
    Path(folder).mkdir()
    with contextlib.chdir(folder):
        os.environ["MINARI_DATASETS_PATH"] = str(Path("minari").resolve())
        Path("sweep.toml").write_text(CONFIG)
        store_runs()
        for lines in COMMANDS.values():
            for line in lines:
                assert card_envs_command(line.split()) == 0, line
        make_dataset("golf/heuristic-v0", "heuristic", "golf", 1)
        make_dataset("go_fish/heuristic-v0", "heuristic", "go_fish", 1, opponent="heuristic")
        store_model()
        store_environments()
        store_opponents()

        # TensorBoard's files are named after the machine. Nothing reads them, or the others.
        for path in list(Path().rglob("tensorboard")):
            shutil.rmtree(path)
        for path in [*Path().rglob(".lock"), *Path().rglob("*.png")]:
            path.unlink()

        patterns = "runs/* pickles/*/* models/* records/* minari/*/*-v0 logs/*"
        paths = sorted(path.as_posix() for each in patterns.split() for path in Path().glob(each))
        # How a search plays is free to change.
        readings = {path: reading(path) for path in paths if "-search" not in path}
        expected = {"commands": COMMANDS, "readings": readings}
        Path("expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
