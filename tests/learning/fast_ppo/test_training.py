"""Runs in Golf and Fifty-Two, the two games whose training loop is compiled in any case."""

import pickle
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import card_agents
import card_envs
from card_agents.agent.turn import plain_turn
from card_agents.learning import Run, load_config, train
from card_agents.learning.fast_ppo.trainer import FastPpoTrainer
from card_agents.networks.fast_policy.encoding import ACTION
from card_agents.runs.checkpoint import write_checkpoint
from card_agents.runs.fast_ppo_settings import TUNED, FastPPO
from card_envs.adapters.seats import LEARNER
from card_envs.errors import InputError
from tests.learning.tiny import outcome

pytestmark = pytest.mark.slow
TABLE = {"num_players": 3}
KINDS = {
    "golf": ("golf", {}),
    "golf with memory": ("golf", {"memory": True, "n_steps": 8}),
    "self-play": ("fifty_two", {"critic": "all_hands"}),
    "opponents": ("fifty_two", {"memory": True, "opponents": ["self", "random"], "n_steps": 3}),
}


def short(game, settings=(), **changes):
    settings = {"batch_size": 64, "num_envs": 8, "greedy": False, **dict(settings)}
    config = load_config(game, method="fast_ppo", steps=6000, eval_games=4, fast_ppo=settings)
    return config.replace(options={} if game == "golf" else TABLE, **changes)


def agent_and_batch(run, games):
    game, options = run.config.game.name, run.config.options.as_dict()
    batch = card_envs.make_batch(game, games, autoreset=False, **options)
    return card_agents.load(run.folder, game, **options), batch


def compiled(config):
    trainer = FastPpoTrainer(config)
    trainer.compile()
    return trainer


def before_update(monkeypatch, number, disturb):
    update, calls = FastPpoTrainer.update, iter(range(10**6))

    def disturbed(trainer, *arguments):
        if next(calls) == number:
            disturb(trainer)
        return update(trainer, *arguments)

    monkeypatch.setattr(FastPpoTrainer, "update", disturbed)


@pytest.fixture(scope="module", params=KINDS)
def run(request, tmp_path_factory):
    return train(short(*KINDS[request.param]), tmp_path_factory.mktemp("run"))


def test_a_stopped_run_ends_the_same(run, tmp_path, monkeypatch):
    before_update(monkeypatch, 3, lambda _: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        train(run.config, tmp_path)
    assert 0 < Run(tmp_path).latest().steps < run.latest().steps
    assert outcome(train(run.config, tmp_path, resume=True)) == outcome(run)


def test_two_threads_end_the_same(run, tmp_path):
    assert outcome(train(run.config.replace(threads=2), tmp_path)) == outcome(run)


def test_the_agent_has_the_probabilities_with_which_the_trainer_acted(run):
    """Each of the four shards plays one game, which stays in its trajectories."""
    one_game = {"batch_size": 4, "n_steps": 1024, "opponents": []}
    trainer, seeds = compiled(run.config.replace(fast_ppo=one_game)), np.random.SeedSequence(0)
    trainer.start_from(run.latest())
    kept, (agent, batch) = trainer.trajectories, agent_and_batch(run, 4)
    trainer.tables.clear(seeds)
    batch.reset(seed=int(seeds.generate_state(1)[0]))
    for _ in range(2):  # The second games must not remember the first.
        trainer.play_round(trainer.loss_at(0), True)
        while trainer.tables.are_in_play:
            trainer.play_round(trainer.loss_at(0), False)
        step, made = batch.reset(), np.zeros((4, batch.num_players), int)
        while not batch.finished.all():
            policy = agent.probabilities(batch)
            assert (agent.probabilities(batch) == policy).all()
            actions = agent.act(batch)
            for game in np.flatnonzero(~batch.finished):
                seat = step.player[game]
                if agent.has_memory or step.action_mask[game].sum() > 1:
                    row = (game * batch.num_players + seat) * kept.room + made[game, seat]
                    decision, made[game, seat] = kept.decisions[row], made[game, seat] + 1
                    actions[game] = kept.seen.moves[row, decision["move"], ACTION]
                    found = np.log(policy[game, actions[game]])
                    assert found == pytest.approx(decision["log_probability"], abs=1e-4)
            step = batch.step(actions)
        assert made.sum() >= 8


def test_the_policy_is_the_same_in_other_worlds(run):
    (agent, batch), (twin, worlds) = agent_and_batch(run, 16), agent_and_batch(run, 16)
    step, differed = batch.reset(seed=1), False
    for turn in range(1 if agent.has_memory else 10):  # A restored game has no past to remember.
        worlds.restore(batch.snapshot())
        worlds.resample_hidden(step.player, turn)
        differed |= worlds.state_of(0).tobytes() != batch.state_of(0).tobytes()
        np.testing.assert_array_equal(twin.probabilities(worlds), agent.probabilities(batch))
        step = batch.step(agent.act(batch))
    assert differed


def test_a_pickled_agent_plays_the_same(run):
    agent, batch = agent_and_batch(run, 4)
    batch.reset(seed=1)
    policy = agent.probabilities(batch)
    agent, batch = pickle.loads(pickle.dumps((agent, batch)))
    np.testing.assert_array_equal(agent.probabilities(batch), policy)


def test_earlier_weights_play_and_start_another_run(run, tmp_path):
    steps, batch = list(run.series())[5], agent_and_batch(run, 16)[1]
    still = run.config.replace(start_from=f"{run.folder}@{steps}", fast_ppo={"learning_rate": 0})
    names = run.folder, f"{run.folder}@{steps}", train(still.replace(steps=1), tmp_path).folder
    batch.reset(seed=1)
    agents = [card_agents.load(name, batch.game.name, **batch.options.as_dict()) for name in names]
    for _ in range(3):
        batch.step(batch.sample_actions())
    last, earlier, started = (agent.probabilities(batch) for agent in agents)
    assert np.abs(started - earlier).max() < 0.1 * np.abs(last - earlier).max()


def test_a_hidden_part_changes_neither_training_nor_play(tmp_path):
    everything = list(card_envs.make_batch("golf").observation_layout)
    blind = train(short("golf", {"hide": everything}), tmp_path)
    agent, batch = agent_and_batch(blind, 8)
    step = batch.reset(seed=0)
    seen, blank = (
        plain_turn(each, step.action_mask) for each in (step.observation, 0 * step.observation)
    )
    assert np.array_equal(agent.probabilities_in(seen), agent.probabilities_in(blank))
    trainer = compiled(blind.config)
    trainer.update(0, 0)
    codes = trainer.trajectories.seen.codes
    assert len(np.unique(codes[codes.any(axis=1)], axis=0)) == 1
    with pytest.raises(InputError, match="unknown part of the observation 'stock'"):
        short("golf", {"hide": ["stock"]})


def test_opponents_get_seats_by_their_weights():
    names, weights = ["random", "self", "heuristic", "random"], [1, 3, 0, 4]
    settings = {"opponents": names, "opponent_weights": weights, "num_envs": 1024}
    trainer = compiled(short("fifty_two", settings | {"batch_size": 2**12}))
    trainer.tables.clear(np.random.SeedSequence(0))
    trainer.play_round(trainer.loss_at(0), True)
    seating = trainer.tables.arrays.seating
    dealt = seating[(seating == LEARNER).any(axis=1)]
    assert len(dealt) == 1024 and not (dealt == 2).any()
    assert (dealt == 3).sum() / (dealt == 0).sum() == pytest.approx(4, rel=0.2)
    # A table of learners alone is played at once, and then dealt anew.
    with_an_opponent = 1 - (3 / 8) ** 2
    assert (dealt == 3).sum() / 2048 == pytest.approx(4 / 8 / with_an_opponent, abs=0.04)


def test_a_diverging_run_stops_and_keeps_its_checkpoint(tmp_path, monkeypatch):
    before_update(monkeypatch, 5, lambda trainer: trainer.actor.network.weights.fill(1e30))
    with pytest.raises(InputError, match=r"diverged .* lower learning_rate.* steps is kept"):
        train(short("golf", {"checkpoint_steps": 1}), tmp_path)
    agent, batch = agent_and_batch(Run(tmp_path), 1)
    batch.reset()
    assert agent.probabilities(batch).sum() == pytest.approx(1)


def test_weights_that_overflow_are_refused_and_do_not_play_at_random(tmp_path):
    run = train(short("golf"), tmp_path)
    latest = run.latest()
    huge = {name: 1e30 * each for name, each in latest.arrays.items() if name.startswith("policy.")}
    write_checkpoint(run.checkpoints()[-1], latest.arrays | huge, latest.metadata)
    with pytest.raises(InputError, match="gives NaN"):
        card_agents.evaluate(run.folder, "golf", 4)


def test_memory_use_is_flat():
    trainer = compiled(short(*KINDS["opponents"]))
    tracemalloc.start()
    try:
        used = []
        for update in range(40):
            trainer.update(update, 0.5)
            used.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    assert used[-1] - used[9] < 100_000


def test_a_run_that_needs_too_much_memory_is_refused():
    huge = {"critic": "all_hands", "opponents": ["random"], "num_envs": 4096, "n_steps": 1024}
    with pytest.raises(InputError, match=r"GiB .* lower n_steps, num_envs or width"):
        FastPpoTrainer(short("fifty_two", huge).replace(options={"num_players": 6}))


def test_a_short_run_beats_random(tmp_path):
    run = train(load_config("golf", method="fast_ppo", steps=500_000, eval_games=4), tmp_path)
    learned, random = (card_agents.evaluate(each, "golf", 2000) for each in (run.folder, "random"))
    assert learned.mean_return > random.mean_return + 0.04


def test_neither_training_nor_playing_imports_torch(tmp_path):
    script = """
import sys
from card_agents.cli import main
assert not main(["train", "golf", "--method", "fast_ppo", "--steps", "500", "--out", "run"])
assert not main(["eval", "golf", "--agent", "run", "--games", "4"])
assert "torch" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("game", TUNED)
def test_a_game_tunes_at_most_three_settings(game):
    assert card_envs.games.find_game(game).name == game
    assert len(TUNED[game]) <= 3 and set(TUNED[game]) <= set(FastPPO.kinds())
