"""What the methods that use torch set while they train."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from card_envs.errors import needs_extra

with needs_extra("train"):
    import torch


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
