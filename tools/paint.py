"""Paints each game's picture, and the README's animation, into docs/pictures."""

from pathlib import Path

from PIL import Image

import card_agents
from card_envs import make_batch
from card_envs.games import GAMES, Game
from card_envs.render import draw

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
MOVES = {"fifty_two": 27, "golf": 12, "go_fish": 10}  # Into the game; 25 for the others.
ANIMATED = "card_envs/KlondikeNoRepeat-v0"
WIDTH, FRAME_MS, LAST_FRAME_MS = 640, 260, 2500


def paint(game: Game) -> None:
    batch = make_batch(game.name, seed=3)
    agent = card_agents.load("random" if game.name == "fifty_two" else "heuristic", game.name)
    batch.reset()
    for _ in range(MOVES.get(game.name, 25)):
        batch.step(agent.act(batch))
    state = batch.state_of(0)
    picture = draw(game, state, int(state.player), "svg")
    (PICTURES / f"{game.name.replace('_', '-')}.svg").write_text(picture, encoding="utf-8")


def animate() -> None:
    """The first deal that `learned` wins."""
    result = card_agents.evaluate("learned", ANIMATED, 100)
    batch, agent = make_batch(ANIMATED, autoreset=False), card_agents.load("learned", ANIMATED)
    batch.reset(deals=int(result.deals[result.won.argmax()]))
    frames = []
    while True:
        frame = Image.fromarray(draw(batch.game, batch.state_of(0), 0, "rgb_array"))
        size = WIDTH, frame.height * WIDTH // frame.width
        frames.append(frame.resize(size, Image.Resampling.LANCZOS))
        if batch.finished[0]:
            break
        batch.step(agent.act(batch))
    palette = frames[len(frames) // 2].quantize(64, Image.Quantize.FASTOCTREE)
    first, *others = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    durations = [FRAME_MS] * len(others) + [LAST_FRAME_MS]
    first.save(PICTURES / "learned.gif", append_images=others, duration=durations, loop=0)


if __name__ == "__main__":
    for each in GAMES.values():
        paint(each)
    animate()
