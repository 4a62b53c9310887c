"""A response to a table's stages that is trained with real cards, and sees them more finely.

It starts from the model's values in twice as many buckets. Real deals then correct each value, as
far as they are many enough. In them the others' moves are sampled and all its own are tried.
"""

import numpy as np

from card_agents.games.fifty_two.theory.buckets import bucket_table, discards_of, hand_numbers
from card_agents.games.fifty_two.theory.cfr import Payoffs, Values
from card_agents.games.fifty_two.theory.hand import Hand
from card_agents.games.fifty_two.theory.model import Model
from card_agents.games.fifty_two.theory.ranges import Chances, chances_of
from card_agents.games.fifty_two.theory.redealing import branches, random_deals
from card_agents.games.fifty_two.theory.stages import CERTAIN, Stages
from card_agents.games.fifty_two.theory.tree import (
    DRAW,
    DRAWS,
    PLAYER,
    SEQUENCE,
    best_moves,
    normalized,
    sampled_move,
)
from card_envs.cards import holds, only
from card_envs.compiled import Array, kernel, rule
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import count, scratch
from card_envs.games.fifty_two.actions import PAT
from card_envs.games.shared.table import seats_with_best
from card_envs.poker import hand_strength

_FINER = 2
_TRUST = 1000  # The model's value counts as much as so many real deals that come to it.
_DEALS_A_CALL, _MOST_STAGES = 2**14, 4


def respond_to(model: Model, rivals: Stages, later: Array, deals: int, seed: int) -> Stages:
    """`later` holds a response's edges. The deals go to the pots that the rivals play most."""
    wild_ranks, max_draw, buckets, _ = model.abstraction
    fine = model.with_buckets(bucket_table(wild_ranks, max_draw, _FINER * buckets))
    coarse = rivals.buckets_for(fine.table)
    visits = model.course([rivals.play_in(model)]).visits
    usual = np.argsort(-visits, axis=None, kind="stable")[:_MOST_STAGES]
    tables: dict[tuple[int, bool], Array] = {}
    for last, pot in (divmod(int(place), len(model.pots)) for place in usual if visits.flat[place]):
        own = rivals.strategies[rivals.nearest(model.pots[pot], np.array(last))]
        strategy = normalized(model.tree, own[:, coarse])
        payoffs = model.payoffs(pot, model.no_edges if last else later)
        share = int(deals * visits[last, pot] / visits.flat[usual].sum())
        best = _best_moves(fine, strategy, payoffs, share, branch(seed, len(tables)))
        tables[pot, bool(last)] = best * np.uint8(CERTAIN)
    return Stages.of(fine, tables)


def _best_moves(model: Model, strategy: Array, payoffs: Payoffs, deals: int, key: int) -> Array:
    tree, priors, players = model.tree, model.deal.priors, range(model.players)
    chances, values = chances_of(tree, model.deal, strategy), Values(tree, model.deal)
    for player in players:
        values.collect(chances, payoffs, player)
    sampled = _sampled_values(model, strategy, payoffs, deals, key)
    arrivals = _arrivals(model, chances)
    evidence = arrivals * deals * priors
    values.replace((_TRUST * values.table + arrivals * sampled) / (_TRUST + evidence))
    for player in players:
        values.respond(player)
    # Where the rivals never come, it keeps to their own likeliest move.
    return best_moves(tree, values.table + np.float32(1e-20) * strategy)


def _arrivals(model: Model, chances: Chances) -> Array:
    """[sequences, buckets]: the chance that the others come to a leaf right after each sequence."""
    tree = model.tree
    arrivals = np.zeros((len(tree.owners), chances.arrivals.shape[2]), np.float32)
    np.add.at(arrivals, tree.leaves, chances.arrivals)
    leaves, sequences = tree.terms.T
    owners = tree.owners[sequences]
    unseen = sequences != tree.leaves[leaves, owners]
    np.add.at(arrivals, sequences[unseen], chances.arrivals[leaves, owners][unseen])
    by_bucket: Array = arrivals[:, model.deal.groups]
    return by_bucket


def _sampled_values(model: Model, strategy: Array, payoffs: Payoffs, deals: int, key: int) -> Array:
    """Like `Values.collect`, but summed over real deals."""
    wild_ranks, max_draw, _, _ = model.abstraction
    sums, stack = np.zeros_like(strategy), np.empty((len(model.hand.paths), 2), np.int64)
    for start in range(0, deals, _DEALS_A_CALL):
        keys = branches(key, np.arange(start, min(start + _DEALS_A_CALL, deals)))
        hands, stocks = random_deals(keys, model.players, max_draw)
        discards = discards_of(hands.ravel(), wild_ranks, max_draw).reshape(stocks.shape)
        strengths = hands[..., None] & ~discards | stocks
        _rate(strengths.reshape(-1), wild_ranks)
        cards = model.table[hand_numbers(hands)], strengths
        _add_deals(model.hand, strategy, *payoffs, *cards, branch(key, -1 - start), stack, sums)
    return sums


@kernel
def _rate(hands: Array, wild_ranks: int) -> None:
    for place in range(len(hands)):
        hands[place] = hand_strength(hands[place], wild_ranks)


@kernel
def _add_deals(
    hand: Hand,
    strategy: Array,
    sure: Array,
    stakes: Array,
    buckets: Array,
    strengths: Array,
    key: int,
    stack: Array,
    sums: Array,
) -> None:
    """The stack holds nodes, each with two bits for the size of each player's draw so far."""
    for row in range(len(buckets)):
        for player in range(buckets.shape[1]):
            stack[0], size = 0, 1
            while size:
                size -= 1
                node, drawn = stack[size, 0], stack[size, 1]
                leaf = hand.leaf_of[node]
                if leaf >= 0:
                    column, shown = sums[:, buckets[row, player]], hand.tree.shown[leaf]
                    column[hand.tree.leaves[leaf, player]] += sure[leaf, player]
                    _add_showdown(shown, player, strengths[row], drawn, stakes[leaf], column)
                    continue
                choice = hand.tree.choices[hand.choice_of[node]]
                mover, chosen = choice[PLAYER], -1
                if mover != player:  # One toss for a choice, whichever of its nodes this is.
                    toss = branch(branch(key, row), hand.choice_of[node])
                    chosen = sampled_move(strategy, choice, buckets[row, mover], toss)
                place, pushed = 0, -1
                for move in range(hand.children.shape[1]):
                    child = hand.children[node, move]
                    if child >= 0 and child != pushed and chosen in (-1, place):
                        stack[size, 0] = pushed = child
                        stack[size, 1] = drawn | max(move - PAT, 0) << 2 * mover
                        size += 1
                    place += child >= 0


@rule
def _add_showdown(
    shown: Array, player: int, strengths: Array, drawn: int, stakes: Array, sums: Array
) -> None:
    final, seats = scratch(), 0
    for other in range(len(shown)):
        final[other] = strengths[other, drawn >> 2 * other & 3]
        seats |= only(other) if shown[other, DRAWS] else 0
    for way in range(shown[player, DRAWS]):
        final[player] = strengths[player, shown[player, DRAW] + way]
        takers = seats_with_best(final, seats)
        sums[shown[player, SEQUENCE] + way] += (
            stakes[player] * holds(takers, player) / count(takers)
        )
