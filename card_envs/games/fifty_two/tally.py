"""What the table remembers: this hand's moves, the last showdown and each seat's record."""

from typing import Any

from card_envs.cards import DECK, CardSet, holds, only
from card_envs.compiled import rule
from card_envs.compiled.primitives import assign, last
from card_envs.games.fifty_two.actions import FOLD, PAT, STAY
from card_envs.games.fifty_two.state import (
    EVENT_KINDS,
    NEW_GAME,
    NEW_HAND,
    PUBLIC_MOVES,
    RING,
    SHOWDOWN,
    FiftyTwo,
    hands_of_game,
)
from card_envs.poker import hand_class, leading_rank

TOP_GRADE = 125
MOVE_KINDS = len(PUBLIC_MOVES)


@rule
def grade(strength: Any) -> Any:
    """A hand's class and leading rank as one number, from 1 (seven high) to 125 (five aces)."""
    return 13 * hand_class(strength) + leading_rank(strength) - 4


def class_of_grade(number: int) -> int:
    return (number + 4) // 13


@rule
def _scale_of_quarters(quarters: int) -> int:
    doublings = last(quarters) - 2
    return 4 * doublings + (quarters >> doublings & 3)


@rule
def scale(chips: float) -> int:
    """Four for each doubling of 1 + the amount, with the amount's sign, within an int8."""
    size = _scale_of_quarters(int(4 * min(1 + abs(chips), 2.0**31)))
    return -size if chips < 0 else size


@rule
def scale_of_count(number: int) -> int:
    """`scale` of a whole number from 0 up, with no detour through floats."""
    return _scale_of_quarters(4 * (1 + number))


@rule
def tell(game: FiftyTwo, seat: int, event: int) -> None:
    if game.observation:
        game.news[game.news_end] = EVENT_KINDS * seat + event
        game.news_end = (int(game.news_end) + 1) & (RING - 1)


@rule
def note_decision(game: FiftyTwo, seat: int) -> None:
    game.news_heard[seat] = game.news_end


@rule
def announce(game: FiftyTwo, seat: int, move: int) -> None:
    tell(game, seat, move)
    game.public_moves[game.public_count] = MOVE_KINDS * seat + move
    game.public_count += 1


@rule
def clear_hand(game: FiftyTwo) -> None:
    """No move has been made in this hand."""
    follows_a_game = game.games_played > 0 and hands_of_game(game) == 0
    tell(game, int(game.dealer), NEW_GAME if follows_a_game else NEW_HAND)
    game.coins = game.stayed = game.bets = game.public_count = 0
    game.checked[:] = game.raised_to[:] = game.bets_paid[:] = game.cards_drawn[:] = 0


@rule
def note_chips(game: FiftyTwo, seat: int) -> None:
    game.chips_scale[seat] = scale(game.chips[seat])


@rule
def note_check(game: FiftyTwo, seat: int) -> None:
    game.checked[seat] = 1


@rule
def note_raise(game: FiftyTwo, seat: int) -> None:
    game.raised_to[seat] = game.bets


@rule
def note_coin(game: FiftyTwo, seat: int, stays: bool) -> None:
    game.stayed |= only(seat) if stays else 0
    announce(game, seat, STAY if stays else FOLD)


@rule
def note_draw(game: FiftyTwo, seat: int, cards: int) -> None:
    game.cards_drawn[seat] = cards
    announce(game, seat, PAT + cards)


@rule
def note_showdown(game: FiftyTwo) -> None:
    tell(game, int(game.dealer), SHOWDOWN)
    game.last_showdown = game.hands_played + 1
    assign(game.shown_by, DECK, 0)
    game.shown_grade[:] = 0


@rule
def note_shown(game: FiftyTwo, seat: int, hand: CardSet, strength: int) -> None:
    assign(game.shown_by, hand, seat + 1)
    game.shown_grade[seat] = grade(strength)
    game.total_shown[seat] += grade(strength)
    game.total_drawn[seat] += game.cards_drawn[seat]
    game.pats[seat] += game.cards_drawn[seat] == 0
    game.showdowns[seat] += 1
    share = 1 / int(game.showdowns[seat])
    game.pat_rate[seat] = int(100 * share * game.pats[seat] + 0.5)
    game.mean_drawn[seat] = int(10 * share * game.total_drawn[seat] + 0.5)
    game.mean_shown[seat] = int(share * game.total_shown[seat] + 0.5)


@rule
def note_hand_played(game: FiftyTwo) -> None:
    game.hands_played += 1
    percent = 100 / int(game.hands_played)
    for seat in range(game.num_players):
        game.stays[seat] += holds(game.stayed, seat)
        game.stay_rate[seat] = int(percent * game.stays[seat] + 0.5)
    if game.betting:
        for seat in range(game.num_players):
            game.hands_bet[seat] += game.raised_to[seat] != 0
            game.folds_to_bets[seat] += game.bets_paid[seat] < game.bets
            game.bet_rate[seat] = int(percent * game.hands_bet[seat] + 0.5)
            game.fold_rate[seat] = int(percent * game.folds_to_bets[seat] + 0.5)
