"""Plays the runs of the method `reinforce`, which releases 0.1 and 0.2 could train."""

from dataclasses import dataclass

from card_agents.runs.methods import Method
from card_envs.options import Number, Options, Whole, option


@dataclass(frozen=True, kw_only=True)
class Reinforce(Options):
    """Play needs none of these. A stored sweep knows its runs by them."""

    width: int = option(64, Whole(2, 512), "")
    imitation_steps: int = option(0, Whole(0, 10**12), "")
    playout_steps: int = option(0, Whole(0, 10**12), "")
    playouts: int = option(2, Whole(1, 1000), "")
    deals: int = option(128, Whole(1, 4096), "")
    tries: int = option(8, Whole(2, 64), "")
    max_steps: int = option(300, Whole(1, 2000), "")
    minibatches: int = option(4, Whole(1, 256), "")
    learning_rate: float = option(3e-3, Number(0, 1), "")
    entropy: float = option(0.02, Number(0, 100), "")
    progress: float = option(0.5, Number(0, 100), "")
    step_cost: float = option(0.0, Number(0, 1), "")
    checkpoint_rounds: int = option(100, Whole(1, 10**6), "")


METHOD = Method(
    defaults=lambda game: {"reinforce": Reinforce()},
    fits=lambda game: game.name in ("klondike", "freecell", "golf", "la_belle_lucie"),
    games="stored runs of our four solitaires (train with --method td)",
    player="card_agents.stored.reinforce.agent:ScorerAgent",
    trainer=None,
    instead="start a new run with --method td. A stored run still plays",
)
