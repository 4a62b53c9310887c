"""The method `reinforce`."""

import csv
import signal

import pytest
from safetensors.numpy import load_file

import card_agents
from card_agents.learning import load_config, train

KLONDIKE = "KlondikeUnlimitedNoRepeat-v0"


def config_for(folder, game, steps, seed=0, **settings):
    path = folder / "reinforce.toml"
    path.write_text(f'game = "{game}"\nmethod = "reinforce"\nsteps = {steps}\nseed = {seed}\n')
    return load_config(path, reinforce={"width": 16, "learning_rate": 0.01} | settings)


def outcome(folder):
    """The last weights and optimizer, and the curve without its times."""
    arrays = load_file(max((folder / "checkpoints").glob("*.safetensors")))
    with (folder / "curve.csv").open() as file:
        curve = [row | {"seconds": 0} for row in csv.DictReader(file)]
    return {name: array.tobytes() for name, array in arrays.items()}, curve


# Each run is one stage alone. Over three seeds the mean returns were, untrained and trained:
# 0.71 to 0.72 and 0.81 to 0.82; 0.35 to 0.38 and 0.62 to 0.63; 0.17 to 0.23 and 0.31 to 0.34.
@pytest.mark.parametrize(
    ("game", "steps", "settings", "floor"),
    [
        pytest.param("golf", 400_000, {"deals": 32}, 0.79, id="tries"),
        pytest.param(
            "la_belle_lucie", 40_000, {"deals": 8, "imitation_steps": 40_000}, 0.58, id="imitation"
        ),
        pytest.param(
            KLONDIKE, 100_000, {"deals": 4, "playout_steps": 100_000}, 0.27, id="playouts"
        ),
    ],
)
def test_each_stage_learns(tmp_path, game, steps, settings, floor):
    train(config_for(tmp_path, game, steps, **settings), tmp_path / "run")
    result = card_agents.evaluate(tmp_path / "run", game, 1000, first_deal=10**9)
    assert result.mean_return > floor


def test_a_run_that_is_stopped_after_every_round_ends_like_an_unbroken_one(tmp_path):
    stages = {"imitation_steps": 1000, "playout_steps": 1500}
    settings = {"deals": 2, "tries": 3, "checkpoint_rounds": 1, **stages}
    config = config_for(tmp_path, KLONDIKE, 4500, **settings)
    train(config, tmp_path / "unbroken")
    weights, curve = outcome(tmp_path / "unbroken")
    starts = [0] + [int(row["steps"]) for row in curve[:-1]]
    assert {(start >= 1000) + (start >= 2500) for start in starts} == {0, 1, 2}

    def die():
        raise SystemExit

    stops = (die, SystemExit), (lambda: signal.raise_signal(signal.SIGINT), KeyboardInterrupt)
    for number in range(len(curve)):
        stop, error = stops[number % 2]
        with pytest.raises(error):
            train(config, tmp_path / "broken", resume=True, on_checkpoint=stop)
    assert outcome(tmp_path / "broken") == (weights, curve)

    train(config_for(tmp_path, KLONDIKE, 4500, seed=1, **settings), tmp_path / "other")
    assert outcome(tmp_path / "other")[0] != weights
