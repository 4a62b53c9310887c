"""A session of the method `mmd`."""

from card_agents.learning.mmd.trainer import Trainer
from card_agents.learning.session import TrainingSession


def train(session: TrainingSession) -> None:
    Trainer(session.config.replace(mmd={"tables": 1})).update(0, 0)  # Compiles, off the clock.
    trainer = Trainer(session.config)
    if session.checkpoint:
        trainer.restore(session.checkpoint)
    interval = trainer.settings.checkpoint_steps
    session.start_clock()
    while not session.over:
        earlier = session.steps
        with session.updating(trainer.arrays()):
            steps, row = trainer.update(earlier, session.share_done)
        session.check_finite(trainer.arrays().values(), "lower learning_rate")
        session.count(steps, row)
        if session.steps // interval > earlier // interval:
            session.save(trainer.arrays())
    session.save(trainer.arrays())
