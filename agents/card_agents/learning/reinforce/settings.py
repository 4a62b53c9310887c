"""The `[reinforce]` table of a config file."""

from dataclasses import dataclass

from card_envs.options import Number, Options, Whole, option


@dataclass(frozen=True, kw_only=True)
class Reinforce(Options):
    width: int = option(64, Whole(2, 512), "units in the first hidden layer, half in the second")
    imitation_steps: int = option(0, Whole(0, 10**12), "the first steps, spent copying `heuristic`")
    playout_steps: int = option(
        0, Whole(0, 10**12), "Klondike: the next steps, spent learning from `heuristic`'s playouts"
    )
    playouts: int = option(2, Whole(1, 1000), "how many rate each move in those steps")
    deals: int = option(128, Whole(1, 4096), "deals in one round")
    tries: int = option(8, Whole(2, 64), "how often each is played, with the same later shuffles")
    max_steps: int = option(300, Whole(1, 2000), "a try is cut off there")
    minibatches: int = option(4, Whole(1, 256), "gradient steps in one round")
    learning_rate: float = option(3e-3, Number(0, 1), "Adam's step size, which falls to 0")
    entropy: float = option(0.02, Number(0, 100), "the entropy bonus's weight, which falls to 0")
    progress: float = option(0.5, Number(0, 100), "the value of all cards home, where a win is 1")
    step_cost: float = option(0.0, Number(0, 1), "what each step takes off a try's value")
    checkpoint_rounds: int = option(100, Whole(1, 10**6), "rounds between checkpoints")
