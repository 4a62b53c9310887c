"""The lines of plays that are worth comparing: each ends as soon as it shows a card.

Nothing is learned inside a line, so choosing a whole one gives nothing away, and hindsight in
the playouts cannot favour putting a decision off.
"""

from typing import NamedTuple

import numpy as np

from card_agents.players._rules_of_thumb import action_of
from card_agents.players.klondike._playouts import Stack, make_play, sorted_plays
from card_agents.players.klondike._weights import Weights
from card_envs.cards import holds, only
from card_envs.compiled import Array, Float64, Int64, record, routine, rule
from card_envs.compiled.chance import scramble
from card_envs.games.klondike import rules
from card_envs.games.klondike.rules import DRAW, STATE, Klondike, talon

MOST_NODES, MOST_LINES = 256, 48
_SHOWS_STOCK = 52


class _Node:
    parent: Int64
    play: Int64
    fingerprint: Int64
    likeness: Int64
    # The cards whose move, home or onto a column, could have shown a card before the last play.
    put_off_home: Int64
    put_off_build: Int64


class _Line:
    node: Int64
    play: Int64
    score: Float64


class Tree(NamedTuple):
    """The positions in reach without showing a card. Node 0 is the root."""

    games: Array
    nodes: Array
    lines: Array


def new_tree() -> Tree:
    nodes, lines = np.zeros(MOST_NODES, record(_Node)), np.zeros(MOST_LINES, record(_Line))
    return Tree(np.zeros(MOST_NODES + 1, STATE), nodes, lines)


@rule
def _shows_card(game: Klondike, play: int) -> bool:
    return play == DRAW or holds(game.on_face_down, play % 52)


@rule
def _likeness(game: Klondike) -> int:
    """Like the fingerprint, but without a limit on passes it leaves out the size of the waste."""
    return rules.fingerprint(game) if game.passes else game.layout_hash ^ scramble(game.home)


@routine
def find_lines(tree: Tree, stack: Stack, weights: Weights) -> int:
    """Grow the tree from its root, breadth first, and return the number of lines.

    A line is left out if its last play could have come earlier: the plays that it put first can
    as well be made afterwards, with more known.
    """
    games, nodes, lines, plays = tree.games, tree.nodes, tree.lines, stack.plays[0]
    root = nodes[0]
    root.fingerprint, root.likeness = rules.fingerprint(games[0]), _likeness(games[0])
    root.put_off_home = root.put_off_build = 0
    size, found, at = 1, 0, 0
    while at < size and found < MOST_LINES:
        game, node = games[at], nodes[at]
        choices = sorted_plays(game, weights, stack.observation, plays)
        for other in range(size):
            if nodes[other].likeness == node.likeness:
                node.put_off_home |= nodes[other].put_off_home
                node.put_off_build |= nodes[other].put_off_build
        for choice in range(choices - 1, -1, -1):
            play = action_of(plays[choice])
            if _shows_card(game, play):
                card = only(_SHOWS_STOCK if play == DRAW else play % 52)
                put_off = node.put_off_home if play < 52 else node.put_off_build
                if not put_off & card and found < MOST_LINES:
                    lines[found].node, lines[found].play, lines[found].score = at, play, 0.0
                    found += 1
                node.put_off_home |= card if play < 52 else 0
                node.put_off_build |= 0 if play < 52 else card
        for choice in range(choices - 1, -1, -1):
            play = action_of(plays[choice])
            if _shows_card(game, play):
                continue
            games[size] = game
            make_play(games[size], play)
            fingerprint, child = rules.fingerprint(games[size]), 0
            while child < size and nodes[child].fingerprint != fingerprint:
                child += 1
            if child == MOST_NODES:
                continue
            if child == size:
                new = nodes[child]
                new.parent, new.play, new.fingerprint = at, play, fingerprint
                new.likeness, new.put_off_home, new.put_off_build = _likeness(games[size]), 0, 0
                size += 1
            # A draw would have covered the card of the waste, so that play could not wait.
            lost = only(_SHOWS_STOCK) if holds(talon(game), play % 52) else 0
            nodes[child].put_off_home |= node.put_off_home
            nodes[child].put_off_build |= node.put_off_build & ~lost
        at += 1
    return found


@rule
def write_line(tree: Tree, line: int, plays: Array) -> int:
    """Write a line's plays in order, and return how many there are."""
    length, at = 1, tree.lines[line].node
    while at:
        length, at = length + 1, tree.nodes[at].parent
    plays[length - 1], at = tree.lines[line].play, tree.lines[line].node
    for place in range(length - 2, -1, -1):
        plays[place], at = tree.nodes[at].play, tree.nodes[at].parent
    return length
