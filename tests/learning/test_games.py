"""What the learner is shown and paid."""

import numpy as np
import pytest

from card_agents.learning.ppo.games import TrainingGames
from card_agents.learning.ppo.trainer import PpoTrainer
from tests.learning.tiny import ROLLOUT, tiny


def endings(games, steps):
    """Plays the lowest legal actions. Gives each ended game's record, seat and summed rewards."""
    records, reset, table = {}, games.games.batch.reset, games.games._table

    def note_then_reset(seed=None, deals=None, where=None, **more):
        for index in [] if where is None else np.flatnonzero(where):
            records.setdefault(index, (table.batch.state_of(index), seats[index]))
        return reset(seed, deals, where, **more)

    games.seed(0)
    games.reset()
    games.games.batch.reset, paid = note_then_reset, np.zeros(games.num_envs)
    for _ in range(steps):
        records.clear()
        seats = table.seats.copy()
        _, rewards, ended, _ = games.step(games.games.action_masks().argmax(axis=1))
        paid += rewards
        yield from ((*records[index], paid[index]) for index in np.flatnonzero(ended))
        paid[ended] = 0


@pytest.mark.slow
@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("game", ["klondike", "go_fish", "fan_tan", "fifty_two"])
def test_a_games_rewards_are_those_of_the_learners_own_seat(game, skip):
    config = tiny(game, ppo={"skip_forced": skip, "reward_scale": 2})
    ended = list(endings(TrainingGames(config), 150))
    assert {seat for _, seat, _ in ended} == set(range(config.options.players))
    assert any(paid for *_, paid in ended)
    for record, seat, paid in ended:
        assert paid == pytest.approx(2 * config.game.rules.score(record, int(seat)), abs=1e-3)


@pytest.mark.parametrize("game", ["golf", "fan_tan"])
def test_the_learner_is_asked_only_when_it_has_a_choice(game):
    def fewest_choices(skip):
        games = TrainingGames(tiny(game, ppo={"skip_forced": skip}))
        games.seed(0)
        games.reset()
        fewest = []
        for _ in range(30):
            masks = games.games.action_masks()
            fewest.append(masks.sum(axis=1).min())
            games.step(masks.argmax(axis=1))
        return min(fewest)

    assert (fewest_choices(False), fewest_choices(True)) == (1, 2)


def test_the_opponents_are_the_learners_latest_copies_and_stay_frozen():
    config = tiny("fan_tan", self_play={"pool_size": 2}, ppo={"checkpoint_steps": ROLLOUT})
    learner, heads = PpoTrainer(config), []
    for period in range(3):
        learner.update(period * ROLLOUT, 0)
        heads.append(learner.actor.card_head.tolist())
    learner.update(3 * ROLLOUT, 0)
    seated = learner.games.games._table._opponents
    assert [opponent.actor.card_head.tolist() for opponent in seated] == heads[1:]
    assert heads[1] != heads[2] != learner.actor.card_head.tolist()
