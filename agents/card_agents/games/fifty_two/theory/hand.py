"""One hand of Fifty-Two as a tree. Its lines and their chips come from playing them in the engine.

The dealer has the last seat, so a seat is a position. The first of two players who draw is seen by
the second. Where three or more draw, the model lets nobody see the others' draws.
"""

import functools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.spots import FIRST_ACTION, MOVES
from card_agents.games.fifty_two.theory.tree import DRAWS, Shown, Tree, TreeBuilder
from card_envs import Batch, Snapshot, make_batch
from card_envs.cards import names_of
from card_envs.compiled import Array
from card_envs.compiled.chance import scramble
from card_envs.games.fifty_two.actions import PAT
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import DRAW
from card_envs.games.fifty_two.view import AT, ROW

NO_MOVE = -1


class Hand(NamedTuple):
    """A *node* is a state of the engine but for the cards. A choice may have several."""

    tree: Tree
    lines: Array  # Of each choice, as `lines_of` gives them.
    paths: Array  # [nodes, moves]: how each is reached, and then `NO_MOVE`.
    sequences: Array  # [nodes, players]: those that the others can tell.
    choice_of: Array  # Of each node, or -1 at a leaf.
    leaf_of: Array  # Of each node, or -1 at a choice.
    children: Array  # [nodes, MOVES]: -1 for a move that is not legal.


class Ends(NamedTuple):
    """What the leaves pay in a hand that starts with some pot."""

    sure: Array  # [leaves, players]
    stakes: Array
    pots: Array  # The next hand's, or 0 where the game is over.


def lines_of(observations: Array, players: int) -> Array:
    """A digest of all that the model lets a player see of the others' moves in this hand."""
    start, draws, stop = AT.dealer + players * np.array([ROW.folded, ROW.cards_drawn, ROW.chips])
    seen = observations[:, np.r_[AT.phase : AT.wilds, AT.position, start:stop]]
    seen[observations[:, AT.opponents] > 1, draws - stop :] = 0
    lines: Array = seen @ _factors(seen.shape[1])
    return lines


@functools.cache
def _factors(size: int) -> Array:
    return np.array([scramble(place + 1) for place in range(size)])


def _batch(options: Options, games: int) -> Batch:
    settings = {"seed": 0, "autoreset": False, "copy": False, **options.as_dict()}
    return make_batch("fifty_two", games, **settings)


def start_of_hand(options: Options, pot: float, is_last: bool = False) -> Snapshot:
    """A first hand with this pot. Each seat holds a higher four of a kind than the last."""
    players = options.players
    hands = [[rank, rank + 13, rank + 26, rank + 39] for rank in range(1, players + 1)]
    rest = [card for card in range(52) if not 1 <= card % 13 <= players]
    deal = {
        "hands": [names_of([*hand, rest.pop()]) for hand in hands],
        "stock": names_of(rest),
        "dealer": players - 1,
    }
    batch = _batch(options, 1)
    batch.reset(deals=[deal])
    start = batch.snapshot()
    records = start.records
    records["pot"], records["bet_size"] = pot, np.minimum(pot, records["match_cap"])
    if is_last:
        records["max_hands"] = 1
    return replace(start, _states=records)


def played(start: Snapshot, paths: Array) -> Batch:
    """A batch with a game for each path."""
    assert isinstance(start.options, Options)
    batch = _batch(start.options, len(paths))
    batch.restore(start)
    for moves in paths.T:
        if (moves != NO_MOVE).any():
            batch.step(FIRST_ACTION[moves], where=moves != NO_MOVE)
    return batch


class _Node(NamedTuple):
    path: tuple[int, ...]
    sequences: tuple[int, ...]
    shown: dict[int, Shown]


def hand_of(options: Options) -> Hand:
    shaping = "num_players", "betting", "max_raises", "declare", "max_draw"
    return _hand(Options(**{name: getattr(options, name) for name in shaping}, wilds=()))


@functools.lru_cache(maxsize=4)
def _hand(options: Options) -> Hand:
    players, start = options.players, start_of_hand(options, options.players)
    builder, nodes = TreeBuilder(players), [_Node((), tuple(range(players)), {})]
    choice_of, leaf_of, children = list[int](), list[int](), list[list[int]]()
    while layer := nodes[len(children) :]:
        batch = played(start, np.array([node.path for node in layer], np.int64))
        step, records = batch.current(), batch.records
        lines, legal = lines_of(step.observation, players), step.action_mask[:, FIRST_ACTION]
        ended, showdown = records["hands_played"] > 0, records["last_showdown"] > 0
        shows = records["shown_grade"][:, :players] > 0
        draws = records["phase"] == DRAW
        is_watched = (step.observation[:, AT.opponents] == 1) & (records["drew"] == 0)
        for row, node in enumerate(layer):
            children.append([-1] * MOVES)
            if ended[row]:
                showing = np.flatnonzero(shows[row] & showdown[row]).tolist()
                shown = {player: Shown(node.sequences[player]) for player in showing} | node.shown
                leaf_of.append(builder.leaf(node.sequences, shown))
                choice_of.append(-1)
                continue
            player, moves = int(step.player[row]), np.flatnonzero(legal[row]).tolist()
            made = builder.choice(player, line := lines[row], node.sequences[player], len(moves))
            choice_of.append(builder.numbers[line])
            leaf_of.append(-1)
            is_unseen = draws[row] and not is_watched[row]
            for move, sequence in zip(moves, made, strict=True):
                if not is_unseen:
                    nodes.append(_after(node, player, move, sequence))
                elif move == PAT:  # It stands for every draw.
                    shown = node.shown | {player: Shown(sequence, 0, len(moves))}
                    nodes.append(_Node((*node.path, move), node.sequences, shown))
                children[-1][move] = len(nodes) - 1

    longest = len(nodes[-1].path)
    paths = [node.path + (NO_MOVE,) * (longest - len(node.path)) for node in nodes]
    by_node = paths, [node.sequences for node in nodes], choice_of, leaf_of, children
    return Hand(builder.tree(), np.array([*builder.numbers]), *map(np.array, by_node))


def _after(node: _Node, player: int, move: int, sequence: int) -> _Node:
    sequences = (*node.sequences[:player], sequence, *node.sequences[player + 1 :])
    shown = node.shown | ({player: Shown(sequence, move - PAT)} if move >= PAT else {})
    return _Node((*node.path, move), sequences, shown)


def ends_of(hand: Hand, options: Options, pot: float) -> Ends:
    """Without wild cards and draws, which move no chip, the last seat in a showdown wins it."""
    plain = replace(options, wilds=(), max_draw=0, max_hands=2)
    paths, start = hand.paths[hand.leaf_of >= 0], start_of_hand(plain, pot)
    batch = played(start, np.where(paths >= PAT, NO_MOVE, paths))
    chips = (batch.records["chips"] - start.records["chips"])[:, : options.players]
    shows = hand.tree.shown[..., DRAWS] > 0
    lowest = np.where(shows, chips, np.inf).min(axis=1, keepdims=True)
    sure = np.where(shows, lowest, chips)
    return Ends(
        sure, shows * (chips - sure).max(axis=1, keepdims=True), batch.records["pot"].copy()
    )
