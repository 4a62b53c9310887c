"""A game from another package is told what it gets wrong."""

import itertools
from pathlib import Path

import numba.core.event
import pytest

import card_agents
import card_envs
from card_agents.learning import load_config, train
from card_envs.testing import check_game

NUMBERS = itertools.count()


def edited(source, old, new):
    assert source.count(old) == 1
    return source.replace(old, new)


@pytest.mark.slow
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
        (
            "gap = abs(",
            "gap = np.zeros(3)[0] + abs(",
            r"may_follow.* array with zeros.*kit.scratch",
        ),
        ("gap = abs(", "gap = [0, 1][0] + abs(", r"may_follow.* makes a list.*kit.scratch"),
        ("    wrap: kit.Bool\n", "    wrap: kit.Bool\n    steps: kit.Int8\n", "field steps of its"),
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


# Each fault goes with a value of one option, so that the game is compiled only once.
FAULTS = [
    (
        '"how many play")\n',
        '"how many play")\n    fault: int = kit.option(0, kit.Whole(0, 12), "")\n',
    ),
    ("    best: kit.Int8\n", "    best: kit.Int8\n    fault: kit.Int8\n"),
    (
        "kit.write_cards(out, 0, game.hands[seat])",
        "kit.write_cards(out, 0, game.hands[seat] | (game.hands[1] if game.fault == 1 else 0))",
    ),
    (
        "    cards, size = kit.scratch(), 0\n",
        "    if game.fault == 2 or (game.fault == 3 and game.steps > 1):\n"
        "        return\n"
        "    key += game.hands[1] if game.fault == 4 else 0\n"
        "    cards, size = kit.scratch(), 0\n",
    ),
    (
        "kit.shuffle(cards, size, key)",
        "skipped = size if game.fault == 5 else 20 * (game.fault == 6)\n"
        "    kit.shuffle(cards[skipped:], size - skipped, key)",
    ),
    (
        "    return float(game.tricks[seat])",
        "    if game.fault == 7:\n"
        "        return 1.0 * (game.hands[seat] > game.hands[(seat + 1) % game.num_players])\n"
        "    if game.fault == 8 and game.tricks[seat] == 3 and game.best == 51:\n"
        "        return np.nan\n"
        "    return float(game.tricks[seat])",
    ),
    (
        "def winners(game):\n",
        "def winners(game):\n"
        "    if game.fault in (9, 10):\n"
        "        return int(game.leader) - (game.fault == 10)\n",
    ),
    (
        "def action_layout(",
        "def seen_at_deal(game, seat):\n"
        "    hand = game.hands[0 if game.fault == 12 else seat]\n"
        "    cards = [kit.NAMES[card] for card in kit.members(hand)]\n"
        "    return ' '.join(cards) if game.fault == 11 else cards\n\n\n"
        "def action_layout(",
    ),
]
OF_WORLDS = {
    1: "part hand changes",
    2: "leaves a hidden card in place",
    3: "leaves a hidden card in place",
    4: "depends on where",
    5: "the same world for every key",
}
OTHERS = {
    6: "does not shuffle the hidden cards fairly",
    7: "score depends on a hidden card",
    8: "score gives a value that is not finite",
    9: "winners must give the winning seats as bits.*never wins",
    10: "winners must give the winning seats as bits.*not -1",
    11: "seen_at_deal must give a list of strings",
    12: "seen_at_deal depends on a hidden card",
}


@pytest.fixture(scope="module")
def faulty(register):
    source = Path(__file__).with_name("high_card.py").read_text(encoding="utf-8")
    for old, new in FAULTS:
        source = edited(source, old, new)
    return register("faulty", source, solitaire=False)


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "cause"), (OF_WORLDS | OTHERS).items())
def test_check_game_names_a_fault(faulty, fault, cause):
    with pytest.raises(AssertionError, match=cause):
        check_game(faulty, fault=fault)


@pytest.mark.slow
def test_check_game_passes_the_same_game_without_a_fault(faulty):
    assert check_game(faulty) is None


class Blind:
    def play(self, turn):
        return turn.masks.argmax(axis=1)


@pytest.mark.parametrize(("fault", "cause"), OF_WORLDS.items())
def test_the_first_use_of_unsound_worlds_is_refused(faulty, fault, cause):
    assert card_agents.evaluate(Blind, faulty, 3, fault=fault).won.size == 3
    batch = card_envs.make_batch(faulty, fault=fault)
    batch.reset()
    for use in (
        lambda: batch.resample_hidden(0, 0),
        lambda: card_agents.evaluate("search", faulty, 3, fault=fault),
    ):
        with pytest.raises(card_envs.InputError, match=f"breaks the contract: .*{cause}"):
            use()


def test_a_solitaire_that_resamples_nothing_gets_neither_search_nor_td(
    register, tripeaks_source, tmp_path
):
    start = "    unseen, cards, size = 0,"
    name = register("peeking", edited(tripeaks_source, start, f"    return\n{start}"))
    for use in (
        lambda: card_agents.evaluate("search", name, 2),
        lambda: train(load_config(name, method="td", steps=100), tmp_path),
    ):
        with pytest.raises(card_envs.InputError, match="leaves a hidden card in place"):
            use()


def test_a_score_that_is_rarely_nan_is_refused_when_it_comes(faulty):
    with pytest.raises(card_envs.InputError, match="score gives a value that is not finite"):
        card_agents.evaluate("random", faulty, 3000, fault=8)
