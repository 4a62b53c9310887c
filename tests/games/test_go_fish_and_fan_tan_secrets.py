"""No seat gets more than it may know, and a resampled game is one that could have happened."""

import random

import numpy as np
import pytest

import card_envs
from tests.cases import cases, make, model_of
from tests.games.test_fan_tan import table as fan_tan_table
from tests.games.test_go_fish import ask
from tests.games.test_go_fish import table as go_fish_table
from tests.models.solitaire import DECK, RANKS

GAMES = ["go_fish", "fan_tan"]


def public(model):
    """What lies open on the plain model's table."""
    sizes = [len(hand) for hand in model.hands]
    open_parts = {k: v for k, v in model.position().items() if k not in ("hands", "stock")}
    return repr((model.player, sizes, open_parts, model.returns()))


def account(game, deal, options, moves, seat):
    """What the seat sees of these moves in the plain model, or None if one is not legal."""
    model = model_of(game).Model(deal, options, None)
    seen = [public(model), sorted(model.hands[seat])]
    for move in moves:
        if move not in model.legal_moves():
            return None
        asker, before = model.player, [set(hand) for hand in model.hands]
        model.play(move, None)
        gone = [sorted(held - set(hand)) for held, hand in zip(before, model.hands, strict=True)]
        gone[asker] = []  # Which card of a set was drawn is not seen.
        got = sorted(set(model.hands[asker]) - before[asker]) if model.player == asker else []
        seen += [public(model), sorted(model.hands[seat]), gone, got]
    return seen


def random_game(game, options, rng):
    """A deal, and random moves from it up to some point."""
    while True:
        deal = model_of(game).random_deal(options, rng)
        model, moves = model_of(game).Model(deal, options, None), []
        while model.legal_moves():
            moves.append(rng.choice(sorted(model.legal_moves())))
            model.play(moves[-1], None)
        if moves:
            return deal, moves[: rng.randint(1, len(moves))]


def replayed(env, deal, moves):
    env.reset(seed=0, options={"deal": deal})
    for move in moves:
        env.step(env.legal_moves()[move])
    return env


def swapped(deal, one, other):
    def swap(pile):
        return [{one: other, other: one}.get(card, card) for card in pile]

    hands = [swap(hand) for hand in deal["hands"]]
    return deal | {"hands": hands, "stock": swap(deal.get("stock", []))}


def copies_of(env, number, seat, seed=0):
    batch = card_envs.make_batch(env.batch.game.name, number, **env.batch.options.as_dict())
    batch.restore(env.batch.snapshot())
    batch.resample_hidden(seat, seed)
    return batch


def everything_for(env, seat):
    agent = f"player_{seat}"
    arrays = [
        np.asarray(v).tolist() for d in (env.observe(agent), env.infos[agent]) for v in d.values()
    ]
    return arrays, env.rewards, env.information_state(seat), copies_of(env, 1, seat).position(0)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases(GAMES))
def test_swapping_cards_that_a_seat_has_not_seen_changes_nothing_that_it_gets(game, options):
    rng, env, twin = random.Random(0), make(game, **options), make(game, **options)
    settled, compared = env.batch.options.as_dict(), 0
    for seat in [*range(settled["num_players"])] * 2:
        deal, moves = random_game(game, settled, rng)
        seen, other = account(game, deal, settled, moves, seat), deal
        for _ in range(25):
            hidden = [card for card in DECK if card not in repr(seen)]
            trial = swapped(other, *rng.sample(hidden, 2)) if len(hidden) > 1 else other
            other = trial if account(game, trial, settled, moves, seat) == seen else other
        replayed(env, deal, moves), replayed(twin, other, moves)
        assert everything_for(env, seat) == everything_for(twin, seat)
        compared += env.position() != twin.position()
    assert compared >= settled["num_players"]


def first_deal(game, batch, index, deal, moves):
    """The deal from which a resampled game claims to have come."""
    players = batch.num_players
    if game == "fan_tan":
        hands = batch.position(index)["hands"]
        played = [[card for card in hand if card in moves] for hand in deal["hands"]]
        return deal | {"hands": [a + b for a, b in zip(hands, played, strict=True)]}
    deck = [DECK[card] for card in batch.state_of(index).deck]
    dealt = players * batch.options.hand_size
    hands = [
        deck[(seat - deal["dealer"] - 1) % players : dealt : players] for seat in range(players)
    ]
    return deal | {"hands": hands, "stock": deck[dealt:]}


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases(GAMES))
def test_the_same_moves_lead_to_a_resampled_game_and_look_the_same(game, options):
    rng, env = random.Random(1), make(game, **options)
    settled = env.batch.options.as_dict()
    for number in range(20):
        deal, moves = random_game(game, settled, rng)
        seat = number % settled["num_players"]
        seen = account(game, deal, settled, moves, seat)
        copies = copies_of(replayed(env, deal, moves), 3, seat, number)
        for index in range(3):
            other = first_deal(game, copies, index, deal, moves)
            assert account(game, other, settled, moves, seat) == seen
        # No note, such as of a false pass, is left over from the real game.
        replayed(env, other, moves)
        assert env.position() == copies.position(2)
        assert np.array_equal(env.state(), copies.state()[2])


@pytest.mark.parametrize(("game", "options"), cases(["go_fish"]))
def test_go_fishs_clues_are_true_of_the_real_hands(game, options):
    batch = card_envs.make_batch(game, 128, seed=0, **options)
    layout = batch.game.whole_table.state_layout(batch.options)
    batch.reset()
    for _ in range(150):
        batch.step(batch.sample_actions())
        state = layout.split(batch.state())
        unidentified = state["other_hands"] - state["known"]
        assert ((unidentified >= 0) & (unidentified <= state["possible"])).all()
        assert np.array_equal(unidentified.sum(axis=2), state["unidentified"][:, 1:])


def hands_of(env, seat, holder, number=3000):
    copies = copies_of(env, number, seat)
    return copies.game.whole_table.state_layout(copies.options).split(copies.state())[
        "other_hands"
    ][:, holder - 1]


def test_after_a_denial_only_a_card_drawn_later_may_be_of_that_rank():
    env = go_fish_table("AC 2C 3C", "4C 5C 6C", draws="9H TH JH", set_size=4)
    ask(env, "1 A")
    assert set(hands_of(env, 0, 1)[:, 0]) == {0}
    ask(env, "0 4")
    assert set(hands_of(env, 0, 1)[:, 0]) == {0, 1}


def test_a_drawn_card_that_ended_the_turn_is_not_of_the_rank_asked_for():
    env = go_fish_table("AC", "4C", draws="9H", dealer=1, set_size=4)
    ask(env, "0 4")
    hands = hands_of(env, 0, 1)
    assert set(hands[:, RANKS.index("4")]) == {1}
    assert hands.any(axis=0).all()


@pytest.mark.slow
def test_go_fish_hands_come_as_often_as_under_a_fair_shuffle():
    env = go_fish_table("AC 2C 3C", "4C 5C 6C", draws="9H TH JH")
    moves = ["ask 1 A", "ask 0 4", "ask 1 2"]
    ask(env, *(move[4:] for move in moves))
    # Shuffle what player_0 has not seen, and keep the deals under which all went as it did.
    ranks = [RANKS.index(card[0]) for card in DECK if card not in "AC 2C 3C 9H JH"]
    held = np.random.default_rng(0).permuted(np.tile(ranks, (100_000, 1)), axis=1)[:, :4]
    counts = (held[:, :, None] == np.arange(13)).sum(axis=1)
    dealt, drawn = held[:, :3], held[:, 3]
    fits = (dealt != 0).all(axis=1) & (dealt == 3).any(axis=1) & (drawn != 3)
    fits &= (counts[:, 1] == 0) & (counts.max(axis=1) == 1)
    assert hands_of(env, 0, 1, 10_000).mean(axis=0) == pytest.approx(
        counts[fits].mean(axis=0), abs=0.02
    )


@pytest.mark.parametrize("false_pass", [False, True])
def test_a_pass_rules_cards_out_unless_it_may_be_false(false_pass):
    env = fan_tan_table("7C 7D", "", "7H 7S", "6C 8C", false_pass=false_pass)
    for move in ("7C", "pass"):
        env.step(env.legal_moves()[move])
    shares = [hands_of(env, 0, holder)[:, DECK.index("7H")].mean() for holder in (1, 2, 3)]
    assert shares == pytest.approx([1 / 3] * 3 if false_pass else [0, 0.5, 0.5], abs=0.04)
    assert bool(shares[0]) == false_pass
