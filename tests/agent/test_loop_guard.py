import copy
import gc
import weakref

import numpy as np
import pytest

import card_agents
from card_agents.agent.base import Agent, Policy, ask
from card_envs import make_batch

LOOPING = [
    ("klondike", {}),
    ("klondike", {"passes": None, "worry_back": True, "auto_foundation": "none"}),
    ("klondike", {"passes": None, "draw": 1, "auto_foundation": "safe"}),
    ("freecell", {"cells": 2}),
]


class Lowest(Policy):
    """Left alone, it moves the first run that it can to and fro for ever."""

    def play(self, turn):
        return turn.masks.argmax(axis=1)


class Witness(Lowest):
    def play(self, turn):
        self.masks = turn.masks
        return super().play(turn)


def allowed(witness, batch, rows):
    ask(witness, batch, batch.current(), rows)
    return witness.masks


def lowest_for(batch):
    return Lowest(batch.game, batch.options, 0)


def moves_of(agent, batch, steps):
    moves = []
    for _ in range(steps):
        moves.append(agent.act(batch))
        batch.step(moves[-1])
    return np.array(moves)


def dealt(game="freecell", games=8, seed=0, **options):
    batch = make_batch(game, games, seed=seed, illegal="raise", **options)
    batch.reset()
    return batch


@pytest.mark.parametrize(("game", "options"), LOOPING)
def test_it_allows_just_what_no_repeat_allows(game, options):
    free = dealt(game, 32, autoreset=False, **options)
    strict = dealt(game, 32, autoreset=False, no_repeat=True, **options)
    witness, masked = Witness(free.game, free.options, 0), 0
    while (rows := np.flatnonzero(~strict.finished)).size:
        step = free.current()
        masks = allowed(witness, free, rows)
        assert np.array_equal(masks, strict.current().action_mask[rows])
        masked += np.count_nonzero(masks != step.action_mask[rows])
        actions = strict.sample_actions()
        free.step(actions, where=~strict.finished)
        strict.step(actions)
    assert masked > 100


def test_asking_twice_or_about_some_rows_changes_nothing():
    expected = moves_of(lowest_for(dealt()), dealt(), 80)
    batch = dealt()
    agent = lowest_for(batch)
    for actions in expected:
        for rows in (np.array([5, 1]), np.arange(8), np.array([7])):
            assert np.array_equal(ask(agent, batch, batch.current(), rows)[0], actions[rows])
        batch.step(actions)


def test_after_an_undo_the_same_moves_follow():
    batch = dealt("klondike", autoreset=False)
    agent = lowest_for(batch)
    moves_of(agent, batch, 6)
    saved = batch.snapshot()
    ahead = moves_of(agent, batch, 30)
    batch.restore(saved)
    assert np.array_equal(moves_of(agent, batch, 30), ahead)


def test_a_deal_played_again_is_played_alike():
    batch = dealt()
    agent = lowest_for(batch)
    first = moves_of(agent, batch, 50)
    batch.reset(seed=0)
    assert np.array_equal(moves_of(agent, batch, 50), first)


def test_one_agent_keeps_several_environments_apart():
    expected = moves_of(lowest_for(dealt()), dealt(), 60)
    ahead, behind = dealt(), dealt()
    agent = lowest_for(ahead)
    moves_of(agent, ahead, 3)
    for step in range(50):
        assert np.array_equal(moves_of(agent, behind, 1)[0], expected[step])
        assert np.array_equal(moves_of(agent, ahead, 1)[0], expected[step + 3])


def test_where_only_repeats_remain_it_finds_a_way_on():
    def returns(no_repeat):
        batch = dealt("freecell", 64, autoreset=False, no_repeat=no_repeat)
        agent, total = lowest_for(batch), np.zeros(64)
        while not batch.finished.all():
            total += batch.step(agent.act(batch)).rewards[:, 0]
        return total

    free, strict = returns(False), returns(True)
    assert (free >= strict - 1e-9).all()
    assert (free > strict + 1e-9).any()


@pytest.mark.parametrize(("game", "options"), [("golf", {}), ("freecell", {"no_repeat": True})])
def test_it_leaves_a_game_that_cannot_loop_alone(game, options):
    batch = dealt(game, **options)
    witness = Witness(batch.game, batch.options, 0)
    for _ in range(30):
        step = batch.step(batch.sample_actions())
        assert np.array_equal(allowed(witness, batch, np.arange(8)), step.action_mask)


@pytest.mark.slow
def test_a_used_agent_can_be_copied_and_keeps_no_batch_alive():
    batch = dealt()
    agent = lowest_for(batch)
    expected = moves_of(agent, batch, 20)
    assert np.array_equal(moves_of(copy.deepcopy(agent), dealt(), 20), expected)
    moves_of(agent, batch, 1)
    left = weakref.ref(batch)
    del batch
    gc.collect()
    assert left() is None


def lowest(observations, masks):
    return masks.argmax(axis=1)


class LowestObject:
    def play(self, turn):
        return turn.masks.argmax(axis=1)


class LowestModel:
    def predict(self, observations, action_masks):
        return action_masks.argmax(axis=1), None


class LowestSubclass(Agent):
    def play(self, turn):
        return turn.masks.argmax(axis=1)


@pytest.mark.slow
@pytest.mark.parametrize("agent", [lowest, LowestObject, LowestModel, LowestSubclass])
@pytest.mark.parametrize("game", ["klondike", "freecell"])
def test_every_kind_of_agent_has_the_guard_that_ours_have(game, agent):
    batch = dealt(game)
    loaded = card_agents.load(agent, game)
    assert np.array_equal(moves_of(loaded, batch, 60), moves_of(lowest_for(batch), dealt(game), 60))

    ours, guarded, free = (
        card_agents.evaluate(each, game, 20, max_steps=200, loop_guard=switch)
        for each, switch in ((Lowest, None), (agent, None), (agent, False))
    )
    assert np.array_equal(guarded.steps, ours.steps)
    assert guarded.mean_return > free.mean_return
    assert (guarded.summary()["loop_guard"], free.summary()["loop_guard"]) == (True, False)


def test_the_switch_holds_for_our_agents_too_and_changes_no_loaded_one():
    def measured(agent, switch):
        return card_agents.evaluate(agent, "freecell", 40, max_steps=300, loop_guard=switch)

    heuristic = card_agents.load("heuristic", "freecell")
    free, guarded = measured(heuristic, False), measured(heuristic, None)
    assert free.truncated.sum() > guarded.truncated.sum()
    assert np.array_equal(free.steps, measured("heuristic", False).steps)
    with pytest.warns(UserWarning, match="loop_guard=False and loop_guard=True"):
        free.against(guarded)
    assert [measured("random", switch).loop_guard for switch in (None, True)] == [False, True]
    with pytest.raises(TypeError, match="loop_guard must be"):
        measured("random", "no")


@pytest.mark.slow
def test_eval_has_the_switch_and_shows_it(run_cli):
    line = "eval freecell --agent heuristic --agent random --games 5"
    assert "loop_guard" not in run_cli(*line.split())[1]
    heading, heuristic, random, *_ = run_cli(*line.split(), "--no-loop-guard")[1].splitlines()
    assert heading.endswith("options")
    assert heuristic.endswith("loop_guard=False")
    assert "loop_guard" not in random
