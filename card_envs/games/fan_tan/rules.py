"""The rules of Fan Tan."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from card_envs import options
from card_envs.cards import SEVENS, CardSet, next_in_suit, only, previous_in_suit
from card_envs.compiled import Array, Bool, Float64, Int16, Int32, Int64, record, routine, rule
from card_envs.compiled.primitives import count, first
from card_envs.games.contract import Limits
from card_envs.games.shared.base import Moves, observation_option
from card_envs.games.shared.table import ANTE, MOST_CHIPS, Table, players_option, to_the_left
from card_envs.layout import CARDS, ONE, Layout, Part
from card_envs.options import Flag, Number, Whole, option

FEWEST_PLAYERS, MOST_PLAYERS = 3, 8
PASS_COST, FALSE_PASS_FINE = 1, 3
SEVEN = 6
# Each suit's row has a low end, which also stands for its seven, and a high end.
ENDS = 8


@dataclass(frozen=True, kw_only=True)
class Options(options.Options):
    num_players: int = players_option(4, FEWEST_PLAYERS, MOST_PLAYERS)
    false_pass: bool = option(
        False, Flag(), "a player may pass at any time, and pays 3 more chips if found out"
    )
    max_turns: int = option(
        1000,
        Whole(1, 10**9),
        "with `false_pass`: the game ends after this many turns, and the pot is shared equally",
    )
    card_penalty: float = option(
        0,
        Number(0, MOST_CHIPS, keeps_whole=True),
        "what each loser pays the winner for every card still in hand",
    )
    observation: str = observation_option()


class FanTan(Table):
    hands: Annotated[Array, (np.int64, MOST_PLAYERS)]
    passed_on: Annotated[Array, (np.int64, MOST_PLAYERS)]  # All that was playable at its passes.
    played: CardSet
    pot: Int64
    card_penalty: Float64
    paid: Annotated[Array, (np.int32, MOST_PLAYERS)]
    turns: Int32
    max_turns: Int32
    # With `false_pass`: each seat's passes, not yet found out, since the card at each end became
    # playable. It counts true passes too, so it is public and owes nothing to the hands.
    passes: Annotated[Array, (np.int32, (MOST_PLAYERS, ENDS))]
    last_moves: Annotated[Array, (np.int8, MOST_PLAYERS)]  # Each seat's latest action, plus 1.
    plays: Annotated[Array, (np.int16, 52)]  # The cards in the order played: see `note_move`.
    false_pass: Bool
    won_by: Int16  # Seat bits.
    over: Bool


STATE = record(FanTan)
ACTIONS = Layout(
    Part("play", CARDS, "the card goes to its suit's row"),
    Part("pass", ONE, "pay 1 chip to the pot"),
)
PASS = ACTIONS.slices["pass"].start


def action_layout(options: Options) -> Layout:
    return ACTIONS


def limits(options: Options) -> Limits:
    """Without `false_pass` a card is played in every round."""
    turns = options.max_turns if options.false_pass else 52 * options.num_players
    antes = 2 * ANTE * options.num_players
    return Limits(turns, antes + turns * (PASS_COST + FALSE_PASS_FINE) + 52 * options.card_penalty)


@routine
def deal(game: FanTan, deck: Array, dealer: int) -> None:
    game.dealer = seat = dealer
    game.player = to_the_left(game, dealer, 1)
    for place in range(52):
        seat = to_the_left(game, seat, 1)
        game.hands[seat] |= only(deck[place])
    for seat in range(game.num_players):
        is_short = count(game.hands[seat]) < count(game.hands[game.player])
        pay(game, seat, 2 * ANTE if is_short else ANTE)


@rule
def pay(game: FanTan, seat: int, chips: int) -> None:
    game.paid[seat] += chips
    game.pot += chips


@rule
def playable_after(played: CardSet) -> CardSet:
    return (SEVENS | next_in_suit(played) | previous_in_suit(played)) & ~played


@rule
def end_of(card: int) -> int:
    return 2 * (card // 13) + (card % 13 > SEVEN)


@rule
def legal_moves(game: FanTan) -> Moves:
    cards = 0 if game.over else game.hands[game.player] & playable_after(game.played)
    may_pass = not game.over and (game.false_pass or cards == 0)
    return cards, 1 if may_pass else 0


@rule
def note_move(game: FanTan, seat: int, action: int) -> None:
    """An entry of `plays` is 64 × seat + card + 1. A pass is overwritten by the next card."""
    game.last_moves[seat] = action + 1
    game.plays[count(game.played)] = 64 * seat + action + 1


@rule
def note_pass(game: FanTan, seat: int) -> None:
    cards = playable_after(game.played)
    while cards:
        game.passes[seat, end_of(first(cards))] += 1
        cards &= cards - 1


@rule
def find_out(game: FanTan, seat: int, card: int) -> None:
    """Fine the seat for each pass at which it could have played this card."""
    found = int(game.passes[seat, end_of(card)])
    pay(game, seat, FALSE_PASS_FINE * found)
    for end in range(ENDS):  # Those were its latest passes, so no other card finds them again.
        game.passes[seat, end] = max(int(game.passes[seat, end]) - found, 0)
    for each in range(game.num_players):
        game.passes[each, end_of(card)] = 0


@rule
def play(game: FanTan, action: int) -> None:
    seat, passing = int(game.player), action == PASS
    card = 0 if passing else only(action)
    note_move(game, seat, action)
    game.hands[seat] &= ~card
    game.played |= card
    game.passed_on[seat] |= playable_after(game.played) if passing else 0
    pay(game, seat, PASS_COST if passing else 0)
    game.turns += 1
    if game.false_pass:
        if passing:
            note_pass(game, seat)
        else:
            find_out(game, seat, action)
        game.over = game.turns == game.max_turns
    if game.hands[seat] == 0:
        game.won_by = only(seat)
        game.over = True
    game.player = to_the_left(game, seat, 1)


@rule
def score(game: FanTan, seat: int) -> float:
    chips = float(-int(game.paid[seat]))
    if not game.over:
        return chips
    if not game.won_by:
        return chips + int(game.pot) / int(game.num_players)
    if game.hands[seat]:
        return chips - game.card_penalty * count(game.hands[seat])
    return chips + int(game.pot) + game.card_penalty * (52 - count(game.played))


@rule
def winners(game: FanTan) -> int:
    return int(game.won_by)
