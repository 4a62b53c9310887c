"""The whole tree of a small table game that lists its deals.

After every move, a seat learns its observation, its reward and who is to act. It also knows its
own masks and actions, and it forgets nothing.
"""

import hashlib
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array
from card_envs.engine.batch import Batch, Snapshot, Step
from card_envs.engine.listed_deals import Deals, check_deals, distinct_deals, padded_rows
from card_envs.engine.snapshot import joined
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.games.declared_facts import MOST_DEALS, draws_beyond_its_deck
from card_envs.options import Options

MOST_POSITIONS = 200_000
_ROWS, _DIGEST_SIZE = 1024, 16


class NoTreeError(InputError):
    """It says in plain words why a game's tree cannot be walked."""


class Tree(NamedTuple):
    """Each array has a row for each position. They are in the order of their depth."""

    deals: Deals  # The first positions.
    levels: list[slice]  # The positions of each depth.
    parents: Array  # A first position has -1.
    actions: Array  # The action that leads here from the parent.
    players: Array
    returns: Array  # What each seat has been paid so far.
    is_end: Array
    # A number from 0 for all positions that their player cannot tell apart. An end has -1.
    information_sets: Array


class _Nodes(NamedTuple):
    parents: Array
    actions: Array
    players: Array
    returns: Array
    masks: Array
    knowledge: Array  # For each seat, a digest of all that it has seen and done.


def tree_of(game: Game, options: Options) -> Tree:
    """Play every move in every deal.

    Raises:
        NoTreeError: The game lists no deals, is too large, or has chance beyond its deals.
        ContractError: The list of deals is wrong.
    """
    decks = game.facts(options).all_deals
    if decks is None:
        raise NoTreeError(f"{game.title} does not list its deals")
    if len(decks) > MOST_DEALS:
        raise NoTreeError(f"{game.title} has more than {MOST_DEALS:,} deals")
    if draws_beyond_its_deck(game):
        raise NoTreeError(f"{game.title} has chance beyond its deals, such as from game.key")
    batch = Batch(game.name, _ROWS, seed=0, autoreset=False, **options.as_dict())
    deals = distinct_deals(batch, decks)
    levels = list(_levels(batch, deals))
    check_deals(batch, deals)

    nodes = _joined(levels)
    edges = np.cumsum([0, *(len(level.parents) for level in levels)]).tolist()
    live = np.flatnonzero(nodes.masks.any(axis=1))
    information_sets = np.full(edges[-1], -1)
    known = nodes.knowledge[live, nodes.players[live]]
    information_sets[live] = np.unique(known, return_inverse=True)[1]
    slices = [slice(*pair) for pair in pairwise(edges)]
    columns = nodes.parents, nodes.actions, nodes.players, nodes.returns
    return Tree(deals, slices, *columns, information_sets < 0, information_sets)


def _levels(batch: Batch, deals: Deals) -> Iterator[_Nodes]:
    positions, first, parts = len(deals.decks), 0, _first_positions(batch, deals)
    while positions > first:
        if positions > MOST_POSITIONS:
            raise NoTreeError(f"{batch.game.title} has more than {MOST_POSITIONS:,} positions")
        nodes, games = zip(*parts, strict=True)
        yield (level := _joined(list(nodes)))
        parts = _children(batch, level, joined(games), first)
        first, positions = positions, positions + int(level.masks.sum())


def _first_positions(batch: Batch, deals: Deals) -> Iterator[tuple[_Nodes, Snapshot]]:
    for rows, padded in padded_rows(len(deals.decks), batch):
        none, zeros = np.full(len(rows), -1), np.zeros((len(rows), batch.num_players))
        before = _Nodes(none, none, none, returns=zeros, masks=none, knowledge=zeros)
        yield _arrived(batch, batch.deal_decks(deals.decks[padded], deals.dealers[padded]), before)


def _children(
    batch: Batch, level: _Nodes, games: Snapshot, first: int
) -> Iterator[tuple[_Nodes, Snapshot]]:
    """`first` is the number of the level's first position in the tree."""
    parents, actions = np.nonzero(level.masks)
    for rows, padded in padded_rows(len(parents), batch):
        batch.restore(games[parents[padded]])
        before = _Nodes(*(column[parents[rows]] for column in level))
        before = before._replace(parents=first + parents[rows], actions=actions[rows])
        yield _arrived(batch, batch.step(actions[padded]), before)


def _arrived(batch: Batch, step: Step, before: _Nodes) -> tuple[_Nodes, Snapshot]:
    """The positions in the batch's first rows. `before` has their parents, and the moves made."""
    rows = np.arange(len(before.parents))
    players, masks, rewards = step.player[rows], step.action_mask[rows], step.rewards[rows]
    knowledge = np.zeros(rewards.shape, f"V{_DIGEST_SIZE}")
    for seat in range(batch.num_players):
        knowledge[:, seat] = _digests(
            np.full(len(rows), seat),
            before.knowledge[:, seat],
            np.where(before.players == seat, before.actions, -1),
            rewards[:, seat] + 0.0,  # A reward of -0.0 is one of 0.0.
            batch.observe(seat)[rows],
            players,
            masks * (players == seat)[:, None],
        )
    nodes = before._replace(
        players=players, returns=before.returns + rewards, masks=masks, knowledge=knowledge
    )
    return nodes, batch.snapshot_of(rows)


def _digests(*columns: Array) -> list[bytes]:
    size = len(columns[0])
    rows = np.hstack([each.copy().reshape(size, -1).view(np.uint8) for each in columns])
    return [hashlib.blake2b(row, digest_size=_DIGEST_SIZE).digest() for row in rows]


def _joined(parts: list[_Nodes]) -> _Nodes:
    return _Nodes(*map(np.concatenate, zip(*parts, strict=True)))
