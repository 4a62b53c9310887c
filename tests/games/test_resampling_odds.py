"""A resampled world is as likely as a shuffle that agrees with all that the seat has seen."""

from math import comb

import numpy as np
import pytest

import card_envs
from card_envs.cards import ACES
from card_envs.games.fifty_two.actions import DISCARDS, FOLD, PAT, STAY
from tests.games.test_go_fish import ask
from tests.games.test_go_fish import table as go_fish_table

WORLDS = 4000
CARDS = np.arange(52)


def flags(card_sets):
    return (card_sets[..., None] >> CARDS) & 1


def by_rank(card_sets):
    return np.bitwise_count(card_sets[..., None] & (ACES << np.arange(13)))


def worlds_of(batch, seat, number=WORLDS):
    worlds = card_envs.make_batch(batch.game.name, number, **batch.options.as_dict())
    worlds.restore(batch.snapshot())
    worlds.resample_hidden(seat, 0)
    return worlds.records


def assert_same_means(one, other):
    """Within 4.5 standard errors, in every column."""
    variance = np.concatenate([one, other]).var(axis=0) * (1 / len(one) + 1 / len(other))
    assert (np.abs(one.mean(axis=0) - other.mean(axis=0)) <= 4.5 * np.sqrt(variance) + 1e-9).all()


def after_random_moves(game, options, seed, moves):
    """A batch of one game, and who made each move."""
    batch = card_envs.make_batch(game, seed=seed, autoreset=False, **options)
    step, made = batch.reset(), []
    for _ in range(moves):
        actions = batch.sample_actions()
        made.append((int(step.player[0]), int(actions[0])))
        step = batch.step(actions)
    return batch, made


def test_an_asker_holds_one_two_or_three_of_the_rank_by_the_hypergeometric_odds():
    env = go_fish_table("AC 2C 3C 4C 5C 6C", "7C 8C 9C TC JC QC", draws="KH", dealer=1, set_size=4)
    ask(env, "0 7")
    held = by_rank(worlds_of(env.batch, 0, 10_000)["hands"][:, 1])[:, 6]
    # The last factor counts the draws that are no seven.
    ways = np.array([comb(4, n) * comb(42, 6 - n) * (36 + n) for n in (1, 2, 3)])
    assert np.bincount(held)[1:] / len(held) == pytest.approx(ways / ways.sum(), abs=0.012)


def go_fish_from(decks, record, made):
    """Plays the questions from many decks, and keeps those that look like the first throughout.

    Gives their hands, and the first deck's holder of each place, which is -1 for the pool.
    """
    players, size, top = int(record.num_players), int(record.set_size), 0
    hands, holders = np.zeros((len(decks), players), np.int64), np.full(52, -1)

    def take(seat, cards, ranks):
        hands[:, seat] |= cards
        alike = hands[:, seat] & (ACES << ranks)
        laid = np.where(np.bitwise_count(alike) == size, alike, 0)
        hands[:, seat] &= ~laid
        return laid

    sets = np.zeros_like(hands)
    for top in range(players * record.hand_size):
        holders[top] = seat = (int(record.dealer) + 1 + top) % players
        sets[:, seat] |= take(seat, 1 << decks[:, top], decks[:, top] % 13)
    seen = sets.T
    for asker, action in made:
        alike = (seen == seen[:, :1]).all(axis=0)
        decks, hands = decks[alike], hands[alike]
        asked, wanted = (asker + 1 + action // 13) % players, action % 13
        may_ask = hands[:, asker] & (ACES << wanted) != 0
        got = given = hands[:, asked] & (ACES << wanted)
        hands[:, asked] &= ~given
        ranks = wanted
        if not given[0]:
            top += 1
            holders[top], got, ranks = asker, 1 << decks[:, top], decks[:, top] % 13
        seen = np.array([may_ask, given, got & (ACES << wanted), take(asker, got, ranks)])
    return hands[(seen == seen[:, :1]).all(axis=0)], holders


def go_fish_by_rejection(record, made, seat, tries=100_000):
    """To waste fewer tries, a card that has come to light stays with the seat that got it."""
    random, deck = np.random.default_rng(0), record.deck.astype(np.int64)
    holders = go_fish_from(deck[None], record, made)[1]
    is_unseen = flags(record.laid | record.shown | record.hands[seat])[deck] == 0
    decks = np.tile(deck, (tries, 1))
    others = [holders == other for other in range(record.num_players) if other != seat]
    for places in (is_unseen, *others):
        decks[1:, places] = random.permuted(decks[1:, places], axis=1)
    return go_fish_from(decks, record, made)[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "seed", "moves"),
    [
        ({}, 0, 0),
        ({}, 7, 4),
        ({"num_players": 6}, 2, 1),
        ({"num_players": 2}, 4, 8),
        ({"num_players": 3, "hand_size": 3}, 5, 8),
        ({"num_players": 2, "set_size": 4}, 0, 6),
        ({"num_players": 2, "set_size": 4, "hand_size": 8}, 5, 9),
        ({"num_players": 3, "set_size": 4}, 4, 5),
    ],
)
def test_go_fish_against_rejection_sampling(options, seed, moves):
    batch, made = after_random_moves("go_fish", options, seed, moves)
    kept = go_fish_by_rejection(batch.state_of(0), made, 0)
    assert len(kept) > 300

    def described(hands):
        counts = by_rank(hands).reshape(len(hands), -1)
        return np.hstack([counts, counts > 1, flags(hands).reshape(len(hands), -1)])

    worlds = worlds_of(batch, 0)["hands"][:, : batch.num_players]
    assert_same_means(described(worlds), described(kept[:20_000]))


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"num_players": 2}, {"num_players": 6, "hand_size": 8}])
def test_late_in_go_fish_the_real_hands_pass_for_resampled_ones(options):
    """With pairs, random play tells nothing beyond the rules, so the real game is a fair sample."""
    batch, worlds = (card_envs.make_batch("go_fish", WORLDS, seed=0, **options) for _ in range(2))
    batch.reset()
    for _ in range(60):
        batch.step(batch.sample_actions())
    samples = []
    for seed in range(2):
        worlds.restore(batch.snapshot())
        worlds.resample_hidden(0, seed)
        samples.append(by_rank(worlds.records["hands"]))
    records = batch.records

    def described(hands):
        matches = (hands & samples[0]).sum(axis=(1, 2))
        return np.stack([matches, (hands * by_rank(records["sets"])).sum(axis=(1, 2))], axis=1)

    differences = described(by_rank(records["hands"])).astype(int) - described(samples[1])
    assert (np.abs(differences.mean(axis=0)) < 4 * differences.std(axis=0) / WORLDS**0.5).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "seed", "moves"),
    [
        ({}, 0, 12),
        ({}, 1, 44),
        ({"num_players": 3}, 2, 40),
        ({"num_players": 6}, 3, 50),
        ({"num_players": 8}, 4, 30),
        ({"num_players": 8}, 5, 45),
        ({"num_players": 5, "false_pass": True}, 6, 40),
    ],
)
def test_fan_tan_against_rejection_sampling(options, seed, moves):
    batch, made = after_random_moves("fan_tan", options, seed, moves)
    real = flags(batch.records["hands"][0, 1:])
    holders, hidden = real.nonzero()
    holders = np.random.default_rng(0).permuted(np.tile(holders + 1, (200_000, 1)), axis=1)
    hidden, played, fits = np.sort(hidden), set(), np.ones(len(holders), bool)
    for seat, action in made:
        if action < 52:
            played.add(action)
        elif not batch.options.false_pass:
            playable = [c % 13 == 6 or c + (1 if c % 13 < 6 else -1) in played for c in hidden]
            fits &= (holders[:, playable] != seat).all(axis=1)
    assert fits.sum() > 500
    kept = holders[fits][:20_000, None] == np.arange(8)[:, None]
    assert_same_means(flags(worlds_of(batch, 0, 20_000)["hands"])[:, :, hidden], kept)


@pytest.mark.parametrize(
    ("players", "folding", "draws", "place"),
    [
        (4, [], [], 1),
        (6, [2], [3, 1, 0], 1),
        (9, [0], [3, 3, 3, 2, 3, 3], 0),  # A new stock takes the seat's folded hand,
        (9, [4], [3, 3, 3, 3, 3, 2], 2),  # or gives it a part of its draw.
        (9, [0], [3, 3, 3, 2, 3, 3, 1, 3], 0),  # These two go on to the showdown.
        (8, [], [3, 3, 3, 2, 3, 3, 3, 3], 1),
    ],
)
def test_fifty_two_against_the_shuffles_that_lead_to_the_same_moves(players, folding, draws, place):
    """`place` and `folding` count from the dealer's left. Discards are chosen at random."""
    batch = card_envs.make_batch(
        "fifty_two", WORLDS, seed=0, autoreset=False, num_players=players, max_hands=1
    )
    batch.reset()
    random = np.random.default_rng(0)
    for turn in range(players):
        batch.step(np.full(WORLDS, FOLD if turn in folding else STAY))
    for cards in draws:
        batch.step(PAT + random.choice(np.flatnonzero(np.bitwise_count(DISCARDS) == cards), WORLDS))
    seats = (batch.records["dealer"][:, None] + 1 + np.arange(players)) % players

    def described():
        """For each two seats: how many cards went from one to the other, and how high they are."""
        dealt, hands = (np.take_along_axis(batch.records[k], seats, 1) for k in ("dealt", "hands"))
        moved = dealt[:, :, None] & hands[:, None, :]
        return np.hstack([np.bitwise_count(moved), np.bitwise_count(moved >> 26)])

    real = described()
    batch.resample_hidden(seats[:, place], 0)
    assert_same_means(described(), real)


@pytest.mark.parametrize(("game", "moves"), [("klondike", 4), ("golf", 6)])
def test_a_solitaires_hidden_card_is_as_likely_in_each_hidden_spot(game, moves):
    batch, _ = after_random_moves(game, {}, 0, moves)
    worlds = worlds_of(batch, 0)
    spots = 64 * worlds["pile"][:, :52].astype(int) + worlds["depth"][:, :52]
    hidden = spots[:, spots.std(axis=0) > 0]
    shares = (hidden[:, :, None] == np.unique(hidden)).mean(axis=0)
    assert len(shares) > 8 and shares == pytest.approx(1 / len(shares), rel=0.45)
