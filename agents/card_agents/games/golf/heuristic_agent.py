"""Golf by rules of thumb: keep the run going, and get rid of the awkward cards."""

from typing import NamedTuple

from card_agents.agent.heuristic import (
    NO_MOVE,
    Heuristic,
    action_of,
    column_from,
    rated,
    read_cards,
)
from card_envs.cards import CardSet, cards_of_ranks, only, ranks_of, without_first
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import LANES, cards_at, cards_under, count, first
from card_envs.games.golf.rules import DRAW, Golf, playable_on
from card_envs.games.golf.view import AT


class GolfWeights(NamedTuple):
    has_follower: int = 23  # A card that shows, or lies right beneath it, can follow it.
    follower_has_follower: int = 20
    cards_beneath: int = 16  # Each.
    bares_new_rank: int = 14
    same_rank_left: int = 5  # Each card of its rank in the columns.
    stock_takes_it: int = -6  # Each card of the stock on which it could go later.
    columns_take_it: int = -11  # Likewise each card of the columns.
    end_rank: int = 35  # It is an ace or a king, with only one neighbour.


@rule
def followers(blank: Golf, cards: CardSet) -> CardSet:
    """The cards that may follow one of these onto the waste."""
    following = 0
    while cards:
        following |= playable_on(blank, first(cards))
        cards = without_first(cards)
    return following


@rule
def value(observation: Array, weights: GolfWeights, blank: Golf, card: int) -> float:
    columns, depths = observation[AT.column :][:LANES], observation[AT.covered_by :][:LANES]
    in_columns, stock = ~cards_at(columns, 0), read_cards(observation, AT.in_stock)
    beneath = column_from(columns, depths, card, 1)
    bared = beneath & cards_under(depths, 2)
    other_tops = read_cards(observation, AT.uncovered) & ~only(card)
    neighbours = playable_on(blank, card)
    next_cards = (other_tops | bared) & neighbours
    end_ranks = 0 if blank.wrap else cards_of_ranks(1 | 1 << 12)
    return (
        weights.has_follower * (next_cards != 0)
        + weights.follower_has_follower * (followers(blank, next_cards) & (other_tops | bared) != 0)
        + weights.cards_beneath * count(beneath)
        + weights.bares_new_rank * (ranks_of(bared) & ~ranks_of(other_tops) != 0)
        + weights.same_rank_left * count(in_columns & cards_of_ranks(only(card % 13)))
        + weights.stock_takes_it * count(stock & neighbours)
        + weights.columns_take_it * count(in_columns & neighbours)
        + weights.end_rank * count(only(card) & end_ranks)
    )


@rule
def best_move(observation: Array, mask: Array, weights: GolfWeights, blank: Golf) -> int:
    best, cards = NO_MOVE + DRAW, read_cards(mask, 0)
    while cards:
        best = max(best, rated(first(cards), value(observation, weights, blank, first(cards))))
        cards = without_first(cards)
    return action_of(best)


class GolfHeuristic(Heuristic):
    best_move = staticmethod(best_move)
    weights = GolfWeights()
