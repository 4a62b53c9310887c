"""A learning curve that was saved again by another program."""

import pytest

from card_agents.runs.curve import Curve
from card_envs import InputError

CLEAN = "steps,games,win_rate,format_version\n64,0,,1\n128,4,0.25,1\n"
ROWS = [{"steps": 64, "games": 0}, {"steps": 128, "games": 4, "win_rate": 0.25}]


@pytest.fixture
def curve(tmp_path):
    def curve(text, encoding="utf-8"):
        (tmp_path / "curve.csv").write_bytes(text.encode(encoding))
        return Curve(tmp_path / "curve.csv")

    return curve


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("format_version,games,steps,win_rate\n1,4,128,0.25\n1,0,64,", "utf-8"),
        ("My run\r\n\r\nSteps;Games;Win rate\r\n64;0;\r\n128;4;0,25\r\n;;\r\n", "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.strip(), "utf-8"),
        (CLEAN + "192,3,0.5,", "utf-8"),
        (CLEAN + "19", "utf-8"),
    ],
)
def test_new_rows_go_under_their_own_headings(curve, text, encoding):
    saved = curve(text, encoding)
    assert saved.read() == ROWS
    saved.extend(192, {"games": 2, "win_rate": 0.5, "loss": 3})
    saved.extend(256, {"loss": 1, "games": 8, "win_rate": None})
    added = [{"steps": 192, "games": 2, "win_rate": 0.5, "loss": 3}]
    assert saved.read() == [*ROWS, *added, {"steps": 256, "games": 8, "loss": 1}]


def test_a_curve_may_be_saved_again_during_a_run(curve):
    saved = curve(CLEAN)
    saved.rewind(64)
    curve("win_rate,games,steps\n,0,64\n")
    saved.extend(128, {"games": 4, "win_rate": 0.25})
    assert saved.path.read_text().count("\n") == 3 and saved.read() == ROWS


def test_a_column_of_the_users_is_named_and_kept(curve):
    saved = curve('note,steps\n"Łukasz, at night",64\n')
    saved.rewind(64)
    with pytest.warns(UserWarning, match="unknown column 'note'"):
        assert saved.read() == [{"steps": 64}]
    assert '"Łukasz, at night"' in saved.path.read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("steps;games\n8.000;1\n", "line 2: steps is '8.000'"),
        ("steps,win_rate\n64,25%\n", "line 2: win_rate is '25%'"),
        ("steps,win_rate\n64,0,25\n", "3 cells under 2 headings"),
        ("steps,games,games\n64,1,2\n", "'games' is given twice"),
        ("64,1\n128,2\n", "no line of headings"),
        ("steps,note\n64,Łukasz\n", "not valid UTF-8 in line 2"),
    ],
)
def test_a_curve_that_is_unclear_is_refused(curve, text, cause):
    with pytest.raises(InputError, match=cause):
        curve(text, "cp1250").read()
