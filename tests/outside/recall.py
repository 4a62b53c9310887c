"""A solitaire without cards: see a number, wait, and then say whether it was odd."""

from dataclasses import dataclass

from card_envs import kit
from card_envs.kit import ONE, Layout, Part, rule

NO_FAULT, NO_SCORE, NO_SCALE, OFTEN_OVER = range(4)
RARE = 127  # Faults show only with this number, so that they get past the first checks.


@dataclass(frozen=True, kw_only=True)
class Options(kit.Options):
    max_steps: int = kit.option(20, kit.Whole(1, 99), "the game ends there")
    wait: int = kit.option(0, kit.Whole(0, 9), "forced moves before the answer")
    answers: int = kit.option(2, kit.Whole(1, 2), "to choose from")
    fault: int = kit.option(NO_FAULT, kit.Whole(0, 3), "for the tests")


class Recall(kit.State):
    number: kit.Int8
    is_right: kit.Bool
    wait: kit.Int8
    answers: kit.Int8
    fault: kit.Int8


STATE = kit.record(Recall)


def action_layout(options):
    return Layout(Part("say", (options.answers,), "even or odd"))


def observation_layout(options):
    return Layout(Part("number", ONE, "at first", 127, -128), Part("same", ONE, "always", 3, 3))


def input_layout(options):
    return Layout(Part("is_odd", ONE, "which a network cannot tell from so wide a range"))


@rule
def describe_inputs(observation, out):
    out[0] += observation[0] & 1


@rule
def return_scale(observation):
    return 0.0 if observation[0] == -128 else 2.0


@rule
def deal(game, deck, dealer):
    game.number = (52 * deck[0] + deck[1]) % 255 - 127


@rule
def legal_moves(game):
    if game.steps > game.wait or (game.fault == OFTEN_OVER and game.number < 100):
        return (0,)
    return (kit.only(game.answers) - 1 if game.steps == game.wait else 1,)


@rule
def play(game, action):
    game.is_right = game.steps == game.wait and action == game.number & 1


@rule
def score(game, seat):
    return 1e300 * 1e300 if game.fault == NO_SCORE and game.number == RARE else 1.0 * game.is_right


@rule
def winners(game):
    return int(game.is_right)


@rule
def observe(game, seat, out):
    out[0], out[1] = 0 if game.steps else game.number, 3
    if game.fault == NO_SCALE and game.number == RARE:
        out[0] = -128


@rule
def resample_hidden(game, seat, key):
    pass
