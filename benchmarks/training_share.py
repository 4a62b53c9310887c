"""The share of MaskablePPO's training time that is spent inside `make_sb3`'s environment."""

import time
from collections.abc import Callable
from typing import Any

from sb3_contrib import MaskablePPO

import card_envs
from card_agents.files.tables import markdown_table
from card_agents.learning import Config
from card_agents.learning.ppo.trainer import new_model
from card_agents.learning.with_torch import torch_on_the_cpu
from card_envs.games import GAMES, OUR_GAMES
from shared.manual import Bench, benchmark, with_hardware
from shared.training import config_for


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


def shares(bench: Bench) -> str:
    rows = []
    for game in bench.size([each for each in OUR_GAMES if each.solitaire], tiny=[GAMES["golf"]]):
        config = config_for(bench, game.name)
        num_envs, steps = config.tables["ppo"].num_envs, bench.size(2**16, tiny=2**10)
        with torch_on_the_cpu(1):
            usual = measure(config, usual_model, *bench.size((256, 2**14), tiny=(32, 2**10)))
            rows.append([game.title, usual, measure(config, new_model, num_envs, steps)])
    heading = "game", "`MlpPolicy`, 2 × 256, 4 epochs", "`CardPolicy`, as in the config"
    return with_hardware(markdown_table(heading, rows))


BLOCKS = {"shares": shares}
main = benchmark(__file__, __doc__, BLOCKS)

if __name__ == "__main__":
    main()
