"""A session of the method `td`."""

from time import monotonic

import numpy as np

from card_agents.learning.session import TrainingSession
from card_agents.learning.td.loop import LOSS, MOVES, RETURN, STEPS, WON
from card_agents.learning.td.trainer import Trainer
from card_envs.compiled import Array
from card_envs.errors import InputError

# A period gives one row of the curve, and has one learning rate.
_FEWEST_PERIODS, _LONGEST_IN_STEPS, _LONGEST_IN_SECONDS = 100, 2**18, 1.0
_IDLE_ROUNDS = 1000


def _play_period(trainer: Trainer, session: TrainingSession) -> Array:
    """With a budget in steps it depends on the weights and the count of steps alone."""
    config, left = session.config, 1 - session.share_done
    steps, end = np.inf, np.inf
    if config.steps:
        steps = min(config.steps / _FEWEST_PERIODS, _LONGEST_IN_STEPS, config.steps - session.steps)
    elif config.minutes:
        end = monotonic() + min(60 * config.minutes / _FEWEST_PERIODS, _LONGEST_IN_SECONDS)
    rounds, made = [], 0
    while not made or (made < steps and monotonic() < end):
        rounds.append(trainer.play_round(left))
        made += int(rounds[-1][:, STEPS].sum())
        if not made and len(rounds) == _IDLE_ROUNDS:
            raise InputError(f"no game of {config.game.name} has a first move to learn from")
    return np.concatenate(rounds)


def train(session: TrainingSession) -> None:
    trainer = Trainer(session.config)
    trainer.compile()
    if session.checkpoint:
        trainer.restore(session.checkpoint)
    interval = trainer.settings.checkpoint_steps
    session.start_clock()
    while not session.over:
        with session.updating(trainer.arrays()):
            results = _play_period(trainer, session)
        totals, games, earlier = results.sum(axis=0), len(results), session.steps
        loss = totals[LOSS] / totals[MOVES]
        advice = "lower learning_rate, and see that the game's score is a number"
        session.check_finite([loss, trainer.network.weights], advice)
        row = {"win_rate": totals[WON] / games, "mean_return": totals[RETURN] / games}
        session.count(int(totals[STEPS]), {"games": games, **row, "loss": loss})
        if session.steps // interval > earlier // interval:
            session.save(trainer.arrays())
    session.save(trainer.arrays())
