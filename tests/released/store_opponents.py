"""Pickles a one-seat environment with each kind of opponent, and notes how it plays on.

    python -m tests.released.store_opponents tests/released/opponents_3

A pickle names the classes of its opponents, so each release that moves them needs such a folder.
opponents_2 was written at commit add4c47. Those of the first release lie in version_1.
"""

import contextlib
import gzip
import json
import pickle
import sys
import tempfile
from pathlib import Path

import numpy as np

import card_envs
from card_agents.bluffing import self_play
from tests.released.readings import digest, play_single, unpickled

BLUFF, TWO = "FiftyTwoBluff-v0", {"num_players": 2}
GUTS = {**TWO, "betting": "coin", "max_draw": 0, "max_hands": 1}


def highest(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


class Counting:
    """Its move depends on how many it has made in this game."""

    def start(self, setting):
        self.counts = np.zeros(setting.num_slots, int)

    def play(self, turn):
        self.counts[turn.slots] = np.where(turn.first, 0, self.counts[turn.slots] + 1)
        is_odd = self.counts[turn.slots] % 2 == 1
        return np.where(is_odd, highest(None, turn.masks), turn.masks.argmax(axis=1))


class Model:
    def predict(self, observation, state=None, episode_start=None, action_masks=None):
        return highest(observation, action_masks), None


def opponents(scratch):
    table = self_play(500, BLUFF, checks=0, **GUTS)
    table.save(scratch / "table")
    for game in ("GoFish-v0", "FanTanRaw-v0", BLUFF):
        for agent in ("random", "heuristic", "search,nodes=100"):
            yield f"{game}-{agent.split(',')[0]}", game, agent, {}
    for agent in ("never_bluff", "bluffer,rate=0.5", "tight", "loose", "adaptive", "learned"):
        yield agent.split(",")[0], BLUFF, agent, TWO
    yield "equilibrium", BLUFF, "equilibrium", GUTS
    yield "self_play", BLUFF, table, GUTS
    yield "saved_self_play", BLUFF, "./table", GUTS
    yield "run", "GoFish-v0", "./run", {}
    yield "function", "FanTan-v0", f"{__spec__.name}:highest", {}
    yield "object", "FanTan-v0", f"{__spec__.name}:Counting", {}
    yield "model", "FanTan-v0", sys.modules[__spec__.name].Model(), {}


def reading(path):
    return digest(play_single(unpickled(path), steps=12))


def main(folder):
    folder, readings = Path(folder).resolve(), {}
    folder.mkdir()
    run = Path(__file__).resolve().with_name("version_1") / "runs" / "go_fish"
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        Path("run").symlink_to(run)
        for name, game, agent, options in opponents(Path(scratch)):
            env = card_envs.make_one_seat(game, agent, illegal="raise", **options)
            env.reset(seed=1)
            list(play_single(env, steps=2))
            path = folder / f"{name}.pkl.gz"
            path.write_bytes(gzip.compress(pickle.dumps(env), mtime=0))
            readings[path.name] = reading(path)
    (folder / "expected.json").write_text(json.dumps(readings, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
