"""Our agents read the `features` observation. This lets them play a game that shows `raw`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from card_agents.agent import Agent
from card_agents.turn import Setting, Turn
from card_envs import Batch, Snapshot, Step
from card_envs.compiled import Array
from card_envs.engine.snapshot import seen_by_players, with_features
from card_envs.games import Game
from card_envs.options import Options


def features_in(batch: Batch, step: Step, rows: Array) -> Array:
    """What the players to act in these games would see under `observation="features"`."""
    if batch.game.is_raw(batch.options):
        return seen_by_players(with_features(batch.snapshot_of(rows)))
    observations: Array = step.observation[rows]
    return observations


class OnFeatures(Agent):
    """An agent with perfect memory: the features follow from a seat's raw observations so far."""

    def __init__(self, reader: Agent, options: Options) -> None:
        super().__init__(reader.game, options, reader.seed)
        self._reader, self.random = reader, reader.random
        self.slow, self.loop_guard = reader.slow, reader.loop_guard
        self.has_memory = reader.has_memory

    def start(self, setting: Setting) -> None:
        self._reader.start(replace(setting, options=self.game.with_features(setting.options)))

    def play(self, turn: Turn) -> Any:
        return self._seeded().play(self._translated(turn))

    def probabilities_in(self, turn: Turn) -> Array | None:
        return self._seeded().probabilities_in(self._translated(turn))

    @property
    def _has_start(self) -> bool:
        return self._reader._has_start

    def _seeded(self) -> Agent:
        self._reader.seed, self._reader.random = self.seed, self.random
        return self._reader

    def _snapshot_for(self, batch: Batch, rows: Array) -> Snapshot:
        snapshot = self._reader._snapshot_for(batch, rows)
        # A reader that takes no snapshot is a policy, and looks at the observations alone.
        return batch.snapshot_of(rows) if snapshot is None else snapshot

    def _translated(self, turn: Turn) -> Turn:
        snapshot = with_features(turn.snapshot)
        return replace(turn, observations=seen_by_players(snapshot), _snapshot=snapshot)


def reading_features(
    make: Callable[..., Agent], game: Game, options: Options, seed: int, **settings: Any
) -> Agent:
    """The agent that `make` gives, fit for either observation."""
    agent = make(game, game.with_features(options), seed, **settings)
    return OnFeatures(agent, options) if game.is_raw(options) else agent
