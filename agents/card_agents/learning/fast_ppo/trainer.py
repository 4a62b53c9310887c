"""The trainer of `fast_ppo`.

An update deals new games from the run's seed and step count, and plays them all to their ends. So
a checkpoint needs neither a position nor a generator's state.
"""

import math

import numpy as np

from card_agents.games import support_for
from card_agents.learning.fast_ppo import loss as tallied
from card_agents.learning.fast_ppo.loop import Views, Workspace, loop_for
from card_agents.learning.fast_ppo.loss import DECISION, Learner, Loss, Trajectories
from card_agents.learning.fast_ppo.optimizer import Optimizer
from card_agents.learning.fast_ppo.tables import TrainingTables
from card_agents.learning.trainer import Update, UpdateLength
from card_agents.networks.fast_policy.agent import architecture_of
from card_agents.networks.fast_policy.backward import new_errors
from card_agents.networks.fast_policy.encoding import new_encoded
from card_agents.networks.fast_policy.forward import new_activations
from card_agents.networks.fast_policy.layers import floats
from card_agents.networks.fast_policy.weights import Architecture
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_agents.runs.fast_ppo_settings import FastPPO
from card_envs.compiled import Array, entry_point
from card_envs.engine.threads import NO_GATE, share
from card_envs.errors import InputError

_FEWEST_SHARDS = 4  # Gradients are summed by shard, so up to this many threads give one result.
_IDLE_ROUNDS = 100
_MOST_GIB, _COPIES_OF_WEIGHTS = 8, 5
_SIZE_RATE, _LEAST_SIZE = 0.02, 1e-3  # For the running size of the advantages.
_SMALL_ERROR = 0.2  # Of a logit, where the advantages have the size 1.
_TALLY_SIZE = 16  # No two shards' tallies share a cache line.


class FastPpoTrainer:
    if_diverged = "lower learning_rate, and see that the game's score is a number"

    def __init__(self, config: Config) -> None:
        self.config = config
        self.settings: FastPPO = config.tables["fast_ppo"]
        self.checkpoint_steps = self.settings.checkpoint_steps
        game, players = config.game, config.options.players
        threads, random = config.threads, np.random.default_rng(config.seed)
        self._shards = shards = max(threads, _FEWEST_SHARDS)
        self._inputs = inputs = support_for(game).inputs(config.options)
        inputs.prepare(None)
        self._seats_seen = players if self.settings.critic == "all_hands" else 1
        self.tables = TrainingTables(config, shards)
        networks = [
            architecture_of(config, inputs, seats) for seats in sorted({1, self._seats_seen})
        ]
        self._check_size(networks)
        self.actor = self.critic = Optimizer(networks[0], shards, random)
        self._optimizers = {"policy": self.actor}
        if self._seats_seen > 1:
            self.critic = Optimizer(networks[1], shards, random)
            self._optimizers["critic"] = self.critic
        # The number of Adam's steps, the unit of returns, and the mean square of the advantages.
        self._batches, self._unit, self._mean_square = 0, 0.0, 1.0

        self.trajectories = self._new_trajectories()
        self._tallies = np.zeros((shards, _TALLY_SIZE))
        self._workspaces = {
            shards * each // threads: self.new_workspace() for each in range(threads)
        }
        encodings = self.actor.architecture.encoding, self.critic.architecture.encoding
        views = Views(inputs.constants, inputs.is_zero_sum, *encodings)
        self._shared = self.tables.arrays, views, self.trajectories

    def compile(self) -> None:
        loop = loop_for(self.config.game, self._inputs.write)
        arguments = *self._shared, self._workspaces[0], self.loss_at(0), 0, False, NO_GATE, 0, 0
        self._loop = entry_point(loop, *arguments)

    def arrays(self) -> dict[str, Array]:
        arrays = {"unit.of_returns": np.array([self._unit])}
        for name, optimizer in self._optimizers.items():
            arrays |= optimizer.arrays(name)
        return arrays | {"progress.counts": np.array([self._batches, self._mean_square])}

    def start_from(self, checkpoint: Checkpoint) -> None:
        for name, optimizer in self._optimizers.items():
            optimizer.set_weights(optimizer.architecture.read(checkpoint, name))
        self._unit = checkpoint.layers("unit", {"of_returns": (1,)})["of_returns"].item()

    def restore(self, checkpoint: Checkpoint) -> None:
        self.start_from(checkpoint)
        for name, optimizer in self._optimizers.items():
            optimizer.restore_state(checkpoint, name)
        batches, self._mean_square = checkpoint.layers("progress", {"counts": (2,)})["counts"]
        self._batches = int(batches)

    def update(self, steps: int, share_done: float) -> Update:
        self.tables.clear(np.random.SeedSequence([self.config.seed, steps]))
        length = UpdateLength(self.config, steps, longest=2**19)
        self._tallies[:] = 0
        totals = before = self._tallies.sum(axis=0)
        may_deal, rounds = True, 0
        while may_deal or self.tables.are_in_play:
            self.play_round(self.loss_at(share_done), may_deal)
            totals, rounds = self._tallies.sum(axis=0), rounds + 1
            may_deal = may_deal and not length.is_reached(int(totals[tallied.STEPS]))
            is_last = not may_deal and not self.tables.are_in_play
            batch = totals - before
            if batch[tallied.LEARNED] >= (1 if is_last else self.settings.batch_size):
                self._descend(batch, share_done)
                before = totals
            if rounds == _IDLE_ROUNDS and not totals[tallied.STEPS]:
                raise InputError(f"no game of {self.config.game.name} has a move to learn from")
        return self._summary(totals)

    def play_round(self, loss: Loss, may_deal: bool) -> None:
        """Each shard plays until it has its part of a batch, or until the opponents must move."""
        quota = math.ceil(self.settings.batch_size / self._shards)
        share(self._play, (loss, quota, may_deal), self._shards, self.config.threads)
        self.tables.ask_opponents()

    def loss_at(self, share_done: float) -> Loss:
        settings = self.settings
        entropy = settings.entropy * (settings.final_entropy / settings.entropy) ** share_done
        size = max(math.sqrt(self._mean_square), _LEAST_SIZE)
        trace = settings.gae_lambda if self._unit else 1  # Whole returns give their own unit.
        magnet = (
            settings.magnet if self.tables.has_self_play else 0
        )  # Nothing else goes in circles.
        numbers = settings.gamma, trace, settings.clip_range, settings.value_weight, entropy
        return Loss(
            *map(
                float,
                (*numbers, magnet, _SMALL_ERROR, self._unit or 1, size, settings.barrier * entropy),
            )
        )

    def _play(
        self, loss: Loss, quota: int, may_deal: bool, gate: Array, first: int, end: int
    ) -> None:
        self._loop(*self._shared, self._workspaces[first], loss, quota, may_deal, gate, first, end)

    def _descend(self, batch: Array, share_done: float) -> None:
        decisions, settings = batch[tallied.LEARNED], self.settings
        if not self._unit:  # The first batch only measures how large things are.
            self._unit = math.sqrt(batch[tallied.TARGET_SQUARES] / decisions) or 1.0
            for optimizer in self._optimizers.values():
                optimizer.calibrate(decisions)
            return
        self._batches += 1
        # At first the averages must move quickly, to leave their arbitrary start behind.
        at_first = 10 / (10 + self._batches)
        weight = max(_SIZE_RATE, at_first) * min(decisions / settings.batch_size, 1)
        mean_square = batch[tallied.ADVANTAGE_SQUARES] / decisions
        self._mean_square += weight * (mean_square - self._mean_square)
        rate, averaging = (
            settings.learning_rate * (1 - share_done),
            max(settings.magnet_rate, at_first),
        )
        for optimizer in self._optimizers.values():
            optimizer.step(self._batches, rate, averaging, decisions, self.config.threads)

    def _summary(self, totals: Array) -> Update:
        games, learned = totals[tallied.GAMES], max(totals[tallied.LEARNED], 1)
        row = {
            "games": int(games),
            "win_rate": totals[tallied.WINS] / games,
            "mean_return": totals[tallied.RETURNS] / games,
            "loss": totals[tallied.ADVANTAGE_SQUARES] / learned,
        }
        details = {
            "train/entropy": totals[tallied.ENTROPY] / learned,
            "train/decisions": totals[tallied.CHOICES],
        }
        return Update(int(totals[tallied.STEPS]), row, details)

    def _check_size(self, networks: list[Architecture]) -> None:
        rows = self.tables.count * self.config.options.players * (self.settings.n_steps + 1)
        size = 0
        for network in networks:
            size += rows * sum(array.nbytes for array in new_encoded(network.encoding, 1))
            size += 4 * network.layout.size * (_COPIES_OF_WEIGHTS + self._shards)
        if size > _MOST_GIB * 2**30:
            raise InputError(
                f"this run could need {size / 2**30:,.1f} GiB of memory, and the limit is "
                f"{_MOST_GIB}: lower n_steps, num_envs or width"
            )

    def _new_trajectories(self) -> Trajectories:
        actor, critic = self.actor.architecture, self.critic.architecture
        count, room = self.tables.count * self.config.options.players, self.settings.n_steps + 1
        return Trajectories(
            room,
            np.zeros(count, np.int64),
            np.zeros(count * room, DECISION),
            new_encoded(actor.encoding, count * room),
            new_encoded(critic.encoding, count * room * (critic is not actor)),
            floats(count, actor.memory_size),
            floats(count, actor.memory_size),
        )

    def new_workspace(self) -> Workspace:
        actor, critic = self.actor.architecture, self.critic.architecture
        players, room = self.config.options.players, self.trajectories.room
        learner = Learner(
            self.actor.network,
            self.critic.network,
            self.actor.average,
            new_activations(actor, players + 1, room),
            new_errors(actor, room),
            new_activations(critic, 1, room),
            new_errors(critic, room),
            np.zeros(room),
            self._tallies,
        )
        inputs, rewards = critic.encoding.blank.copy(), np.zeros(players + _TALLY_SIZE)[:players]
        return Workspace(learner, inputs.reshape(self._seats_seen, -1), inputs, rewards)
