"""The render modes, as the libraries use them."""

import copy
import pickle
import subprocess
import sys
from xml.etree import ElementTree

import gymnasium as gym
import numpy as np
import pettingzoo
import pytest

import card_envs
from card_envs.cards import NAMES
from card_envs.games import GAMES
from card_envs.render import Viewer
from card_envs.render.deck import card_shapes
from card_envs.scene import HEIGHT, WIDTH, Card
from tests.render.positions import after, picture, random_game

GOLF = "card_envs/Golf-v0"


@pytest.fixture
def pygame():
    return pytest.importorskip("pygame")


@pytest.mark.parametrize("game", GAMES)
def test_frames_have_one_size_and_follow_the_game(game, pygame):
    frames = [picture(batch, 0, "rgb_array") for batch in random_game(game, {}, most_moves=2)]
    assert {(frame.shape, frame.dtype) for frame in frames} == {
        ((HEIGHT, WIDTH, 3), np.dtype("u1"))
    }
    assert not np.array_equal(frames[0], frames[2])
    red, green, blue = np.median(frames[0].reshape(-1, 3)[::97], axis=0)
    assert green > 1.5 * max(red, blue)  # The felt.


def test_hearts_are_red_in_pixels_and_in_text(pygame):
    batch = after(
        "fan_tan", {"hands": [NAMES[n : n + 13] for n in (26, 39, 0, 13)], "dealer": 3}, []
    )
    hearts, spades = (picture(batch, seat, "rgb_array")[456:534].astype(int) for seat in (0, 1))
    reds = [np.count_nonzero(f[..., 0] - f[..., 1] > 130) for f in (hearts, spades)]
    assert reds[0] > 200 and reds[1] == 0
    assert "\x1b[38;5;160;48;5;231m 7♥" in picture(batch, 0)


@pytest.mark.parametrize("rank", "23456789T")
def test_a_card_has_as_many_pips_as_its_rank(rank):
    face = ElementTree.fromstring(f"<g>{card_shapes(Card(rank + 'S'))}</g>")
    corner_marks = 5  # Two ranks, and three suits.
    assert len([*face.iter("path")]) - corner_marks == "23456789T".index(rank) + 2


@pytest.mark.parametrize("game", GAMES)
def test_svg_is_a_document_that_a_notebook_shows(game):
    svg = picture(after(game, None, []), 0, "svg")
    root = ElementTree.fromstring(svg._repr_svg_())
    assert root.tag == "{http://www.w3.org/2000/svg}svg"
    assert root[0].text.startswith(GAMES[game].title)


def test_an_unknown_seat_or_mode_is_refused():
    batch = after("fan_tan", None, [])
    with pytest.raises(ValueError, match="seat must be a whole number from 0 to 3"):
        picture(batch, 4)
    with pytest.raises(ValueError, match="unknown mode 'png'"):
        picture(batch, 0, "png")
    with pytest.raises(ValueError, match="unknown render_mode 'rgb'"):
        Viewer("rgb")


@pytest.mark.slow
def test_record_video_writes_every_frame(tmp_path, pygame):
    moviepy = pytest.importorskip("moviepy")
    env = gym.wrappers.RecordVideo(gym.make(GOLF, render_mode="rgb_array"), tmp_path / "videos")
    _, info = env.reset(seed=0)
    for _ in range(3):
        *_, info = env.step(info["action_mask"].argmax())
    env.close()
    with moviepy.VideoFileClip(next(tmp_path.glob("videos/*.mp4"))) as video:
        assert (tuple(video.size), video.n_frames) == ((WIDTH, HEIGHT), 4)


def test_a_table_renders_for_the_seat_to_act():
    env = pettingzoo.make("aec", "card_envs/FanTan-v0", render_mode="ansi")
    env.reset(seed=1)
    assert env.render() == picture(env.unwrapped.batch, int(env.agent_selection[-1]))


def test_the_window_shows_the_frame_and_stays_out_of_copies(pygame):
    env = gym.make(GOLF, render_mode="human")
    env.reset(seed=0)
    shown = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)
    assert np.array_equal(shown, picture(env.unwrapped.batch, 0, "rgb_array"))
    for twin in (copy.deepcopy(env.unwrapped), pickle.loads(pickle.dumps(env.unwrapped))):
        assert twin.render() is None
        twin.close()
    env.render()  # Its display was closed under it.
    assert pygame.display.get_surface() is not None
    env.close()
    assert pygame.display.get_surface() is None


def test_a_window_that_its_user_closes_stays_closed(pygame):
    env = gym.make(GOLF, render_mode="human")
    _, info = env.reset(seed=0)
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    for _ in range(2):
        *_, info = env.step(info["action_mask"].argmax())
    assert pygame.display.get_surface() is None


def test_frames_survive_another_librarys_pygame_quit(pygame):
    batch = after("golf", 7, [])
    before = picture(batch, 0, "rgb_array")
    pygame.quit()
    assert np.array_equal(picture(batch, 0, "rgb_array"), before)
    assert picture(after("golf", 7, [], max_steps=77), None, "rgb_array").any()


@pytest.mark.slow
def test_only_pixels_need_pygame_and_its_absence_names_the_extra():
    script = f"""
import sys
sys.modules["pygame"] = None
import gymnasium, {card_envs.__name__}
env = gymnasium.make("{GOLF}", render_mode="rgb_array")
env.reset(seed=0)
assert "card_envs.render.sprites" not in sys.modules
assert env.unwrapped.picture("svg") and env.unwrapped.picture("ansi")
env.render()
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "MissingExtraError" in run.stderr and '-e ".[render]"' in run.stderr
