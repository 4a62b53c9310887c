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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_full_history_is_not_written_past():
    batch = card_envs.make_batch("freecell", seed=0, no_repeat=True)
    batch.reset()
    start, rows = batch.snapshot(), kit.new_histories(2, 1)
    rows[0], action = start.histories[0], batch.sample_actions()
    sizes = batch.observation_layout.size, batch.num_actions
    outputs = [np.zeros((1, size), np.int8) for size in sizes]
    loop_for("freecell")(start.records, rows[0], action, *outputs, np.zeros((1, 1)))
    assert not rows[1].any()


def calls_for(game):
    """One kernel for every function of a `sim`, with arguments that the tests spoil."""
    sim = kit.sim_for(game)

    @kit.kernel
    def call(games, action, seat, history, legal, rewards, out):
        sim.legal_actions(games[0], history, legal)
        sim.observe(games[0], seat, out)
        sim.step(games[0], action, history, rewards)

    return call


@pytest.mark.slow
@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.parametrize(
    ("game", "options"),
    [("freecell", {"no_repeat": True}), ("fan_tan", {"num_players": 5, "observation": "raw"})],
)
def test_it_refuses_what_would_corrupt_memory_and_changes_nothing(game, options, compiled):
    call = calls_for(game) if compiled else calls_for(game).py_func
    batch = card_envs.make_batch(game, seed=0, autoreset=False, **options)
    mask, size = batch.reset().action_mask[0], batch.observation_layout.size
    start, memory = batch.snapshot(), np.full(size + 500, 9, np.int8)
    while not batch.finished[0]:
        batch.step(batch.sample_actions())

    def sound():
        return {
            "games": start.records,
            "action": int(mask.argmax()),
            "seat": 0,
            "history": start.histories[0],
            "legal": np.zeros(5, np.int64),
            "rewards": np.zeros(batch.num_players),
            "out": memory[:size],
        }

    faults = [
        ({"out": memory[: size - 1]}, "out is too short"),
        *(({"seat": seat}, "no such seat") for seat in (-1, batch.num_players)),
        *(({"action": action}, "outside the action space") for action in (-1, 10**9)),
        ({"action": int(mask.argmin())}, "masked"),
        ({"legal": np.zeros(4, np.int64)}, "five int64"),
        ({"rewards": np.zeros(batch.num_players - 1)}, "rewards is too short"),
        ({"games": np.zeros_like(start.records)}, "not dealt"),
        ({"games": batch.game.blank(batch.options)}, "not dealt"),
        ({"games": batch.snapshot().records, "history": batch.snapshot().histories[0]}, "is over"),
    ]
    if game == "freecell":
        faults += [({"history": start.histories[0, :n]}, "history") for n in (3, -1)]
    for spoilt, cause in faults:
        given = sound() | spoilt
        before = given["games"].tobytes()
        with pytest.raises(card_envs.InputError, match=cause):
            call(*given.values())
        assert given["games"].tobytes() == before
    call(*(sound() | {"out": memory}).values())
    batch.restore(start)
    assert np.array_equal(memory[:size], batch.observe(0)[0]) and (memory[size:] == 9).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda sim, game: sim.resample(game, 1, 0), "no such seat"),
        (lambda sim, game: sim.score(game, -1), "no such seat"),
        (lambda sim, game: sim.play(game, 99), "masked"),
        (lambda sim, game: sim.step(game, 52, np.zeros(0), np.zeros(1, int)), "row of floats"),
        (lambda sim, game: sim.deal(game, np.zeros(1, game.dtype)[0], 0, np.zeros(0)), "blank"),
        (lambda sim, game: sim.deal(game, game, 0, np.zeros(0)), "blank"),
        (lambda *_: kit.write_cards(np.zeros(60, np.int8), 9, 1), "room for 52"),
        (lambda *_: kit.write_mask(np.zeros(5, np.int64), np.zeros(261, np.int8)), "longer"),
        (lambda *_: kit.random_legal(np.zeros(5, np.int64), 0), "no legal action"),
        (lambda *_: kit.shuffle(np.arange(5), 6, 0), "larger than"),
    ],
)
def test_the_other_functions_on_arrays_check_too(call, cause):
    batch = card_envs.make_batch("golf", seed=0)
    batch.reset()
    with pytest.raises(card_envs.InputError, match=cause):
        call(kit.sim_for("golf"), batch.state_of(0))


def test_nothing_outside_the_engine_touches_its_arrays():
    sources = [*ROOT.glob("card_envs/**/*.py"), *ROOT.glob("agents/**/*.py")]
    private = re.compile(r"(?<!self)\._(states|slots|histories)\b")
    touching = {path.parent.name for path in sources if private.search(path.read_text("utf-8"))}
    assert touching == {"engine"}
