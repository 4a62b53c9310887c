import numpy as np
import pytest

import card_agents
import card_envs
from card_agents.agent.turn import plain_turn
from card_agents.evaluation.table import Table
from card_agents.stats.intervals import mean_interval
from card_envs.games.fifty_two.actions import BET, FOLD, STAY
from tests.games.test_fifty_two import deal_of

SESSION = "FiftyTwoSession-v0"
MIDDLING, OTHER = "KC KD 5H 7S 2D", "AC AD 8H 8S 2C"


def probabilities(moves, record, agent="adaptive", hand=MIDDLING):
    """Those of the seat that holds the hand, when its opponent has this record after 60 hands."""
    batch = card_envs.make_batch(SESSION, num_players=2)
    hands = (OTHER, hand) if len(moves.split()) % 2 else (hand, OTHER)
    step = batch.reset(0, [deal_of(*hands)])
    for move in moves.split():
        step = batch.step([batch.legal_moves(0)[move]])
    observation = step.observation.copy()
    seen = batch.observation_layout.split(observation)
    seen["hands_played"][:] = 60
    for name, own in {"bet_rate": 30, "fold_rate": 20, "stay_rate": 40}.items():
        seen[name][:] = own, record[name]
    turn = plain_turn(observation, step.action_mask)
    return card_agents.load(agent, SESSION, num_players=2).probabilities_in(turn)[0]


def record(bets=20, folds=15, stays=40):
    return {"bet_rate": bets, "fold_rate": folds, "stay_rate": stays}


def test_it_folds_to_a_rare_bet_and_not_to_a_constant_one():
    assert probabilities("bet", record(bets=5))[FOLD] > 0.9
    assert probabilities("bet", record(bets=80))[FOLD] < 0.1


def test_it_bluffs_one_who_folds_and_not_one_who_calls():
    weak = {"hand": "7C 6D 4H 3S JH"}
    assert probabilities("check", record(folds=28, stays=70), **weak)[BET] > 0.9
    assert probabilities("check", record(folds=2, stays=95), **weak)[BET] < 0.1


def test_it_stays_with_nothing_against_one_who_seldom_does():
    weak = {"hand": "7C 6D 4H 3S JH"}
    assert probabilities("check check", record(stays=10), **weak)[STAY] > 0.9
    assert probabilities("check check", record(folds=5, stays=90), **weak)[STAY] < 0.1


def test_at_speed_0_it_reads_no_record():
    one, other = (probabilities("bet", record(bets), "adaptive,speed=0") for bets in (5, 80))
    assert (one == other).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"betting": "coin", "declare": "sequential", "num_players": 3, "match_cap": None},
        {"num_players": 9, "max_raises": 4, "wilds": "dealer", "match_cap": 0.001},
    ],
)
def test_it_gives_probabilities_at_any_table(options):
    batch = card_envs.make_batch(SESSION, 32, seed=0, **options)
    agent, step = card_agents.load("adaptive", SESSION, **options), batch.reset()
    for _ in range(60):
        weights = agent.probabilities(batch)
        assert np.allclose((weights * step.action_mask).sum(axis=1), 1)
        step = batch.step(agent.act(batch))


def test_an_agent_made_for_single_games_plays_sessions_without_a_warning(recwarn):
    agent = card_agents.load(lambda _, masks: masks.argmax(axis=1), "FiftyTwoBluff-v0")
    card_agents.evaluate(agent, SESSION, 4, session_games=2)
    assert not recwarn


def returns_of(agent, tables):
    """In a session at each of these tables. The first dealer is random, so one seat will do."""
    batch = card_envs.make_batch(SESSION, len(tables), seed=10**9, autoreset=False)
    batch.reset()
    agents = [card_agents.load(name, SESSION) for name in (agent, "bluffer,rate=0.8", "tight")]
    seating = np.outer(tables, [0, 1, 1, 1])
    table = Table(batch, agents, seating)
    return sum(table.step.rewards[:, 0].copy() for _ in table.moves())


@pytest.mark.slow
def test_it_wins_more_than_equilibrium_does_from_bluffers_and_from_tight_players():
    tables = np.repeat([1, 2], [20, 300])
    leads = returns_of("adaptive", tables) - returns_of("equilibrium", tables)
    for table in (1, 2):
        assert mean_interval(leads[tables == table])[0] > 0
