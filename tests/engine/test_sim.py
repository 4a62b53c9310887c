"""A loop of the user's own over `sim` plays the games that a batch does."""

import re
from pathlib import Path

import numpy as np
import pytest

import card_envs
from card_envs import kit

ROOT = Path(__file__).parents[2]
STEPS = 120


def loop_for(game):
    sim = kit.sim_for(game)

    @kit.kernel
    def follow(games, history, actions, observations, masks, rewards):
        legal, record = kit.scratch(), games[0]
        for move in range(len(actions)):
            sim.step(record, actions[move], history, rewards[move])
            status = sim.legal_actions(record, history, legal)
            sim.observe(record, int(record.player), observations[move])
            kit.write_mask(legal, masks[move])
        return status

    return follow


@pytest.mark.parametrize(
    ("game", "options"),
    [("freecell", {"no_repeat": True, "max_steps": 25}), ("fan_tan", {})],
)
def test_it_steps_a_record_as_a_batch_does(game, options):
    follow, endings = loop_for(game), set()
    for seed in range(12):
        batch = card_envs.make_batch(game, seed=seed, autoreset=False, copy=True, **options)
        batch.reset()
        start, actions, steps = batch.snapshot(), [], []
        while not batch.finished[0]:
            actions.append(batch.sample_actions()[0])
            steps.append(batch.step(actions[-1:]))
        history = kit.new_histories(1, STEPS)[0]
        history[: start.histories.shape[1]] = start.histories[0]
        expected = [np.vstack([step[part] for step in steps]) for part in (0, 1, 3)]
        expected[1][-1] = 0  # A batch shows a truncated game's moves, but `sim` allows none.
        found = [np.full_like(part, 9) for part in expected]
        status = follow(start.records, history, np.array(actions), *found)
        assert all(map(np.array_equal, found, expected))
        assert status == (kit.TRUNCATED if steps[-1].truncated[0] else kit.TERMINATED)
        endings.add(status)
    assert len(endings) == (2 if options else 1)


def test_it_deals_by_the_key_and_resamples_only_what_is_hidden():
    sim = kit.sim_for("golf")

    @kit.kernel
    def deal_and_resample(blank, games, observations):
        for index in range(len(games)):
            sim.deal(games[index], blank[0], index // 2, kit.scratch()[:0])
            if index % 2:
                sim.resample(games[index], 0, 5)
            sim.observe(games[index], 0, observations[index])

    batch = card_envs.make_batch("golf")
    blank = batch.game.blank(batch.options)
    games, seen = blank.repeat(4), np.zeros((4, batch.observation_layout.size), np.int8)
    deal_and_resample(blank, games, seen)
    assert (seen[0] == seen[1]).all() and (seen[0] != seen[2]).any()
    assert (games["depth"][0] != games["depth"][1]).any()


def test_a_full_history_is_not_written_past():
    batch = card_envs.make_batch("freecell", seed=0, no_repeat=True)
    batch.reset()
    start, rows = batch.snapshot(), kit.new_histories(2, 1)
    rows[0], action = start.histories[0], batch.sample_actions()
    sizes = batch.observation_layout.size, batch.num_actions
    outputs = [np.zeros((1, size), np.int8) for size in sizes]
    loop_for("freecell")(start.records, rows[0], action, *outputs, np.zeros((1, 1)))
    assert not rows[1].any()


def test_nothing_outside_the_engine_touches_its_arrays():
    sources = [*ROOT.glob("card_envs/**/*.py"), *ROOT.glob("agents/**/*.py")]
    private = re.compile(r"(?<!self)\._(states|slots|histories)\b")
    touching = {path.parent.name for path in sources if private.search(path.read_text("utf-8"))}
    assert touching == {"engine"}
