"""What an adapter has returned stays as it was, whatever is played later."""

import copy

import gymnasium as gym
import pettingzoo
import pytest
from gymnasium.utils.env_checker import data_equivalence

import card_envs

GOLF, GO_FISH = "card_envs/Golf-v0", "card_envs/GoFish-v0"


def single(env):
    for _ in range(3):
        yield env.reset()
        while (mask := env.action_masks()).any():
            yield mask, env.step(mask.argmax())


def vector(envs):
    yield envs.reset(seed=0)
    for _ in range(60):
        yield (mask := envs.action_masks()), envs.step(mask.argmax(axis=1))


def sb3(vec):
    yield vec.reset()
    for _ in range(60):
        yield (mask := vec.action_masks()), vec.step(mask.argmax(axis=1)), list(vec.reset_infos)


def aec(table):
    table.reset(seed=0)
    for _ in table.agent_iter(60):
        seen, _, over, *_ = last = table.last()
        yield last, table.state(), table.observe("player_0")
        table.step(None if over else seen["action_mask"].argmax())


def parallel(table):
    yield (shown := table.reset(seed=0))
    while table.agents:
        actions = {player: seen["action_mask"].argmax() for player, seen in shown[0].items()}
        yield (shown := table.step(actions))


def looks(batch):
    batch.reset()
    for _ in range(9):
        yield tuple(batch.current()[:-1]), batch.observe(0), batch.history(0), batch.state()
        yield batch.finished, batch.steps, (actions := batch.sample_actions())
        batch.step(actions)


PLAYS = {
    "solitaire": lambda: single(gym.make(GOLF)),
    "one seat": lambda: single(gym.make(GO_FISH)),
    "next step": lambda: vector(gym.make_vec(GOLF, 3)),
    "same step": lambda: vector(gym.make_vec(GOLF, 3, autoreset_mode="SameStep")),
    "seats, next step": lambda: vector(gym.make_vec(GO_FISH, 3)),
    "seats, same step": lambda: vector(gym.make_vec(GO_FISH, 3, autoreset_mode="SameStep")),
    "sb3": lambda: sb3(card_envs.make_sb3(GO_FISH, 3)),
    "aec": lambda: aec(pettingzoo.make("aec", GO_FISH)),
    "parallel": lambda: parallel(pettingzoo.make("parallel", "card_envs/FiftyTwoBluff-v0")),
    "batch": lambda: looks(card_envs.make_batch(GO_FISH, 3)),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", PLAYS)
def test_nothing_that_was_returned_is_overwritten(kind):
    pairs = [(each, copy.deepcopy(each)) for each in PLAYS[kind]()]
    assert len(pairs) > 3
    assert all(data_equivalence(kept, then, exact=True) for kept, then in pairs)
