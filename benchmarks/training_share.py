"""The share of MaskablePPO's training time that is spent inside `make_sb3`'s environment.

python benchmarks/training_share.py [GAME ...]
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import torch
from sb3_contrib import MaskablePPO

import card_envs
from card_agents.cli.common import print_table
from card_agents.learning import Config, load_config
from card_agents.learning.ppo.train import new_model
from card_envs.games import GAMES


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0

    def timed(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            start = time.perf_counter()
            result = method(*arguments, **keywords)
            self.seconds += time.perf_counter() - start
            return result

        return call


def usual_model(config: Config, env: Any) -> MaskablePPO:
    """`MlpPolicy` with two layers of 256, and four epochs."""
    shape = {"net_arch": [256, 256]}
    return MaskablePPO(
        "MlpPolicy", env, n_steps=32, batch_size=1024, n_epochs=4, policy_kwargs=shape, device="cpu"
    )


def measure(config: Config, build: Callable[..., MaskablePPO], num_envs: int, steps: int) -> str:
    env: Any = card_envs.make_sb3(config.game.name, num_envs, seed=0, **config.options.as_dict())
    inside, whole = Stopwatch(), Stopwatch()
    for name in ("step", "env_method"):  # The masks come through `env_method`.
        setattr(env, name, inside.timed(getattr(env, name)))
    model = build(config, env).learn(1)  # Compiles, and gets the games under way.
    inside.seconds = 0
    whole.timed(model.learn)(steps, reset_num_timesteps=False)
    return f"{inside.seconds / whole.seconds:.1%} at {steps / whole.seconds:,.0f} steps/s"


def main(games: list[str]) -> None:
    torch.set_num_threads(1)
    rows = [["game", "MlpPolicy, 2 x 256, 4 epochs", "CardPolicy as in the config"]]
    for game in games:
        config = load_config(game)
        usual = measure(config, usual_model, 256, 2**14)
        rows.append([game, usual, measure(config, new_model, config.tables["ppo"].num_envs, 2**16)])
    print_table(rows)


if __name__ == "__main__":
    main(sys.argv[1:] or [name for name, game in GAMES.items() if game.solitaire])
