"""The loop that plays a table of agents."""

import numpy as np
import pytest

import card_agents
from card_agents.evaluation.table import Table
from card_envs import make_batch

GAME, GAMES = "FiftyTwoBluff-v0", 1500


def first_legal(observations, masks):
    return masks.argmax(axis=1)


class Remembers:
    def play(self, turn):
        return first_legal(turn.observations, turn.masks)


def table_of(opponent, shed):
    batch = make_batch(GAME, GAMES, seed=0, autoreset=False, num_players=2)
    batch.reset()
    agents = [card_agents.load(each, GAME, num_players=2) for each in ("bluffer", opponent)]
    return Table(batch, agents, np.tile([0, 1], (GAMES, 1)), shed=shed)


def returns_at(table):
    returns = np.zeros(GAMES)
    for rows in table.moves():
        returns[table.episodes[rows]] += table.step.rewards[rows, 0]
    return returns


@pytest.mark.parametrize(("opponent", "may_shed"), [("loose", True), (Remembers, False)])
def test_shedding_changes_no_game_and_spares_an_agent_with_memory(opponent, may_shed):
    table = table_of(opponent, shed=True)
    assert np.array_equal(returns_at(table), returns_at(table_of(opponent, shed=False)))
    assert (table.batch.num_envs < GAMES) == may_shed


def test_a_stopped_game_makes_no_further_move():
    table = table_of("loose", shed=False)
    for rows in table.moves():
        table.stop(rows[rows % 2 == 0])
    assert set(table.batch.steps[::2]) == {1}
    assert table.batch.finished[1::2].all()
