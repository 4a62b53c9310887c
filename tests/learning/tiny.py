"""Runs that take a moment."""

from card_agents.learning import load_config

ROLLOUT = 64


def tiny(game, updates=2, **changes):
    """A config with periods of three updates."""
    return load_config(
        game,
        steps=updates * ROLLOUT,
        eval_games=20,
        network={"width": 8, "value_width": 8},
        ppo={"num_envs": 8, "n_steps": 8, "batch_size": 32, "checkpoint_steps": 3 * ROLLOUT},
    ).replace(**changes)


def tiny_td(**changes):
    """Golf in some 250 rounds, three to a row of the curve, with four checkpoints."""
    settings = {"games": 4, "checkpoint_steps": 8000}
    return load_config("golf", method="td", steps=32_000, eval_games=20, td=settings).replace(
        **changes
    )


def tiny_file(folder, game, **changes):
    path = folder / "tiny.toml"
    path.write_text(tiny(game, **changes).as_toml())
    return path


def outcome(run):
    """All that a run made, but for its times."""
    arrays = {name: array.tobytes() for name, array in run.latest().arrays.items()}
    return arrays, [row | {"seconds": 0} for row in run.curve()]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
