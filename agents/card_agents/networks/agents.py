"""Trained networks as agents: those of runs, and the shipped ones."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from card_agents.agent.base import Agent, Policy, warn_if_unfit
from card_agents.agent.option_checks import check_same_spaces, differences, warn_of_other_rules
from card_agents.agent.turn import Turn
from card_agents.networks.checkpoint import Checkpoint, read_checkpoint
from card_agents.networks.design import Design, design_of_run, latest_checkpoint
from card_agents.networks.move_features import MoveFeatures
from card_agents.networks.scorer import Choices, read_weights, score
from card_agents.networks.value.graph import CardGraph
from card_agents.networks.value.greedy import Greedy
from card_agents.networks.value.valuer import Valuer
from card_envs.compiled import Array
from card_envs.engine.inputs import sample
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.options import Options

if TYPE_CHECKING:
    from torch import nn


def _finite(name: str, values: Array) -> Array:
    """Finite weights can still be so large that they overflow."""
    if not np.isfinite(values).all():
        raise InputError(f"the network of {name} gives NaN, so its training has diverged")
    return values


class ActorAgent(Policy):
    def __init__(
        self, game: Game, options: Options, seed: int, actor: "nn.Module", greedy: bool
    ) -> None:
        super().__init__(game, options, seed)
        self.actor, self.greedy = actor, greedy

    def play(self, turn: Turn) -> Array:
        probabilities = self._probabilities(turn.observations, turn.masks)
        actions: Array = (
            probabilities.argmax(axis=1) if self.greedy else sample(probabilities, self.random)
        )
        return actions

    def probabilities_in(self, turn: Turn) -> Array:
        probabilities = self._probabilities(turn.observations, turn.masks).astype(np.float64)
        if self.greedy:
            probabilities = np.eye(turn.masks.shape[1])[probabilities.argmax(axis=1)]
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def _probabilities(self, observations: Array, masks: Array) -> Array:
        from card_agents.networks.actors import probabilities

        return _finite(self.name, probabilities(self.actor, observations, masks))


class ScorerAgent(Policy):
    """Plays the move of the highest score."""

    def __init__(
        self,
        game: Game,
        options: Options,
        seed: int,
        checkpoint: Checkpoint,
        features: MoveFeatures,
    ) -> None:
        super().__init__(game, options, seed)
        self._weights, self._features = read_weights(checkpoint, features), features

    def play(self, turn: Turn) -> Array:
        choices = Choices.of(self._features, turn.observations, turn.masks)
        # In float64 and rounded, so that the size of the batch cannot settle a tie.
        scores = score(self._weights, choices.rows.astype(np.float64)).round(8)
        actions: Array = choices.actions[choices.best(scores)]
        return actions

    def probabilities_in(self, turn: Turn) -> Array:
        """The softmax that training sampled from. Play takes its likeliest move."""
        choices = Choices.of(self._features, turn.observations, turn.masks)
        probabilities = np.zeros(turn.masks.shape)
        scores = score(self._weights, choices.rows.astype(np.float64))
        np.add.at(probabilities, (choices.owners, choices.actions), choices.probabilities(scores))
        return probabilities


class ValueAgent(Agent):
    """Plays the macro move whose afterstate its network rates highest."""

    has_memory = False  # A macro move can always be chosen again.

    def __init__(self, game: Game, options: Options, seed: int, valuer: Valuer) -> None:
        super().__init__(game, options, seed)
        self.valuer = valuer

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_greedy"}

    def play(self, turn: Turn) -> Array:
        return self._greedy.actions(turn, self.valuer.as_in_training(turn.snapshot.records))

    def probabilities_in(self, turn: Turn) -> Array:
        return np.eye(turn.masks.shape[1])[self.play(turn)]

    @functools.cached_property
    def _greedy(self) -> Greedy:
        return Greedy(self.valuer.model, self.valuer.network)


# From a checkpoint, the options that it was trained with, those to play under, and a seed.
MakePlayer = Callable[[Checkpoint, Any, Any, int], Agent]


class Sight(Protocol):
    """How a game's networks see it."""

    @property
    def move_features(self) -> MoveFeatures | None: ...

    @property
    def card_graph(self) -> CardGraph | None: ...

    @property
    def kind_of_rules(self) -> Callable[[Options], object]: ...

    @property
    def players(self) -> Mapping[str, MakePlayer]: ...


_read_shipped = functools.cache(read_checkpoint)


def _nearest(files: Sequence[Path], options: Options, sight: Sight) -> tuple[Checkpoint, Design]:
    """Of these shipped networks, the first that was trained nearest to these options."""

    def distance(pair: tuple[Checkpoint, Design]) -> tuple[bool, bool, int]:
        own = pair[1].options
        is_other_kind = sight.kind_of_rules(own) != sight.kind_of_rules(options)
        return own.players != options.players, is_other_kind, len(differences(own, options))

    shipped = [(each, Design.of(each.facts["config"])) for each in map(_read_shipped, files)]
    return min(shipped, key=distance)


def nearest_network(
    files: Sequence[Path], game: Game, options: Options, seed: int, sight: Sight
) -> Agent:
    nearest, design = _nearest(files, options, sight)
    check_same_spaces("learned", game, design.options, options)
    # The shipped networks stand for a game's usual rules, whatever helped to train them.
    usual = set(options.kinds()) - set(differences(options, game.options()))
    if sight.kind_of_rules(design.options) != sight.kind_of_rules(options):
        usual.clear()
    warn_of_other_rules("learned was trained with", design.options, options, {"reward", *usual})
    return _playing(nearest, design, options, seed, sight)


def nearest_valuer(files: Sequence[Path], options: Options, sight: Sight) -> Valuer:
    return Valuer.of(*_nearest(files, options, sight), sight.card_graph)


def load_run(folder: Path, game: Game, options: dict[str, Any], seed: int, sight: Sight) -> Agent:
    """A run's latest network, under the run's own options but for those given."""
    design = design_of_run(folder)
    if design.game != game:
        raise InputError(f"{folder} was trained for {design.game.name}, not for {game.name}")
    settled = game.options(**design.options.as_dict() | options)
    check_same_spaces(str(folder), game, design.options, settled)
    player = _playing(latest_checkpoint(folder), design, settled, seed, sight)
    player.name, player.trained_with = str(folder), design.options
    warn_if_unfit(player, settled)
    return player


def _playing(
    checkpoint: Checkpoint, design: Design, options: Options, seed: int, sight: Sight
) -> Agent:
    game = design.game
    if design.method in sight.players:
        return sight.players[design.method](checkpoint, design.options, options, seed)
    if design.method == "td":
        return ValueAgent(game, options, seed, Valuer.of(checkpoint, design, sight.card_graph))
    if design.method == "reinforce":
        if sight.move_features is None:
            raise InputError(f"the method 'reinforce' has no features for {game.name}")
        return ScorerAgent(game, options, seed, checkpoint, sight.move_features)
    if design.method != "ppo":
        raise InputError(f"the method {design.method!r} is not for {game.name}")
    from card_agents.networks.actors import load_weights, new_actor

    actor = new_actor(design)
    load_weights(actor, checkpoint, "actor")
    return ActorAgent(game, options, seed, actor, design.network.greedy)
