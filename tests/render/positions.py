"""Positions for the painters' tests."""

import re
from itertools import pairwise

from card_envs.cards import NAMES
from card_envs.engine.single import BatchOfOne
from card_envs.games import GAMES
from card_envs.render import draw

# With the most players, and the options that show or hide more.
CASES = [
    ("klondike", {}),
    ("klondike", {"draw": 1, "thoughtful": True}),
    ("freecell", {"cells": 0}),
    ("golf", {}),
    ("la_belle_lucie", {"merci": True}),
    ("go_fish", {"num_players": 2}),
    ("go_fish", {"num_players": 6, "set_size": 4}),
    ("fan_tan", {"num_players": 3}),
    ("fan_tan", {"num_players": 8, "false_pass": True}),
    ("fifty_two", {"num_players": 9, "max_hands": 2}),
    ("fifty_two", {"num_players": 3, "wilds": "dealer", "betting": "limit", "max_hands": 3}),
    ("fifty_two", {"num_players": 5, "declare": "sequential", "max_hands": 2}),
]
CASES += [(game, {}) for game in GAMES if game not in dict(CASES)]


def random_game(game, options, seed=0, most_moves=60):
    """The batch at each position of a random game, the last one too."""
    batch = BatchOfOne(game, **options)
    batch.begin(seed, None)
    yield batch
    while not batch.finished[0] and batch.steps[0] < most_moves:
        batch.play(batch.sample_actions()[0])
        yield batch


def after(game, deal, moves, **options):
    batch = BatchOfOne(game, **options)
    batch.begin(0, {"deal": deal})
    for move in moves:
        batch.play(batch.legal_moves(0)[move])
    return batch


def picture(batch, seat=0, mode="ansi"):
    return draw(batch.game, batch.state_of(0), seat, mode)


def plain(batch, seat=0):
    return re.sub(r"\x1b\[[\d;]*m", "", picture(batch, seat))


def longest_pile(game):
    """The longest column or fan that the game allows, from a king down to an ace."""
    suits = "SS" if game == "la_belle_lucie" else "SH"
    run = [rank + suits[at % 2] for at, rank in enumerate("KQJT98765432A")]
    rest = [name for name in NAMES if name not in run]
    moves = [f"{card}-{onto}" for onto, card in pairwise(run)]

    def pile(size, top):
        return [rest.pop() for _ in range(size - len(top))] + top

    if game == "klondike":
        columns = [pile(size, []) for size in range(1, 7)] + [pile(7, run[:1])]
        moves = [each for move in moves for each in ("draw", move)]
        deal = {"columns": columns, "stock": run[1:] + rest}
        return after(game, deal, moves, draw=1, auto_foundation="none")
    if game == "freecell":
        tops = [run[:1], *([run[at + 1], run[at]] for at in range(1, 13, 2)), []]
        sizes = [7] * 4 + [6] * 4
    else:
        tops, sizes = [[card] for card in run] + [[]] * 5, [3] * 16 + [2] * 2
    deal = {"columns": [pile(size, top) for size, top in zip(sizes, tops, strict=True)]}
    return after(game, deal, moves, auto_foundation="none")
