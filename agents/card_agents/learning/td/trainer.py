"""The trainer of `td`. In a *round*, the threads play some games and then change the weights."""

import numpy as np

from card_agents.agent.option_checks import check_same_spaces
from card_agents.games import support_for
from card_agents.learning.adam import AdamState, step_size
from card_agents.learning.td.adam import descend
from card_agents.learning.td.loop import (
    LOSS,
    MOVES,
    RETURN,
    STEPS,
    WON,
    Round,
    loop_for,
    new_workspace,
)
from card_agents.learning.trainer import Update, UpdateLength
from card_agents.networks.value.model import model_for
from card_agents.networks.value.weights import (
    arrays_of,
    largest_embedding,
    new_network,
    read_network,
)
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_agents.runs.settings import TD
from card_envs.compiled import Array
from card_envs.compiled.chance import branch, scramble
from card_envs.compiled.records import aligned
from card_envs.compiled.vectors import BLOCK
from card_envs.engine.threads import NO_GATE, share
from card_envs.errors import InputError
from card_envs.games.shared.solitaire import SolitaireOptions
from card_envs.options import Options

_TRAINING = 0x7D  # Keeps the games of a seed apart from those of an environment with that seed.
# An update is some rounds with one learning rate, and gives one row of the curve.
_LONGEST_UPDATE = 2**18
_IDLE_ROUNDS = 1000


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


class TdTrainer:
    if_diverged = "lower learning_rate, and see that the game's score is a number"

    def __init__(self, config: Config) -> None:
        self.settings: TD = config.tables["td"]
        self.config, self.checkpoint_steps = config, self.settings.checkpoint_steps
        settings, game = self.settings, config.game
        self.model = model_for(game, config.options, support_for(game).card_graph)
        self.network = new_network(self.model.inputs, settings.width, settings.credit, config.seed)
        size, threads = len(self.network.weights), min(config.threads, settings.games)
        self._adam = AdamState(*(aligned(np.zeros(size, np.float32)) for _ in range(2)))
        self._rounds = np.zeros(1, np.int64)
        self._key = branch(scramble(config.seed), _TRAINING)
        self._blank = game.blank(_options_in_training(config))
        limit = int(self._blank["max_steps"][0]) or settings.max_steps
        self._blank["max_steps"] = longest = min(limit, settings.max_steps)
        self._gradients = aligned(np.zeros(threads * size, np.int32)).reshape(threads, size)
        self._workspaces = [
            new_workspace(self.model, self.network, longest, row) for row in self._gradients
        ]
        self._loop = loop_for(self.model)

    def arrays(self) -> dict[str, Array]:
        arrays = arrays_of(self.network, self.model.inputs)
        arrays |= {f"adam.{name}": array for name, array in self._adam_arrays().items()}
        return {name: array.copy() for name, array in arrays.items()}

    def start_from(self, checkpoint: Checkpoint) -> None:
        network = read_network(checkpoint, self.model.inputs, self.settings.width)
        self.network = network._replace(credit=self.settings.credit)

    def restore(self, checkpoint: Checkpoint) -> None:
        self.network = read_network(checkpoint, self.model.inputs, self.settings.width)
        own = self._adam_arrays()
        stored = checkpoint.layers("adam", {name: array.shape for name, array in own.items()})
        for name, array in own.items():
            array[...] = stored[name]

    def compile(self) -> None:
        self._play(self._round(0, 0.0), NO_GATE, 0, 1)
        descend(self.network, self._adam, self._gradients, 0.0, 0.0, NO_GATE, 0, 0)

    def update(self, steps: int, share_done: float) -> Update:
        length, rounds, made = UpdateLength(self.config, steps, _LONGEST_UPDATE), [], 0
        while not length.is_reached(made):
            rounds.append(self.play_round(1 - share_done))
            made += int(rounds[-1][:, STEPS].sum())
            if not made and len(rounds) == _IDLE_ROUNDS:
                raise InputError(f"no game of {self.config.game.name} has a move to learn from")
        results = np.concatenate(rounds)
        totals, games = results.sum(axis=0), len(results)
        means = {"win_rate": totals[WON] / games, "mean_return": totals[RETURN] / games}
        return Update(made, {"games": games, **means, "loss": totals[LOSS] / totals[MOVES]})

    def play_round(self, share_left: float) -> Array:
        """Gives a row for each game, with the columns from `STEPS` to `LOSS`."""
        this = self._round(self.settings.games, self.settings.exploration * share_left)
        threads, limit = len(self._workspaces), largest_embedding(self.model.inputs)
        share(self._play, (this,), threads, threads)
        self._rounds += 1
        size = step_size(self.settings.learning_rate * share_left, int(self._rounds[0]))
        arguments = self.network, self._adam, self._gradients, size, limit
        share(descend, arguments, len(self.network.weights) // BLOCK, threads)
        return this.results

    def _adam_arrays(self) -> dict[str, Array]:
        return self._adam._asdict() | {"rounds": self._rounds}

    def _play(self, this: Round, gate: Array, thread: int, _: int) -> None:
        self._loop(this, self.network, self._workspaces[thread], gate)

    def _round(self, games: int, exploration: float) -> Round:
        returns = float(self.settings.gamma), float(self.settings.td_lambda)
        counter, results = np.zeros(1, np.int64), np.zeros((games, LOSS + 1))
        key = branch(self._key, int(self._rounds[0]))
        return Round(self._blank, key, float(exploration), *returns, counter, results)
