"""Policy gradient with each deal as its own baseline.

A solitaire's result is mostly the luck of the deal. So each deal is played several times, and a
try counts by how much better it went than the other tries of that deal. No critic is needed.
"""

import math
from typing import NamedTuple

import numpy as np

from card_agents.games import support_for
from card_agents.learning.config import Config
from card_agents.learning.session import TrainingSession
from card_agents.learning.settings import Reinforce
from card_agents.networks.checkpoint import Checkpoint
from card_agents.networks.scorer import Choices, read_weights, score, shapes
from card_agents.registry import load
from card_envs import Step, make_batch
from card_envs.compiled import Array
from card_envs.errors import InputError, needs_extra

with needs_extra("train"):
    import torch

_CLIP = 0.2
_IMITATION_BATCH = 256
_IMITATION_ENTROPY = 0.5  # Keeps the copy unsure enough to try other moves later.


class Decisions(NamedTuple):
    games: Array
    observations: Array
    masks: Array
    actions: Array
    probabilities: Array  # Of the action, when it was chosen.
    keep_rates: Array  # The probability that it was kept.


class ReinforceTrainer:
    def __init__(self, config: Config) -> None:
        self.config, self.game = config, config.game
        self.settings: Reinforce = config.tables["reinforce"]
        features = support_for(self.game).move_features
        assert features is not None  # The config has been checked.
        self.features = features
        options = config.options.as_dict() | {"reward": "progress"}
        options["max_steps"] = min(options["max_steps"], self.settings.max_steps)
        games = self.settings.deals * self.settings.tries
        self.batch = make_batch(self.game.name, games, autoreset=False, copy=False, **options)
        random = np.random.default_rng(config.seed)
        self.weights = {}
        for name, shape in shapes(self.features, self.settings.width).items():
            scale = math.sqrt(2 / shape[0]) if len(shape) == 2 else 0.01
            self.weights[name] = (scale * random.standard_normal(shape)).astype(np.float32)
        # The tensors share the arrays' memory, so play follows each update.
        self.tensors = {n: torch.from_numpy(w).requires_grad_() for n, w in self.weights.items()}
        self.optimizer = torch.optim.Adam(self.tensors.values(), betas=(0.9, 0.99))

    def arrays(self) -> dict[str, Array]:
        arrays = {f"scorer.{name}": weights for name, weights in self.weights.items()}
        for name, tensor in self.tensors.items():
            state = self.optimizer.state[tensor]
            arrays |= {f"adam.{name}.{key}": value.numpy() for key, value in state.items()}
        return arrays

    def restore(self, checkpoint: Checkpoint) -> None:
        stored = read_weights(checkpoint, self.features)
        if len(stored["first_bias"]) != self.settings.width:
            raise InputError(f"the checkpoint {checkpoint.path} does not hold its config's network")
        for name, weights in stored.items():
            self.weights[name][:] = weights
            moments = checkpoint.under(f"adam.{name}").items()
            self.optimizer.state[self.tensors[name]] = {k: torch.tensor(v) for k, v in moments}

    def play(self, random: np.random.Generator) -> tuple[Decisions | None, Array, Array]:
        """One round of tries: a sample of their decisions, their returns, and which were won."""
        seeds = random.integers(2**32, size=self.settings.deals).repeat(self.settings.tries)
        step = self.batch.reset(seeds.tolist())
        returns, kept = np.zeros(len(seeds)), []
        while not self.batch.finished.all():
            actions = self.batch.sample_actions()
            if (games := _with_a_choice(step)).size:
                observations, masks = step.observation[games], step.action_mask[games]
                choices = Choices.of(self.features, observations, masks)
                scores = score(self.weights, choices.rows)
                picks = choices.best(scores + random.gumbel(size=len(scores)))
                actions[games] = choices.actions[picks]
                probabilities = choices.probabilities_of(actions[games], scores)
                # A choice that was all but certain has all but no gradient, so few are kept.
                keep_rates = np.clip(4 * (1 - probabilities), 0.01, 1) * (probabilities < 1)
                keep = random.random(len(games)) < keep_rates
                made = games, observations, masks, actions[games], probabilities, keep_rates
                kept.append([each[keep] for each in made])
            step = self.batch.step(actions)
            returns += step.rewards[:, 0]
        decisions = Decisions(*map(np.concatenate, zip(*kept, strict=True))) if kept else None
        return decisions, returns, step.won.copy()

    def imitate(self, random: np.random.Generator) -> tuple[Array, Array]:
        """Watch `heuristic` play one round, and learn to choose as it does."""
        teacher = load("heuristic", self.game.name, **self.batch.options.as_dict())
        step = self.batch.reset(int(random.integers(2**32)))
        returns, seen = np.zeros(self.batch.num_envs), []
        while not self.batch.finished.all():
            actions = teacher.act(self.batch)
            games = _with_a_choice(step)
            seen.append((step.observation[games], step.action_mask[games], actions[games]))
            step = self.batch.step(actions)
            returns += step.rewards[:, 0]
        observations, masks, actions = map(np.concatenate, zip(*seen, strict=True))
        order = random.permutation(len(actions))
        for start in range(0, len(order), _IMITATION_BATCH):
            part = order[start : start + _IMITATION_BATCH]
            chosen, entropy = self._judge(observations[part], masks[part], actions[part])
            self._descend(-(chosen + _IMITATION_ENTROPY * entropy).mean(), 1)
        return returns, step.won.copy()

    def learn_from_playouts(self, left: float, random: np.random.Generator) -> tuple[Array, Array]:
        """Play one round, and learn to prefer the moves after which `heuristic` does best."""
        teacher = support_for(self.game).teacher
        assert teacher is not None  # The config has been checked.
        step = self.batch.reset(int(random.integers(2**32)))
        returns, seen = np.zeros(self.batch.num_envs), []
        while (games := np.flatnonzero(~self.batch.finished)).size:
            choices = Choices.of(self.features, step.observation[games], step.action_mask[games])
            sizes, scores = np.bincount(choices.owners), np.zeros(len(choices.owners))
            is_open = sizes[choices.owners] > 1
            scores[is_open] = score(self.weights, choices.rows[is_open])
            # Playouts are the cost, so most of them go to the close calls.
            doubt = 1 - np.maximum.reduceat(choices.probabilities(scores), choices.starts)
            kept = (random.random(len(games)) < np.maximum(3 * doubt, 0.1)) & (sizes > 1)
            rated, records = kept[choices.owners], self.batch.snapshot_of(games).records
            rated_moves = choices.owners[rated], choices.moves[rated], self.settings.playouts
            seen.append((choices.rows[rated], teacher(records, *rated_moves), sizes[kept]))
            actions = np.zeros(self.batch.num_envs, np.int64)
            actions[games] = choices.actions[choices.best(scores + random.gumbel(size=len(scores)))]
            step = self.batch.step(actions)
            returns += step.rewards[:, 0]

        rows, values, sizes = map(np.concatenate, zip(*seen, strict=True))
        if not sizes.size:
            return returns, step.won.copy()
        starts = np.cumsum(sizes) - sizes
        advantages = values - (np.add.reduceat(values, starts) / sizes).repeat(sizes)
        advantages = (advantages / (advantages.std() + 1e-8)).astype(np.float32)
        for part in np.array_split(random.permutation(len(sizes)), self.settings.minibatches):
            if not part.size:
                continue
            places = np.arange(sizes.max())
            is_move = places < sizes[part, None]
            moves = (starts[part, None] + places)[is_move]
            log_probabilities = self._log_probabilities(rows[moves], is_move)[
                torch.from_numpy(is_move)
            ]
            gains = (
                torch.from_numpy(advantages[moves])
                - self.settings.entropy * left * log_probabilities
            )
            self._descend(-(log_probabilities.exp() * gains).sum() / len(part), left)
        return returns, step.won.copy()

    def learn(
        self, made: Decisions, values: Array, left: float, random: np.random.Generator
    ) -> None:
        tries = values.reshape(self.settings.deals, -1)
        advantages = (tries - tries.mean(axis=1, keepdims=True)).ravel()
        advantages = advantages[made.games] / (advantages.std() + 1e-8)
        keep_rates = np.clip(np.abs(advantages), 0.05, 1)
        telling = np.flatnonzero(random.random(len(advantages)) < keep_rates)
        for part in np.array_split(random.permutation(telling), self.settings.minibatches):
            if not part.size:
                continue
            chosen, entropy = self._judge(
                made.observations[part], made.masks[part], made.actions[part]
            )
            ratio = chosen.exp() / torch.from_numpy(made.probabilities[part])
            advantage = torch.from_numpy(advantages[part])
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantage)
            gain = gain + self.settings.entropy * left * entropy
            weights = torch.from_numpy(1 / (made.keep_rates[part] * keep_rates[part]))
            self._descend(-(weights * gain).sum() / weights.sum(), left)

    def _judge(
        self, observations: Array, masks: Array, actions: Array
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The log of each action's probability, and each position's entropy."""
        choices = Choices.of(self.features, observations, masks)
        sizes = np.bincount(choices.owners)
        is_move = np.arange(sizes.max()) < sizes[:, None]
        log_probabilities, others = self._log_probabilities(choices.rows, is_move), ~is_move
        others[is_move] = choices.actions != actions[choices.owners]
        entropy = -(log_probabilities.exp() * log_probabilities).sum(dim=1)
        of_actions = log_probabilities.masked_fill(torch.from_numpy(others), -1e4)
        return of_actions.logsumexp(dim=1), entropy

    def _log_probabilities(self, rows: Array, is_move: Array) -> torch.Tensor:
        """A table like `is_move`, whose true places the rows fill in order."""
        scores = torch.full(is_move.shape, -1e4)
        scores[torch.from_numpy(is_move)] = score(self.tensors, torch.from_numpy(rows))
        return scores.log_softmax(dim=1)

    def _descend(self, loss: torch.Tensor, share_of_rate: float) -> None:
        self.optimizer.param_groups[0]["lr"] = self.settings.learning_rate * share_of_rate
        self.optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self.tensors.values(), 1.0)
        self.optimizer.step()

    def round(self, steps: int, share_done: float) -> tuple[Array, Array]:
        """It depends on the weights and the step count alone, so a resumed run is the same."""
        random, settings = np.random.default_rng([self.config.seed, steps]), self.settings
        if steps < settings.imitation_steps:
            return self.imitate(random)
        if steps < settings.imitation_steps + settings.playout_steps:
            return self.learn_from_playouts(1 - share_done, random)
        decisions, returns, won = self.play(random)
        if decisions is not None:
            values = won + settings.progress * returns - settings.step_cost * self.batch.steps
            self.learn(decisions, values, 1 - share_done, random)
        return returns, won


def _with_a_choice(step: Step) -> Array:
    return np.flatnonzero((step.action_mask.sum(axis=1, dtype=np.int8) > 1) & ~step.truncated)


def train(session: TrainingSession) -> None:
    trainer = ReinforceTrainer(session.config)
    settings, rounds = trainer.settings, 0
    first = trainer.batch.reset(0)
    Choices.of(trainer.features, first.observation, first.action_mask)  # Compiles, off the clock.
    if session.checkpoint:
        trainer.restore(session.checkpoint)
    session.start_clock()
    while not session.over:
        with session.updating(trainer.arrays()):
            returns, won = trainer.round(session.steps, session.share_done)
        session.check_finite(trainer.weights.values(), "lower learning_rate")
        row = {"games": len(won), "win_rate": won.mean(), "mean_return": returns.mean()}
        session.count(int(trainer.batch.steps.sum()), row)
        rounds += 1
        if rounds % settings.checkpoint_rounds == 0:
            session.save(trainer.arrays())
    session.save(trainer.arrays())
