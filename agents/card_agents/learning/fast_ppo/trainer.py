"""The trainer of `fast_ppo`.

An update deals new games from the run's seed and step count, and plays them all to their ends. So
a checkpoint needs neither a position nor a generator's state.
"""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from card_agents.agent.base import Agent
from card_agents.games import support_for
from card_agents.learning.fast_ppo import loss as tallied
from card_agents.learning.fast_ppo.loop import Views, loop_for
from card_agents.learning.fast_ppo.loss import Loss
from card_agents.learning.fast_ppo.optimizer import Optimizer
from card_agents.learning.fast_ppo.room import check_size, new_tallies, new_thread, new_trajectories
from card_agents.learning.fast_ppo.tables import TrainingTables
from card_agents.learning.trainer import Update, UpdateLength
from card_agents.networks.fast_policy.agent import architecture_of, hidden_places
from card_agents.runs.checkpoint import Checkpoint
from card_agents.runs.config import Config
from card_agents.runs.fast_ppo_settings import FastPPO
from card_envs.compiled import Array, entry_point
from card_envs.engine.threads import NO_GATE, share
from card_envs.errors import InputError

_FEWEST_SHARDS = 4  # Gradients are summed by shard, so up to this many threads give one result.
_IDLE_ROUNDS = 100
_SIZE_RATE, _LEAST_SIZE = 0.02, 1e-3  # For the running size of the advantages.
_SMALL_ERROR = 0.2  # Of a logit, where the advantages have the size 1.


class FastPpoTrainer:
    if_diverged: ClassVar[str] = "lower learning_rate, and see that the game's score is a number"
    longest_update = 2**19  # In steps.

    def __init__(self, config: Config, opponents: Sequence[Agent] | None = None) -> None:
        """`opponents` play in place of those that the config names."""
        self.config = config
        self.settings: FastPPO = config.tables["fast_ppo"]
        self.checkpoint_steps = self.settings.checkpoint_steps
        players, threads = config.options.players, config.threads
        shards = max(threads, _FEWEST_SHARDS)
        self._inputs = inputs = support_for(config.game).inputs(config.options).under(self.settings)
        inputs.prepare(None)
        self.tables = TrainingTables(config, shards, opponents)
        seats, room = self.tables.count * players, self.settings.n_steps + 1

        networks = {"policy": architecture_of(config, inputs)}
        if self.settings.critic == "all_hands" and players > 1:
            networks["critic"] = architecture_of(config, inputs, is_critic=True)
        check_size([*networks.values()], seats * room, shards)
        random = np.random.default_rng(config.seed)
        self._optimizers = {
            name: Optimizer(each, shards, random) for name, each in networks.items()
        }
        self.actor = actor = self._optimizers["policy"]
        critic = self._optimizers.get("critic", actor)
        # The number of Adam's steps, the unit of returns, and the mean square of the advantages.
        self._batches, self._unit, self._mean_square = 0, 0.0, 1.0

        encodings = actor.architecture.encoding, critic.architecture.encoding
        views = Views(inputs.constants, inputs.is_zero_sum, hidden_places(config), *encodings)
        self.trajectories = new_trajectories(actor.architecture, critic.architecture, seats, room)
        self._shared = self.tables.arrays, views, self.trajectories
        self._tallies = new_tallies(shards)
        sizes = players, self.settings.seats_seen if critic is actor else players, room
        self._threads = {  # By their first shard.
            shards * each // threads: new_thread(actor, critic, self._tallies, *sizes)
            for each in range(threads)
        }

    def compile(self) -> None:
        loop = loop_for(self.config.game, self._inputs.write)
        arguments = *self._shared, *self._threads[0], self.loss_at(0), 0, False, NO_GATE, 0, 0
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
        length = UpdateLength(self.config, steps, self.longest_update)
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
        shards = len(self._tallies)
        quota = math.ceil(self.settings.batch_size / shards)
        share(self._play, (loss, quota, may_deal), shards, self.config.threads)
        self.tables.ask_opponents()

    def loss_at(self, share_done: float) -> Loss:
        settings = self.settings
        entropy = settings.entropy * (settings.final_entropy / settings.entropy) ** share_done
        return Loss(
            gamma=float(settings.gamma),
            # The first batch needs whole returns, to find their unit.
            gae_lambda=float(settings.gae_lambda if self._unit else 1),
            most_growth=float(settings.most_growth),
            clip_range=float(settings.clip_range),
            value_weight=float(settings.value_weight),
            entropy=float(entropy),
            barrier=float(settings.barrier * entropy),
            magnet=float(settings.magnet if self.tables.has_self_play else 0),
            small_error=_SMALL_ERROR,
            return_unit=self._unit or 1.0,
            advantage_size=max(math.sqrt(self._mean_square), _LEAST_SIZE),
        )

    def _play(
        self, loss: Loss, quota: int, may_deal: bool, gate: Array, first: int, end: int
    ) -> None:
        self._loop(*self._shared, *self._threads[first], loss, quota, may_deal, gate, first, end)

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
        rate = settings.learning_rate * (1 - share_done)
        averaging = float(max(settings.magnet_rate, at_first))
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
