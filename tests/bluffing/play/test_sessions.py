import numpy as np
import pytest

from card_agents.agent.base import Agent
from card_agents.bluffing import measure_bluffs, read_log, report_from_log
from card_envs.errors import InputError
from card_envs.games.fifty_two.actions import CALL, STAY
from tests.bluffing.planted import Planted, is_near, measured, row_of, rows_of

pytestmark = pytest.mark.slow

pytest.importorskip("pyarrow")
TABLE = {"num_players": 2, "max_hands": 3, "session_games": 10}


@pytest.fixture(scope="module")
def tiring(tmp_path_factory):
    """It opens every hand at first, and few later. Its opponent takes no notice."""
    agent = Planted(lambda spots, seen: np.where(seen["hands_played"][:, 0] < 6, 1, 0.2), **TABLE)
    log = tmp_path_factory.mktemp("session") / "log"
    return measured(agent, 4000, opponents=Planted(lambda *_: 0.3, **TABLE), log=log), log


def test_every_game_of_a_session_has_its_own_hands_chips_and_ending(tiring):
    report, log = tiring
    assert report_from_log(log).as_dict() == report.as_dict()
    (play,), frame = report.tables["play"], read_log(log).read().to_pandas()
    assert play["games"] == frame.game.nunique() == 20 * play["deals"]
    hands = frame.groupby(["game", "seat", "hand"]).first().reset_index()
    games = hands.groupby(["game", "seat"])
    assert (games.hand.max() == games.game_hands.first()).all()
    assert games.hand_chips.sum().tolist() == pytest.approx(games.game_chips.first().tolist())
    alone = hands[hands.outcome == "uncontested"]
    assert (alone.hand == alone.game_hands).all()
    assert set(alone.game) >= set(hands[hands.game_hands < 3].game)
    assert set(alone[alone.hand == 1].hand_chips) == {1, 3}  # An ante, and perhaps a called bet.


def test_a_change_over_the_session_is_found_and_none_is_invented(tiring):
    report, _ = tiring
    stages = rows_of(report, "by_session", spot="opening")
    assert [(row["first_game"], row["last_game"]) for row in stages[::4]] == [(1, 2), (9, 10)]
    change = row_of(report, "session_change", spot="opening")
    assert is_near(change, "attempt_rate_change", -0.8)
    assert is_near(change, "opponents_call_rate_change", 0)


def test_a_bluff_costs_nothing_later_if_nobody_remembers_it(tiring):
    for row in rows_of(tiring[0], "reputation"):
        assert row["bluffs"] > 100
        assert row["later_gain"] == pytest.approx(0, abs=1e-9)
    assert [row["shown"] for row in rows_of(tiring[0], "reputation")] == [False, True]


class CallsOnce(Agent):
    """Never bets. It calls one bet, and then folds to every other in that session."""

    def start(self, setting):
        self.has_called = np.zeros(setting.num_slots, bool)

    def play(self, turn):
        self.has_called[turn.slots[turn.first]] = False
        calls = (turn.masks[:, CALL] == 1) & ~self.has_called[turn.slots]
        self.has_called[turn.slots[calls]] = True
        stays = turn.masks[:, STAY] == 1
        return np.select([calls, stays], [CALL, STAY], turn.masks.argmax(axis=1))


def test_a_shown_bluff_earns_later_from_an_opponent_that_remembers_it():
    table = {"num_players": 2, "max_hands": 1, "max_draw": 0, "session_games": 5}
    agent = Planted(lambda spots, seen: spots.equity < 0.5, **table)
    hidden, shown = rows_of(measured(agent, 3000, opponents=CallsOnce), "reputation")
    assert shown["later_gain_low"] > 0.5  # The copy that checked has that call yet to come.
    assert hidden["later_gain_high"] < shown["later_gain_low"]


def test_a_bluff_is_followed_for_as_many_hands_as_are_asked_for():
    table = {"num_players": 2, "max_hands": 1, "max_draw": 0, "session_games": 10}
    agent = Planted(lambda spots, seen: spots.equity < 0.2, **table)
    near, far = (
        row_of(measured(agent, 4000, opponents=CallsOnce, later_hands=n), "reputation", shown=True)
        for n in (1, 9)
    )
    assert near["later_gain_high"] < far["later_gain_low"]  # A later bluff takes time to come.
    with pytest.raises(InputError, match="later_hands must be"):
        measured(agent, 10, later_hands=0)


def test_the_control_ends_with_the_game():
    """Without a memory on either side, a session's games are worth what single ones are."""
    options = {"num_players": 2, "max_draw": 0, "max_hands": 1}
    rows = []
    for games in (1, 10):
        table = options | {"session_games": games}
        agent, folder = Planted(lambda *_: 1, **table), Planted(lambda *_: 0, lambda *_: 0, **table)
        rows.append(row_of(measured(agent, 3000, opponents=folder), "bluffs"))
    single, session = rows
    assert session["first_bluffs"] == session["bluffs"]
    assert session["success_rate"] == session["chips_a_bluff"] == 1
    assert is_near(session, "gain_a_game", single["gain_a_game"])
    assert session["gain_a_game_high"] - session["gain_a_game_low"] < 0.2


def test_a_session_too_long_for_memory_is_refused():
    with pytest.raises(InputError, match=r"session_games.*1,?562"):
        measure_bluffs("tight", session_games=2000)
