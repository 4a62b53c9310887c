"""The rules of Fifty-Two: five-card draw in which the losers refill the pot.

A hand goes: ante, deal, betting (only under `limit`), the coin, the draw, the showdown.
An episode is `session_games` games, each of one hand or more.
"""

from card_envs.cards import ALL_RANKS, CardSet, holds, only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, first, scratch
from card_envs.games.contract import Limits
from card_envs.games.fifty_two.actions import (
    ACTIONS,
    BET,
    CALL,
    CHECK,
    FOLD,
    RAISE,
    STAY,
    WAIT,
    WILD,
    discarded_by,
    draws_of_at_most,
    namings_of,
)
from card_envs.games.fifty_two.chips import (
    ante_up,
    matching_price,
    owed,
    pay,
    seats_with_most_chips,
    share_pot,
)
from card_envs.games.fifty_two.dealing import (
    deal_hands,
    random_wilds,
    replace_cards,
    restock_key,
    shuffle_for_hand,
)
from card_envs.games.fifty_two.options import (
    DEALERS_WILDS,
    LIMIT,
    MOST_WILDS,
    RANDOM_WILDS,
    SEQUENTIAL,
    Options,
)
from card_envs.games.fifty_two.state import (
    BETTING,
    COIN,
    DRAW,
    LONGEST_HAND,
    NAMING,
    OVER,
    STATE,
    FiftyTwo,
    hands_of_game,
)
from card_envs.games.fifty_two.tally import (
    announce,
    clear_hand,
    note_check,
    note_coin,
    note_decision,
    note_draw,
    note_hand_played,
    note_raise,
    note_showdown,
    note_shown,
)
from card_envs.games.shared.base import Moves
from card_envs.games.shared.table import ANTE, everyone, next_among, seats_with_best, to_the_left
from card_envs.layout import Layout
from card_envs.poker import hand_strength

__all__ = [
    "STATE",
    "WAIT",
    "Options",
    "action_layout",
    "choosing_together",
    "deal",
    "legal_moves",
    "play",
    "score",
    "winners",
]

LARGEST_POT = 2**24


def action_layout(options: Options) -> Layout:
    return ACTIONS


def limits(options: Options) -> Limits:
    """No hand starts with a larger pot than the largest, and its bets are each a pot at most."""
    bets = options.players * (options.max_raises + 1) if options.betting == "limit" else 0
    stake = min(LARGEST_POT, options.match_cap or LARGEST_POT)
    paid_in_a_hand = 2 * ANTE + stake * (1 + 2 * bets)
    chips = (options.players - 1) * options.max_hands * paid_in_a_hand
    moves = MOST_WILDS + options.max_hands * LONGEST_HAND
    return Limits(options.session_games * moves, options.session_games * chips)


@routine
def deal(game: FiftyTwo, deck: Array, dealer: int) -> None:
    game.dealer = dealer
    for place in range(52):
        game.deck[place] = deck[place]
    _begin_game(game)


@routine
def _begin_game(game: FiftyTwo) -> None:
    game.earlier_hands = game.hands_played
    begin_hand(game)
    if game.wilds == DEALERS_WILDS:
        game.wild_ranks, game.phase, game.player = 0, NAMING, game.dealer
    else:
        game.wild_ranks = random_wilds(game) if game.wilds == RANDOM_WILDS else game.wilds


@routine
def begin_hand(game: FiftyTwo) -> None:
    if game.pot == 0:
        ante_up(game)
    deal_hands(game)
    game.in_hand = everyone(game)
    game.bet_size = matching_price(game)
    clear_hand(game)
    _begin_play(game)


@rule
def _begin_play(game: FiftyTwo) -> None:
    _begin_round(game, BETTING if game.betting == LIMIT else COIN)


@rule
def _begin_round(game: FiftyTwo, phase: int) -> None:
    """Everyone who is still in acts, from the dealer's left."""
    game.phase, game.waiting = phase, game.in_hand
    game.player = next_among(game.waiting, game.dealer)


@rule
def legal_moves(game: FiftyTwo) -> Moves:
    if COIN <= game.phase <= DRAW:  # Together, they take no branch.
        draws = draws_of_at_most(game.max_draw)
        moves = draws if game.phase == DRAW else only(FOLD) | only(STAY)
    elif game.phase == BETTING:
        moves = _bets_allowed(game)
    elif game.phase == NAMING:
        moves = namings_of(ALL_RANKS & ~int(game.wild_ranks))
    else:
        moves = 0
    return (moves,)


@rule
def _bets_allowed(game: FiftyTwo) -> int:
    if game.bets == 0:
        return only(CHECK) | only(BET)
    may_raise = game.bets <= game.max_raises  # The opening bet is no raise.
    return only(FOLD) | only(CALL) | (only(RAISE) if may_raise else 0)


@routine
def play(game: FiftyTwo, action: int) -> None:
    seat, action = int(game.player) & 15, int(action)
    note_decision(game, seat)
    if game.phase == NAMING:
        _name_wild(game, action - WILD)
        return

    game.waiting &= ~only(seat)
    if game.phase == COIN:
        _choose_coin(game, seat, action == STAY)
    elif game.phase == DRAW:
        _draw(game, seat, discarded_by(action, game.hands[seat], game.wild_ranks))
    else:
        _bet(game, seat, action)

    if game.waiting:
        game.player = next_among(game.waiting, seat)
    elif game.phase == COIN:
        _end_coin(game)
    elif game.phase == DRAW:
        _show_down(game)
    else:
        _end_betting(game)


@rule
def _name_wild(game: FiftyTwo, rank: int) -> None:
    game.wild_ranks |= only(rank)
    if count(game.wild_ranks) == MOST_WILDS:
        _begin_play(game)


@rule
def _bet(game: FiftyTwo, seat: int, action: int) -> None:
    announce(game, seat, action)
    if action == FOLD:
        game.in_hand &= ~only(seat)
    elif action == CHECK:
        note_check(game, seat)
    else:
        if action != CALL:  # A bet or a raise, which all the others must answer.
            game.bets += 1
            game.waiting = game.in_hand & ~only(seat)
            note_raise(game, seat)
        pay(game, seat, owed(game, seat) * game.bet_size)
        game.bets_paid[seat] = game.bets


@rule
def _end_betting(game: FiftyTwo) -> None:
    if count(game.in_hand) == 1:
        _end_game(game, int(game.in_hand))
    else:
        _begin_round(game, COIN)


@rule
def _choose_coin(game: FiftyTwo, seat: int, stays: bool) -> None:
    game.coins |= only(seat) if stays else 0
    if game.declare == SEQUENTIAL:
        _show_coin(game, seat)


@rule
def _show_coin(game: FiftyTwo, seat: int) -> None:
    stays = holds(game.coins, seat)
    game.in_hand &= ~(0 if stays else only(seat))
    note_coin(game, seat, stays)


@routine
def _end_coin(game: FiftyTwo) -> None:
    unshown = 0 if game.declare == SEQUENTIAL else int(game.in_hand)
    while unshown:
        seat = next_among(unshown, game.dealer)
        _show_coin(game, seat)
        unshown &= ~only(seat)

    if game.in_hand == 0:  # Nobody stays: the pot rides, and grows.
        ante_up(game)
        _end_hand(game)
    elif count(game.in_hand) == 1:  # One stays, takes the pot, and ends the game.
        _end_game(game, int(game.in_hand))
    elif game.max_draw:
        _begin_round(game, DRAW)
    else:
        _show_down(game)


@rule
def _draw(game: FiftyTwo, seat: int, discards: CardSet) -> None:
    replace_cards(game, seat, discards, restock_key(game))
    note_draw(game, seat, count(discards))


@routine
def _show_down(game: FiftyTwo) -> None:
    """The best hand takes the pot, and each loser matches it."""
    strengths, seats = scratch(), int(game.in_hand)
    note_showdown(game)
    while seats:
        seat, seats = first(seats), without_first(seats)
        strengths[seat] = hand_strength(game.hands[seat], game.wild_ranks)
        note_shown(game, seat, game.hands[seat], strengths[seat])

    takers = seats_with_best(strengths, int(game.in_hand))
    losers, price = int(game.in_hand) & ~takers, matching_price(game)
    share_pot(game, takers)
    while losers:
        pay(game, first(losers), price)
        losers = without_first(losers)
    _end_hand(game)


@routine
def _end_hand(game: FiftyTwo) -> None:
    if hands_of_game(game) + 1 == game.max_hands or game.pot > LARGEST_POT:
        _end_game(game, everyone(game))
        return
    note_hand_played(game)
    _pass_the_deal(game)
    begin_hand(game)


@routine
def _end_game(game: FiftyTwo, takers: int) -> None:
    note_hand_played(game)
    share_pot(game, takers)
    game.games_played += 1
    if game.games_played == game.session_games:
        game.phase, game.waiting = OVER, 0
    else:
        _pass_the_deal(game)
        _begin_game(game)


@rule
def _pass_the_deal(game: FiftyTwo) -> None:
    game.dealer = to_the_left(game, game.dealer, 1)
    shuffle_for_hand(game)


@rule
def choosing_together(game: FiftyTwo) -> int:
    """The seats whose secret coins are still to come."""
    return int(game.waiting) if game.phase == COIN and game.declare != SEQUENTIAL else 0


@rule
def score(game: FiftyTwo, seat: int) -> float:
    return float(game.chips[seat])


@rule
def winners(game: FiftyTwo) -> int:
    return seats_with_most_chips(game) if game.phase == OVER else 0
