"""What a picture shows, and what it must not."""

from itertools import combinations, pairwise

import pytest

from card_envs import make_batch
from card_envs.cards import NAMES
from card_envs.games import GAMES
from card_envs.render import scene_of
from card_envs.render.sprites import Drawing, layers
from card_envs.scene import HEIGHT, WIDTH, Pile
from tests.render.positions import CASES, after, longest_pile, picture, plain, random_game


def scene(batch, seat, index=0):
    return scene_of(batch.game, batch.state_of(index), seat)


def piles(scene):
    return [thing for row in scene.rows for thing in row if isinstance(thing, Pile)]


def named(scene):
    return {card.name for pile in piles(scene) for card in pile.cards} - {None}


def boxes(scene):
    """The bounds of each pile and plate that has something to draw."""
    for layer in layers(scene)[1:]:
        if drawn := [(s, x, y) for s, x, y in layer if isinstance(s, Drawing)]:
            left, top = min(x for _, x, _ in drawn), min(y for _, _, y in drawn)
            right = max(x + s.width for s, x, _ in drawn)
            yield left, top, right, max(y + s.height for s, _, y in drawn)


def assert_tidy(scene):
    for left, top, right, bottom in boxes(scene):
        assert 0 <= left < right <= WIDTH and 0 <= top < bottom <= HEIGHT - 24
    for one, other in combinations(boxes(scene), 2):
        across = min(one[2], other[2]) - max(one[0], other[0])
        assert min(across, min(one[3], other[3]) - max(one[1], other[1])) <= 0, (one, other)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), CASES)
def test_a_seat_sees_the_same_whatever_is_hidden_from_it(game, options):
    """A painter is handed nothing but the scene, so equal scenes are equal pictures."""
    players = GAMES[game].options(**options).players
    twins, changed = make_batch(game, players, autoreset=False, **options), False
    for seed in range(3):
        for number, batch in enumerate(random_game(game, options, seed, most_moves=40)):
            twins.restore(batch.snapshot())
            twins.resample_hidden(list(range(players)), number)
            for seat in range(players):
                assert scene(twins, seat, seat) == scene(batch, seat)
            changed = changed or scene(twins, None) != scene(batch, None)
    is_open = game in ("freecell", "la_belle_lucie") or "thoughtful" in options
    assert changed != is_open


@pytest.mark.parametrize("mode", ["ansi", "svg", "rgb_array"])
def test_a_coin_shows_only_to_its_owner_until_all_are_shown(mode):
    if mode == "rgb_array":
        pytest.importorskip("pygame")
    stays, folds = (after("fifty_two", None, [coin], num_players=3) for coin in ("stay", "fold"))
    owner = (stays.position(0)["dealer"] + 1) % 3
    for seat in (0, 1, 2, None):
        one, other = (picture(batch, seat, mode) for batch in (stays, folds))
        same = (one == other).all() if mode == "rgb_array" else one == other
        assert same == (seat not in (owner, None))


@pytest.mark.parametrize("game", ["go_fish", "fan_tan", "fifty_two"])
def test_a_seat_sees_its_own_hand_and_no_other(game):
    batch = after(game, None, [])
    hands = batch.position(0)["hands"]
    in_hands = {card for hand in hands for card in hand}
    for seat, hand in enumerate(hands):
        assert named(scene(batch, seat)) & in_hands == set(hand)
    assert named(scene(batch, None)) >= in_hands


@pytest.mark.parametrize("game", sorted(set(GAMES) - {"go_fish"}))
def test_the_open_view_of_a_deal_names_all_52_cards(game):
    assert named(scene(after(game, None, []), None)) == set(NAMES)


def test_a_showdown_stays_on_the_table_for_the_next_hand():
    batch = after("fifty_two", None, ["stay", "stay"], num_players=2, max_draw=0)
    assert named(scene(batch, 0)) >= {card for hand in batch.position(0)["shown"] for card in hand}
    assert plain(batch).count("showed") == 2


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), CASES)
def test_nothing_leaves_the_frame_or_lies_on_another_pile(game, options):
    for batch in random_game(game, options):
        for seat in (0, None):
            assert_tidy(scene(batch, seat))
            assert max(map(len, plain(batch, seat).splitlines())) < 80


@pytest.mark.parametrize(
    ("game", "size"), [("klondike", 19), ("freecell", 19), ("la_belle_lucie", 15)]
)
def test_each_card_of_the_longest_pile_can_be_read(game, size):
    opened = scene(longest_pile(game), None)
    assert_tidy(opened)
    longest = max(layers(opened), key=len)
    assert len(longest) == size
    assert min(x + y - u - v for (_, u, v), (_, x, y) in pairwise(longest)) >= 15


def test_the_text_of_microsofts_first_deal():
    lines = plain(after("freecell", 1, ["6S-C"])).splitlines()
    assert lines[0] == "FreeCell · move 1 · 0 of 52 home"
    assert lines[2].startswith("cell:  6♠   cell: [  ]")
    assert lines[4].split() == ["J♦", "2♦", "9♥", "J♣", "5♦", "7♥", "7♣", "5♥"]
    assert lines[-1].split() == ["9♣", "2♥", "6♥"]
