"""A game from another package is told what it gets wrong."""

import itertools
from pathlib import Path

import numba.core.event
import pytest

import card_envs
from card_envs.testing import check_game

NUMBERS = itertools.count()


def edited(source, old, new):
    assert source.count(old) == 1
    return source.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def play(", "def move(", r"rules must have a function play\(game, action\)"),
        (
            "def observe(game: TriPeaks, seat: int,",
            "def observe(game,",
            "observe of its view must take",
        ),
        ("@rule\ndef winners", "def winners", "winners of its rules must be marked @rule"),
        ("@rule\ndef may_follow", "def may_follow", "may_follow, which legal_moves calls, must be"),
        ("    wrap: kit.Bool\n", "", "a field for the option wrap"),
        ("STATE = kit.record(TriPeaks)", "STATE = TriPeaks", "STATE = record"),
        ("class TriPeaks(kit.State)", "class TriPeaks", "made from kit.State"),
        ("Options(kit.SolitaireOptions)", "Options(kit.Options)", "must have max_steps"),
        ("@dataclass(frozen=True, kw_only=True)\n", "", "wrap is no option"),
        ("return playable, may_draw", "return playable", "must give a tuple"),
        (
            "return playable, may_draw",
            "return playable, 2",
            "action 53, but action_layout has only 53",
        ),
        (
            "out[AT.stock_size]",
            "out[AT.stock_size + 1]",
            "observe, run as plain Python, raised Index",
        ),
        ("    game.waste_top = action\n", "    game.player = 1\n", "a real seat"),
        ("    return ACTIONS\n", "    return 53\n", "action_layout must give a Layout"),
        ("return playable, may_draw", "return 0, 0", "no first move in any"),
        (
            "card = int(game.deck[place])",
            "card = game.deck[place]",
            r"observe overflows .* int\(\)",
        ),
        (
            "    game.waste_top = action\n",
            "    game.wrap = False\n",
            "option wrap must never change",
        ),
        ("kit.Flag()", "kit.Number(0, 1)", "field wrap of its STATE cannot hold a number"),
        (
            "@rule\ndef may_follow",
            "import numba\n@numba.njit(cache=True)\ndef may_follow",
            "may_follow, which",
        ),
        ("gap = abs(", "gap = kit.members(0) and abs(", "members, which may_follow calls"),
        ("high=23", "high=300", "stock_size in observation_layout must lie from -128 to 127"),
    ],
)
def test_a_breach_is_named_before_anything_compiles(old, new, cause, register, tripeaks_source):
    name = f"broken{next(NUMBERS)}"
    with (
        numba.core.event.install_recorder("numba:compile") as compiled,
        pytest.raises(ValueError, match=f"'{name}' breaks the contract: .*{cause}"),
    ):
        card_envs.make_batch(register(name, edited(tripeaks_source, old, new))).reset()
    assert not compiled.buffer


def test_options_that_no_id_sets_are_tried_too(register):
    source = Path(__file__).with_name("high_card.py").read_text(encoding="utf-8")
    name = register("crowded", edited(source, "Whole(2, 4)", "Whole(2, 8)"), solitaire=False)
    card_envs.make_batch(name, num_players=4)
    with pytest.raises(ValueError, match="deal, run as plain Python, raised IndexError"):
        card_envs.make_batch(name, num_players=5)


def test_an_option_cannot_have_the_name_of_one_of_our_arguments(register, tripeaks_source):
    with pytest.raises(ValueError, match="option copy needs another name"):
        register("copying", tripeaks_source.replace("wrap", "copy"))


@pytest.mark.parametrize(
    ("name", "ids", "cause"),
    [
        ("golf", "mine/Golf-v0", "already a game named 'golf'"),
        ("My Game", "mine/Game-v0", "name looks like"),
        ("mine", "Game-v0", "an id looks like"),
        ("mine", "card_envs/Mine-v0", "our namespace"),
        ("mine", "phys2d/CartPole-v1", "already registered"),
        ("mine", [], "dict of ids"),
    ],
)
def test_a_name_or_id_that_is_taken_or_misshapen_is_refused(name, ids, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        card_envs.register_game(name, ids, object())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "        if is_face_up(game, place):\n",
            "        if place < PEAKS:\n",
            "part face_up changes",
        ),
        (
            "    unseen, cards, size = 0,",
            "    return\n    unseen, cards, size = 0,",
            "leaves a hidden card",
        ),
        (
            "kit.shuffle(cards, size, key)",
            "kit.shuffle(cards, size, key + game.deck[51])",
            "depends on where",
        ),
    ],
)
def test_check_game_finds_a_leak(old, new, cause, register, tripeaks_source):
    name = register(f"leaky{next(NUMBERS)}", edited(tripeaks_source, old, new))
    with pytest.raises(AssertionError, match=cause):
        check_game(name)
