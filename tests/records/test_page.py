"""The replay page, in a real browser."""

import dataclasses
import json
from pathlib import Path

import pytest

from card_agents.records import read_records
from card_agents.records.page import build_page
from card_agents.records.replay import Replay
from card_envs.render import draw
from tests.records.browser import Browser, find_chromium

GAMES = {
    game.game: game for game in read_records(Path(__file__).with_name("version_1.jsonl")).games
}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not find_chromium():
        pytest.skip("Chromium is not on the PATH")
    with Browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    def show(*records, title="games", grades=None):
        (tmp_path / "page.html").write_text(build_page(title, records, 1, grades), encoding="utf-8")
        browser.open(tmp_path / "page.html")
        return browser

    yield show
    assert not browser.happened("Runtime.exceptionThrown")
    requests = browser.happened("Network.requestWillBeSent")
    assert [each["request"]["url"] for each in requests] == [(tmp_path / "page.html").as_uri()]


def shows(page, record, step, seat):
    """Whether the page's table is the picture of this position, element for element."""
    replay = Replay(record)
    states = [turn.state for turn in replay.turns()] + [replay.batch.state_of(0)]
    svg = json.dumps(draw(replay.batch.game, states[step], seat, "svg"))
    return page.value(f"""{{
        const box = document.createElement("div");
        box.innerHTML = {svg};
        const groups = (root) => [...root.querySelectorAll("svg > g")].map((g) => g.outerHTML);
        groups(box).length > 5 && groups(box).join() === groups(document).join();
    }}""")


def test_keys_step_through_a_game_and_stop_at_its_ends(show):
    golf = GAMES["golf"]
    page, last = show(golf), len(golf.moves)
    for keys, step in [
        (["ArrowLeft"], 0),
        (["ArrowRight"] * 3, 3),
        (["PageDown", "ArrowLeft"], 12),
        (["PageUp"], 2),
        (["End", "ArrowRight"], last),
    ]:
        page.press(*keys)
        assert page.text("#count") == f"{step} of {last} moves"
        assert shows(page, golf, step, 0)
    assert page.text("#next") == "The game is lost: no move is left."
    page.press("Home", " ")
    assert page.text("#play") == "Pause" and not shows(page, golf, last, 0)
    page.press(" ")
    assert page.text("#play") == "Play"


def test_keys_choose_the_game_and_the_view(show):
    golf, fish = GAMES["golf"], GAMES["go_fish"]
    page = show(golf, fish)
    page.press("ArrowDown", "ArrowDown", "ArrowRight")
    for key, seat in [("2", 2), ("8", 2), ("A", None), ("v", 0), ("v", 1), ("a", None)]:
        page.press(key)
        assert shows(page, fish, 1, seat)
    page.press("ArrowUp")
    assert shows(page, golf, 0, None) and not shows(page, golf, 0, 0)


def test_a_move_and_its_probabilities_show_only_to_its_seat_and_with_all_cards(show):
    record = GAMES["fifty_two"]
    turns = list(Replay(record).turns())
    step, turn = next((n, t) for n, t in enumerate(turns) if t.move.startswith("discard"))
    seat, card = int(turn.state.player), turn.move.split()[1]
    page = show(record)
    page.press(*["ArrowRight"] * step)
    for key in (str(seat), "a"):
        page.press(key)
        assert page.text("#next") == f"Next: player_{seat} (random) plays {turn.move}"
        assert page.text("#chances .chosen") == f"{turn.move}3.9%"  # One of 26.
    page.press(str((seat + 1) % 3))
    assert "%" not in page.text("#chances")
    assert page.text("#next") == f"Next: player_{seat} (random)"
    page.press("ArrowRight")
    assert card not in page.text("#log") and f"player_{seat}: draw" in page.text("#log")
    assert "chooses in secret" in page.text("#log")


def test_names_stay_text(show):
    name = '</script><img src=x onerror="window.ran=1"><!-- {{data}} {{table}} ♥ &amp; \''
    record = type(GAMES["golf"])(**vars(GAMES["golf"]) | {"agents": [name]})
    page = show(record, title=name)
    assert page.text("#about").startswith(name) and name in page.value("document.title")
    assert page.value("[document.images.length, window.ran ?? 0]") == [0, 0]


def test_a_mistake_is_marked_only_for_its_seat_and_talk_stays_text(show):
    record = GAMES["fifty_two"]
    seat = int(list(Replay(record).turns())[1].state.player)
    notes = [{"message": "<img src=x>"}] + [None] * (len(record.moves) - 1)
    grade = {"move_number": 2, "values": {"fold": 0, "stay": 1.5}, "best_move": "stay", "loss": 1.5}
    grade |= {"loss_error": None, "mistake": True, "off_path": False, "method": "equilibrium"}
    page = show(dataclasses.replace(record, notes=notes), grades={1: [grade]})
    page.press(str(seat), "m")
    assert page.text("#grade") == "A mistake: it loses 1.50 antes against stay."
    page.press("ArrowRight")
    assert page.text("#log .mistake b") == " mistake, loses 1.50 antes"
    assert page.text("#log i").endswith('says "<img src=x>"') and not page.value(
        "document.images.length"
    )
    page.press(str((seat + 1) % 3))
    assert "mistake" not in page.text("#log")
    page.press("Home", "m", "ArrowRight")
    assert page.text("#count").startswith("1 of") and not page.text("#grade") + page.text("#values")
