"""Klondike's rules of thumb, which the heuristic plays by and the search tries first."""

from typing import NamedTuple

from card_agents.agent.heuristic import cards_before, rated, read_cards
from card_agents.games.klondike.macro_moves import building
from card_agents.games.klondike.weights import KlondikeWeights
from card_envs.cards import (
    ACES,
    DECK,
    KINGS,
    CardSet,
    holds,
    next_in_suit,
    only,
    previous_in_suit,
    twins,
    without_first,
)
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import LANES, cards_at, cards_under, count, first
from card_envs.games.klondike.rules import DRAW, places_to_build
from card_envs.games.klondike.state import COLUMNS
from card_envs.games.klondike.view import AT
from card_envs.games.shared.alternating import (
    ONTO_MAJOR,
    ONTO_MINOR,
    TARGET,
    automatic,
    fit_on,
    supports,
)
from card_envs.games.shared.solitaire import AUTO_SAFE, next_on_foundations

# A draw, four cards that go home, and two cards for each column or four kings for an empty one.
MOST_MACRO_MOVES = 1 + 4 + 2 * (COLUMNS - 1) + 4


class _Sight(NamedTuple):
    """What the rules of thumb ask about, read from the observation once."""

    home: CardSet
    safe: CardSet
    face_up: CardSet
    tops: CardSet
    turns_up: CardSet
    at_bottom: CardSet
    talon: CardSet
    this_pass: CardSet
    next_pass: CardSet
    reached: CardSet  # In this pass or the next.
    playable: CardSet  # In the talon, reached or not.
    openers: CardSet  # The playable cards that lead straight to turning a card up.
    shifted_in: CardSet  # The playable cards that come up once an earlier card is taken.


@rule
def _value_from_talon(
    observation: Array, weights: KlondikeWeights, sight: _Sight, card: int, enabled: CardSet
) -> float:
    places = observation[AT.talon_place :][:LANES]
    earlier = sight.talon & cards_under(places, places[card])
    later = sight.talon & ~earlier & ~only(card)
    bared = earlier & cards_at(places, places[card] - 1)
    skipped = sight.this_pass & (earlier if holds(sight.this_pass, card) else DECK)
    breaks_threes = bool(places[card] % 3 == 2 and not observation[AT.last_pass])
    shifted_out = later & sight.reached & ~sight.this_pass
    return (
        weights.from_talon
        + weights.place * int(places[card])
        + weights.needs_draws * (not observation[AT.uncovered + card])
        + weights.next_pass * (not holds(sight.this_pass, card))
        + weights.skips * count(skipped & sight.playable)
        + weights.skips_for_good * count(skipped & sight.playable & ~sight.next_pass)
        + weights.misaligns * breaks_threes
        + weights.bares_unplayable * (bared & ~(sight.playable | enabled) != 0)
        + weights.bares_taker * (bared & enabled != 0)
        + weights.leads_on * count(later & sight.this_pass & enabled)
        + weights.bares_playable * (bared & sight.playable != 0)
        + weights.bares_opener * (bared & sight.openers != 0)
        + weights.shifts_playable_in * (later & sight.shifted_in != 0)
        + weights.shifts_opener_in * (later & sight.shifted_in & sight.openers != 0)
        + weights.shifts_playable_out * count(shifted_out & sight.playable)
    )


@rule
def _value_of_leaving(
    observation: Array, weights: KlondikeWeights, sight: _Sight, card: int, enabled: CardSet
) -> float:
    """`enabled` are the cards that can follow it to where it goes."""
    if holds(sight.talon, card):
        return _value_from_talon(observation, weights, sight, card, enabled)
    if holds(sight.turns_up, card):
        face_down = int(observation[AT.face_down_in_column + card])
        return weights.turns_up + weights.face_down * face_down
    if holds(sight.at_bottom, card):
        return weights.empties_column + weights.empties_for_king * (sight.turns_up & KINGS != 0)
    return weights.frees_for_home * int(observation[AT.frees_for_home + card])


@rule
def _value_of_building(weights: KlondikeWeights, sight: _Sight, card: int) -> float:
    in_one = supports(sight.turns_up)
    in_two = supports(in_one & sight.talon)
    bases, next_home = supports(only(card)) & sight.tops, next_in_suit(sight.home) & ~sight.home
    unseen = DECK & ~(sight.home | sight.face_up | sight.talon)
    return (
        weights.opens * holds(in_one, card)
        + weights.opens_in_two * holds(in_two, card)
        + weights.opens_in_three * holds(supports(in_two & sight.talon), card)
        + weights.takes_talon_card * holds(supports(sight.reached), card)
        + weights.twin_unseen * holds(twins(unseen), card)
        + weights.twin_on_face_down * holds(twins(sight.turns_up), card)
        + weights.twin_in_talon * holds(twins(sight.talon), card)
        + weights.twin_comes_later * holds(twins(sight.this_pass), card)
        + weights.followers_in_talon * count(fit_on(only(card)) & sight.talon)
        + weights.covers_next_home * (bases & ~next_home == 0 and bases != 0)
        + weights.rank * (card % 13)
    )


@rule
def _value_of_going_home(weights: KlondikeWeights, sight: _Sight, card: int) -> float:
    built = sight.face_up & ~sight.turns_up & ~sight.at_bottom
    follower = next_in_suit(only(card))
    needed = supports(sight.turns_up | sight.talon) & ~twins(sight.tops)
    return (
        weights.home
        + weights.home_safe * holds(sight.safe, card)
        + weights.home_early * count(fit_on(only(card)) & ~(sight.home | built))
        + weights.home_wanted * holds(supports(sight.turns_up | sight.reached), card)
        + weights.home_has_no_stand_in * holds(needed, card)
        + weights.home_opens * (follower & sight.turns_up != 0)
        + weights.home_frees_next * (follower & (sight.tops | sight.reached) != 0)
        + weights.home_from_talon * holds(sight.talon, card)
        + weights.home_follower_in_talon * (follower & sight.talon != 0)
        + weights.home_bares_wanted * holds(built & twins(sight.reached), card)
    )


@rule
def _build_action(home: CardSet, onto_minor: CardSet, onto_major: CardSet, card: int) -> int:
    """Of two cards that it fits on, the one that goes home later."""
    if holds(onto_minor & onto_major, card):
        minor, major = TARGET[ONTO_MINOR, card], TARGET[ONTO_MAJOR, card]
        return building(card, cards_before(home, minor) >= cards_before(home, major))
    return building(card, holds(onto_minor, card))


@rule
def list_macro_moves(observation: Array, weights: KlondikeWeights, moves: Array) -> int:
    """Write the sensible macro moves, rated, and return how many there are."""
    home, face_up = read_cards(observation, AT.home), read_cards(observation, AT.face_up)
    tops = read_cards(observation, AT.uncovered) & face_up
    turns_up = read_cards(observation, AT.turns_up)
    at_bottom = read_cards(observation, AT.at_bottom)
    stock = read_cards(observation, AT.in_stock)
    talon = stock | read_cards(observation, AT.in_waste)
    this_pass = read_cards(observation, AT.reached_this_pass)
    next_pass = read_cards(observation, AT.reached_next_pass)
    reached = this_pass | next_pass
    stock_is_unseen = count(stock) < observation[AT.stock_size]
    if stock_is_unseen:
        reached = this_pass

    next_home, safe = next_on_foundations(home), automatic(home, AUTO_SAFE)
    if tops & next_home & safe:  # Nothing is lost by it, so nothing else need be tried.
        moves[0] = rated(first(tops & next_home & safe), 0)
        return 1
    has_room = observation[AT.empty_columns] != 0
    onto_minor, onto_major = places_to_build(tops, at_bottom, has_room)
    fitting = (onto_minor | onto_major) & ~ACES
    playable = talon & (next_home | fitting)
    opening = fitting & supports(turns_up) | next_home & previous_in_suit(turns_up & tops)
    shifted_in, stranded = 0, 0 if observation[AT.last_pass] else playable & ~reached
    while stranded:
        card = first(stranded)
        shifted_in |= only(card) if observation[AT.talon_place + card] % 3 == 0 else 0
        stranded = without_first(stranded)
    sight = _Sight(
        home,
        safe,
        face_up,
        tops,
        turns_up,
        at_bottom,
        talon,
        this_pass,
        next_pass,
        reached,
        playable,
        playable & opening,
        shifted_in,
    )

    size = 0
    if stock_is_unseen:
        moves[0], size = rated(DRAW, weights.shows_stock), 1
    cards = (tops | reached) & next_home
    while cards:
        card = first(cards)
        value = _value_of_leaving(observation, weights, sight, card, next_in_suit(only(card)))
        value += weights.early_home * stock_is_unseen
        moves[size] = rated(card, value + _value_of_going_home(weights, sight, card))
        size += 1
        cards = without_first(cards)
    # A run is split only to send a card home, and a column emptied only for a king.
    king_waits = not has_room and KINGS & (turns_up | talon) != 0
    cards = turns_up | reached | read_cards(observation, AT.frees_for_home)
    cards = fitting & (cards | (at_bottom if king_waits else 0))
    while cards:
        card = first(cards)
        value = _value_of_leaving(observation, weights, sight, card, fit_on(only(card)))
        value += _value_of_building(weights, sight, card) if holds(talon, card) else 0
        moves[size] = rated(_build_action(home, onto_minor, onto_major, card), value)
        size += 1
        cards = without_first(cards)
    return size
