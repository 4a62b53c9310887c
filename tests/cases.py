"""Every game with every set of options that its plain model lists, and moves by name."""

import importlib

import gymnasium
import pettingzoo
import pytest

from card_envs.games import GAMES


def model_of(game):
    return importlib.import_module(f"tests.models.{game}")


def cases(games=GAMES, later_marks=()):
    """`later_marks` go on all of a game's cases but the first."""
    return [
        pytest.param(game, options, id=f"{game}-{number}", marks=later_marks if number else ())
        for game in games
        for number, options in enumerate(model_of(game).OPTIONS)
    ]


SOLITAIRES = [name for name, game in GAMES.items() if game.solitaire]
TABLES = [name for name, game in GAMES.items() if not game.solitaire]


def id_of(game):
    return next(iter(GAMES[game].ids))


def make(game, **options):
    if GAMES[game].solitaire:
        return gymnasium.make(id_of(game), **options).unwrapped
    return pettingzoo.make("aec", id_of(game), **options)


def start(game, deal, **options):
    env = make(game, illegal="raise", **options)
    env.reset(seed=0, options={"deal": deal})
    return env


def play(env, moves):
    """What each of these moves returns."""
    return [env.step(env.legal_moves()[move]) for move in moves.split()]
