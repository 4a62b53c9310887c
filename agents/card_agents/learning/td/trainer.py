"""One round after another: the threads play and learn, and then update the weights."""

import numpy as np

from card_agents.agent.option_checks import check_same_spaces
from card_agents.games import support_for
from card_agents.learning.config import Config
from card_agents.learning.settings import TD
from card_agents.learning.td.adam import Moments, descend, step_size
from card_agents.learning.td.loop import LOSS, Round, loop_for, new_desk
from card_agents.networks.checkpoint import Checkpoint
from card_agents.networks.value.model import model_for
from card_agents.networks.value.weights import (
    arrays_of,
    largest_embedding,
    new_network,
    read_network,
)
from card_envs.compiled import Array
from card_envs.compiled.chance import branch, scramble
from card_envs.compiled.records import aligned
from card_envs.compiled.vectors import BLOCK
from card_envs.engine.threads import NO_GATE, share
from card_envs.errors import InputError
from card_envs.games.shared.solitaire import SolitaireOptions
from card_envs.options import Options

_TRAINING = 0x7D  # Keeps the games of a seed apart from those of an environment with that seed.


def _options_in_training(config: Config) -> Options:
    """Games never loop, and score their progress."""
    options = config.options.as_dict()
    if "no_repeat" in options:
        options["no_repeat"] = True
    if isinstance(config.options, SolitaireOptions):
        options["reward"] = "progress"
    settled = config.game.options(**options)
    check_same_spaces("the run", config.game, config.options, settled)
    return settled


class Trainer:
    def __init__(self, config: Config) -> None:
        self.settings: TD = config.tables["td"]
        settings, game = self.settings, config.game
        self.model = model_for(game, config.options, support_for(game).card_graph)
        self.network = new_network(self.model.inputs, settings.width, settings.credit, config.seed)
        size, threads = len(self.network.weights), min(config.threads, settings.games)
        self._moments = Moments(*(aligned(np.zeros(size, np.float32)) for _ in range(2)))
        self._rounds = np.zeros(1, np.int64)
        self._key = branch(scramble(config.seed), _TRAINING)
        self._blank = game.blank(_options_in_training(config))
        limit = int(self._blank["max_steps"][0]) or settings.max_steps
        self._blank["max_steps"] = longest = min(limit, settings.max_steps)
        self._gradients = aligned(np.zeros(threads * size, np.int32)).reshape(threads, size)
        self._desks = [new_desk(self.model, self.network, longest, row) for row in self._gradients]
        self._loop = loop_for(self.model)

    def arrays(self) -> dict[str, Array]:
        moments = {f"adam.{name}": array for name, array in self._moments._asdict().items()}
        return arrays_of(self.network, self.model.inputs) | moments | {"adam.rounds": self._rounds}

    def restore(self, checkpoint: Checkpoint) -> None:
        stored, own = read_network(checkpoint, self.model.inputs), self.arrays()
        shapes = {name: array.shape for name, array in checkpoint.arrays.items()}
        if any(shapes.get(name) != array.shape for name, array in own.items()):
            raise InputError(f"the checkpoint {checkpoint.path} does not hold its config's network")
        for name, array in own.items():
            array[...] = checkpoint.arrays[name]
        self.network.rounded[:] = stored.rounded

    def compile(self) -> None:
        self._play(self._round(0, 0.0), NO_GATE, 0, 1)
        descend(self.network, self._moments, self._gradients, 0.0, 0.0, NO_GATE, 0, 0)

    def play_round(self, left: float) -> Array:
        """What `loop` notes of each game. `left` is the share of the run that is still to come."""
        this, threads = (
            self._round(self.settings.games, self.settings.exploration * left),
            len(self._desks),
        )
        share(self._play, (this,), threads, threads)
        self._rounds += 1
        size = step_size(self.settings.learning_rate * left, int(self._rounds[0]))
        update = (
            self.network,
            self._moments,
            self._gradients,
            size,
            largest_embedding(self.model.inputs),
        )
        share(descend, update, len(self.network.weights) // BLOCK, threads)
        return this.results

    def _play(self, this: Round, gate: Array, thread: int, _: int) -> None:
        self._loop(this, self.network, self._desks[thread], gate)

    def _round(self, games: int, exploration: float) -> Round:
        returns = float(self.settings.gamma), float(self.settings.td_lambda)
        counter, results = np.zeros(1, np.int64), np.zeros((games, LOSS + 1))
        key = branch(self._key, int(self._rounds[0]))
        return Round(self._blank, key, float(exploration), *returns, counter, results)
