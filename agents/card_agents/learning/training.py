"""Training a config in a folder."""

import importlib
import os
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from card_agents.learning.config import Config
from card_agents.learning.run import Run

_METHODS = {"ppo": "ppo", "reinforce": "solitaire.train"}


def method_of(config: Config) -> ModuleType:
    """The module whose `train(session)` trains this config."""
    return importlib.import_module(f"{__package__}.{_METHODS[config.method]}")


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
        raise TypeError(f"train takes what load_config gives, not {config!r:.60}")
    method = method_of(config)
    from card_agents.learning.session import Session

    with Run.claim(Path(folder), config, resume) as run:
        session = Session(run, progress, on_checkpoint)
        if not session.over:
            with session.running():
                method.train(session)
    if session.interrupted:
        raise KeyboardInterrupt
    return run
