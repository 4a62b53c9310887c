import json

import numpy as np
import pytest

import card_agents
import card_envs
from card_agents import evaluate, exploit
from card_agents.agent.teams import side_by_side
from card_agents.bluffing import exploitability, measure_bluffs, read_log
from card_agents.evaluation.protocol import plan
from card_agents.evaluation.table import Watcher
from card_agents.learning import load_config, train
from card_agents.multiagent import trials
from card_envs import InputError
from card_envs.games.fifty_two.actions import CALL, CHECK, PAT, STAY

BLUFF = "FiftyTwoBluff-v0"


class Notes:
    """Plays its first legal move, and keeps its turns."""

    def __init__(self, team_size=1, shares_cards=False):
        self.team_size, self.shares_cards, self.turns = team_size, shares_cards, []

    def play(self, turn):
        self.turns.append(turn)
        return turn.masks.argmax(axis=1)


class Totals(Watcher):
    def __init__(self):
        self.by_table = []

    def dealt(self, table, seeds, deals):
        self.by_table.append(np.zeros(table.batch.num_players))

    def moved(self, table, rows):
        self.by_table[-1] += table.step.rewards.sum(axis=0)


def test_a_teams_return_is_the_sum_of_its_neighbouring_seats():
    result = plan(Notes(2), "fan_tan", 40, opponents="heuristic").run(totals := Totals())
    sums = [own[seat] + own[(seat + 1) % 4] for seat, own in enumerate(totals.by_table)]
    assert result.returns.sum(axis=0) == pytest.approx(sums)
    assert (result.agent, result.opponents) == ("Notes (team of 2)", ["heuristic"] * 2)


@pytest.mark.parametrize("as_opponent", [False, True])
def test_members_see_their_partners_hands_and_nobody_else_sees_any(as_opponent):
    team, other = Notes(3, shares_cards=True), Notes()

    class Compared(Watcher):
        turns = 0

        def chose(self, table, rows):
            for turn in team.turns:
                number = as_opponent + turn.member
                own = rows[table.seating[rows, table.step.player[rows]] == number]
                for place in range(2):
                    partner = as_opponent + (turn.member + 1 + place) % 3
                    seats = (table.seating == partner).argmax(axis=1)
                    assert (turn.partners[:, place] == table.batch.observe(seats)[own]).all()
                self.turns += 1
            team.turns.clear()

    agent, opponents = (other, team) if as_opponent else (team, other)
    plan(agent, "fan_tan", 8, opponents=opponents).run(compared := Compared())
    assert compared.turns > 100
    assert other.turns and all(turn.partners is None for turn in other.turns)


def test_a_team_that_shares_no_cards_sees_none():
    evaluate(team := Notes(2), "fan_tan", 4)
    assert {(turn.member, turn.partners) for turn in team.turns} == {(0, None), (1, None)}


def test_two_teams_can_share_a_table():
    pair = Notes(2, shares_cards=True)
    result = evaluate(pair, "fan_tan", 40, opponents=pair)
    assert result.opponents == ["Notes (team of 2, shared cards)"] * 2
    assert result.mean_return == pytest.approx(0)


def in_an_environment(team):
    env = card_envs.make_one_seat("fan_tan", card_agents.load(team, "fan_tan"))
    for _ in range(9):
        env.reset()


def by_act(team):
    batch = card_envs.make_batch("fan_tan")
    batch.reset()
    card_agents.load(team, "fan_tan").act(batch)


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        (lambda team: evaluate("random", "fan_tan", opponents=team), "side by side, not 3"),
        (lambda team: evaluate("random", "fan_tan", opponents=[team, "random", team]), "not 1"),
        (lambda team: evaluate(team, "go_fish", num_players=2), "no seat for an opponent"),
        (lambda team: evaluate(team, "golf"), "no seat for an opponent"),
        (lambda team: evaluate(Notes(0), "fan_tan"), "team_size must be"),
        (lambda team: exploit(team, "fan_tan"), "cannot be exploited"),
        (exploitability, "cannot be exploited"),
        (lambda team: measure_bluffs(team, response_hands=1), "no exploitability"),
        (in_an_environment, "only an evaluation"),
        (by_act, "only an evaluation"),
    ],
)
def test_a_team_is_not_seated_where_its_neighbour_may_be_anyone(use, cause):
    with pytest.raises(InputError, match=cause):
        use(team := Notes(2, shares_cards=True))
    assert not team.turns


class Stayers(Notes):
    def play(self, turn):
        liked = np.array([CALL, CHECK, STAY, PAT])
        return liked[turn.masks[:, liked].argmax(axis=1)]


@pytest.mark.slow
def test_aivat_counts_every_members_luck_but_no_draws_beside_shared_cards():
    """A member's discards may depend on what its partner drew, which would bias that term."""
    about = {"opponents": "loose", "aivat": True, "num_players": 3, "betting": "coin"}
    apart, sharing = (
        evaluate(Stayers(2, shares), BLUFF, 600, max_hands=1, **about) for shares in (False, True)
    )
    assert (apart.returns == sharing.returns).all()
    spreads = [(each.returns - each.luck).std() for each in (apart, sharing)]
    assert spreads[0] < 0.8 * spreads[1] and spreads[1] < apart.returns.std()
    assert abs(apart.luck.mean()) < 0.15


@pytest.mark.slow
def test_the_lab_takes_a_team(tmp_path):
    pytest.importorskip("pyarrow")
    about = {"opponents": "tight", "hands": 60, "num_players": 3, "betting": "coin"}
    report = measure_bluffs(Stayers(2, True), log=tmp_path, **about)
    logged = read_log(tmp_path).read().to_pydict()
    team = "Stayers (team of 2, shared cards)"
    assert {*zip(logged["place"], logged["agent"], strict=True)} == {
        (0, team),
        (1, team),
        (2, "tight"),
    }
    assert report.about["agent"] == team and not report.tables["exploitability"]


@pytest.mark.slow
def test_a_trained_team_wins_more_with_shared_cards(kuhn, run_cli, tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "_SLOW_SCREENING", 1)
    line = f"exploit {kuhn} -o num_players=3 --agent random --steps 300000 --games 60000 --json"
    apart, sharing = (
        json.loads(run_cli(*line.split(), "--team", 2, *flag, "--out", tmp_path / name)[1])
        for name, flag in (("apart", ()), ("sharing", ("--share-cards",)))
    )
    exploit("random", kuhn, steps=100_000, games=30, out=tmp_path / "alone", num_players=3)
    each_for_itself = side_by_side(card_agents.load(tmp_path / "alone", kuhn), 2)
    selfish = evaluate(each_for_itself, kuhn, 60_000).summary()
    assert selfish["mean_return_interval"][1] < apart["lower_bound_interval"][0]
    assert apart["lower_bound_interval"][1] < sharing["lower_bound_interval"][0]
    assert sharing["curve"][-1]["gain"] == pytest.approx(sharing["lower_bound"], abs=0.05)
    played = evaluate(tmp_path / "sharing", kuhn, 60_000)
    assert played.mean_return == pytest.approx(sharing["lower_bound"], abs=0.03)

    swept = "--agent", tmp_path / "sharing", "--games", 30, "--out", tmp_path / "sweep", "--serial"
    assert json.loads(run_cli("sweep", kuhn, *swept, "--json")[1])["agent"] == played.agent

    status, _, err = run_cli(
        "play", kuhn, "-o", "num_players=3", "--opponent", tmp_path / "sharing"
    )
    assert status == 2 and "cannot be an opponent in the terminal" in err

    against = {"opponents": [tmp_path / "sharing"]}
    config = load_config(kuhn, method="fast_ppo", options={"num_players": 3}, fast_ppo=against)
    with pytest.raises(InputError, match="cannot be an opponent in training"):
        train(config, tmp_path / "rival")


@pytest.mark.parametrize("opponents", [[], ["random", "self"]])
def test_a_team_needs_opponents_to_train(opponents):
    with pytest.raises(InputError, match="a team needs opponents"):
        load_config("fan_tan", method="fast_ppo", fast_ppo={"team": 2, "opponents": opponents})
