"""Other hands under which the game so far would have looked the same to one seat.

A card stays playable until it is played, so whoever has passed on one has passed on all that were
playable before it. The seats that may hold each card are therefore nested. If the cards with the
fewest choose first, none changes how many choices a later one has, so all deals are as likely.
"""

from card_envs.cards import DECK, holds, only, without_first
from card_envs.compiled import routine
from card_envs.compiled.chance import below, branch
from card_envs.compiled.primitives import count, first, nth, scratch
from card_envs.games.fan_tan.rules import FanTan


@routine
def redeal(game: FanTan, seat: int, key: int) -> None:
    """A *place* is room for one card in a hand, and a set of places is held like a set of cards."""
    hidden, players = DECK & ~game.played & ~game.hands[seat], int(game.num_players)
    holder, barred, size = scratch(), scratch(), 0
    barred[:] = 0
    for other in range(players):
        start = size
        for _ in range(count(game.hands[other] & hidden)):
            holder[size] = other
            size += 1
        game.hands[other] &= ~hidden
        denied = 0 if game.false_pass else game.passed_on[other] & hidden
        while denied:
            barred[first(denied)] |= only(size) - only(start)
            denied = without_first(denied)

    by_choices = scratch()
    by_choices[:] = 0
    for card in range(52):
        if holds(hidden, card):
            by_choices[size - count(barred[card])] |= only(card)
    vacant = only(size) - 1
    for cards in by_choices[: size + 1]:
        while cards:
            card, cards = first(cards), without_first(cards)
            places = vacant & ~barred[card]
            place = nth(places, below(branch(key, card), count(places)))
            game.hands[holder[place]] |= only(card)
            vacant &= ~only(place)
