"""What is printed tells a newcomer the cause, and what to do."""

import pytest

import card_agents
from card_agents.bluffing import measure_bluffs
from card_agents.bluffing.report import text
from card_agents.bluffing.right_play.exploitability import LOWER_BOUND
from card_envs import InputError, kit


@pytest.mark.slow
def test_a_result_and_a_report_print_briefly():
    result = card_agents.evaluate("random", "go_fish", games=100)
    assert f"100 games, win_rate={result.win_rate:.4f}" in str(result) and len(str(result)) < 100
    assert len(str(measure_bluffs("bluffer", hands=100, response_hands=0))) < 1000


def test_too_few_deals_are_named_as_the_reason_for_no_interval(run_cli):
    line = "eval", "go_fish", "--agent", "random", "--games"
    assert "too few deals" in run_cli(*line, 8)[1]
    assert "No interval" not in run_cli(*line, 100)[1]


def test_a_mistyped_keyword_or_agent_gets_advice():
    with pytest.raises(InputError, match="take 'opponents'"):
        card_agents.evaluate("random", "go_fish", games=4, opponent="heuristic")
    with pytest.raises(InputError, match="module:name"):
        card_agents.load("nobody", "go_fish")


def test_a_refusal_leaves_out_the_reward_which_is_not_its_cause():
    agent = card_agents.load("heuristic", "go_fish", reward="pairs")
    with pytest.raises(InputError, match=r"num_players=4, and .* num_players=3: .* train an agent"):
        card_agents.evaluate(agent, "GoFish-v0", games=3, num_players=3)


def test_a_range_of_one_value_is_that_value():
    with pytest.raises(InputError, match="num_players must be 2, not 3"):
        kit.Whole(2, 2).check("num_players", 3)


@pytest.mark.parametrize(("low", "is_weak"), [(-0.1, False), (0.1, True)])
def test_a_lower_bound_that_may_be_zero_is_no_weakness(low, is_weak):
    row = {"kind": LOWER_BOUND, "games": 9, "response_hands": 9, "chips_a_hand": None}
    row |= {"chips_a_game": 0.2, "chips_a_game_low": low, "chips_a_game_high": 0.5}
    assert ("no weakness found" in str(text.exploitability_cells([row]))) != is_weak
