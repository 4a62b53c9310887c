"""`card-envs play`, with its input typed ahead."""

import io
import json
import re
import subprocess
import sys
import types

import pytest

from card_agents import TextAgent
from card_agents.cli import main
from card_agents.cli.terminal.session import TerminalGame
from card_agents.records import Record, read_records
from card_agents.records.replay import Replay
from card_envs.cards import SUIT_SYMBOLS, SUITS
from card_envs.engine.single import BatchOfOne
from card_envs.games import GAMES
from tests.text.models import Model, any_move

# Microsoft's deal 1 has these on top of its FreeCell columns: 6S 9C 2H 6H 6C 3D 8C TC.
FREECELL = ("freecell", "--deal", 1)
RANDOM_TABLE = ("--opponent", "random", "--seed", 3, "-o", "num_players=3")


class Keyboard(io.StringIO):
    def readline(self, *size):
        if (line := super().readline(*size)) == "^C\n":
            raise KeyboardInterrupt
        return line


@pytest.fixture
def play(run_cli, monkeypatch, tmp_path):
    """Gives the status, the screen, and the saved game or else the error."""

    def play(arguments, *lines):
        monkeypatch.setattr("sys.stdin", Keyboard("".join(f"{line}\n" for line in lines)))
        path = tmp_path / "games.jsonl"
        status, screen, error = run_cli("play", *arguments, "--record", path)
        return status, screen, read_records(path).games[-1] if path.exists() else error

    return play


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_a_whole_game_is_played_and_saved(game, play):
    flags = ("--seed", 3, "-o", "max_steps=30") if GAMES[game].solitaire else RANDOM_TABLE
    status, screen, record = play((game, *flags), *["1"] * 100)
    replay = Replay(record)
    assert status == 0 and replay.finish()["ending"] != "unfinished"
    assert replay.describe_outcome() in screen and record.agents[0] == "human"


def test_a_move_is_typed_by_name_number_or_card(play):
    _, screen, record = play(FREECELL, "10♣ c", "1", "6h", "quit", "9C-C")
    assert re.search(r"1\) 6C-C +2\) 8C-C", screen)
    assert record.moves == ["TC-C", "6C-7D", "6H-C"]


@pytest.mark.parametrize(
    ("game", "lines", "reason"),
    [
        (FREECELL, ["7x"], "unknown move '7x'"),
        (FREECELL, ["6S-7X"], "'7X' is neither a card"),
        (FREECELL, ["99"], "there is no move 99"),
        (FREECELL, ["6S-7H"], "7H is covered by QC"),
        (FREECELL, ["6S-9C"], "the next higher rank of the other colour"),
        (FREECELL, ["6S-E"], "it needs an empty column"),
        (FREECELL, ["JD"], "JD has no move now"),
        (FREECELL, ["undo"], "there is no move to take back"),
        ((*FREECELL, "--hint", "random"), ["hint nobody"], "unknown freecell agent 'nobody'"),
        (("klondike", "--deal", 1), ["drw"], "did you mean 'draw'"),
        (("klondike", "--deal", 1), ["6H-F"], "6H does not lie face up on the table"),
        (("golf", "--deal", 1), ["JD"], "one rank above or below"),
        (("la_belle_lucie", "--deal", 1), ["redeal"], "only when no other move is left"),
        (("go_fish", "--seed", 1), ["ask 0 7"], "ask another seat for a rank that you hold"),
        (("go_fish", "--seed", 1), ["undo"], "cannot be taken back at a table"),
        (("fifty_two", *RANDOM_TABLE), ["pat"], "this is not the draw"),
    ],
)
def test_a_wrong_line_gets_its_reason_and_another_try(game, lines, reason, play):
    status, screen, record = play(game, *lines, "1")
    refusal, rest = screen.partition("Try again: ")[2].split("\n", 1)
    assert status == 0 and reason in refusal and "Try again" not in rest and record.moves


def test_a_repeat_is_named_as_the_reason(play):
    _, screen, _ = play((*FREECELL, "-o", "no_repeat=true"), "TC-C", "6C-C", "6C-7D", "6C-C")
    assert "6C-C would repeat a position" in screen


def test_a_refusal_is_the_same_for_every_hidden_card(play):
    batch = BatchOfOne("fan_tan", num_players=3)
    batch.begin(3, None)
    _, left, right = batch.position(0)["hands"]
    _, screen, _ = play(("fan_tan", *RANDOM_TABLE), left[0], right[0])
    assert re.findall("Try again: .. (.*)", screen) == ["is not in your hand"] * 2


def test_undo_goes_back_to_the_same_table_also_after_a_loss(play):
    flags = ("golf", "--deal", 1)
    _, _, lost = play(flags, *["1"] * 52)
    _, screen, record = play(flags, *lost.moves, "draw", "undo", "undo")
    tables = re.findall(r"Golf · move.*?waste[^\n]*", screen, re.DOTALL)
    assert "the game is over; type undo or quit" in screen
    assert tables[-2:] == [tables[-4], tables[-5]] and record.moves == lost.moves[:-2]
    assert Replay(record).finish()["ending"] == "unfinished"


def test_a_hint_comes_from_any_agent_and_moves_nothing(play):
    _, screen, record = play((*FREECELL, "--hint", "random"), "hint", "hint", "hint heuristic")
    hints = re.findall(r"(\w+) would play (\S+)", screen)
    assert [agent for agent, _ in hints] == ["random", "random", "heuristic"]
    assert hints[0] == hints[1] and all(f") {move}" in screen for _, move in hints)
    assert "8C-C 12%" in screen and record.moves == []


@pytest.mark.parametrize(("ending", "status"), [([], 0), (["quit"], 0), (["^C"], 130)])
def test_leaving_keeps_the_record(ending, status, play):
    result, screen, record = play(FREECELL, "6S-C", *ending)
    assert (result, record.moves, record.deal) == (status, ["6S-C"], 1)
    assert "Saved the game" in screen


def test_no_card_or_coin_of_another_seat_is_shown_before_the_showdown(play):
    flags = ("fifty_two", "--opponent", "random", "--seed", 1, "-o", "num_players=9")
    dealt = BatchOfOne("fifty_two", num_players=9)
    dealt.begin(1, None)
    position = dealt.position(0)
    # The dealer chooses last, after all the secret coins and discards.
    _, screen, record = play((*flags, "--seat", position["dealer"]), "log", "stay", "log")
    assert any(move.startswith("discard") for move in record.moves)
    screen = screen.translate(str.maketrans(SUIT_SYMBOLS, SUITS))
    assert set(re.findall(r"\b[2-9TJQKA][CDHS]\b", screen)) == set(
        position["hands"][position["dealer"]]
    )
    assert not re.search(r"player_.*(stay|fold)", screen.partition("> stay")[0])


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_every_move_is_in_the_file_before_the_next_is_asked_for(game, play, tmp_path, monkeypatch):
    """So no signal can lose one, not even a kill."""
    flags = ("--seed", 4) if GAMES[game].solitaire else ("--seed", 4, "--opponent", "random")
    earlier, path, on_disk = play(FREECELL, "1")[2], tmp_path / "games.jsonl", []
    make_move, read = TerminalGame._play, Keyboard.readline
    sessions = []

    def note_and_move(session, *move):
        sessions.append(session)
        make_move(session, *move)

    def look_and_read(keyboard):
        if sessions:
            on_disk.append(read_records(path))
            first, current = on_disk[-1].games
            assert (first, current.moves) == (earlier, sessions[0].record().moves)
        return read(keyboard)

    monkeypatch.setattr(TerminalGame, "_play", note_and_move)
    monkeypatch.setattr(Keyboard, "readline", look_and_read)
    play((game, *flags), "1", "1", "undo", "undo", "1")
    assert on_disk and path.read_text().count("\n") == 2
    assert Replay(on_disk[-1].games[-1]).finish()["ending"] == "unfinished"


@pytest.mark.slow
def test_a_killed_game_is_in_the_file(tmp_path):
    path = tmp_path / "games.jsonl"
    line = [sys.executable, "-m", "card_agents", "play", *map(str, FREECELL), "--record", path]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as game:
        game.stdin.write(b"6S-C\nhelp\n")
        game.stdin.flush()
        next(each for each in game.stdout if b"Type a move" in each)
        game.kill()
    assert read_records(path).games[0].moves == ["6S-C"]


def test_a_deal_from_a_file_goes_into_the_record(play, tmp_path):
    batch = BatchOfOne("golf")
    batch.begin(0, {"deal": 5})
    (path := tmp_path / "deal.json").write_text(json.dumps(batch.position(0)), "utf-8")
    _, screen, record = play(("golf", "--deal", path), "1")
    assert screen.split("\n", 1)[1] == play(("golf", "--deal", 5), "1")[1].split("\n", 1)[1]
    assert record.deal == batch.position(0) and Replay(record).finish()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("golf", "--opponent", "random"), "takes no opponent"),
        (("golf", "--hint", "nobody"), "unknown golf agent"),
        (("go_fish", "--subject", "heuristic"), "is also an agent's name"),
        (("go_fish", "--subject", " "), "a subject's id has 1 to 1,000 characters"),
        (("fan_tan", "--seat", 4), "--seat must be a whole number from 0 to 3"),
        (("fan_tan", "--opponent", "random", "--opponent", "random"), "each of 3 seats, not 2"),
        (("fan_tan", "--deal", 1), "no numbered deals"),
    ],
)
def test_a_wrong_flag_is_refused_before_any_file_is_made(arguments, cause, play):
    status, screen, error = play(arguments)
    assert (status, screen) == (2, "") and cause in error


@pytest.fixture
def play_in(monkeypatch):
    """Gives the screen of a terminal with this encoding, at which these bytes are typed."""

    def play_in(encoding, arguments, typed):
        screen = io.TextIOWrapper(io.BytesIO(), encoding)
        with monkeypatch.context() as patch:
            patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed), encoding))
            patch.setattr("sys.stdout", screen)
            assert main(["play", *map(str, arguments)]) == 0
        screen.seek(0)
        return screen.read()

    return play_in


@pytest.mark.parametrize("game", GAMES)
def test_a_terminal_without_suit_symbols_gets_letters_in_their_places(game, play_in):
    flags = (game, "--seed", 3) if GAMES[game].solitaire else (game, *RANDOM_TABLE)
    full, plain, western, dos = (
        play_in(encoding, flags, b"help\n1\nlog\nquit\n")
        for encoding in ("utf-8", "ascii", "cp1252", "cp437")
    )
    assert set(full) & set(SUIT_SYMBOLS)
    assert dos == full.translate(str.maketrans(SUIT_SYMBOLS, SUITS))
    assert western == dos.translate(str.maketrans("░│", "#|"))
    assert plain == western.replace("·", "-")


@pytest.mark.parametrize("encoding", ["utf-8", "ascii", "cp1252", "shift_jis"])
def test_any_bytes_may_be_typed_and_utf8_is_understood(encoding, play_in):
    screen = play_in(encoding, FREECELL, "\ufeff6♠-c\n".encode() + b"\x81\xff\nlog\n")
    assert screen.count("Try again") == 1 and "\n6S-C\n" in screen
    assert "not valid UTF-8" in screen


@pytest.mark.parametrize("bug", ["len(None)", "int('x')", "open('no such file')", "import nothing"])
def test_a_bug_in_the_agent_that_hints_is_not_taken_for_a_wrong_line(bug, monkeypatch):
    module = types.ModuleType("buggy")
    exec(f"def agent(observations, masks):\n    {bug}", vars(module))
    monkeypatch.setitem(sys.modules, "buggy", module)
    session = TerminalGame(Record("golf", {}, 0), 0, {}, "buggy:agent")
    monkeypatch.setattr("sys.stdin", Keyboard("hint\n"))
    with pytest.raises((TypeError, ValueError, OSError, ImportError)) as caught:
        session.run()
    assert caught.traceback[-1].name == "agent"


TWO = ("FiftyTwoBluff-v0", "--seed", 77123, "--opponent", "loose", "-o", "num_players=2")


def test_a_recorded_game_has_no_hints_and_no_seed_unless_they_are_asked_for(play):
    _, screen, record = play((*TWO, "--subject", " S 01 "), "help", "hint", "hint tight", "1")
    assert "77123" not in screen and "would play" not in screen and screen.count("no hints") == 2
    assert (record.subject, record.hints, record.seed_shown) == ("S 01", False, False)
    _, screen, record = play((*TWO, "--hint", "tight", "--show-seed"), "hint", "2", "2")
    assert "seed 77123" in screen and "tight would play" in screen
    assert (record.subject, record.hints, record.seed_shown) == (None, True, True)
    assert [note.get("hinted") for note in record.notes if note] == [True, None]


def test_a_response_time_runs_from_the_first_sight_of_the_position(play, monkeypatch):
    lines_read = []
    monkeypatch.setattr("card_agents.cli.terminal.session.monotonic", lambda: len(lines_read))
    read = Keyboard.readline
    monkeypatch.setattr(Keyboard, "readline", lambda self: lines_read.append(0) or read(self))
    _, _, record = play(FREECELL, "board", "nonsense", "6S-C", "9C-C", "undo", "log", "2H-C")
    assert record.notes == [{"seconds": 3}, {"seconds": 2}] and record.undos == 1


def test_a_person_talks_and_hears_and_the_record_keeps_both(play, monkeypatch):
    model = Model(lambda prompt: f"{any_move(prompt)}\nSay: \x1b[2JFold, human\nClaim: quads")
    mine = types.SimpleNamespace(agent=TextAgent(model, talk=True))
    monkeypatch.setitem(sys.modules, "mine", mine)
    lines = "say " + "x" * 201, "claim luck", "say I am Strong", "claim Full House", "2", "2", "2"
    _, screen, record = play((*TWO[:3], "--opponent", "mine:agent", *TWO[5:]), *lines)
    assert "at most 200 characters" in screen and "a claim is one of" in screen
    assert 'player_1 says "\ufffd[2JFold, human"\n  player_1 claims four of a kind' in screen
    assert 'player_0 says "I am Strong"\nplayer_0 claims full house\nplayer_0: ' in "".join(
        model.prompts
    )
    said = [(note.get("message"), note.get("claim")) for note in record.notes if "seconds" in note]
    assert said[0] == ("I am Strong", "full house") and set(said[1:]) == {(None, None)}
    assert "unknown move 'say hello'" in play(FREECELL, "say hello")[1]
