import json

import pytest

from card_agents.solvers.boards import parse_board, read_deal
from card_envs.games import GAMES
from tests.solvers.playing import one_game, wins

FREECELL = """\
JD KD 2S 4C 3S 6D 6S
2D KC KS 5C 10D 8S 9C
9H 9S 9D 10S 4S 8D 2H
JC 5S QD QH 10H QS 6H
5D AD JS 4H 8H 6C
7H QC AS AC 2C 3D
7C KH AH 4D JH 8C
5H 3H 3C 7S 7D 10C
"""
PARSEABLE = (
    "-=-=-=-=-=-=-=-=-=-=-=-\n\nFoundations: H-0 C-0 D-0 S-0 \nFreecells:      \n"
    + "".join(f": {line}\n" for line in FREECELL.splitlines())
    + "\n\n====================\n\nMove a card from stack 4 to freecell 0\n"
)
IN_ROWS = """\
-=-=-=-=-=-=-=-=-=-=-=-

                        H-0 C-0 D-0 S-0
--- --- --- ---

 --  --  --  --  --  --  --  --
 JD  2D  9H  JC  5D  7H  7C  5H
 KD  KC  9S  5S  AD  QC  KH  3H
 2S  KS  9D  QD  JS  AS  AH  3C
 4C  5C 10S  QH  4H  AC  4D  7S
 3S 10D  4S 10H  8H  2C  JH  7D
 6D  8S  8D  QS  6C  3D  8C 10C
 6S  9C  2H  6H
"""
GOLF = """\
Talon: 8H 2C JH 7D 6D 8S 8D QS 6C 3D 8C TC 6S 9C 2H 6H
Foundations: TH
JD 5H KH AS 4H
2D KD 3H AH AC
9H KC 2S 3C 4D
JC 9S KS 4C 7S
5D 5S 9D 5C 3S
7H AD QD TS TD
7C QC JS QH 4S
"""
KLONDIKE = """\
Talon: 4H AC 4D 7S 3S TD 4S TH 8H 2C JH 7D 6D 8S 8D QS 6C 3D 8C TC 6S 9C 2H 6H
JD
<2D> KD
<9H> <KC> 2S
<JC> <9S> <KS> 4C
<5D> <5S> <9D> <5C> 3C
<7H> <AD> <QD> <TS> <QC> AH
<7C> <5H> <JS> <QH> <KH> <3H> AS
"""


@pytest.mark.parametrize(
    ("game", "text"),
    [
        ("freecell", FREECELL),
        ("freecell", PARSEABLE),
        ("freecell", IN_ROWS),
        ("freecell", "FC: - - - -\n" + FREECELL),
        ("freecell", "Game 1\n\n" + FREECELL.lower().replace("h", "♥").replace(" ", ", ")),
        ("golf", GOLF),
    ],
)
def test_a_printed_board_is_its_numbered_deal(game, text):
    deal = parse_board(text, GAMES[game])
    assert one_game(game, deal).position(0) == one_game(game, 1).position(0)


def test_klondikes_talon_is_in_the_order_of_drawing():
    batch = one_game("klondike", parse_board(KLONDIKE, GAMES["klondike"]), auto_foundation="none")
    batch.step([batch.legal_moves(0)["draw"]])
    position = batch.position(0)
    assert position["waste"] == ["4H", "AC", "4D"]
    assert position["columns"][2] == ["9H", "KC", "2S"]


@pytest.mark.parametrize("typed", [11982, "11982", " #11982", "11,982"])
def test_a_number_is_a_numbered_deal(typed):
    assert read_deal(typed, GAMES["golf"]) == 11982


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_number_a_board_and_json_get_one_answer(run_cli, tmp_path, encoding):
    position = json.dumps(one_game("freecell", 1).position(0))
    (tmp_path / "board.txt").write_text(FREECELL, encoding, newline="\r\n")
    (tmp_path / "deal.json").write_text(position, encoding)
    deals = 1, tmp_path / "board.txt", tmp_path / "deal.json"
    (answer,) = {run_cli("solve", "freecell", "--deal", deal, "--json")[:2] for deal in deals}
    solution = json.loads(answer[1])
    assert (answer[0], solution["verdict"]) == (0, "won")
    assert wins("freecell", 1, solution["moves"])


def test_the_command_prints_each_verdict_in_words(run_cli):
    headline, *lines = run_cli("solve", "freecell", "--deal", 1)[1].splitlines()
    moves = " ".join(lines).split()
    assert headline.startswith(f"won in {len(moves)} moves") and wins("freecell", 1, moves)
    assert run_cli("solve", "freecell", "--deal", 1, "-o", "cells=0")[1].startswith("lost")
    assert run_cli("solve", "freecell", "--deal", 1, "--nodes", 5)[1].startswith("unknown")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (FREECELL.replace(" 6S", ""), "it lacks 6S"),
        (FREECELL.replace("6S", "6H"), "6H appears 2 times; it lacks 6S"),
        (FREECELL.replace("9C", "9X"), "line 2: '9X' is not a card"),
        ("Freecells: 6S\n" + FREECELL, "6S appears 2 times"),
        ("Founds: H-A\n" + FREECELL, "AH appears 2 times"),
        (FREECELL.partition("\n")[2], "must have 8 columns"),
        ("", "there is no board"),
        ('{"columns": [', "not valid JSON"),
        ('{"columns": [], "columns": [[]]}', "'columns' is given twice"),
        ("[]", "is an object"),
        (FREECELL * 2000, "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_file_gets_one_line_that_names_the_fault(run_cli, tmp_path, text, complaint):
    (tmp_path / "board").write_text(text)
    status, output, errors = run_cli("solve", "freecell", "--deal", tmp_path / "board")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert complaint in errors


@pytest.mark.parametrize(
    ("game", "deal", "complaint"),
    [("golf", 0, "from 1 to"), ("golf", "nowhere", "nowhere"), ("fan_tan", 1, "not a solitaire")],
)
def test_a_faulty_command_is_refused(run_cli, game, deal, complaint):
    status, _, errors = run_cli("solve", game, "--deal", deal)
    assert status == 2 and complaint in errors


def test_a_json_deal_may_be_fenced_and_a_comment_before_it_is_named(tmp_path):
    path, deal = tmp_path / "deal.json", parse_board(FREECELL, GAMES["freecell"])
    path.write_text(f"```json\n{json.dumps(deal)}\n```\n")
    assert read_deal(path, GAMES["freecell"]) == deal
    path.write_text(f"// mine\n{json.dumps(deal)}")
    with pytest.raises(ValueError, match=r"not valid JSON.*line 1"):
        read_deal(path, GAMES["freecell"])
