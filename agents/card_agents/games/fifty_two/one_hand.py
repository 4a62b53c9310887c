"""One hand of Fifty-Two over buckets, as a game for the solver.

The tree and its payoffs come from playing every line in the engine.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from card_agents.agent import Agent, ask
from card_agents.games.fifty_two import buckets, cfr
from card_agents.games.fifty_two.spots import MOVE_OF, MOVES, Spots, actions_of, read_spots
from card_envs import Batch, Snapshot, Step, make_batch
from card_envs.cards import names_of
from card_envs.compiled import Array
from card_envs.errors import InputError
from card_envs.games.fifty_two.actions import PAT
from card_envs.games.fifty_two.options import Options
from card_envs.poker import HAND_SIZE, evaluate_hands, read_ranks

ITERATIONS = 400


def why_unsolved(options: Options) -> str | None:
    """Why these options have no game over buckets, if they have none."""
    if isinstance(options.wilds, str):
        return f"it needs fixed wilds, not wilds={options.wilds!r}"
    is_guts = (options.betting, options.max_draw, options.max_hands) == ("coin", 0, 1)
    if options.players > 2 and not is_guts:
        return (
            f"it needs num_players=2, not {options.players}, or else one-shot Guts "
            "(betting='coin', max_draw=0, max_hands=1)"
        )
    return None


class _Node(NamedTuple):
    step: Step
    spots: Spots
    before: int  # The player's sequence so far.
    made: range  # The sequence that each legal move makes.
    path: tuple[Array, ...]  # The actions that led here.


class _End(NamedTuple):
    sequences: Sequence[int]
    returns: Array  # [deals, players]
    draws: Sequence[int]


def _deal(options: Options, decks: Array) -> Batch:
    """Each seat gets five cards in a row of the deck. The last deals, so a seat is a position."""
    players = options.players
    deals = [
        {
            "hands": [deck[HAND_SIZE * seat :][:HAND_SIZE] for seat in range(players)],
            "stock": deck[HAND_SIZE * players :],
            "dealer": players - 1,
        }
        for deck in map(names_of, decks.tolist())
    ]
    settings = {"autoreset": False, "copy": True, "illegal": "raise", **options.as_dict()}
    batch = make_batch("fifty_two", len(deals), seed=0, **settings)
    batch.reset(deals=deals)
    return batch


def _walk(batch: Batch, options: Options, tree: cfr.GameTree) -> Iterator[_Node | _End]:
    """Play every line in all deals at once. The batch stands at each turn as it is given."""

    def onward(step: Step, so_far: _End, path: tuple[Array, ...]) -> Iterator[_Node | _End]:
        if step.terminated[0]:
            yield so_far
            return
        spots = read_spots(step.observation, step.action_mask, options)
        player, moves = int(step.player[0]), np.flatnonzero(spots.legal[0])
        before = so_far.sequences[player]
        made, here = tree.choice(player, int(spots.line[0]), before, len(moves)), batch.snapshot()
        yield _Node(step, spots, before, made, path)
        for move, sequence in zip(moves.tolist(), made, strict=True):
            batch.restore(here)
            after = batch.step(actions := actions_of(spots, np.full(batch.num_envs, move)))
            sequences = [*so_far.sequences[:player], sequence, *so_far.sequences[player + 1 :]]
            draws = [*so_far.draws, move - PAT] if move >= PAT else so_far.draws
            reached = _End(sequences, so_far.returns + after.rewards, draws)
            yield from onward(after, reached, (*path, actions))

    return onward(batch.current(), _End([0] * options.players, np.zeros(()), []), ())


@functools.lru_cache(maxsize=8)
def _bucket_game(options: Options) -> cfr.Solvable:
    players, wild_ranks = options.players, read_ranks(options.wilds)
    # Enough deals, none with equal hands, for every seat to win and to lose at each showdown.
    decks = np.random.default_rng(0).random((32 * players, 52)).argsort(axis=1)
    hands = decks[:, : HAND_SIZE * players].reshape(-1, players, HAND_SIZE)
    decks = decks[np.diff(np.sort(evaluate_hands(hands, options.wilds))).all(axis=1)]
    tree = cfr.GameTree(players)
    ends = [end for end in _walk(_deal(options, decks), options, tree) if isinstance(end, _End)]
    tree.leaves = [end.sequences for end in ends]
    returns = np.array([end.returns for end in ends])
    won, lost = returns.max(axis=1), returns.min(axis=1)
    if players > 2:
        return cfr.Ladder(tree, buckets.bucket_shares(wild_ranks, 0), won, lost)
    kinds = np.array([end.draws or [0, 0] for end in ends]) @ [options.max_draw + 1, 1]
    sure, stake = (won + lost)[:, 0] / 2, (won - lost)[:, 0] / 2
    return cfr.Duel(tree, *buckets.showdowns(wild_ranks, options.max_draw), sure, stake, kinds)


def bucket_game(options: Options) -> cfr.Solvable:
    """The first hand under these options, played as if it were the last."""
    if reason := why_unsolved(options):
        raise InputError(f"there is no equilibrium for these options: {reason}")
    return _bucket_game(replace(options, max_hands=1))


@functools.lru_cache(maxsize=8)
def _solve(options: Options) -> list[Array]:
    return cfr.solve(bucket_game(options), ITERATIONS)


def equilibrium(options: Options) -> list[Array]:
    """A strategy for each position of `bucket_game`."""
    bucket_game(options)  # It refuses what has no equilibrium.
    return _solve(replace(options, max_hands=1))


def _remind(agent: Agent, batch: Batch, root: Snapshot, node: _Node, rows: Array) -> None:
    """Play the way to a node again, so that the agent remembers this line and no other."""
    step = batch.restore(root)
    for actions in node.path:
        if step.player[0] == node.step.player[0]:
            agent.choose(batch, step, rows)
        step = batch.step(actions)


def strategies_of(agent: Agent, options: Options) -> list[Array]:
    """An agent's play in `bucket_game`: its mean over some hands of each bucket, in every spot."""
    tree, players = bucket_game(options).tree, options.players
    options, each = replace(options, max_hands=1), 4 if agent.slow else 64 // players
    hands, their_buckets = buckets.example_hands(read_ranks(options.wilds), options.max_draw, each)
    order = np.random.default_rng(0).random((len(hands), 52))
    np.put_along_axis(order, hands, -1, axis=1)
    decks = order.argsort(axis=1)
    batch = _deal(options, np.vstack([np.roll(decks, HAND_SIZE * p, 1) for p in range(players)]))
    agent.check_fit(batch)
    root = batch.snapshot()

    # Each hand's probability of making each sequence, by the agent's own moves.
    reach = [np.full((size, len(hands)), np.nan) for size in tree.sizes]
    for turn in _walk(batch, options, tree):
        if isinstance(turn, _End) or not np.isnan(reach[turn.step.player[0]][turn.made[0], 0]):
            continue
        player = int(turn.step.player[0])
        rows, own = np.arange(len(hands)) + player * len(hands), reach[player]
        if agent.has_memory:
            _remind(agent, batch, root, turn, rows)
        probabilities = agent.probabilities(batch, turn.step, rows)
        if probabilities is None:  # It may still give them as its move.
            actions, probabilities = ask(agent, batch, turn.step, rows, with_probabilities=True)
            probabilities = (
                np.eye(len(MOVE_OF))[actions] if probabilities is None else probabilities
            )
        own[0] = 1
        own[turn.made] = (probabilities @ np.eye(MOVES)[MOVE_OF]).T[turn.spots.legal[0]] * own[
            turn.before
        ]
    members = np.eye(buckets.bucket_count(options.max_draw))[their_buckets]
    return [cfr.normalized(tree, player, own @ members) for player, own in enumerate(reach)]
