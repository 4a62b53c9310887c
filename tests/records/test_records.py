"""Saving games, and `card-envs replay`."""

import json
from pathlib import Path

import pytest

import card_envs
from card_agents.evaluation.protocol import plan
from card_agents.records import Record, Recorder, format, page, read_records
from card_agents.records.moves import find_move
from card_agents.records.replay import Replay
from card_envs.games import GAMES

# Written by the first release. Every later one must open it, so it never changes.
SAMPLE = Path(__file__).with_name("version_1.jsonl")
LINES = SAMPLE.read_text().splitlines()
GOLF = next(json.loads(line) for line in LINES if '"golf"' in line)


@pytest.fixture
def replay(run_cli, tmp_path):
    def replay(content, *flags):
        if isinstance(content, dict):
            content = json.dumps(content) + "\n"
        path = tmp_path / "games.jsonl"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return run_cli("replay", path, "--no-grades", *flags)

    return replay


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_an_evaluation_replays_to_its_own_returns(game, tmp_path):
    options = {"max_steps": 150} if GAMES[game].solitaire else {"num_players": 3}
    with Recorder(tmp_path / "games.jsonl") as recorder:
        result = plan("random", game, 6, **options).run(recorder)
    records = read_records(recorder.path).games
    assert len(records) == recorder.games == 6
    players = len(records[0].agents)
    returns = [Replay(each).finish()["returns"][n % players] for n, each in enumerate(records)]
    assert returns == pytest.approx(result.returns.ravel().tolist())
    for record in records:
        for move, chances in zip(record.moves, record.probabilities, strict=True):
            assert move in chances and sum(chances.values()) == pytest.approx(1, abs=0.01)


def test_the_first_version_still_opens(replay, tmp_path):
    status, out, _ = replay(SAMPLE.read_bytes(), "--json")
    results = json.loads(out)["results"]
    assert status == 0 and [each["game"] for each in results] == list(GAMES)
    assert [each["returns"] for each in results] == [json.loads(line)["returns"] for line in LINES]
    assert (tmp_path / "games.html").stat().st_size < 1_000_000


def test_a_recorder_adds_to_the_games_in_a_file(tmp_path):
    path = tmp_path / "games.jsonl"
    path.write_text(LINES[0])  # With no line end.
    with Recorder(path) as recorder:
        plan("random", "golf", 2).run(recorder)
    assert path.read_text().splitlines()[0] == LINES[0]
    assert [record.deal for record in read_records(path).games[1:]] == [1, 2]


@pytest.mark.parametrize(
    "content", [b"my notes\n", b'{"a": 1}\n', LINES[0][:-9].encode(), LINES[0].encode("utf-16")]
)
def test_a_recorder_leaves_any_other_file_alone(content, tmp_path):
    (path := tmp_path / "other").write_bytes(content)
    with pytest.raises(ValueError, match="cannot add games"), Recorder(path):
        pass
    assert path.read_bytes() == content


def test_an_illegal_move_is_refused_with_its_line_and_number(replay, tmp_path):
    wrong = GOLF | {"moves": [*GOLF["moves"][:4], "KS", *GOLF["moves"][5:]]}
    status, _, error = replay(f"{json.dumps(GOLF)}\n\n{json.dumps(wrong)}\n")
    assert status == 2 and "line 3: move 5, 'KS', is not legal" in error
    assert not (tmp_path / "games.html").exists()


def test_whole_games_open_wherever_a_file_is_cut(tmp_path):
    last = json.dumps(GOLF | {"agents": ["é"], "returns": [-1e-07], "probabilities": None})
    path = tmp_path / "cut.jsonl"
    for size in range(1, len(last)):
        path.write_text(f"{LINES[0]}\n{last[:size]}" + "\n" * (size % 2))
        games, lines, cut_off_line = read_records(path)
        assert (len(games), lines, cut_off_line) == (1, [1], 2), last[:size]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_is_cut_inside_a_letter_keeps_its_earlier_games(encoding, tmp_path):
    line = json.dumps(GOLF | {"agents": ["Łukasz"]}, ensure_ascii=False)
    text = f"{line}\n{line[: line.index('Ł') + 1]}"
    (path := tmp_path / "cut.jsonl").write_bytes(text.encode(encoding)[:-1])
    games, _, cut_off_line = read_records(path)
    assert ([game.agents for game in games], cut_off_line) == ([["Łukasz"]], 2)


@pytest.mark.parametrize(("name", "encoding"), [("Łukasz", "cp1250"), ("Иван", "cp1251")])
def test_a_file_in_another_encoding_is_refused(name, encoding, replay):
    line = json.dumps(GOLF | {"agents": [name]}, ensure_ascii=False)
    status, _, error = replay(f"{LINES[0]}\n{line}\n".encode(encoding))
    assert status == 2 and "games.jsonl is not valid UTF-8 in line 2" in error


def test_an_unknown_key_is_named_once(tmp_path):
    (path := tmp_path / "games.jsonl").write_text(f"{json.dumps(GOLF | {'retruns': [1]})}\n" * 2)
    with pytest.warns(UserWarning, match="line 1.*'retruns'.*did you mean 'returns'") as told:
        assert len(read_records(path).games) == 2
    assert len(told) == 1


def test_a_file_has_one_recorder_at_a_time(run_cli, tmp_path):
    with Recorder(path := tmp_path / "games.jsonl"):
        for line in (["play", "golf"], ["eval", "golf", "--agent", "random"]):
            status, _, error = run_cli(*line, "--record", path)
            assert status == 2 and "another process is writing" in error


def test_replay_says_that_a_file_is_cut_off(replay):
    status, out, error = replay(f"{json.dumps(GOLF)}\n{LINES[0][:200]}")
    assert status == 0 and "Checked 1 game " in out and "cut off in line 2" in error


@pytest.mark.slow
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(GOLF).encode("utf-16"),
        b"\xef\xbb\xbf\r\n" + json.dumps(GOLF).encode() + b" \r\n\r\n",
        json.dumps([GOLF], indent=2),
        GOLF | {"deal": str(GOLF["deal"]), "version": 1.0},
        GOLF | {"moves": [m.replace("T", "10").replace("H", "♥").lower() for m in GOLF["moves"]]},
        {key: GOLF[key] for key in ("version", "game", "deal", "moves")} | {"options": {}},
    ],
)
def test_a_file_as_people_save_it_gives_the_same_games(content, replay, tmp_path):
    flags = "--json", "--out", tmp_path / "page.html"
    assert replay(content, *flags)[:2] == (0, replay(GOLF, *flags)[1])


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        ("10h - j♠", "TH-JS"),
        ("♥10>f", "TH-F"),
        ("Discard a♠, 3d", "discard 3D AS"),
        ("ask player_2 10", "ask 2 T"),
        ("JS-TH", None),
        ("discard 3D", None),
        ("", None),
    ],
)
def test_a_move_reads_however_it_is_typed(typed, move):
    assert find_move(typed, ["TH-JS", "TH-F", "discard 3D AS", "ask 2 T"]) == move


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no whole game"),
        (LINES[0][:50], "cut off in line 1"),
        (f"{LINES[0][:50]}\n{LINES[1]}\n", "line 1: not valid JSON"),
        ("7\n", "a saved game is a JSON object"),
        ('{"version": 1, "version": 1}', "'version' is given twice"),
        ('{"a":' * 10**5, "nested too deeply"),
        (GOLF | {"version": 2}, "has version 2, and this card-envs reads up to 1"),
        (GOLF | {"game": "gulf"}, "did you mean 'golf'"),
        (GOLF | {"options": {"draw": 1}}, "unknown option 'draw'"),
        (GOLF | {"seed": 4.6e18}, "seed has lost digits"),
        (GOLF | {"deal": {"columns": []}}, "line 1: the deal must have 7 columns"),
        (GOLF | {"moves": [7]}, "number 1 is 7"),
        (GOLF | {"agents": []}, "agents must list 1 names"),
        (GOLF | {"returns": [10**400]}, "the moves give the returns"),
        (GOLF | {"probabilities": [{"KS": 1}] * len(GOLF["moves"])}, "'KS', which is not legal"),
        (GOLF | {"moves": GOLF["moves"] * 2, "probabilities": None}, "after the game is over"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_record_is_refused_with_its_cause(content, cause, replay):
    status, out, error = replay(content)
    assert (status, out) == (2, "") and cause in error


def test_the_page_never_replaces_the_record(replay, tmp_path):
    status, _, error = replay(GOLF, "--out", tmp_path / "games.jsonl")
    assert status == 2 and "a file of its own" in error
    assert json.loads((tmp_path / "games.jsonl").read_text()) == GOLF


def test_limits_are_kept_and_named(replay, monkeypatch):
    five = f"{json.dumps(GOLF)}\n" * 5
    monkeypatch.setattr(page, "MOST_PICTURES", 4 * (len(GOLF["moves"]) + 1))
    assert "It holds games 2 to 3" in replay(five, "--first", 2)[1]
    assert "holds 5 games" in replay(five, "--first", 6)[2]
    monkeypatch.setattr(page, "MOST_PICTURES", 10)
    assert "too many for a page" in replay(five)[2]
    monkeypatch.setattr(format, "MOST_BYTES", 100)
    assert "larger than the limit" in replay(five)[2]


def test_a_record_whose_deal_is_a_later_position_still_replays():
    batch = card_envs.make_batch("fan_tan", 64, seed=0)
    batch.reset()
    batch.step(batch.sample_actions())
    later = next(p for p in map(batch.position, range(64)) if p["pot"] == 5)
    with pytest.warns(UserWarning, match="'pot' is 5.*began anew"):
        replay = Replay(Record("fan_tan", {}, 0, later))
    assert replay.batch.position(0)["hands"] == later["hands"]
    assert replay.batch.position(0)["pot"] == 4
