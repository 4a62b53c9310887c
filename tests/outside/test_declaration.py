"""What a game declares for the value network is checked like its other parts."""

import itertools
from pathlib import Path

import numba.core.event
import pytest

import card_envs
from card_agents.learning import load_config, train
from card_envs.testing import check_game
from tests.outside.test_contract import edited

NUMBERS = itertools.count()
STATE = '"state", CARDS, "0 in the waste, 1 on top of it, 2 hidden, 3 face up", high=3'
END = "# The end.\n"


def with_macro_moves(*lines):
    return "\n\n@kit.rule\ndef macro_moves(game, moves):\n" + "".join(f"    {x}\n" for x in lines)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def card_layout", "def other", r"view must have a function card_layout\(options\)"),
        ("def describe_cards", "def other", r"must have a function describe_cards\(game, out\)"),
        ("@rule\ndef describe_cards", "def describe_cards", "describe_cards .* must be marked"),
        ("return DESCRIPTION", "return None", "card_layout must give a Layout"),
        (STATE, '"state", (2, 52), "two rows", high=3', "first part of card_layout"),
        (STATE, '"state", CARDS, "signed", high=3, low=-1', "first part of card_layout"),
        (f"Part({STATE}", 'kit.Link("state", CARDS, "a link"', "first part of card_layout"),
        (
            "return DESCRIPTION",
            "return Layout(*DESCRIPTION.parts, Part('turns_up_a_card', ONE, ''))",
            "turns_up_a_card in card_layout needs another name",
        ),
        (
            "return DESCRIPTION",
            "return Layout(*DESCRIPTION.parts, Part('state', ONE, ''))",
            "parts of card_layout must have different names",
        ),
        ('Part("draws", ONE', 'kit.Link("draws", ONE', "Link draws must have rows of 52"),
        ("out[IN.state + own] = 2", "out[IN.state + own] = 4", "writes 4, .* bounds of state"),
        ("1 + 13 * suit + (rank + 1)", "2 + 13 * suit + (rank + 1)", "53, .* bounds of higher"),
        ("out[IN.draws]", "out[IN.draws + 1]", "describe_cards, run as plain Python, raised Index"),
        ("out[IN.draws]", "game.next_draw", "describe_cards must not change the game"),
        (END, "def macro_moves(game, moves): ...", "macro_moves of its rules must be marked"),
        (END, with_macro_moves("moves[0] = DRAW"), "must give the number of its moves"),
        (END, with_macro_moves("return 261"), "from 0 to 260, not 261"),
        (END, with_macro_moves("return 1"), "must be an action or a macro_move"),
        (END, with_macro_moves("moves[0] = game.waste_top", "return 1"), r"\d, which is not legal"),
        (
            END,
            with_macro_moves(
                "card = kit.first(legal_moves(game)[0])",
                "moves[0] = kit.macro_move(card, 1, card)",
                "return kit.count(legal_moves(game)[0]) and 1",
            ),
            r"action (\d+) after \[\1\], which is not legal",
        ),
    ],
)
def test_a_faulty_declaration_is_named_before_anything_compiles(
    old, new, cause, register, tripeaks_source
):
    name = f"misdeclared{next(NUMBERS)}"
    with (
        numba.core.event.install_recorder("numba:compile") as compiled,
        pytest.raises(card_envs.InputError, match=f"'{name}' breaks the contract: .*{cause}"),
    ):
        card_envs.make_batch(register(name, edited(tripeaks_source + END, old, new))).reset()
    assert not compiled.buffer


@pytest.mark.parametrize("added", [with_macro_moves("return 0"), "\ncard_layout = action_layout"])
def test_a_table_game_declares_nothing(added, register):
    source = Path(__file__).with_name("high_card.py").read_text(encoding="utf-8")
    with pytest.raises(card_envs.InputError, match="only a solitaire can have"):
        register("declaring_table", source + added, solitaire=False)


def test_too_many_values_for_each_card_are_refused(register, tripeaks_source, tmp_path):
    longer = "return Layout(*DESCRIPTION.parts, Part('more', (91, 52), ''))"
    name = register("wordy", edited(tripeaks_source, "return DESCRIPTION", longer))
    with pytest.raises(card_envs.InputError, match="100 values for each card, not 101"):
        train(load_config(name, method="td", steps=100), tmp_path)


@pytest.mark.slow
def test_check_game_finds_what_a_declaration_gives_away(register, tripeaks_source, monkeypatch):
    """One game serves for each fault, since its declaration only ever runs as plain Python."""
    source = (
        edited(tripeaks_source, "def describe_cards", "def describe_well")
        + """
FAULT = None

@rule
def describe_cards(game, out):
    describe_well(game, out)
    if FAULT == "place":
        out[IN.place + int(game.deck[0])] = 1
    if FAULT == "bounds" and not legal_moves(game)[1]:
        out[IN.draws] = 24
"""
        + with_macro_moves(
            "moves[0] = DRAW",
            "return int(FAULT == 'moves' and game.next_draw < 40 and game.deck[51] < 26)",
        )
    )
    name = register("telling", source)
    card_envs.make_batch(name)
    for fault, cause in {
        "place": "describe_cards shows a hidden card in place",
        "bounds": "writes 24, which is outside the bounds of draws",
        "moves": "macro_moves depends on a hidden card",
    }.items():
        monkeypatch.setattr("telling_rules.FAULT", fault)
        with pytest.raises(AssertionError, match=cause):
            check_game(name)
