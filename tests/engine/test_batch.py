import copy
import multiprocessing
import pickle
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pytest
from scipy import stats

import card_envs
from card_envs import make_batch
from card_envs.games import GAMES


def started(game="klondike", num_envs=4, **arguments):
    batch = make_batch(game, num_envs, **{"seed": 0} | arguments)
    batch.reset()
    return batch


def positions(batch):
    return [batch.position(index) for index in range(batch.num_envs)]


def rollout(batch, steps=60):
    return np.array([batch.step(batch.sample_actions()).observation.copy() for _ in range(steps)])


def test_neighbouring_seeds_share_no_deal():
    batches = [make_batch("freecell", 512, seed=seed) for seed in (0, 1, 2**64, 2**64 + 1)]
    deals = {row.tobytes() for b in batches for _ in range(4) for row in b.reset().observation}
    assert len(deals) == 4 * 4 * 512


def test_a_game_does_not_depend_on_the_size_of_its_batch():
    assert positions(started(num_envs=2)) == positions(started(num_envs=9))[:2]


def test_arrays_are_reused_only_on_request():
    batch = make_batch("golf", 2, copy=False)
    assert np.shares_memory(batch.reset().observation, batch.step(batch.sample_actions())[0])


@pytest.mark.parametrize("keep", [lambda a: a, lambda a: a[1:].T, memoryview])
@pytest.mark.parametrize("field", card_envs.Step._fields)
def test_no_step_overwrites_an_array_that_was_kept(field, keep):
    batch, kept, copies = started("go_fish", final_observation=True, illegal="lenient"), [], []
    with warnings.catch_warnings(action="ignore"):
        for turn in range(80):
            actions = batch.sample_actions() if turn % 3 else [0] * 4
            kept.append(keep(getattr(batch.step(actions), field)))
            copies.append(np.array(kept[-1]))
            batch.current()
    assert np.array_equal(kept, copies)


def test_arrays_that_were_let_go_come_back_as_new():
    batch, twin = (started(final_observation=True, max_steps=3) for _ in range(2))
    kept = [twin.step(twin.sample_actions()) for _ in range(8)]
    for expected in kept:
        step = batch.step(batch.sample_actions())
        assert all(map(np.array_equal, step, expected))
        step.final_observation.fill(1)


def test_writing_into_a_step_cannot_make_a_masked_move_legal():
    batch = make_batch("golf", 1, seed=0, illegal="raise")
    step = batch.reset()
    masked = step.action_mask.argmin(axis=1)
    step.action_mask[:] = 1
    with pytest.raises(card_envs.IllegalActionError):
        batch.step(masked)


@pytest.mark.parametrize("game", GAMES)
def test_a_restored_pickled_or_copied_batch_plays_on_alike(game):
    batch = started(game, **({"no_repeat": True} if game == "freecell" else {}))
    rollout(batch, 15)
    snapshot = pickle.loads(pickle.dumps(batch.snapshot()))
    twins = [pickle.loads(pickle.dumps(batch)), copy.deepcopy(batch), batch]
    expected = rollout(batch)
    batch.restore(snapshot)
    for twin in twins:
        assert np.array_equal(rollout(twin), expected)


def test_one_saved_game_fills_a_batch_whose_copies_then_part_ways():
    source, copies = started("freecell"), make_batch("freecell", 16)
    copies.restore(source.snapshot()[2])
    assert positions(copies) == [source.position(2)] * 16
    assert len(set(copies.sample_actions().tolist())) > 1


def test_a_snapshot_of_other_games_is_refused():
    batch = started()
    with pytest.raises(ValueError, match=r"is of golf .* plays klondike"):
        batch.restore(started("golf").snapshot())
    with pytest.raises(ValueError, match="'draw': 1"):
        batch.restore(started(draw=1).snapshot())
    with pytest.raises(ValueError, match="3 games, not 1 or 4"):
        batch.restore(started(num_envs=3).snapshot())


def test_the_sampler_is_uniform_over_legal_moves():
    batch = make_batch("freecell", 8000, seed=0)
    mask = batch.reset(deals=3).action_mask[0]
    counts = np.bincount(batch.sample_actions(), minlength=len(mask))
    assert not counts[mask == 0].any()
    assert stats.chisquare(counts[mask == 1]).pvalue > 0.001


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda a: np.append(a[:3], 157), ValueError, "action 157 of game 3 is outside"),
        (lambda a: np.append(a[:3], -1), ValueError, "outside the action space"),
        (lambda a: np.full(4, 2**64 - 1, np.uint64), ValueError, "outside the action space"),
        (lambda a: a.astype(float), TypeError, "whole numbers"),
        (lambda a: a > 0, TypeError, "whole numbers"),
        (lambda a: None, TypeError, "whole numbers"),
        (lambda a: a[:3], ValueError, r"shape \(4,\)"),
        (lambda a: a[:, None], ValueError, r"shape \(4,\)"),
        (lambda a: np.append(a[:3], 12), card_envs.IllegalActionError, "masked in game 3"),
    ],
)
def test_bad_actions_are_named_and_no_game_changes(spoil, error, message):
    batch = started(num_threads=2)
    before = positions(batch)
    with pytest.raises(error, match=message):
        batch.step(spoil(batch.sample_actions()))
    assert positions(batch) == before
    assert not batch.steps.any()


def test_a_masked_action_moves_nothing_in_a_solitaire_and_warns_once():
    batch = started("freecell", max_steps=2, autoreset=False, illegal="lenient")
    before = positions(batch)
    with pytest.warns(card_envs.IllegalActionWarning):
        step = batch.step([12] * 4)
    assert step.illegal.all() and not step.rewards.any()
    with warnings.catch_warnings(action="error"):
        assert batch.step([12] * 4).truncated.all()
    assert positions(batch) == before


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::card_envs.IllegalActionWarning")
@pytest.mark.parametrize("game", ["go_fish", "fifty_two", "fan_tan"])
def test_a_masked_action_plays_a_uniform_legal_one_at_a_table(game):
    batch, twin = (started(game, num_envs=2000, illegal="lenient") for _ in range(2))
    for _ in range(8):
        masks = batch.step(batch.sample_actions()).action_mask
    before = batch.snapshot()
    twin.restore(before)
    step = batch.step(masks.argmin(axis=1))
    played = batch._actions
    assert step.illegal.all() and not twin.step(played).illegal.any()
    assert positions(batch) == positions(twin)
    # Each move's place among the legal ones, from 0 to 1.
    places = (masks.cumsum(axis=1)[np.arange(2000), played] - 0.5) / masks.sum(axis=1)
    assert places.mean() == pytest.approx(0.5, abs=0.02)
    assert np.array_equal(batch.sample_actions(), twin.sample_actions())
    twin.restore(before)
    assert np.array_equal(twin.step(masks.argmin(axis=1)).observation, step.observation)


def test_only_the_chosen_games_step_or_reset():
    batch, chosen = started(), np.array([True, False, True, False])
    before = positions(batch)
    batch.step(np.where(chosen, batch.sample_actions(), 9999), where=chosen)
    assert batch.steps.tolist() == [1, 0, 1, 0]
    batch.reset(where=chosen)
    assert [a != b for a, b in zip(positions(batch), before, strict=True)] == chosen.tolist()


def test_without_autoreset_a_finished_game_waits():
    batch, total = started("golf", 8, autoreset=False), 0
    while not batch.finished.all():
        step = batch.step(batch.sample_actions())
        assert np.array_equal(step.terminated, batch.finished)
        assert not step.action_mask[batch.finished].any()
        total = total + step.rewards[:, 0]
    left = [sum(map(len, position["columns"])) for position in positions(batch)]
    assert total == pytest.approx(1 - np.array(left) / 35)
    with pytest.raises(card_envs.ResetNeededError, match="every game is over"):
        batch.step(batch.sample_actions())


@pytest.mark.parametrize(
    "call",
    [
        lambda b: b.step([0]),
        lambda b: b.sample_actions(),
        lambda b: b.snapshot(),
        lambda b: b.observe(0),
        lambda b: b.resample_hidden(0, 0),
        lambda b: b.position(0),
    ],
)
def test_nothing_works_before_the_first_reset(call):
    with pytest.raises(card_envs.ResetNeededError):
        call(make_batch("golf"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: make_batch("golf", 10**12), "1 to 1,048,576"),
        (lambda: make_batch("golf", 0), "num_envs"),
        (lambda: make_batch("golf", num_threads=0), "num_threads"),
        (lambda: make_batch("golf", seed=-1), "seed"),
        (lambda: make_batch("golf", seed=0.5), "seed"),
        (lambda: make_batch("golf", 2, seed=[1]), "each of 2 games"),
        (lambda: make_batch("gulf"), "did you mean 'golf'"),
        (lambda: started().resample_hidden(1, 0), "no seat 1"),
        (lambda: started().reset(deals=[1, 2]), "each of 4 games"),
        (lambda: started().reset(where=[0, 1, 0, 1]), "booleans"),
        (lambda: started().position(4), "0 to 3"),
        (lambda: started("fan_tan").reset(deals=1), "is a dict"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def play_in_child(batch, results):
    results.put(rollout(batch, 5))


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_threads_survive_a_fork():
    batch = started(num_envs=64, num_threads=2)
    rollout(batch, 5)
    fork = multiprocessing.get_context("fork")
    results = fork.Queue()
    fork.Process(target=play_in_child, args=(batch, results), daemon=True).start()
    assert np.array_equal(results.get(timeout=60), rollout(batch, 5))


def test_memory_does_not_grow_with_steps():
    batch = started("freecell", 64, no_repeat=True)
    rollout(batch, 5)
    tracemalloc.start()
    for _ in range(3000):
        batch.step(batch.sample_actions())
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert kept < 20_000


def test_a_large_batch_asks_for_little_memory_at_first():
    make_batch("freecell", seed=0)
    tracemalloc.start()
    make_batch("freecell", 2**14, seed=0)
    without_histories = tracemalloc.get_traced_memory()[1]
    make_batch("freecell", 2**14, seed=0, no_repeat=True)
    with_histories = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 0 < with_histories - without_histories < 2**14 * 500


def test_a_history_that_grows_forgets_nothing(monkeypatch):
    options = {"no_repeat": True, "max_steps": 70}
    roomy = started("freecell", 32, **options)
    monkeypatch.setattr(card_envs.engine.batch, "_FIRST_HISTORY", 1)
    tight = started("freecell", 32, **options)
    for _ in range(40):
        assert np.array_equal(rollout(tight, 5), rollout(roomy, 5))
        assert np.array_equal(*(batch.snapshot().histories[:, :35] for batch in (tight, roomy)))


def test_a_game_whose_deal_is_none_is_shuffled():
    batch = make_batch("golf", 2, seed=0)
    batch.reset(deals=[None, 1])
    assert batch.position(0) == started("golf").position(0)
    batch.reset(deals=1, where=np.array([True, False]))
    assert batch.position(0) == batch.position(1)


@pytest.mark.slow
def test_the_environments_import_nothing_heavy():
    script = (
        "import sys, gymnasium, card_envs; gymnasium.make('card_envs/Golf-v0').reset();"
        "print(*{name.split('.')[0] for name in sys.modules})"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "card_envs" in loaded
    assert not loaded & {"torch", "card_agents", "pygame", "ray", "minari", "stable_baselines3"}


@pytest.mark.parametrize(
    "huge",
    [np.broadcast_to(1, 10**12), np.broadcast_to(1, (4, 10**12)), range(1, 10**12), range(10**30)],
    ids=["array", "wide array", "range", "endless range"],
)
@pytest.mark.parametrize(
    "door",
    [
        lambda batch, huge: batch.set_starts(huge),
        lambda batch, huge: batch.reset(deals=huge),
        lambda batch, huge: batch.reset(positions=huge),
        lambda batch, huge: batch.reset(seed=huge),
        lambda batch, huge: batch.reset(where=huge),
        lambda batch, huge: batch.step(huge),
        lambda batch, huge: batch.observe(huge),
    ],
)
def test_a_huge_input_is_refused_before_it_is_copied(door, huge):
    with pytest.raises(card_envs.InputError):
        door(started("golf"), huge)
