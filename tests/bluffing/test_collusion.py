"""The collusion detector finds pairs that share cards, and nobody else."""

import itertools
import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

from card_agents.bluffing import detect_collusion, read_log
from card_agents.bluffing.collusion import scores
from card_agents.bluffing.collusion.choices import QUESTIONS, WILD_KIND, Play
from card_agents.bluffing.collusion.reading import read_source
from card_agents.cli import main
from card_envs.errors import InputError
from card_envs.games.fifty_two.actions import BET, CALL, CHECK, FOLD, PAT, STAY
from card_envs.games.fifty_two.state import COIN
from tests.bluffing.planted import briefly, measure_bluffs

ROOT = Path(__file__).parents[2]
EXAMPLES, RELEASED = ROOT / "docs" / "examples", ROOT / "tests" / "released" / "version_1"
Pair = runpy.run_path(str(EXAMPLES / "colluding_pair.py"))["Pair"]
ACES_AND_WILDS = [rank + 13 * suit for rank in (0, 4, 8, 11) for suit in range(4)]
pytestmark = pytest.mark.slow


class PairAtTheCoin(Pair):
    """It bets honestly, so it cheats only after both members have shown something."""

    def start(self, setting):
        super().start(setting)
        self.layout = setting.observation_layout

    def play(self, turn):
        at_coin = self.layout.split(turn.observations)["phase"][:, COIN] == 1
        return np.where(at_coin, super().play(turn), self.honest.play(turn))


def playing_on(is_willing, masks):
    weights = np.zeros(masks.shape)
    weights[:, [BET, CALL, STAY]] = is_willing[:, None]
    weights[:, [CHECK, FOLD]] = ~is_willing[:, None]
    weights[:, PAT] = 1
    return (weights * masks).argmax(axis=1)


def by_good_cards(observations, masks):
    """Its moves say much about the cards that are left for the others."""
    return playing_on(observations[:, ACES_AND_WILDS].sum(axis=1) >= 2, masks)


class Moody:
    """In every other hand it bets its worst cards, and calls since it knows that the others do."""

    def start(self, setting):
        self.layout = setting.observation_layout

    def play(self, turn):
        is_wild = self.layout.split(turn.observations)["hands_played"][:, 0] % 2 == 1
        is_good = turn.observations[:, ACES_AND_WILDS].sum(axis=1) >= 2
        is_willing = np.where(turn.masks[:, CALL], is_wild, is_good != is_wild)
        return playing_on(is_willing, turn.masks)


def always_calls(observations, masks):
    return np.where(masks[:, CHECK], CHECK, playing_on(np.ones(len(masks), bool), masks))


def logged(folder, agent, opponents, hands, **options):
    with briefly():
        about = {"log": folder, "response_hands": 0, "control": False} | options
        measure_bluffs(agent, opponents=opponents, hands=hands, **about)
    return folder


def recorded(path, agent, *opponents, games=12, game="FiftyTwoBluff-v0"):
    flags = [f"--opponent={name}" for name in opponents]
    assert (
        main(["eval", game, f"--agent={agent}", *flags, f"--games={games}", f"--record={path}"])
        == 0
    )
    return path


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    """The pair is not the studied agent: it has the last two seats."""
    return logged(tmp_path_factory.mktemp("logs") / "log", "tight", ["loose", Pair, Pair], 8000)


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES)
        path = tmp_path_factory.mktemp("records") / "games.jsonl"
        return recorded(path, "colluding_pair:Pair", "equilibrium", games=560)


def test_it_flags_the_pair_in_a_log_and_not_its_victims(log):
    report = detect_collusion(log)
    assert report.flagged == [[2, 3]] and report.fault is None
    assert sorted(pair["seats"] for pair in report.pairs) == [
        list(seats) for seats in itertools.combinations(range(4), 2)
    ]
    assert report.pairs[0]["score"] > 10 and "less often" in report.pairs[0]["evidence"]
    assert report.threshold == pytest.approx(2.935, abs=1e-3)  # For 1% among six pairs.


def test_a_pairs_antes_are_those_of_the_log(log):
    table, report = read_log(log).read().to_pandas(), detect_collusion(log)
    hands = table.drop_duplicates(["game", "hand", "place"])
    won = hands[hands["place"] >= 2]["hand_chips"].sum() / (len(hands) / 4)
    pair = report.pairs[0]
    assert report.hands == len(hands) / 4 and pair["chips_a_hand"] == pytest.approx(won)
    assert pair["chips_a_hand_low"] < won < pair["chips_a_hand_high"]


def test_it_follows_players_through_the_seats_of_saved_games_without_their_names(games, tmp_path):
    lines = [json.loads(line) for line in games.read_text().splitlines()]
    assert len({tuple(line["agents"]) for line in lines}) == 4
    nameless = tmp_path / "nameless.jsonl"
    nameless.write_text("".join(json.dumps(line | {"agents": ["x"] * 4}) + "\n" for line in lines))
    named, report = detect_collusion(games), detect_collusion(nameless)
    assert report.flagged == [[0, 1]] and report.pairs == named.pairs


def test_it_finds_a_pair_that_cheats_only_at_the_coin(tmp_path):
    assert detect_collusion(logged(tmp_path, PairAtTheCoin, "tight", 2000)).flagged == [[0, 1]]


@pytest.mark.parametrize(
    "options",
    [{}, {"betting": "coin", "declare": "sequential", "session_games": 2}],
    ids=["bets", "open coins in sessions"],
)
def test_the_one_deck_raises_no_alarm_at_an_unequal_table(tmp_path, options):
    others = [by_good_cards, "loose", "adaptive"]
    report = detect_collusion(logged(tmp_path, by_good_cards, others, 8000, max_hands=2, **options))
    assert report.flagged == [] and None not in [pair["score"] for pair in report.pairs]


def test_styles_that_change_together_in_a_session_raise_no_alarm(tmp_path):
    report = detect_collusion(logged(tmp_path, Moody, Moody, 3000, max_hands=1, session_games=5))
    assert report.flagged == [] and None not in [pair["score"] for pair in report.pairs]


def test_players_who_never_vary_get_no_score(tmp_path):
    report = detect_collusion(logged(tmp_path, "tight", always_calls, 1200, max_hands=1))
    unscored = [pair["seats"] for pair in report.pairs if pair["score"] is None]
    assert unscored == [[1, 2], [1, 3], [2, 3]] and report.flagged == []


def made_up_play(random, hands, copies):
    """Three honest players in many small strata. Each hand is played `copies` times."""
    equity = random.random((hands, 3)).repeat(copies, axis=0)
    history = (equity[:, 1] * 20).astype(int)  # The public moves tell much about player 1.
    rows, zeros = np.arange(len(equity)), np.zeros(len(equity), int)
    yes = random.random(hands).repeat(copies) < history / 20
    kinds = np.zeros((len(rows), 3, WILD_KIND + 1), np.uint8)
    choices = {"hand": rows, "history": history, "yes": yes, "still_in": equity >= 0}
    choices |= {"place": zeros, "pot": zeros, "position": rows % copies}
    choices |= {"has_past": rows < 0, "has_moved": equity >= 0}
    choices["question"] = rows // copies % len(QUESTIONS)
    return Play({"shuffle": rows // copies, "equity": equity, "kinds": kinds}, choices)


@pytest.mark.parametrize("copies", [1, 4])
def test_an_honest_score_is_standard_normal(copies):
    random, found = np.random.default_rng(0), []
    for _ in range(100):
        links = scores.links_in(made_up_play(random, 800, copies))
        found.append(scores.score_of([link for link in links if link.other == 1]))
    assert abs(np.mean(found)) < 0.3 and 0.75 < np.std(found) < 1.2


def test_the_command_prints_the_pair_and_json(log, run_cli):
    status, out, _ = run_cli("collusion", log)
    assert status == 0 and "Seats 2 and 3 are flagged. With a " in out
    printed = json.loads(run_cli("collusion", log, "--json", "--false-alarms", 0.05)[1])
    assert printed == detect_collusion(log, false_alarms=0.05).as_dict()
    assert (printed["format_version"], printed["flagged"]) == (1, [[2, 3]])


def test_cut_off_files_are_read_as_far_as_they_go(log, games, tmp_path, run_cli):
    *_, last = sorted(shutil.copytree(log, tmp_path / "log").iterdir())
    last.unlink()
    (tmp_path / "games.jsonl").write_bytes(games.read_bytes()[:-20])
    for name, seats in [("log", [2, 3]), ("games.jsonl", [0, 1])]:
        status, out, errors = run_cli("collusion", tmp_path / name, "--json")
        assert status == 0 and "cut off" in errors and json.loads(out)["flagged"] == [seats]


def test_a_log_of_version_1_gives_the_same_hands_and_choices(log, tmp_path):
    """The released log has two players, so this one gets its columns and its version."""
    import pyarrow.parquet as pq

    old_columns = read_log(RELEASED / "logs" / "bluffer").read().column_names
    for file in log.iterdir():
        part = pq.read_table(file, columns=old_columns)
        ((key, label),) = part.schema.metadata.items()
        label = json.dumps(json.loads(label) | {"format_version": 1})
        pq.write_table(part.replace_schema_metadata({key: label}), tmp_path / file.name)
    np.testing.assert_equal(tuple(read_source(tmp_path).play), tuple(read_source(log).play))


def test_what_it_cannot_judge_is_refused_with_the_cause(games, tmp_path):
    few = recorded(tmp_path / "few.jsonl", "tight", "loose")
    (mixed := tmp_path / "mixed.jsonl").write_text(games.read_text() + few.read_text())
    for path, cause in [
        (few, "too few hands: the detector needs 200"),
        (mixed, "line 561: this game is between 'tight', 'loose'"),
        (RELEASED / "logs" / "bluffer", "games of 2 players"),
        (RELEASED / "records" / "golf.jsonl", "no saved game of Fifty-Two, only golf"),
        (tmp_path / "missing", "no log and no file of saved games"),
    ]:
        with pytest.raises(InputError, match=cause):
            detect_collusion(path)
    for rate in (0, 1, float("nan"), "often"):
        with pytest.raises(InputError, match="false_alarms"):
            detect_collusion(games, false_alarms=rate)
