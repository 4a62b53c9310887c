"""Training a config in a folder."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Protocol

from card_agents.learning.config import Config
from card_agents.learning.run import Run
from card_agents.learning.session import TrainingSession
from card_agents.networks.design import FICTITIOUS_PLAY
from card_envs.errors import InputError, InputTypeError


class Method(Protocol):
    def __call__(self, session: TrainingSession, /) -> None:
        """Restore the session's checkpoint, train until it is over, and save."""


def method_of(config: Config) -> Method:
    """It is imported only now, since it may need an extra."""
    if config.method == "td":
        from card_agents.learning.td.train import train as td

        return td
    if config.method == "mmd":
        from card_agents.learning.mmd.train import train as mmd

        return mmd
    if config.method == FICTITIOUS_PLAY:
        raise InputError(
            f"a run of {FICTITIOUS_PLAY!r} cannot be trained or resumed: "
            "card_agents.bluffing.self_play makes one"
        )
    if config.method == "reinforce":
        from card_agents.learning.reinforce.train import train as reinforce

        return reinforce
    from card_agents.learning.ppo.train import train as ppo

    return ppo


def _libraries_set_for(config: Config) -> AbstractContextManager[None]:
    if not config.uses_torch:
        return nullcontext()
    from card_agents.learning.with_torch import torch_on_the_cpu

    return torch_on_the_cpu(config.threads)


def train(
    config: Config,
    folder: str | os.PathLike[str],
    *,
    resume: bool = False,
    progress: bool = False,
    on_checkpoint: Callable[[], object] | None = None,
) -> Run:
    """Train in a new or empty folder. With `resume`, go on with the run in it, if there is one.

    A run bounded by steps ends with the same weights however often it was stopped. Ctrl-C saves,
    and then raises KeyboardInterrupt. `on_checkpoint` is called after each checkpoint is written.
    """
    if not isinstance(config, Config):
        raise InputTypeError(f"train takes what load_config gives, not {config!r:.60}")
    method = method_of(config)
    with Run.claim(Path(folder), config, resume) as run:
        session = TrainingSession(run, progress, on_checkpoint)
        if not session.over:
            with session.running(), _libraries_set_for(config):
                method(session)
    if session.interrupted:
        raise KeyboardInterrupt
    return run
