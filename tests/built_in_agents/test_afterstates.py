"""What the value network is shown of our solitaires, and the macro moves that it chooses among."""

import functools

import numpy as np
import pytest

import card_agents
import card_envs
from card_agents.agent.turn import Turn
from card_agents.games import support_for
from card_agents.networks.value.agent import Greedy
from card_agents.networks.value.model import KNOWN, SHOWS, model_for
from card_agents.networks.value.weights import new_network
from card_envs.cards import members
from card_envs.games import GAMES
from card_envs.games.klondike.view import hidden
from card_envs.games.shared.macro_moves import action_of, length_of
from card_envs.games.shared.solitaire import above, beneath
from tests.cases import SOLITAIRES, cases


@functools.cache
def untrained(game, options):
    model = model_for(game, options, support_for(game).card_graph)
    return Greedy(model, new_network(model.inputs, 32, 0.1, seed=0))


def rate(batch):
    """The ratings of the batch's one game, from its true record, as in training."""
    greedy = untrained(batch.game, batch.options)
    step, ratings = batch.current(), greedy._ratings
    ratings.outcomes[:], greedy._under_way[:] = -1, 0
    turn = Turn(step.observation, step.action_mask, np.zeros(1, int), np.ones(1, bool), None)
    greedy.actions(turn, batch.snapshot().records)
    size = (ratings.outcomes >= 0).sum()
    parts = {name: getattr(ratings, name)[:size].copy() for name in ratings._fields[:5]}
    return ratings._replace(**parts)


def positions(game, steps=150, **options):
    """One batch, at each position of some games that `heuristic` plays."""
    batch = card_envs.make_batch(game, 1, seed=5, illegal="raise", **options)
    batch.reset()
    guide = card_agents.load("heuristic", game, **options)
    for _ in range(steps):
        yield batch
        batch.step(guide.act(batch))


def twin_of(batch):
    options = batch.options.as_dict()
    twin = card_envs.make_batch(batch.game.name, 1, autoreset=False, illegal="raise", **options)
    twin.restore(batch.snapshot())
    return twin


def parts_of(batch, ratings):
    layout = support_for(batch.game).card_graph.layout
    return layout.split(ratings.descriptions[:, : layout.size])


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases(SOLITAIRES))
def test_hidden_cards_change_no_afterstate_and_each_macro_move_is_legal(game, options):
    rated = 0
    for number, batch in enumerate(positions(game, **options)):
        ratings, twin = rate(batch), twin_of(batch)
        twin.resample_hidden(0, seed=number)
        others = rate(twin)
        for name in ("moves", "values", "outcomes", "descriptions"):
            assert np.array_equal(getattr(ratings, name), getattr(others, name)), name
        rated += len(ratings.moves)
        if batch.options.as_dict().get("no_repeat"):
            continue  # It may cut a macro move short.
        for move in ratings.moves.tolist():
            twin.restore(batch.snapshot())
            for place in range(length_of(move)):
                if not twin.current().truncated[0]:
                    twin.step([action_of(move, place)])
    assert rated


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("klondike", {}),
        ("klondike", {"draw": 1, "passes": 1}),
        ("klondike", {"passes": None, "auto_foundation": "safe"}),
        ("klondike", {"passes": None, "worry_back": True, "auto_foundation": "none"}),
        ("golf", {}),
        ("la_belle_lucie", {}),
    ],
)
def test_no_afterstate_of_many_games_changes_with_the_hidden_cards(game, options):
    """It takes many, since a leak may be as rare as a face-down king beside an empty column."""
    twin = card_envs.make_batch(game, 1, autoreset=False, **options)
    for number, batch in enumerate(positions(game, 3000, **options)):
        twin.restore(batch.snapshot())
        twin.resample_hidden(0, seed=number)
        ratings, others = rate(batch), rate(twin)
        assert np.array_equal(ratings.moves, others.moves)
        assert np.array_equal(ratings.descriptions, others.descriptions)


@pytest.mark.slow
@pytest.mark.parametrize("auto_foundation", ["none", "aces", "safe"])
def test_a_card_that_a_move_turns_up_is_still_unseen_in_its_afterstate(auto_foundation):
    turned_up = aces = 0
    for batch in positions("klondike", 900, auto_foundation=auto_foundation):
        ratings, unseen = rate(batch), hidden(batch.state_of(0))
        states = parts_of(batch, ratings)["state"]
        assert (states[:, members(unseen)] % 32 == 1).all()
        for after, outcome in zip(ratings.afters, ratings.outcomes, strict=True):
            cards = members(unseen & ~hidden(after))
            assert bool(cards) == (outcome == SHOWS)
            turned_up, aces = turned_up + len(cards), aces + sum(card % 13 == 0 for card in cards)
    assert turned_up > 100
    assert aces > 5


@pytest.mark.slow
@pytest.mark.parametrize("game", SOLITAIRES)
def test_a_description_keeps_its_bounds_and_links_the_cards_as_they_lie(game):
    layout, linked = support_for(GAMES[game]).card_graph.layout, 0
    for batch in positions(game, 300):
        ratings = rate(batch)
        parts = parts_of(batch, ratings)
        for row in np.flatnonzero(ratings.outcomes == KNOWN):
            after, in_play = ratings.afters[row], parts["state"][row] > 0
            for part in layout.parts:
                values = parts[part.name][row]
                values = values[..., in_play] if part.shape[-1] == 52 else values
                assert part.low <= values.min() <= values.max() <= part.high, part.name
            known = int(after.in_columns) & ~(int(hidden(after)) if game == "klondike" else 0)
            for card in members(known):
                for name, neighbour in (("beneath", beneath), ("above", above)):
                    expected = [each + 1 for each in members(neighbour(after, card) & known)]
                    assert [parts[name][row, card]] == (expected or [0])
                    linked += bool(expected)
    assert linked > 500


def test_learned_plays_a_macro_move_to_its_end_however_often_it_is_asked():
    batch = card_envs.make_batch("KlondikeUnlimitedNoRepeat-v0", 1, seed=1)
    batch.reset()
    agent, longest, ahead = card_agents.load("learned", "KlondikeUnlimitedNoRepeat-v0"), 0, []
    for _ in range(300):
        action = agent.act(batch)[0]
        assert agent.probabilities(batch).ravel()[action] == 1
        if not ahead:
            move = int(agent._greedy._under_way[0, 0])
            ahead = [action_of(move, place) for place in range(length_of(move))]
            longest = max(longest, len(ahead))
        assert action == ahead.pop(0)
        batch.step([action])
    assert longest > 4
