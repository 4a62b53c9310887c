"""TriPeaks: clear three peaks onto the waste, each card one rank above or below the last.

The first 28 cards of the deck lie in these places. A card is face down until both cards that
cover it are gone. The next card starts the waste, and the other 23 are the stock.

             0           1           2
           3   4       5   6       7   8
         9  10  11  12  13  14  15  16  17
      18  19  20  21  22  23  24  25  26  27
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from card_envs import kit
from card_envs.kit import CARDS, ONE, Array, CardSet, Layout, Part, holds, only, rule

PEAKS = 28
# For each place, the left one of the two that cover it. Nothing covers the bottom row.
LEFT_COVER = [3, 5, 7, 9, 10, 12, 13, 15, 16, *range(18, 27)]
COVERS = np.array([0b11 << left for left in LEFT_COVER] + [0] * 10)


@dataclass(frozen=True, kw_only=True)
class Options(kit.SolitaireOptions):
    wrap: bool = kit.option(True, kit.Flag(), "ace and king are neighbours")


class TriPeaks(kit.State):
    deck: Annotated[Array, (np.int8, 52)]  # The card in each place.
    in_peaks: kit.Int64  # The places that still hold their card, as bits.
    next_draw: kit.Int8  # The stock is the deck from here on.
    waste_top: kit.Int8
    reward: kit.Int8  # Each option has a field of its name.
    wrap: kit.Bool


STATE = kit.record(TriPeaks)
ACTIONS = Layout(
    Part("play", CARDS, "the card goes from a peak to the waste"),
    Part("draw", ONE, "turn a card of the stock"),
)
OBSERVATION = Layout(
    Part("face_up", CARDS, "face up in a peak"),
    Part("waste_top", CARDS, "the top of the waste"),
    Part("unseen", CARDS, "face down in a peak, or in the stock"),
    Part("place", CARDS, "the place of a face-up card, from 1", high=PEAKS),
    Part("in_peaks", (PEAKS,), "the place still holds a card"),
    Part("stock_size", ONE, "cards in the stock", high=23),
)
DRAW, AT = ACTIONS.starts().draw, OBSERVATION.starts()


def action_layout(options: Options) -> Layout:
    return ACTIONS


def observation_layout(options: Options) -> Layout:
    return OBSERVATION


@rule
def deal(game: TriPeaks, deck: Array, dealer: int) -> None:
    for place in range(52):
        game.deck[place] = deck[place]
    game.in_peaks = (1 << PEAKS) - 1
    game.waste_top, game.next_draw = deck[PEAKS], PEAKS + 1


@rule
def is_face_up(game: TriPeaks, place: int) -> bool:
    return holds(game.in_peaks, place) and not game.in_peaks & COVERS[place]


@rule
def is_hidden(game: TriPeaks, place: int) -> bool:
    face_down = holds(game.in_peaks, place) and not is_face_up(game, place)
    return face_down or place >= game.next_draw


@rule
def may_follow(game: TriPeaks, card: int) -> bool:
    gap = abs(kit.rank_of(card) - kit.rank_of(game.waste_top))
    return gap == 1 or (game.wrap and gap == 12)


@rule
def legal_moves(game: TriPeaks) -> tuple[CardSet, bool]:
    playable = 0
    for place in range(PEAKS):
        if is_face_up(game, place) and may_follow(game, game.deck[place]):
            playable |= only(game.deck[place])
    may_draw = game.in_peaks != 0 and game.next_draw < 52
    return playable, may_draw


@rule
def play(game: TriPeaks, action: int) -> None:
    if action == DRAW:
        game.waste_top = game.deck[game.next_draw]
        game.next_draw += 1
        return
    game.waste_top = action
    for place in range(PEAKS):
        if game.deck[place] == action:
            game.in_peaks &= ~only(place)


@rule
def score(game: TriPeaks, seat: int) -> float:
    return kit.solitaire_score(game, PEAKS - kit.count(game.in_peaks), PEAKS)


@rule
def winners(game: TriPeaks) -> int:
    return 0 if game.in_peaks else 1


@rule
def observe(game: TriPeaks, seat: int, out: Array) -> None:
    for place in range(52):
        card = int(game.deck[place])
        out[AT.unseen + card] = is_hidden(game, place)
        if is_face_up(game, place):
            out[AT.face_up + card], out[AT.place + card] = 1, place + 1
    for place in range(PEAKS):
        out[AT.in_peaks + place] = holds(game.in_peaks, place)
    out[AT.waste_top + int(game.waste_top)] = 1
    out[AT.stock_size] = 52 - game.next_draw


@rule
def resample_hidden(game: TriPeaks, seat: int, key: int) -> None:
    unseen, cards, size = 0, kit.scratch(), 0
    for place in range(52):
        unseen |= only(game.deck[place]) if is_hidden(game, place) else 0
    for card in range(52):  # In the order of their numbers, so their true places have no effect.
        if holds(unseen, card):
            cards[size], size = card, size + 1
    kit.shuffle(cards, size, key)
    for place in range(52):
        if is_hidden(game, place):
            size -= 1
            game.deck[place] = cards[size]


# The rest is optional. It describes the cards to the method `td`, and leaves out their suits.
DESCRIPTION = Layout(
    Part("state", CARDS, "0 in the waste, 1 on top of it, 2 hidden, 3 face up", high=3),
    kit.Link("lower", (4, 52), "the cards of the rank below"),
    kit.Link("higher", (4, 52), "the cards of the rank above"),
    Part("place", CARDS, "the place of a face-up card, from 1", high=PEAKS),
    Part("places", (PEAKS,), "each place that still holds a card, from 1", high=PEAKS),
    Part("draws", ONE, "cards left to draw", 23),
)
IN = DESCRIPTION.starts()


def card_layout(options: Options) -> Layout:
    return DESCRIPTION


@rule
def describe_cards(game: TriPeaks, out: Array) -> None:
    for place in range(52):
        own = int(game.deck[place])
        if is_hidden(game, place):
            out[IN.state + own] = 2
        elif is_face_up(game, place):
            out[IN.state + own], out[IN.place + own] = 3, place + 1
        if holds(game.in_peaks, place):
            out[IN.places + place] = place + 1
    out[IN.state + int(game.waste_top)], out[IN.draws] = 1, 52 - game.next_draw
    for suit in range(4):
        for card in range(52):
            rank, row = kit.rank_of(card), 52 * suit
            if rank > 0 or game.wrap:
                out[IN.lower + row + card] = 1 + 13 * suit + (rank - 1) % 13
            if rank < 12 or game.wrap:
                out[IN.higher + row + card] = 1 + 13 * suit + (rank + 1) % 13
