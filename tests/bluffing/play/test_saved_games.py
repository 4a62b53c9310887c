import dataclasses
import json

import pytest

from card_agents import grade
from card_agents.bluffing import measure_bluffs, read_log, report_from_log
from card_agents.evaluation.protocol import plan
from card_agents.records import Record, Recorder
from card_envs.cards import NAMES
from tests.bluffing.planted import briefly, row_of

OPPONENTS = ["tight", "bluffer,rate=1"]
TABLE = {"num_players": 3, "max_hands": 3, "max_draw": 0}
HANDS = [["2C", "3D", "7H", "8S", "JC"], ["AC", "AD", "AH", "AS", "KC"]]
STOCK = [card for card in NAMES if card not in HANDS[0] + HANDS[1]]
DEAL = {"hands": HANDS, "stock": STOCK, "dealer": 1}


@pytest.fixture(autouse=True)
def brief_reports():
    with briefly():
        yield


def by_person(*moves, seed=0, name="human", **options):
    """Seat 0 is first to act, with nothing. Seat 1 holds four aces."""
    options = {"num_players": 2, "betting": "limit", "max_draw": 0} | options
    return Record("fifty_two", options, seed, DEAL, [name, "tight"], moves=[*moves]).as_line()


@pytest.fixture
def bluff_on(run_cli, tmp_path):
    def run(text, *flags):
        (tmp_path / "games.jsonl").write_text(text, encoding="utf-8")
        return run_cli("bluff", "--from-log", tmp_path / "games.jsonl", "--json", *flags)

    return run


def without_gains(rows):
    return [{k: v for k, v in row.items() if not k.startswith(("gain", "first_"))} for row in rows]


@pytest.mark.slow
def test_an_evaluations_saved_games_give_the_report_that_its_play_gives(tmp_path):
    played = measure_bluffs("loose", opponents=OPPONENTS, hands=100, response_hands=0, **TABLE)
    games = played.tables["play"][0]["games"]
    with Recorder(tmp_path / "games.jsonl") as recorder:
        plan("loose", "FiftyTwoBluff-v0", games, opponents=OPPONENTS, **TABLE).run(recorder)
    saved = report_from_log(tmp_path / "games.jsonl", grades=False)
    for table in ("play", "bluffs", "by_pot", "players", "by_player", "by_player_spot"):
        pairs = zip(*(without_gains(each.tables[table]) for each in (saved, played)), strict=True)
        assert all(one == pytest.approx(other) for one, other in pairs), table

    players = played.tables["players"]
    assert [(row["seat"], row["player"]) for row in players] == [*enumerate(["loose", *OPPONENTS])]
    assert sum(row["chips_a_game"] for row in players) == pytest.approx(0)
    assert [row_of(played, "by_player", seat=seat)["attempt_rate"] for seat in (1, 2)] == [0, 1]
    other = report_from_log(tmp_path / "games.jsonl", player="bluffer,rate=1")
    assert row_of(other, "bluffs")["bluffs"] == row_of(played, "by_player", seat=2)["bluffs"]


def test_a_persons_games_count_as_far_as_they_go(bluff_on):
    won, lost = by_person("bet", "fold"), by_person("bet", "call", "stay", "stay", "bet")
    golf = Record("golf", {}, 0).as_line()
    status, out, err = bluff_on(won + golf + lost + by_person("bet") + won[:50])
    report = json.loads(out)
    assert status == 0
    assert "cut off in the game of line 5" in err
    assert report["agent"] == "human"
    # It wins 1. Then it pays an ante, a bet and the pot of 6, of which half comes back.
    assert (report["play"][0]["hands"], report["play"][0]["chips_a_game"]) == (2, (1 - 6) / 2)
    row = report["bluffs"][0]
    assert (row["bluffs"], row["success_rate"]) == (2, 0.5)
    assert row["gain_a_game"] is row["gain_a_hand"] is row["first_bluffs"] is None
    assert report["why_no_control"]
    for words in ("of other games: 1", "no whole hand: 1", "unfinished: 1"):
        assert words in " ".join(report["notes"])


def session(bluffs, **about):
    """It has the weak hand in the first game, and bets it or gives it up."""
    first = ["bet", "fold"] if bluffs else ["check", "bet", "fold"]
    return by_person(*first, *["bet", "fold"] * 9, session_games=50, max_hands=1, **about)


def test_one_sessions_intervals_are_over_its_games_and_say_so(run_cli, tmp_path):
    others = [session(True, seed=seed, name="ann") for seed in (1, 2)]
    (tmp_path / "games.jsonl").write_text("".join([session(True), *others]), encoding="utf-8")
    report = report_from_log(tmp_path / "games.jsonl")
    (play,) = report.tables["play"]
    assert play["games"] == play["deals"] == 10
    _, out, _ = run_cli(
        "bluff", "--from-log", tmp_path / "games.jsonl", "--out", tmp_path / "r.csv"
    )
    for text in (report.about["intervals_over"], out, (tmp_path / "r.csv").read_text("utf-8")):
        assert "of that session alone" in text


@pytest.mark.slow
@pytest.mark.parametrize("people", [2, 29, 30])
@pytest.mark.parametrize("same_cards", [False, True])
def test_intervals_are_over_sessions_however_few(bluff_on, people, same_cards):
    sessions = [session(n % 2, seed=0 if same_cards else n) for n in range(people)]
    report = json.loads(bluff_on("".join(sessions))[1])
    (play,) = report["play"]
    assert (play["deals"], play["games"]) == (people, 10 * people)
    assert report["intervals_over"].startswith("sessions")
    assert ("same cards" in report["intervals_over"]) == same_cards


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("", [], "no saved game of Fifty-Two"),
        (Record("golf", {}, 0).as_line(), [], "only golf"),
        (by_person() + by_person(match_cap=2), [], "line 2: this game has match_cap=2"),
        (by_person("bet", "stay"), [], "line 1: move 2"),
        (by_person("bet"), [], "no whole hand"),
        (by_person("bet", "fold"), ["--player", "ann"], "its players are 'human', 'tight'"),
        (by_person("bet", "fold"), ["--hands", "5"], "--hands"),
    ],
    ids=["empty", "golf", "mixed", "illegal", "short", "player", "flag"],
)
def test_a_file_that_gives_no_report_says_why(bluff_on, text, flags, cause):
    status, _, err = bluff_on(text, *flags)
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err


@pytest.mark.slow
def test_subjects_games_become_a_log_with_graded_gains_and_intervals_over_subjects(tmp_path):
    def line(subject, seed, *moves):
        notes = [{"seconds": seed + 0.5}] + [None] * (len(moves) - 1)
        record = Record.of(json.loads(by_person(*moves, seed=seed, max_hands=1)))
        return dataclasses.replace(record, subject=subject, notes=notes, hints=not seed).as_line()

    # All three get the same deals. One always bluffs, and the others never do.
    ways = {
        "a": ("bet", "raise", "fold"),
        "b": ("check", "bet", "fold"),
        "c": ("check", "bet", "fold"),
    }
    lines = [line(subject, seed, *moves) for seed in range(30) for subject, moves in ways.items()]
    (games := tmp_path / "games.jsonl").write_text("".join(lines))
    with briefly(with_equilibrium=True):
        report = report_from_log(games, log=tmp_path / "log")
        alone = report_from_log(games, player="a")
    assert report_from_log(tmp_path / "log").as_dict() == report.as_dict()
    opening = row_of(report, "by_spot", spot="opening")
    assert report.about["intervals_over"] == "subjects" and opening["attempt_rate_high"] > 0.8
    assert report.tables["play"][0]["deals"] == 30
    assert "could ask for hints: 3." in report.about["notes"][0]
    assert row_of(alone, "by_spot", spot="opening")["attempt_rate"] == 1

    log = read_log(tmp_path / "log").read().to_pandas()
    first = log[log.step == 0]
    assert list(first.subject) == [*"a" * 30, *"b" * 30, *"c" * 30] and first.game.is_unique
    assert list(first.seconds) == list(first.deal - 0.5) and log.subject[log.seat == 1].isna().all()
    values = grade(games, "a").moves[0]["values"]
    assert opening["graded_gain"] == pytest.approx(values["bet"] - values["check"], abs=1e-5)
    assert opening["gain_a_game"] is None
