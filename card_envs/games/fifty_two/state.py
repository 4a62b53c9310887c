"""The record of a game of Fifty-Two. A *seat set* has one bit for each seat."""

from typing import Annotated

import numpy as np

from card_envs.compiled import Array, Float64, Int8, Int16, Int32, record, rule
from card_envs.compiled.primitives import CardTable
from card_envs.compiled.seat_rows import SeatRow
from card_envs.games.fifty_two.options import MOST_PLAYERS
from card_envs.games.shared.table import Table

NAMING, BETTING, COIN, DRAW, OVER = range(5)
PHASES = ("naming", "betting", "coin", "draw", "over")
# What the table sees of a move. Of a draw it sees only how many cards.
PUBLIC_MOVES = (
    *("fold", "stay", "check", "call", "bet", "raise"),
    *("pat", "draw 1", "draw 2", "draw 3"),
)
# With nine players: 8 checks, a bet, 4 raises after 7 calls each, 8 calls, 9 coins and 9 draws.
LONGEST_HAND = 67
# The news is the public moves and these events. A session's later games open with `NEW_GAME` in
# place of `NEW_HAND`.
SHOWDOWN, NEW_HAND, NEW_GAME, EVENT_KINDS = range(len(PUBLIC_MOVES), len(PUBLIC_MOVES) + 4)
RING = 128  # No seat misses so much news.

SeatSet = Int16
SetBySeat = Annotated[Array, (np.int64, MOST_PLAYERS)]
TotalBySeat = Annotated[Array, (np.int32, MOST_PLAYERS)]


class FiftyTwo(Table):
    # The options.
    wilds: Int16
    betting: Int8
    max_raises: Int8
    declare: Int8
    max_draw: Int8
    match_cap: Float64
    max_hands: Int32
    session_games: Int32

    # The episode, which is one game or a session of them.
    games_played: Int32  # Not counting the one under way.
    hands_played: Int32  # Likewise, in all its games.
    chips: Annotated[Array, (np.float64, MOST_PLAYERS)]  # Won less paid. With the pot they make 0.

    # The game.
    earlier_hands: Int32  # `hands_played` when it began.
    wild_ranks: Int16
    pot: Float64

    # What is public in this hand.
    phase: Int8
    in_hand: SeatSet  # Not known to have folded.
    waiting: SeatSet  # Yet to act in this round.
    stayed: SeatSet  # Whose coin has been shown, and says stay.
    drew: SeatSet
    gathered: SeatSet  # Whose discards or folded hand went into a new stock.
    bet_size: Float64
    bets: Int8  # The opening bet and the raises.
    checked: SeatRow
    raised_to: SeatRow  # `bets` after the seat's latest bet or raise.
    bets_paid: SeatRow
    cards_drawn: SeatRow
    public_count: Int8
    public_moves: Annotated[Array, (np.int8, LONGEST_HAND)]  # len(PUBLIC_MOVES) * seat + move

    # What is hidden in this hand.
    dealt: SetBySeat
    hands: SetBySeat  # A seat that folds remembers its hand, even once it is gathered.
    coins: SeatSet  # Who has chosen to stay, shown or not.
    deck: Annotated[Array, (np.int8, 52)]
    top: Int8  # The stock is deck[top:].

    # With the raw observation: the latest news, in a ring.
    news: Annotated[Array, (np.int8, RING)]  # As `tally.tell` writes it.
    news_end: Int8
    news_heard: SeatRow  # `news_end` at the seat's latest decision.

    # The last showdown.
    last_showdown: Int32  # Its hand's number in the episode, from 1. 0 before the first.
    shown_by: CardTable  # 1 + the seat that showed the card, else 0.
    shown_grade: SeatRow

    # Each seat's record in this episode: the totals, and the figures that observations hold.
    stays: TotalBySeat
    hands_bet: TotalBySeat
    folds_to_bets: TotalBySeat
    showdowns: TotalBySeat  # A lone stay is none.
    pats: TotalBySeat
    total_drawn: TotalBySeat
    total_shown: TotalBySeat
    stay_rate: SeatRow
    bet_rate: SeatRow
    fold_rate: SeatRow
    pat_rate: SeatRow
    mean_drawn: SeatRow
    mean_shown: SeatRow
    chips_scale: SeatRow


STATE = record(FiftyTwo)


@rule
def ended_in_showdown(game: FiftyTwo) -> bool:
    return game.phase == OVER and game.last_showdown == game.hands_played


@rule
def hands_of_game(game: FiftyTwo) -> int:
    """The hands that have been played in the game under way, or in the last one."""
    return int(game.hands_played) - int(game.earlier_hands)


def add_sessions(game: FiftyTwo) -> None:
    """A record that was stored without `session_games` is of one game, and knew no `NEW_GAME`."""
    if game.session_games == 0:
        game.session_games, game.games_played = 1, int(game.phase == OVER)
        game.showdowns[:] = game.stays  # In one game, a lone stay can only be the last.
        seats, events = np.divmod(game.news, EVENT_KINDS - 1)
        game.news[:] = EVENT_KINDS * seats + events
