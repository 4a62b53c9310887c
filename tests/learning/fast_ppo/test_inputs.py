"""Each game's further inputs against the true position. The rules run as plain Python here."""

import zlib

import numpy as np
import pytest

import card_envs
from card_agents.games import support_for
from card_agents.networks.fast_policy.encoding import EMBEDDINGS, encode, new_encoded
from card_agents.networks.fast_policy.from_layouts import encoding_of
from card_agents.networks.fast_policy.inputs import Inputs
from card_envs.cards import NAMES
from card_envs.engine.actions import read_mask
from card_envs.games.go_fish.state import rank_asked
from card_envs.layout import CARDS, ONE, Layout, Link, Part

pytestmark = pytest.mark.slow


def written(batch, observation):
    """The inputs by name and the scale. They must not depend on what `out` held before."""
    inputs, found = support_for(batch.game).inputs(batch.options), []
    row = np.concatenate([observation, np.zeros(64, np.int8)])
    inputs.prepare(row[None])
    for stale in (0, 77):
        out = np.full(inputs.layout.size + 64, stale, np.int8)
        scale = inputs.write(row, out, inputs.constants)
        found.append(out[: inputs.layout.size])
    low, high = inputs.layout.bounds()
    assert (found[0] == found[1]).all() and 0 < scale < np.inf
    for name, wrong in inputs.layout.split((found[0] < low) | (found[0] > high)).items():
        assert not wrong.any(), name
    return inputs.layout.split(found[0]), scale


def positions(game, count, every, **options):
    batch = card_envs.make_batch(game, 1, seed=0, **options)
    step = batch.reset()
    for _ in range(count):
        yield batch, *written(batch, step.observation[0])
        for _ in range(every):
            step = batch.step(batch.sample_actions())


def links_in(piles, places):
    """For piles from their bottoms: each card's link to the card so many places above it."""
    links = np.zeros(52, int)
    for pile in piles:
        for place, name in enumerate(pile):
            if 0 <= place + places < len(pile):
                links[NAMES.index(name)] = NAMES.index(pile[place + places]) + 1
    return links


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("freecell", {}),
        ("freecell", {"cells": 1, "group_moves": "single"}),
        ("la_belle_lucie", {}),
        ("la_belle_lucie", {"cycles": 9, "merci": True}),
    ],
)
def test_the_links_follow_the_columns(game, options):
    for batch, inputs, _ in positions(game, 40, 5, **options):
        columns = batch.position(0)["columns"]
        assert inputs["beneath"].tolist() == links_in(columns, -1).tolist()
        assert inputs["deeper"].tolist() == links_in(columns, -2).tolist()
        assert inputs["cards_home"] == (inputs["state"] == 0).sum()


@pytest.mark.parametrize(
    "options", [{}, {"thoughtful": True}, {"draw": 1, "passes": None, "worry_back": True}]
)
def test_klondikes_links_join_the_cards_that_were_seen(options):
    for batch, inputs, _ in positions("klondike", 40, 7, **options):
        position = batch.position(0)
        piles = [*position["columns"], position["waste"] + position["stock"]]
        seen = np.isin(["", *NAMES], NAMES if batch.options.thoughtful else position["seen"])
        for name, places in ("beneath", -1), ("above", 1):
            links = links_in(piles, places)
            assert inputs[name].tolist() == (links * seen[links] * seen[1:]).tolist()


@pytest.mark.parametrize("options", [{}, {"thoughtful": True, "wrap": True, "must_play": False}])
def test_golfs_inputs_count_the_ranks_in_the_columns(options):
    ranks = np.arange(52) % 13
    for batch, inputs, _ in positions("golf", 30, 5, **options):
        columns = batch.position(0)["columns"]
        held = np.bincount([NAMES.index(name) % 13 for each in columns for name in each], None, 13)
        around = np.roll(held, 1) + 5 * held + 25 * np.roll(held, -1)
        beneath = links_in(columns, -1)
        gaps = np.where(beneath, 13 + (beneath - 1) % 13 - ranks, 0)
        assert inputs["columns"].tolist() == around[ranks].tolist()
        assert (inputs["gap_beneath"] % 26).tolist() == gaps.tolist()


@pytest.mark.parametrize("players", [2, 3, 4, 6])
@pytest.mark.parametrize("set_size", [2, 4])
def test_go_fishs_questions_are_sorted_by_player_and_rank(players, set_size):
    options = {"num_players": players, "set_size": set_size, "observation": "raw"}
    batch = card_envs.make_batch("go_fish", 1, seed=players, autoreset=False, **options)
    for _ in range(3):
        step, questions = batch.reset(), []
        while not batch.finished[0]:
            seat, expected = int(step.player[0]), np.zeros((3, players, 13), int)
            own = [place for place, (asker, *_) in enumerate(questions) if asker == seat]
            for asker, asked, rank, given, drew_it in questions[max(own, default=0) :]:
                expected[0, asker, rank] = 5 if drew_it else 1 + given
                expected[1, asked, rank] = 1
                expected[2, asker] |= not given and not drew_it
            found = np.array(list(written(batch, step.observation[0])[0].values()))
            assert found.tolist() == np.roll(expected, -seat, axis=1).tolist()

            action, game = int(batch.sample_actions()[0]), batch.state_of(0)
            asked, rank = (seat + 1 + action // 13) % players, rank_asked(action)
            given = sum(int(game.hands[asked]) >> card & 1 for card in range(rank, 52, 13))
            drew_it = not given and game.deck[game.drawn] % 13 == rank
            questions.append((seat, asked, rank, given, drew_it))
            step = batch.step([action])


@pytest.mark.parametrize(
    "options",
    [
        {"max_hands": 3},
        {"num_players": 3, "betting": "limit", "max_raises": 1, "match_cap": 10},
        {"num_players": 2, "observation": "raw", "session_games": 2, "max_hands": 2},
    ],
)
def test_fifty_twos_scale_stays_the_same_through_a_hand(options):
    scales = {}
    for batch, _, scale in positions("fifty_two", 60, 1, **options):
        left = batch.position(0)["hands_left"]
        scales.setdefault((int(batch.state_of(0).key), left), []).append(scale)
    if "session_games" not in options:  # In a session, each game counts its hands anew.
        assert all(max(hand) < 1.1 * min(hand) for hand in scales.values())


def test_the_encoding_tells_all_values_apart_and_follows_links():
    observations = Layout(
        *(
            Part("state", CARDS, "", 2, -1),
            Part("flag", CARDS, ""),
            Part("any", CARDS, "", 127, -128),
        ),
        *(Part("few", ONE, "", 2, -2), Part("wide", ONE, "", 127, -128)),
    )
    inputs, legal = Inputs(Layout(Link("next", CARDS, ""))), np.array([1, 0, 0, 0, 0])
    encoding = encoding_of(observations, Layout(Part("play", CARDS, "")), inputs)
    seen, row, plain = new_encoded(encoding, 1), encoding.blank.copy(), set()
    random, meanings = np.random.default_rng(0), {}
    for wide in range(-128, 128):
        row[: observations.size] = random.integers(*observations.bounds(), endpoint=True)
        row[observations.size - 2 : observations.size] = 0, wide
        row[encoding.declared_at :][:52] = links = random.integers(53, size=52)
        encode(encoding, row, legal, seen, 0)
        codes = seen.codes[0].view(np.uint8).reshape(-1, 64)[:, :52]
        assert (codes < encoding.code_sizes[:, None]).all()
        assert (codes[-1] == np.r_[encoding.code_sizes[0], codes[0]][links]).all()
        for card, values in enumerate(row[: 3 * 52].reshape(3, 52).T.tolist()):
            meaning = card % 13, values
            assert meanings.setdefault(codes[:-1, card].tobytes(), meaning) == meaning
        count = seen.counts[0, EMBEDDINGS]
        assert seen.embeddings[0, :count].max() < encoding.plain_rows
        plain.add(float(seen.embeddings[0, :count] @ seen.shares[0, :count]))
    assert len(plain) == 256


def test_parts_may_be_empty_or_have_no_axis():
    layout = Layout(Part("single", (), ""), Part("none", (0,), ""), Part("no_rows", (0, 52), ""))
    encoding = encoding_of(layout, layout, Inputs())
    assert (encoding.items, len(encoding.narrow), len(encoding.actions)) == (0, 1, 1)


# A stored run plays wrongly, and with no error, if the numbers that its network reads change.
ENCODED = {
    "klondike": 3413660391,
    "freecell": 4219714635,
    "golf": 472224275,
    "la_belle_lucie": 20904578,
    "go_fish": 146071584,
    "GoFishRaw-v0": 1433347955,
    "FiftyTwoBluff-v0": 2431949699,
    "fan_tan": 2803212073,
}


@pytest.mark.parametrize("game", ENCODED)
def test_stored_runs_keep_the_meaning_of_their_embeddings(game):
    assert digest_of_encoded(game) == ENCODED[game]


def digest_of_encoded(game):
    batch, digest = card_envs.make_batch(game, 1, seed=0), 0
    inputs, step = support_for(batch.game).inputs(batch.options), batch.reset()
    encoding = encoding_of(batch.observation_layout, batch.action_layout, inputs)
    row, legal = encoding.blank.copy(), np.zeros(5, np.int64)
    for _ in range(12):
        row[: encoding.observation_size], seen = step.observation[0], new_encoded(encoding, 1)
        inputs.prepare(row[None])
        inputs.write(row, row[encoding.declared_at :], inputs.constants)
        read_mask(step.action_mask[0], legal)
        encode(encoding, row, legal, seen, 0)
        codes = seen.codes.reshape(-1, 64)[:, : encoding.items]
        shares = np.rint(1000 * seen.shares).astype(np.int32)
        for numbers in (codes, seen.embeddings, shares, seen.moves):
            digest = zlib.crc32(numbers.tobytes(), digest)
        for _ in range(3):
            step = batch.step(batch.sample_actions())
    return digest
