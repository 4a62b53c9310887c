"""What a user gets from each stored file, in the folder that holds them and by public names.

store.py notes these readings in expected.json, and the tests take them again.
"""

import gzip
import hashlib
import pickle
import tomllib
from pathlib import Path

import numpy as np

import card_agents
import card_envs
from card_agents.bluffing import read_log
from card_agents.records import read_records

STEPS = 60


def digest(values):
    """The same for equal numbers, whatever their types."""
    flat = np.concatenate([np.ravel(value).astype(np.float64) for value in values])
    return hashlib.sha256((flat.round(6) + 0.0).tobytes()).hexdigest()[:16]


def some_legal(masks, turn):
    """A legal action that varies with the turn, and needs no random numbers."""
    likings = 1 + (7 * np.arange(masks.shape[-1]) + 5 * turn) % 11
    return (masks * likings).argmax(axis=-1)


def unpickled(path):
    return pickle.loads(gzip.decompress(Path(path).read_bytes()))


# Each of these plays on, past the end of a game, and yields all that it is shown.


def play_single(env, steps=STEPS):
    for turn in range(steps):
        mask = env.unwrapped.action_masks()
        seen, reward, terminated, truncated, info = env.step(int(some_legal(mask, turn)))
        assert not info["illegal"]
        yield from (seen, info["action_mask"], reward, terminated, truncated)
        if terminated or truncated:
            yield env.reset()[0]


def play_vector(stored, steps=STEPS):
    envs, masks = stored
    for turn in range(steps):
        *shown, infos = envs.step(some_legal(masks, turn))
        masks[:] = infos["action_mask"]
        yield from (*shown, masks.copy())


def play_aec(table, steps=STEPS):
    for turn in range(steps):
        if not table.agents:
            table.reset()
        seen, reward, terminated, truncated, _ = table.last()
        known = "\n".join(table.unwrapped.information_state(turn % 2))
        yield from (seen["observation"], seen["action_mask"], reward, list(known.encode()))
        table.step(None if terminated or truncated else int(some_legal(seen["action_mask"], turn)))


def play_parallel(stored, steps=STEPS):
    table, seen = stored
    for turn in range(steps):
        actions = {p: int(some_legal(seen[p]["action_mask"], turn)) for p in table.agents}
        shown, rewards, *_ = table.step(actions)
        seen.update(shown if table.agents else table.reset()[0])
        for player in sorted(rewards):
            yield from (seen[player]["observation"], seen[player]["action_mask"], rewards[player])


def play_batch(batch, steps=STEPS):
    for turn in range(steps):
        # The batch's own random numbers are part of what is stored.
        masks = batch.current().action_mask
        step = batch.step(some_legal(masks, turn) if turn % 2 else batch.sample_actions())
        shown = step.observation, step.action_mask, step.rewards, step.terminated, step.truncated
        yield from (each.copy() for each in shown)


def play_snapshot(stored, steps=STEPS):
    env_id, snapshot = stored
    batch = card_envs.make_batch(env_id, len(snapshot), seed=99)
    batch.restore(snapshot)
    return play_batch(batch, steps)


PLAY = {
    "single": play_single,
    "one_seat": play_single,
    "vector": play_vector,
    "aec": play_aec,
    "parallel": play_parallel,
    "batch": play_batch,
    "snapshot": play_snapshot,
}


def of_pickle(path):
    return digest(PLAY[Path(path).parent.name](unpickled(path)))


def config_of(run):
    return tomllib.loads(Path(run, "config.toml").read_text(encoding="utf-8"))


def positions(game, **options):
    """A batch in one position after another, whatever an agent would have played."""
    batch = card_envs.make_batch(game, 8, seed=3, **options)
    step = batch.reset()
    for turn in range(20):
        yield batch
        step = batch.step(some_legal(step.action_mask, turn))


def of_run(path):
    """The trained agent's moves."""
    config = config_of(path)
    options = {k: None if (k, v) == ("passes", "none") else v for k, v in config["options"].items()}
    agent = card_agents.load(Path(path), config["game"])
    batches = positions(config["game"], **options)
    return " ".join(str(action) for batch in batches for action in agent.act(batch))


def of_model(path):
    from sb3_contrib import MaskablePPO

    model, moves = MaskablePPO.load(path, device="cpu"), []
    for batch in positions("golf"):
        seen, masks = batch.current().observation, batch.current().action_mask
        moves += model.predict(seen, action_masks=masks, deterministic=True)[0].tolist()
    return " ".join(map(str, moves))


def of_records(path):
    return [
        [game.game, game.seed, game.deal, list(game.agents), " ".join(game.moves)]
        for game in read_records(path).games
    ]


def of_data_set(path):
    import minari

    data = minari.load_dataset(path.removeprefix("minari/"))
    episodes = [
        digest([each.observations, each.actions, each.rewards, each.infos["action_mask"]])
        for each in data
    ]
    env = data.recover_environment()
    env.reset(seed=0)
    return {"episodes": episodes, "recovered": digest(play_single(env))}


def of_log(path):
    log = read_log(path)
    rows = log.read().to_pydict()
    numbers = [rows[column] for column in ("deal", "seat", "action", "equity", "game_chips")]
    return {"fault": log.fault, "decisions": len(rows["deal"]), "digest": digest(numbers)}


READERS = {
    "runs": of_run,
    "pickles": of_pickle,
    "models": of_model,
    "records": of_records,
    "minari": of_data_set,
    "logs": of_log,
}


def reading(path):
    return READERS[path.split("/")[0]](path)
