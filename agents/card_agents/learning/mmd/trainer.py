"""The updates of `mmd`. A *round* plays one hand at every table, and learns from all its seats.

Each update deals anew, and seeds itself from the run's seed and step count. So a checkpoint needs
neither the tables nor a generator's state.
"""

import numpy as np
import torch

from card_agents.learning.mmd.learner import Learner, Samples
from card_agents.learning.mmd.returns import Played, PositionValues, importance_weights, retrace
from card_agents.learning.mmd.tables import Tables
from card_agents.learning.trainer import Update
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_agents.runs.settings import MMD
from card_envs.compiled import Array
from card_envs.engine.inputs import sample

ROUNDS_IN_AN_UPDATE = 8


class MmdTrainer:
    if_diverged = "lower learning_rate"

    def __init__(self, config: Config) -> None:
        self.config, players = config, config.options.players
        self.settings: MMD = config.tables["mmd"]
        self.checkpoint_steps = self.settings.checkpoint_steps
        self.tables = Tables(config.options, self.settings.tables)
        self.learner = Learner(self.settings, players, config.seed)
        self.position_values = PositionValues(players)

    def compile(self) -> None:
        MmdTrainer(self.config.replace(mmd={"tables": 1})).update(0, 0)

    def update(self, steps: int, share_done: float) -> Update:
        settings, random = self.settings, np.random.default_rng([self.config.seed, steps])
        learning_rate = settings.learning_rate * (1 - share_done)
        entropy = settings.entropy * (settings.final_entropy / settings.entropy) ** share_done
        self.tables.deal(int(random.integers(2**32)))
        made, losses = 0, []
        for _ in range(ROUNDS_IN_AN_UPDATE):
            samples = self.play_round(random)
            count = len(samples.moves)
            order = torch.from_numpy(random.permutation(count))
            for rows in order.tensor_split(max(round(count / settings.batch_size), 1)):
                minibatch = Samples(*(column.index_select(0, rows) for column in samples))
                losses.append(self.learner.descend(minibatch, learning_rate, entropy))
            self.learner.move_magnet()
            made += count
        return Update(made, {**self.tables.tally(), "loss": float(np.mean(losses))})

    def play_round(self, random: np.random.Generator) -> Samples:
        tables = self.tables
        tables.begin_hand()
        pots, positions, wealth = tables.pots, tables.positions, tables.wealth
        played = self._play_hand(random)
        later = self.position_values.of(tables.pots, tables.positions)
        returns = (tables.wealth - wealth + later) / pots[:, None]

        inputs = np.hstack([played.inputs, played.hidden])
        values = self.learner.values(inputs)
        targets, weights = np.empty_like(values[:, 0]), np.empty(len(inputs), np.float32)
        retrace(played, values, self.settings.trace_lambda, returns, targets)
        importance_weights(played, np.ones_like(returns), weights)
        self.position_values.learn(pots, positions, returns)

        # The critic is a baseline: its error on the move that was made is put right, without bias.
        own, made = values[:, :, 0].copy(), (np.arange(len(inputs)), played.moves)
        own[made] += (targets[:, 0] - own[made]) * played.ratios / played.policy[made]
        columns = inputs, played.legal, played.policy, played.moves, own, targets, weights
        return Samples(*map(torch.from_numpy, columns))

    def _play_hand(self, random: np.random.Generator) -> Played:
        exploration, turns = self.settings.exploration, []
        while self.tables.playing.size:
            asked = self.tables.turn_inputs()
            policy = self.learner.policy(asked.inputs, asked.legal)
            uniform = asked.legal / asked.legal.sum(axis=1, keepdims=True)
            explored = (1 - exploration) * policy + exploration * uniform
            moves = sample(explored, random)
            self.tables.play(moves)
            made = np.arange(len(moves)), moves
            turns.append(Played(*asked, policy, moves, policy[made] / explored[made]))
        return Played(*map(np.concatenate, zip(*turns, strict=True)))

    def arrays(self) -> dict[str, Array]:
        arrays = self.learner.arrays() | {"position_values": self.position_values.table}
        return {name: array.copy() for name, array in arrays.items()}

    def start_from(self, checkpoint: Checkpoint) -> None:
        weights = self.config.method_row.weights_in(checkpoint.arrays)
        weights |= {f"latest.{name}": each for name, each in checkpoint.under("actor").items()}
        self.learner.restore(checkpoint._replace(arrays=weights))

    def restore(self, checkpoint: Checkpoint) -> None:
        self.learner.restore(checkpoint)
        self.position_values.table[:] = checkpoint.arrays["position_values"]
