"""Trained networks as agents: those of runs, and the shipped ones."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from card_agents.agent import Agent, Policy, check_same_spaces, sample
from card_agents.learning.checkpoint import Checkpoint, read_checkpoint
from card_agents.learning.config import Config
from card_agents.learning.run import Run
from card_agents.players._loop_guard import LoopFreePolicy
from card_envs.compiled import Array
from card_envs.games import Game
from card_envs.options import Kind, Options

if TYPE_CHECKING:
    from torch import nn

SHIPPED = Path(__file__).with_name("networks")


class NetworkPlayer(Policy):
    def __init__(
        self, game: Game, options: Options, seed: int, actor: "nn.Module", greedy: bool
    ) -> None:
        super().__init__(game, options, seed)
        self.actor, self.greedy = actor, greedy

    def decide(self, observations: Array, masks: Array) -> Array:
        chances = self._chances(observations, masks)
        actions: Array = chances.argmax(axis=1) if self.greedy else sample(chances, self.random)
        return actions

    def weigh(self, observations: Array, masks: Array) -> Array:
        chances = self._chances(observations, masks).astype(np.float64)
        if self.greedy:
            chances = np.eye(masks.shape[1])[chances.argmax(axis=1)]
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def _chances(self, observations: Array, masks: Array) -> Array:
        from card_agents.learning.network import chances

        return chances(self.actor, observations, masks)


class _SolitairePlayer(NetworkPlayer, LoopFreePolicy):
    """Plays as under `no_repeat`, also without it."""


class Player:
    """Makes the agent `learned`: the shipped network that was trained nearest to these options."""

    settings: ClassVar[dict[str, Kind]] = {}

    def __new__(cls, game: Game, options: Options, seed: int) -> Agent:  # type: ignore[misc]
        def distance(checkpoint: Checkpoint) -> tuple[bool, int]:
            own = Config.of(checkpoint.facts["config"]).options
            changed = sum(getattr(own, name) != getattr(options, name) for name in own.kinds())
            return own.players != options.players, changed

        networks = map(read_checkpoint, sorted(SHIPPED.glob(f"{game.name}*.safetensors")))
        if (nearest := min(networks, key=distance, default=None)) is None:
            raise ValueError(f"no network is shipped for {game.name}: train one")
        config = Config.of(nearest.facts["config"])
        check_same_spaces("learned", game, config.options, options)
        return _playing(nearest, config, options, seed)


def load_run(folder: Path, game: Game, options: dict[str, Any], seed: int) -> Agent:
    """A run's latest network, under the run's own options but for those given."""
    run = Run(folder)
    config = run.config
    if config.game != game:
        raise ValueError(f"{folder} was trained for {config.game.name}, not for {game.name}")
    settled = game.options(**config.options.as_dict() | options)
    check_same_spaces(str(folder), game, config.options, settled)
    return _playing(run.latest(), config, settled, seed)


def _playing(checkpoint: Checkpoint, config: Config, options: Options, seed: int) -> Agent:
    if config.method == "reinforce":
        from card_agents.learning.solitaire.player import ScorerPlayer

        return ScorerPlayer(checkpoint, config, options, seed)
    from card_agents.learning.network import load_weights, new_actor

    actor = new_actor(config)
    load_weights(actor, checkpoint, "actor")
    player = _SolitairePlayer if config.game.solitaire else NetworkPlayer
    return player(config.game, options, seed, actor, config.tables["network"].greedy)
