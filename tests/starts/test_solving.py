import io
import json

import pytest

from card_agents.evaluation.protocol import TUNING_DEALS
from card_agents.solvers import find_deals, solve
from card_agents.solvers.implied_options import implied_options
from card_agents.solvers.text_boards import parse_board
from card_envs import InputError
from tests.cases import SOLITAIRES, make, play

MID_GAME = "Foundations: H-J C-K D-K S-T\nFreecells: KS\n: KH QS\n: JS QH\n" + ":\n" * 6
EASIER = {"golf": {"wrap": True, "must_play": False}}


@pytest.mark.parametrize("game", SOLITAIRES)
def test_a_found_deal_is_won_from_the_middle_of_its_line_too(game):
    options = EASIER.get(game, {})
    (number,) = find_deals(game, 1, nodes=20_000, **options)
    line, env = solve(game, number, **options).moves, make(game, **options)
    env.reset(options={"deal": number})
    played = max([len(line) // 2, *(n + 1 for n, move in enumerate(line) if move == "redeal")])
    play(env, " ".join(line[:played]))
    position = env.position()
    solution = solve(game, position, **options)
    env.reset(seed=0, options={"position": position})
    assert play(env, " ".join(solution.moves))[-1][-1]["won"]


@pytest.mark.parametrize("verdict", ["won", "lost"])
def test_found_deals_have_their_verdict_and_come_easiest_first(verdict):
    numbers = find_deals("golf", 8, verdict)
    solutions = [solve("golf", number) for number in numbers]
    assert len(set(numbers)) == 8 and min(numbers) >= 2 * TUNING_DEALS
    assert {solution.verdict for solution in solutions} == {verdict}
    nodes = [solution.nodes for solution in solutions]
    assert nodes == sorted(nodes) and nodes[0] < nodes[-1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("go_fish", 1), "solitaire"), (("golf", 0), "count"), (("golf", 1, "easy"), "verdict")],
)
def test_find_deals_refuses(arguments, cause):
    with pytest.raises(InputError, match=cause):
        find_deals(*arguments)


def test_find_deals_gives_up_on_a_verdict_that_is_too_rare():
    with pytest.raises(InputError, match="only 0 of 2,000 deals are won"):
        find_deals("golf", 1, nodes=2)


def test_a_mid_game_board_is_solved_played_saved_and_replayed(run_cli, tmp_path, monkeypatch):
    (board := tmp_path / "board.txt").write_text(MID_GAME)
    solution = json.loads(run_cli("solve", "freecell", "--deal", board, "--json")[1])
    assert solution["verdict"] == "won"
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(solution["moves"]) + "\n"))
    saved = tmp_path / "game.json"
    assert run_cli("play", "freecell", "--deal", board, "--record", saved)[0] == 0
    record = json.loads(saved.read_text())
    assert record["position"]["cells"] == ["KS"] and record["returns"] == [pytest.approx(5 / 52)]
    assert run_cli("replay", saved, "--no-grades")[0] == 0


def test_a_klondike_board_has_to_say_what_it_cannot_show(run_cli, tmp_path):
    board = tmp_path / "board.txt"
    text = "Foundations: H-K C-K D-K S-9\nTalon: KS\n: JS\n: <QS> TS\n"
    board.write_text(text)
    status, _, errors = run_cli("solve", "klondike", "--deal", board, "-o", "draw=1")
    assert status == 2 and "Passes left: 2" in errors
    board.write_text(text + "Passes left: 0\n")
    assert run_cli("solve", "klondike", "--deal", board, "-o", "draw=1")[1].startswith("won")
    board.write_text(text.replace("<QS>", "QS") + "Passes left: 0\n")
    assert "which cards lie face down" in run_cli("solve", "klondike", "--deal", board)[2]
    board.write_text(text.replace("<QS> TS", "QS <TS>") + "Passes left: 0\n")
    assert "lies on a face-up one" in run_cli("solve", "klondike", "--deal", board)[2]


def test_a_deal_with_some_of_its_marks_is_that_deal():
    env = make("klondike", auto_foundation="none")
    env.reset(options={"deal": 1})
    deal = {key: env.position()[key] for key in ("stock", "columns")}
    lines = [f": <{column[0]}> {' '.join(column[1:])}" for column in deal["columns"]]
    text = "\n".join([f"Talon: {' '.join(deal['stock'])}", *lines])
    assert parse_board(text, env.batch.game) == deal


def test_a_position_in_the_shape_of_another_layout_keeps_the_given_one():
    env = make("la_belle_lucie")
    env.reset(options={"deal": 43})
    play(env, "9S-TS")
    assert implied_options("la_belle_lucie", env.position(), {}) == {"layout": "classic"}
    assert implied_options("LaBelleLucie-v0", env.position(), {}) == {}
