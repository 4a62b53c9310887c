"""What an agent of the user's own is handed, and what it may hand back."""

import dataclasses
import gc
import pickle
import types

import gymnasium
import numpy as np
import pettingzoo
import pytest

import card_agents
import card_envs
from card_agents.evaluation.protocol import plan
from card_agents.records import Recorder, read_records
from card_envs.games import GAMES


class Counter:
    """It counts each seat's decisions, and so fails if a slot's memory is ever another's."""

    def __init__(self):
        self.settings, self.turns = [], []

    def start(self, setting):
        self.settings.append(setting)
        self.counts = np.full(setting.num_slots, -1)

    def play(self, turn):
        assert len(set(turn.slots.tolist())) == len(turn.slots)
        self.counts[turn.slots[turn.first]] = 0
        assert (self.counts[turn.slots] >= 0).all()
        self.counts[turn.slots] += 1
        self.turns.append(turn)
        return turn.masks.argmax(axis=1)


def dealt(game, games=4, **options):
    batch = card_envs.make_batch(game, games, seed=3, illegal="raise", **options)
    batch.reset()
    return batch


def turn_in(batch):
    card_agents.load(counter := Counter(), batch.game.name, **batch.options.as_dict()).act(batch)
    return counter.turns[0]


@pytest.mark.parametrize("game", ["golf", "go_fish", "fifty_two"])
def test_first_marks_just_each_seats_first_decision_across_automatic_restarts(game):
    batch, counter = dealt(game), Counter()
    agent, has_acted = card_agents.load(counter, game, 5), np.zeros((4, batch.num_players), bool)
    step, endings = batch.current(), 0
    for _ in range(150):
        actions, seats = agent.act(batch), step.player.copy()
        assert np.array_equal(counter.turns[-1].first, ~has_acted[range(4), seats])
        assert np.array_equal(counter.turns[-1].slots, np.arange(4) * batch.num_players + seats)
        has_acted[range(4), seats] = True
        step = batch.step(batch.sample_actions() if game == "fifty_two" else actions)
        has_acted[step.terminated] = False
        endings += step.terminated.sum()
    (setting,) = counter.settings
    assert endings > 2
    assert (setting.game.name, setting.seed, setting.num_slots) == (game, 5, has_acted.size)
    assert (setting.options, setting.action_layout.size) == (batch.options, batch.num_actions)
    assert setting.observation_layout == batch.observation_layout


def test_the_same_deal_again_is_a_new_episode():
    env, counter = gymnasium.make("card_envs/Golf-v0"), Counter()
    agent = card_agents.load(counter, "golf")
    env.reset(seed=0)
    agent.act(env)
    env.reset(seed=0)
    env.step(next(iter(env.unwrapped.legal_moves().values())))
    env.step(agent.act(env))
    agent.act(env)
    assert [turn.first.item() for turn in counter.turns] == [True, True, False]


def test_two_environments_get_slots_of_their_own_and_other_options_a_new_start():
    counter = Counter()
    agent, batches = card_agents.load(counter, "golf"), [dealt("golf", 2), dealt("golf", 3)]
    with pytest.warns(UserWarning, match="forgets its games under way") as warned:
        for _ in range(5):
            for batch in batches:
                batch.step(agent.act(batch))
    assert len(warned) == 1
    assert [setting.num_slots for setting in counter.settings] == [2, 5]
    assert counter.counts.tolist() == [4, 4, 5, 5, 5]
    del batch, batches, warned
    agent.act(dealt("golf", 2, wrap=True))
    assert counter.settings[-1].options.wrap


def test_a_copy_of_an_environment_has_its_opponents_memory():
    env = card_envs.make_one_seat("fan_tan", counter := Counter())
    env.reset(seed=0)
    env.step(env.action_masks().argmax())
    for each_env, each in ((env, counter), pickle.loads(pickle.dumps((env, counter)))):
        before = each.counts.copy()
        each_env.step(each_env.action_masks().argmax())
        assert (each.counts - before).tolist() == [0, 1, 1, 1] and before.max() > 0


def test_a_seeded_reset_leaves_the_objects_other_environment_alone():
    counter = Counter()
    envs = [card_envs.make_one_seat("fan_tan", counter) for _ in range(2)]
    with pytest.warns(UserWarning, match="forgets"):
        for env in envs * 2:
            env.reset(seed=0)
            env.step(env.action_masks().argmax())
    starts = len(counter.settings)
    envs[1].reset(seed=1)
    envs[1].step(envs[1].action_masks().argmax())
    assert len(counter.settings) == starts


def test_one_object_in_every_seat_has_one_memory():
    counter = Counter()
    result = card_agents.evaluate(counter, "fan_tan", 8, opponents=counter)
    assert len(counter.settings) == 1
    assert sum(len(turn.slots) for turn in counter.turns) == result.steps.sum()
    assert sum(turn.first.sum() for turn in counter.turns) == 4 * result.steps.size


def test_a_parallel_table_asks_each_seat_once():
    table, counter = pettingzoo.make("parallel", "card_envs/FiftyTwo-v0"), Counter()
    table.reset(seed=0)
    card_agents.load(counter, "fifty_two").act(table)
    assert counter.counts.tolist() == [1] * 6


def reachable(root):
    seen, pending = {}, [root]
    while pending:
        thing = pending.pop()
        if id(thing) not in seen and not isinstance(thing, type | types.ModuleType):
            seen[id(thing)] = thing
            is_function = isinstance(thing, types.FunctionType)
            pending += (thing.__closure__ or ()) if is_function else gc.get_referents(thing)
            pending += [thing.base] if isinstance(thing, np.ndarray) else []
    return seen.values()


@pytest.mark.parametrize("game", GAMES)
def test_all_that_a_turn_holds_is_the_same_whatever_the_hidden_cards(game):
    batch, twin = dealt(game), dealt(game)
    for _ in range(7):
        batch.step(batch.sample_actions())
    twin.resample_hidden(twin.restore(batch.snapshot()).player, 1)
    contents = []
    for turn in map(turn_in, (batch, twin)):
        things = list(reachable(turn))
        assert not any(isinstance(each, card_envs.Batch) for each in things)
        contents.append(sorted(each.tobytes() for each in things if isinstance(each, np.ndarray)))
    assert batch.snapshot().records.tobytes() != twin.snapshot().records.tobytes()
    assert contents[0] == contents[1]


@pytest.mark.parametrize("game", ["KlondikeNoRepeat-v0", "go_fish"])
def test_worlds_are_copies_of_each_row_that_differ_in_what_is_hidden(game):
    batch = dealt(game, 3)
    for _ in range(5):
        batch.step(batch.sample_actions())
    turn, before = turn_in(batch), batch.snapshot().records.tobytes()
    worlds = turn.worlds(4, seed=1)
    assert np.array_equal(worlds.current().observation, turn.observations.repeat(4, axis=0))
    assert np.array_equal(worlds.current().action_mask, turn.masks.repeat(4, axis=0))
    stocks = [tuple(worlds.position(row)["stock"]) for row in range(12)]
    assert len(set(stocks)) == 12
    assert tuple(turn.worlds(4, seed=1).position(5)["stock"]) == stocks[5]
    assert tuple(turn.worlds(4, seed=2).position(5)["stock"]) != stocks[5]
    while not worlds.finished.all():
        worlds.step(worlds.sample_actions())
    assert batch.snapshot().records.tobytes() == before


@pytest.mark.parametrize(
    ("count", "seed", "cause"), [(0, 0, "count"), (2**20, 0, "past the limit"), (2, -1, "seed")]
)
def test_bad_worlds_are_refused(count, seed, cause):
    with pytest.raises(ValueError, match=cause):
        turn_in(dealt("golf")).worlds(count, seed)


def mostly_lowest(observations, masks):
    lowest = np.eye(masks.shape[1])[masks.argmax(axis=1)]
    return 0.5 * lowest + 0.5 * masks / masks.sum(axis=1, keepdims=True)


def test_probabilities_are_sampled_by_the_seed():
    batch = dealt("go_fish", 1)
    many = card_envs.make_batch("go_fish", 4000)
    step = many.restore(batch.snapshot())
    actions = card_agents.load(mostly_lowest, "go_fish", 1).act(many)
    shares = np.bincount(actions, minlength=many.num_actions) / 4000
    assert shares == pytest.approx(mostly_lowest(None, step.action_mask)[0], abs=0.03)
    assert np.array_equal(card_agents.load(mostly_lowest, "go_fish", 1).act(many), actions)


def test_probabilities_are_logged_from_the_one_turn_that_was_played(tmp_path):
    class Mixed(Counter):
        def play(self, turn):
            super().play(turn)
            return mostly_lowest(None, turn.masks)

    with Recorder(tmp_path / "games.jsonl") as recorder:
        plan(agent := Mixed(), "golf", 1).run(recorder)
    (game,) = read_records(tmp_path / "games.jsonl").games
    assert len(agent.turns) == len(game.moves)
    for turn, named in zip(agent.turns, game.probabilities, strict=True):
        assert max(named.values()) == pytest.approx(0.5 + 0.5 / turn.masks.sum(), abs=1e-4)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda masks: None, "returned None"),
        (lambda masks: masks.argmax(axis=1) * 1.0, "whole numbers"),
        (lambda masks: masks.argmax(axis=1)[1:], "shape"),
        (lambda masks: masks[:, 1:], "probabilities in the shape"),
        (lambda masks: masks * np.nan, "not finite"),
        (lambda masks: -1.0 * masks, "negative"),
        (lambda masks: np.full(masks.shape, 1 / 53), "masked action"),
        (lambda masks: masks * 0.1, "sums to"),
    ],
)
def test_a_bad_reply_is_refused_with_its_cause(reply, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        card_agents.evaluate(lambda seen, masks: reply(masks), "golf", 4)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["heuristic", "learned", "search,nodes=200"])
def test_our_agents_play_alike_from_a_turn_that_a_users_agent_hands_on(name):
    @dataclasses.dataclass
    class Wrapper:
        inner: card_agents.Agent

        def play(self, turn):
            return self.inner.play(turn)

    def result_of(wrap):
        return card_agents.evaluate(wrap(card_agents.load(name, "klondike")), "klondike", 6)

    direct, wrapped = result_of(lambda agent: agent), result_of(Wrapper)
    assert np.array_equal(direct.steps, wrapped.steps)
    assert np.array_equal(direct.returns, wrapped.returns)
