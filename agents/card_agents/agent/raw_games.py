"""Our agents read the `features` observation. This lets them play a game that shows `raw`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from card_agents.agent.base import Agent, probabilities_of
from card_agents.agent.turn import Turn
from card_envs import Batch, Step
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
        # A policy gets only the features, so the cards that they come from need no resampling.
        self._sees_true_cards = reader._sees_true_cards or not reader._has_worlds

    def play(self, turn: Turn) -> Any:
        return self._seeded().play(self._translated(turn))

    def probabilities_in(self, turn: Turn) -> Array | None:
        return probabilities_of(self._seeded(), self._translated(turn))

    def _seeded(self) -> Agent:
        if self._reader.random is not self.random:
            self._reader.reseed(self.seed)
            self._reader.random = self.random
        return self._reader

    def _translated(self, turn: Turn) -> Turn:
        snapshot = with_features(turn.snapshot)
        worlds = snapshot if self._reader._has_worlds else None
        return replace(turn, observations=seen_by_players(snapshot), _snapshot=worlds)


def reading_features(
    make: Callable[..., Agent], game: Game, options: Options, seed: int, **settings: Any
) -> Agent:
    """The agent that `make` gives, fit for either observation."""
    agent = make(game, game.with_features(options), seed, **settings)
    return OnFeatures(agent, options) if game.is_raw(options) else agent
