"""Plays the runs of the method `mmd`, which earlier releases could train."""

from dataclasses import dataclass

from card_agents.runs.methods import Method
from card_envs.options import Number, Options, Whole, option


@dataclass(frozen=True, kw_only=True)
class MMD(Options):
    """Play needs only `width`. A stored sweep knows its runs by all of these."""

    width: int = option(64, Whole(1, 1024), "")
    value_width: int = option(64, Whole(1, 1024), "")
    tables: int = option(4096, Whole(1, 2**16), "")
    batch_size: int = option(2048, Whole(1, 2**20), "")
    learning_rate: float = option(2e-3, Number(0, 1), "")
    entropy: float = option(0.1, Number(1e-6, 100), "")
    final_entropy: float = option(0.005, Number(1e-6, 100), "")
    magnet: float = option(0.2, Number(0, 100), "")
    magnet_rate: float = option(0.02, Number(0, 1, above=True), "")
    exploration: float = option(0.05, Number(0, 1), "")
    trace_lambda: float = option(0.8, Number(0, 1), "")
    checkpoint_steps: int = option(2**22, Whole(1, 2**32), "")


METHOD = Method(
    defaults=lambda game: {"mmd": MMD()},
    fits=lambda game: game.name == "fifty_two",
    games="stored runs of fifty_two (train with --method fast_ppo)",
    player="card_agents.stored.mmd.agent:MmdAgent",
    trainer=None,
    instead="start a new run with --method fast_ppo. A stored run still plays",
)
