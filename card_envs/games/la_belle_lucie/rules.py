"""The rules of La Belle Lucie. The fans are the shared solitaire's columns."""

from dataclasses import dataclass

from card_envs.cards import ACES, DECK, CardSet, holds, only, previous_in_suit
from card_envs.compiled import Array, Bool, Int8, Int32, record, routine, rule
from card_envs.compiled.chance import branch, shuffle_deck
from card_envs.compiled.primitives import assign, cards_under, first, increase, scratch
from card_envs.games.shared import solitaire
from card_envs.games.shared.base import Moves, observation_option
from card_envs.games.shared.solitaire import (
    AUTO_ACES,
    above,
    beneath,
    column,
    lay,
    lift,
    link,
    next_home,
    tops,
)
from card_envs.layout import CARDS, ONE, Layout, Part
from card_envs.options import Flag, OneOf, Whole, option

BOOK, CLASSIC = range(2)


@dataclass(frozen=True, kw_only=True)
class Options(solitaire.SolitaireOptions):
    cycles: int = option(
        3, Whole(1, 10**6), "how many times the fans are dealt, counting the first deal"
    )
    layout: str = option(
        "book",
        OneOf("book", "classic"),
        "if a deal leaves one card over, `book` makes two fans of two, and `classic` a fan of one",
    )
    merci: bool = option(False, Flag(), "once, in the last cycle, a covered card may be played")
    auto_foundation: str = solitaire.auto_foundation_option("aces")
    observation: str = observation_option()


class LaBelleLucie(solitaire.Solitaire):
    cycle: Int32  # From 1.
    fans: Int8  # How many this cycle was dealt.
    merci_spent: Bool
    cycles: Int32
    layout: Int8
    merci: Bool
    auto_foundation: Int8


STATE = record(LaBelleLucie)
MOST_FANS = 18
ACTIONS = Layout(
    Part("to_foundation", CARDS, "the card goes to its foundation"),
    Part("onto_fan", CARDS, "the card goes onto the next higher card of its suit"),
    Part("redeal", ONE, "shuffle the fans and lay them out again"),
)
_, ONTO_FAN, REDEAL = ACTIONS.starts()

score, winners = solitaire.score, solitaire.winners


def action_layout(options: Options) -> Layout:
    return ACTIONS


@rule
def next_fan_size(cards_left: int, layout: int) -> int:
    return 2 if layout == BOOK and cards_left == 4 else min(cards_left, 3)


@rule
def deal(game: LaBelleLucie, deck: Array, dealer: int) -> None:
    lay_out_fans(game, deck, 52)
    send_home_automatically(game)


@routine
def lay_out_fans(game: LaBelleLucie, deck: Array, size: int) -> None:
    dealt = fans = bottoms = 0
    while dealt < size:
        fans += 1
        bottoms |= only(deck[dealt])
        for depth in range(next_fan_size(size - dealt, game.layout) - 1, -1, -1):
            game.pile[deck[dealt]] = fans
            game.depth[deck[dealt]] = depth
            dealt += 1
    game.cycle += 1
    game.fans, game.bottoms, game.in_columns = fans, bottoms, DECK & ~game.home
    game.layout_hash = branch(game.home, game.cycle)


@routine
def redeal(game: LaBelleLucie) -> None:
    # The whole deck is shuffled, so that the order owes nothing to which cards are home.
    deck = scratch()
    shuffle_deck(deck, branch(game.key, game.cycle))
    size = 0
    for place in range(52):
        deck[size] = deck[place]
        size += holds(game.in_columns, deck[place])
    lay_out_fans(game, deck, size)


@rule
def merci_is_open(game: LaBelleLucie) -> bool:
    return game.merci and not game.merci_spent and game.cycle == game.cycles


@rule
def legal_moves(game: LaBelleLucie) -> Moves:
    movable = game.in_columns if merci_is_open(game) else tops(game)
    home, onto_fan = movable & next_home(game), movable & previous_in_suit(tops(game))
    may_redeal = home | onto_fan == 0 and game.in_columns != 0 and game.cycle < game.cycles
    return home, onto_fan, 1 if may_redeal else 0


@routine
def play(game: LaBelleLucie, action: int) -> None:
    if action == REDEAL:
        redeal(game)
    else:
        card = action % 52
        taken = draw_out(game, card) if game.depth[card] else lift(game, card)
        if action < ONTO_FAN:
            game.home |= taken
        else:
            lay(game, card, taken, game.pile[card + 1])
    send_home_automatically(game)


@routine
def draw_out(game: LaBelleLucie, card: int) -> CardSet:
    """The merci: take a covered card, and close the gap."""
    game.merci_spent = True
    cover, support = above(game, card), beneath(game, card)
    game.layout_hash ^= link(card, support)
    game.layout_hash ^= link(first(cover), only(card)) ^ link(first(cover), support)
    deeper = column(game, game.pile[card]) & ~cards_under(game.depth, game.depth[card])
    increase(game.depth, deeper, -1)
    assign(game.depth, only(card), 0)
    game.in_columns &= ~only(card)
    if not support:
        game.bottoms ^= only(card) | cover
    return only(card)


@rule
def send_home_automatically(game: LaBelleLucie) -> None:
    while game.auto_foundation:
        cards = tops(game) & (ACES if game.auto_foundation == AUTO_ACES else next_home(game))
        if not cards:
            return
        game.home |= lift(game, first(cards))
