"""FreeCell by rules of thumb: dig for the low cards, and keep cells and columns free."""

from typing import NamedTuple

from card_agents.agent.heuristic import (
    NO_MOVE,
    Heuristic,
    action_of,
    cards_before,
    column_from,
    rated,
    read_cards,
)
from card_envs.cards import (
    BLACK,
    RED,
    CardSet,
    cards_of_ranks,
    holds,
    next_in_suit,
    only,
    without_first,
)
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import LANES, cards_under, count, first
from card_envs.games.freecell.rules import TO_CELL, TO_EMPTY, FreeCell
from card_envs.games.freecell.view import AT
from card_envs.games.shared.alternating import TARGET, TO_FOUNDATION, automatic, fit_on, supports
from card_envs.games.shared.solitaire import AUTO_SAFE


class FreeCellWeights(NamedTuple):
    # Where the card comes from.
    from_cell: int = 85
    splits_run: int = -75
    empties_column: int = 61
    digs_need: int = 47  # By how soon the cards beneath it are needed, and how near they lie.
    runs_left: int = -7  # Each run or lone card that stays in its column.
    bares_next_home: int = 25
    bares_movable: int = 42
    bares_wanted: int = 37
    # Where it goes.
    home: int = 60
    home_early: int = -16  # Each card of lower rank and the other colour that is not home.
    home_frees_next: int = 22  # The next card of its suit is uncovered or in a cell.
    onto_card: int = 64
    buries_need: int = -31
    buries_lower_card: int = -7
    to_cell: int = -72
    to_empty: int = -75
    cell_to_empty: int = -50
    empty_rank: int = 3
    empty_run: int = 8  # Each card that goes with it.
    empty_wanted: int = 22  # A waiting card fits on the run's end.


_IS_SAFE = 10_000


@rule
def need(home: CardSet, depths: Array, cards: CardSet, lifted: int) -> float:
    """How much these cards of a column call for digging, once `lifted` cards are off it."""
    total = 0.0
    while cards:
        card = first(cards)
        total += 1 / ((1 + cards_before(home, card)) ** 2 * (1 + 0.5 * (depths[card] - lifted)))
        cards = without_first(cards)
    return total


@rule
def lower_than(card: int) -> CardSet:
    return cards_of_ranks(only(card % 13) - 1)


@rule
def value_of_leaving(observation: Array, weights: FreeCellWeights, card: int) -> float:
    columns, depths = observation[AT.column :][:LANES], observation[AT.covered_by :][:LANES]
    if not columns[card]:
        return weights.from_cell
    home, built = read_cards(observation, AT.home), read_cards(observation, AT.built)
    beneath = column_from(columns, depths, card, depths[card] + 1)
    bared = beneath & cards_under(depths, depths[card] + 2)
    return (
        weights.empties_column * (beneath == 0)
        + weights.digs_need * need(home, depths, beneath, depths[card] + 1)
        + weights.runs_left * count(beneath & ~built)
        + weights.bares_next_home * (bared & read_cards(observation, AT.next_home) != 0)
        + weights.bares_movable * (bared & fit_on(read_cards(observation, AT.uncovered)) != 0)
        + weights.bares_wanted * (bared & read_cards(observation, AT.wanted) != 0)
    )


@rule
def value_of_arriving(observation: Array, weights: FreeCellWeights, kind: int, card: int) -> float:
    columns, depths = observation[AT.column :][:LANES], observation[AT.covered_by :][:LANES]
    home, tops = read_cards(observation, AT.home), read_cards(observation, AT.uncovered)
    celled = read_cards(observation, AT.in_cell)
    if kind == TO_FOUNDATION:
        return (
            weights.home
            + _IS_SAFE * holds(automatic(home, AUTO_SAFE), card)
            + weights.home_early
            * count(lower_than(card) & ~home & (BLACK if holds(RED, card) else RED))
            + weights.home_frees_next * (next_in_suit(only(card)) & (tops | celled) != 0)
        )
    splitting: float = weights.splits_run * observation[AT.built + card]
    if kind == TO_CELL:
        return splitting + weights.to_cell
    if kind == TO_EMPTY:
        run_end = (column_from(columns, depths, card, 0) & tops) or only(card)
        waiting = celled | tops
        return (
            splitting
            + weights.to_empty
            + weights.cell_to_empty * holds(celled, card)
            + weights.empty_rank * (card % 13)
            + weights.empty_run * int(depths[card])
            + weights.empty_wanted * (run_end & supports(waiting) != 0)
        )
    buried = column_from(columns, depths, TARGET[kind, card], 0)
    return (
        splitting
        + weights.onto_card
        + weights.buries_need * need(home, depths, buried, 0)
        + weights.buries_lower_card * (buried & lower_than(card) != 0)
    )


@rule
def best_move(observation: Array, mask: Array, weights: FreeCellWeights, blank: FreeCell) -> int:
    best = NO_MOVE
    for kind in range(TO_EMPTY + 1):
        cards = read_cards(mask, 52 * kind)
        while cards:
            card = first(cards)
            value = value_of_leaving(observation, weights, card)
            value += value_of_arriving(observation, weights, kind, card)
            best = max(best, rated(52 * kind + card, value))
            cards = without_first(cards)
    return action_of(best)


class FreeCellHeuristic(Heuristic):
    best_move = staticmethod(best_move)
    weights = FreeCellWeights()
