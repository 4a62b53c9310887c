"""The README repeats a few figures. Each must be a published one, at most rounded."""

import re

import pytest

from card_envs.games import OUR_GAMES
from record import RECORD, RECORD_MARGIN
from shared.manual import BLOCK, ROOT
from tests.docs.pages import PAGES, rows_of, text_of

README = text_of(ROOT / "README.md")
TABLES = {
    (block["script"].removesuffix(".py"), block["name"]): rows_of(block["text"])
    for page in PAGES
    if page.parent.name == "docs"
    for block in BLOCK.finditer(text_of(page))
}
LADDERS = {
    "Klondike": "klondike",
    "Klondike, unlimited passes": "klondike-unlimited",
    "FreeCell, `supermove`": "freecell",
    "Golf": "golf",
    "La Belle Lucie": "la-belle-lucie",
}
SOLITAIRES = "Klondike", "FreeCell", "Golf", "La Belle Lucie"
NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"


def published(script, block, column, *labels):
    """The numbers in one cell. Its row starts with the labels."""
    heading, *rows = TABLES[script, block]
    (row,) = [row for row in rows if tuple(row[: len(labels)]) == labels]
    return [float(each.replace(",", "")) for each in re.findall(NUMBER, row[heading.index(column)])]


def assert_rounded(shown, figures):
    for text, figure in zip(shown, figures, strict=True):
        half_a_digit = 0.5 * 10 ** -len(text.partition(".")[2])
        assert float(text.replace(",", "")) == pytest.approx(figure, abs=half_a_digit + 1e-9)


def assert_says(sentence, *figures):
    """The sentence has a # for each figure."""
    pattern = re.escape(sentence).replace(r"\#", f"({NUMBER})")
    found = re.search(pattern, " ".join(README.split()))
    assert found, f"the README does not say {sentence!r}"
    assert_rounded(found.groups(), figures)


def test_what_the_first_two_commands_win():
    td = published("learning_minutes", "one-minute", "won", "Klondike", "`td`")
    ppo = published("learning_minutes", "catching-up", "won", "`ppo`", "180")
    assert_says("One minute of it is enough to win about #%", td[0])
    assert_says("In three minutes it reaches about #%", ppo[0])


def test_the_speeds():
    def cells(column, games):
        return [published("rollouts", "interfaces", column, game) for game in games]

    rates, ratios = zip(*cells("`gym.make_vec`", SOLITAIRES), strict=True)
    assert_says("runs at # to # million steps per second", min(rates), max(rates))
    assert_says("That is # to # times the speed of OpenSpiel's Klondike", min(ratios), max(ratios))
    _, ratios = zip(*cells("`make_batch`", ("Go Fish", "Fifty-Two", "Fan Tan")), strict=True)
    assert_says("# to # times the speed of OpenSpiel's Go Fish", min(ratios), max(ratios))
    ratios = [published("fast_ppo", "speed", "ratio", game.title)[0] for game in OUR_GAMES]
    assert_says("trains at # to # times the speed of MaskablePPO", min(ratios), max(ratios))


def test_the_table_of_solitaires():
    (_, *agents), *rows = rows_of(README.partition("## Figures")[2].partition("\n## ")[0])
    assert [row[0] for row in rows] == [*LADDERS]
    for game, *cells in rows:
        figures = [published("ladder", LADDERS[game], "won", agent)[0] for agent in agents]
        assert_rounded([cell.removesuffix("%") for cell in cells], figures)


def test_the_record_and_that_it_is_beaten():
    won, games = (published("record", "record", column, "`search`") for column in ("won", "games"))
    assert_says("without sight of the hidden cards is #%", 100 * RECORD)
    assert_says("`search` wins #% (#% to #%) of # games", *won, *games)
    assert won[1] > 100 * (RECORD + RECORD_MARGIN)


def test_the_exploitability():
    def bound(agent):
        return published("exploiting", "agents", "lower bound", "`FiftyTwoBluff-v0`", agent)

    assert_says("It wins # antes per game (# to #)", *bound("`equilibrium`"))
    assert_says("and # (# to #) against copies of `learned`", *bound("`learned`"))
