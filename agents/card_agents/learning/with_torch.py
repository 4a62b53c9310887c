"""What the methods that use torch share: its settings, and an optimizer in a checkpoint."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch

from card_agents.runs.checkpoint import Checkpoint
from card_envs.compiled import Array


@contextmanager
def torch_on_the_cpu(threads: int) -> Iterator[None]:
    """The games are on the CPU, and so is a run, whatever default the caller has given torch."""
    before, is_there = torch.get_num_threads(), torch.get_default_device().type == "cpu"
    torch.set_num_threads(threads)
    try:
        with nullcontext() if is_there else torch.device("cpu"):  # The latter slows every call.
            yield
    finally:
        torch.set_num_threads(before)


def optimizer_arrays(optimizer: torch.optim.Optimizer) -> dict[str, Array]:
    return {
        f"optimizer.{number}.{name}": value.numpy()
        for number, state in optimizer.state_dict()["state"].items()
        for name, value in state.items()
    }


def restore_optimizer(optimizer: torch.optim.Optimizer, checkpoint: Checkpoint) -> None:
    whole = optimizer.state_dict()
    for key, value in checkpoint.under("optimizer").items():
        number, name = key.split(".")
        whole["state"].setdefault(int(number), {})[name] = torch.tensor(value)
    optimizer.load_state_dict(whole)
