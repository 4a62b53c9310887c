"""Deals that imply options, and Solvitaire's deals."""

import io
import json

import pytest

from card_agents.records import read_records
from card_agents.solvers import solve
from card_agents.solvers.boards import read_deal
from card_agents.solvers.implied_options import implied_options
from card_envs.cards import NAMES
from card_envs.errors import InputError
from card_envs.games import GAMES
from tests.solvers.playing import one_game, wins

SEVENTEEN_THREES = (
    "4H JD 2H/QD TD AD/4D TS TC/5C 2S 7D/2C 8H 5D/3C QS 6S/QC 9C KC/8S JC KD/5S 9D 5H/"
    "9H 7S 4C/9S 6D KS/6C AC 3D/3H QH 6H/4S JH AH/TH AS KH/2D 7C 3S/JS 7H 8D/8C"
).replace("/", "\n")


def as_solvitaire(game, spell=lambda card: card.replace("T", "10")):
    """Deal 1, with every pile from its bottom to its top."""
    position = one_game(game, 1, **{} if game == "golf" else {"auto_foundation": "none"}).position(
        0
    )
    deal = {"tableau piles": [[spell(card) for card in pile] for pile in position["columns"]]}
    if "stock" in position:
        deal["stock"] = [spell(card) for card in reversed(position["stock"])]
    if game == "golf":
        deal["hole"] = spell(position["waste"][0])
    return deal


def in_numbers(card):
    return f"{'A23456789TJQK'.index(card[0]) + 1}{card[1].lower()}"


@pytest.fixture
def saved(tmp_path):
    def save(deal):
        (tmp_path / "deal").write_text(deal if isinstance(deal, str) else json.dumps(deal))
        return tmp_path / "deal"

    return save


@pytest.fixture
def played(run_cli, tmp_path, monkeypatch):
    """The record of a game that is started from a file and left at once."""

    def play(game, path):
        monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
        assert run_cli("play", game, "--deal", path, "--record", tmp_path / "games")[0] == 0
        return read_records(tmp_path / "games").games[0]

    return play


def test_seventeen_fans_of_three_imply_the_classic_layout(run_cli, saved, played):
    path = saved(SEVENTEEN_THREES)
    status, output, errors = run_cli("solve", "la_belle_lucie", "--deal", path, "--json")
    told = run_cli("solve", "la_belle_lucie", "--deal", path, "--json", "-o", "layout=classic")
    assert (status, output) == (0, told[1]) and "layout=classic" in errors
    deal = read_deal(path, GAMES["la_belle_lucie"])
    assert solve("la_belle_lucie", deal)._asdict() == json.loads(output)
    assert played("la_belle_lucie", path).options["layout"] == "classic"


@pytest.mark.parametrize("command", ["solve", "play"])
@pytest.mark.parametrize(
    ("game", "setter"),
    [(["la_belle_lucie", "-o", "layout=book"], "you gave"), (["LaBelleLucie-v0"], "-v0 has")],
)
def test_a_deal_overrides_no_option_that_was_set(run_cli, saved, command, game, setter):
    status, _, errors = run_cli(command, *game, "--deal", saved(SEVENTEEN_THREES))
    assert status == 2 and "needs layout='classic'" in errors
    assert f"{setter} layout='book'" in errors


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("go_fish", {}),
        ("go_fish", {"num_players": 3, "hand_size": 7}),
        ("fan_tan", {"num_players": 5}),
        ("fifty_two", {"num_players": 2}),
    ],
)
def test_the_hands_imply_the_table(game, options):
    full = GAMES[game].options(**options).as_dict()
    players = full["num_players"]
    dealt = {"go_fish": players * full.get("hand_size", 0), "fan_tan": 52}.get(game, 5 * players)
    hands = [NAMES[seat:dealt:players] for seat in range(players)]
    deal = {"hands": hands, "stock": NAMES[dealt:], "dealer": players - 1}
    assert implied_options(game, deal, {}) == options


def test_play_seats_a_player_for_each_hand_and_reads_whole_numbers_with_a_point(saved, played):
    deal = {"hands": [NAMES[seat::3] for seat in range(3)], "dealer": 2.0}
    record = played("fan_tan", saved(deal))
    assert (record.options["num_players"], record.deal["dealer"]) == (3, 2)


@pytest.mark.parametrize("game", ["klondike", "freecell", "golf", "la_belle_lucie"])
def test_solvitaires_deal_is_its_numbered_deal(game, saved):
    for deal in as_solvitaire(game), as_solvitaire(game, in_numbers) | {"foundations": []}:
        read = read_deal(saved(deal), GAMES[game])
        assert one_game(game, read).position(0) == one_game(game, 1).position(0)


def test_solvitaires_deal_is_solved_and_played(run_cli, saved, played):
    deal = as_solvitaire("freecell")
    solution = json.loads(run_cli("solve", "freecell", "--deal", saved(deal), "--json")[1])
    assert wins("freecell", 1, solution["moves"])
    assert solve("freecell", deal)._asdict() == solution
    assert played("freecell", saved(deal)).deal["columns"][0][0] == "JD"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"tableau piles": 7}, "must be a list of piles"),
        ({"tableau piles": [["14H"]]}, "tableau pile 1: '14H' is not a card"),
        ({"tableau piles": [[None]]}, "tableau pile 1: a card is a name"),
        ({"columns": []}, "both 'tableau piles' and 'columns'"),
        ({"stock": {"size": 16}}, "the stock: a pile is a list"),
        ({"hole": ["TH"]}, "the hole: a card is a name"),
        ({"hole": "AH"}, "AH appears 2 times"),
        ({"note": float("nan")}, "NaN is not a number"),
    ],
)
def test_a_faulty_deal_is_an_input_error_that_names_the_fault(saved, change, complaint):
    with pytest.raises(InputError, match=complaint):
        solve("golf", read_deal(saved(as_solvitaire("golf") | change), GAMES["golf"]))


@pytest.mark.parametrize("pile", ["foundations", "cells"])
def test_a_pile_that_the_game_lacks_is_warned_of(saved, pile):
    deal = read_deal(saved(as_solvitaire("golf") | {pile: ["AH"]}), GAMES["golf"])
    with pytest.warns(UserWarning, match=f"ignored: unknown key '{pile}'"):
        solve("golf", deal, nodes=10)
