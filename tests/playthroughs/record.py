"""Writes a playthrough for each id that has none. A released id's file is never written again."""

import hashlib
import textwrap
from pathlib import Path

import card_envs
from card_envs.games import GAMES

IDS = [env_id for game in GAMES.values() for env_id in game.ids]
SEED, SHOWN_MOVES, GAMES_DIGESTED, STEPS_DIGESTED = 52, 60, 16, 400


def path_of(env_id):
    return Path(__file__).with_name(env_id.removeprefix("card_envs/") + ".txt")


def _digest(step, digest):
    for part in (step.observation, step.action_mask, step.player.astype("<i8")):
        digest.update(part.tobytes())
    digest.update((step.rewards.round(6) + 0.0).astype("<f8").tobytes())
    digest.update(step.terminated.tobytes() + step.truncated.tobytes() + step.won.tobytes())


def playthrough(env_id):
    """The start of one game in words, and a digest of all that a batch shows over many."""
    batch = card_envs.make_batch(env_id, GAMES_DIGESTED, seed=SEED, illegal="raise")
    step, digest, moves, first_game = batch.reset(), hashlib.sha256(), [], True
    lines = [env_id, *(f"{key}: {value}" for key, value in batch.position(0).items())]
    for _ in range(STEPS_DIGESTED):
        _digest(step, digest)
        actions = batch.sample_actions()
        if first_game and len(moves) < SHOWN_MOVES:
            names = {action: name for name, action in batch.legal_moves(0).items()}
            moves.append(f"{names[actions[0]]}={actions[0]}".replace(" ", "_"))
        step = batch.step(actions)
        first_game &= not (step.terminated[0] or step.truncated[0])
    lines += ["moves:", *textwrap.wrap(" ".join(moves), 100, break_on_hyphens=False)]
    return "\n".join([*lines, f"digest: {digest.hexdigest()}", ""])


if __name__ == "__main__":
    for each in IDS:
        if not path_of(each).exists():
            path_of(each).write_text(playthrough(each), encoding="utf-8")
