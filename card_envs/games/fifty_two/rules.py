"""The rules of Fifty-Two: five-card draw in which the losers refill the pot."""

from card_envs.cards import ALL_RANKS, only, without_first
from card_envs.chance import below, branch, shuffle_deck
from card_envs.compiled import Array, routine, rule
from card_envs.games.base import Moves
from card_envs.games.fifty_two.actions import (
    ACTIONS,
    BET,
    CALL,
    CHECK,
    DRAWS,
    FOLD,
    PAT,
    RAISE,
    STAY,
    WAIT,
    WILD,
    discarded_by,
)
from card_envs.games.fifty_two.dealing import deal_hands, replace_cards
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
    NAMING,
    OVER,
    STATE,
    FiftyTwo,
    everyone,
    next_among,
)
from card_envs.games.fifty_two.tally import (
    announce,
    note_hand_played,
    note_showdown,
    note_shown,
    scale,
)
from card_envs.games.table import ANTE, to_the_left
from card_envs.layout import Layout
from card_envs.poker import hand_strength
from card_envs.primitives import count, first, nth

__all__ = ["STATE", "WAIT", "FiftyTwo", "Options"]

LARGEST_POT = 2**24
_ROUNDING = 1e-12  # Split pots leave equal sums a few bits apart.


def action_layout(options: Options) -> Layout:
    return ACTIONS


@rule
def _receive(game: FiftyTwo, seat: int, chips: float) -> None:
    game.chips[seat] += chips
    game.chips_scale[seat] = scale(game.chips[seat])


@rule
def _pay(game: FiftyTwo, seat: int, chips: float) -> None:
    _receive(game, seat, -chips)
    game.pot += chips


@routine
def _ante(game: FiftyTwo) -> None:
    for seat in range(game.num_players):
        _pay(game, seat, ANTE)


@routine
def _share_pot(game: FiftyTwo, seats: int) -> None:
    share, game.pot = game.pot / count(seats), 0.0
    while seats:
        _receive(game, first(seats), share)
        seats = without_first(seats)


@rule
def _begin_round(game: FiftyTwo, phase: int) -> None:
    game.phase, game.waiting = phase, game.in_hand
    game.player = next_among(game.waiting, game.dealer)


@rule
def _begin_play(game: FiftyTwo) -> None:
    _begin_round(game, BETTING if game.betting == LIMIT else COIN)


@routine
def begin_hand(game: FiftyTwo) -> None:
    if game.pot == 0:
        _ante(game)
    deal_hands(game)
    game.in_hand = everyone(game)
    game.coins = game.stayed = game.bets = game.public_count = 0
    game.bet_size = min(game.pot, game.match_cap)
    game.checked[:] = game.raised_to[:] = game.bets_paid[:] = game.cards_drawn[:] = 0
    _begin_play(game)


@routine
def deal(game: FiftyTwo, deck: Array, dealer: int) -> None:
    game.dealer = dealer
    for place in range(52):
        game.deck[place] = deck[place]
    begin_hand(game)
    game.wild_ranks = max(game.wilds, 0)
    if game.wilds == RANDOM_WILDS:
        for named in range(MOST_WILDS):
            # The first hand's deck is given, which leaves its key free.
            pick = below(branch(_deck_key(game), named), 13 - named)
            game.wild_ranks |= only(nth(ALL_RANKS & ~int(game.wild_ranks), pick))
    elif game.wilds == DEALERS_WILDS:
        game.phase, game.player = NAMING, dealer


@rule
def _deck_key(game: FiftyTwo) -> int:
    return branch(game.key, 2 * int(game.hands_played))


@rule
def _restock_key(game: FiftyTwo) -> int:
    return branch(game.key, 2 * int(game.hands_played) + 1)


@routine
def _end_game(game: FiftyTwo, takers: int) -> None:
    note_hand_played(game)
    _share_pot(game, takers)
    game.phase, game.waiting = OVER, 0


@routine
def _end_hand(game: FiftyTwo) -> None:
    if game.hands_played + 1 == game.max_hands or game.pot > LARGEST_POT:
        _end_game(game, everyone(game))
        return
    note_hand_played(game)
    game.dealer = to_the_left(game, game.dealer, 1)
    shuffle_deck(game.deck, _deck_key(game))
    begin_hand(game)


@routine
def _show_down(game: FiftyTwo) -> None:
    note_showdown(game)
    best = takers = 0
    seats = int(game.in_hand)
    while seats:
        seat, seats = first(seats), without_first(seats)
        strength = hand_strength(game.hands[seat], game.wild_ranks)
        note_shown(game, seat, game.hands[seat], strength)
        takers = (takers if strength <= best else 0) | int(strength >= best) << seat
        best = max(best, strength)
    price = min(game.pot, game.match_cap)
    _share_pot(game, takers)
    losers = int(game.in_hand) & ~takers
    while losers:
        _pay(game, first(losers), price)
        losers = without_first(losers)
    _end_hand(game)


@rule
def _show_coin(game: FiftyTwo, seat: int) -> None:
    stays = int(game.coins) & only(seat)
    game.stayed |= stays
    game.in_hand &= ~only(seat) | stays
    announce(game, seat, STAY if stays else FOLD)


@routine
def _end_coin(game: FiftyTwo) -> None:
    if game.declare != SEQUENTIAL:
        unshown = int(game.in_hand)
        while unshown:
            seat = next_among(unshown, game.dealer)
            _show_coin(game, seat)
            unshown &= ~only(seat)
    if game.in_hand == 0:
        _ante(game)
        _end_hand(game)
    elif count(game.in_hand) == 1:
        _end_game(game, int(game.in_hand))
    elif game.max_draw:
        _begin_round(game, DRAW)
    else:
        _show_down(game)


@rule
def owed(game: FiftyTwo, seat: int) -> int:
    """How many bets a seat has yet to pay."""
    return int(game.bets) - int(game.bets_paid[seat])


@rule
def _answer_betting(game: FiftyTwo, seat: int, action: int) -> None:
    announce(game, seat, action)
    if action == FOLD:
        game.in_hand &= ~only(seat)
    elif action == CHECK:
        game.checked[seat] = 1
    else:
        if action != CALL:
            game.bets += 1
            game.raised_to[seat] = game.bets
            game.waiting = game.in_hand & ~only(seat)
        _pay(game, seat, owed(game, seat) * game.bet_size)
        game.bets_paid[seat] = game.bets


@routine
def play(game: FiftyTwo, action: int) -> None:
    seat, action = int(game.player), int(action)
    if game.phase == NAMING:
        game.wild_ranks |= only(action - WILD)
        if count(game.wild_ranks) == MOST_WILDS:
            _begin_play(game)
        return

    game.waiting &= ~only(seat)
    if game.phase == COIN:
        game.coins |= int(action == STAY) << seat
        if game.declare == SEQUENTIAL:
            _show_coin(game, seat)
    elif game.phase == DRAW:
        discards = discarded_by(action, game.hands[seat], game.wild_ranks)
        replace_cards(game, seat, discards, _restock_key(game))
        game.cards_drawn[seat] = count(discards)
        announce(game, seat, PAT + count(discards))
    else:
        _answer_betting(game, seat, action)

    if game.waiting:
        game.player = next_among(game.waiting, seat)
    elif game.phase == COIN:
        _end_coin(game)
    elif game.phase == DRAW:
        _show_down(game)
    elif count(game.in_hand) == 1:
        _end_game(game, int(game.in_hand))
    else:
        _begin_round(game, COIN)


@rule
def legal_moves(game: FiftyTwo) -> Moves:
    if game.phase == BETTING:
        if game.bets == 0:
            return (only(CHECK) | only(BET),)
        return (only(FOLD) | only(CALL) | int(game.bets <= game.max_raises) << RAISE,)
    if game.phase == NAMING:
        return ((ALL_RANKS & ~int(game.wild_ranks)) << WILD,)
    if game.phase == OVER:
        return (0,)
    return (only(FOLD) | only(STAY) if game.phase == COIN else int(DRAWS[game.max_draw]),)


@rule
def choosing_together(game: FiftyTwo) -> int:
    """The seats whose secret coins are still to come."""
    return int(game.waiting) if game.phase == COIN and game.declare != SEQUENTIAL else 0


@rule
def score(game: FiftyTwo, seat: int) -> float:
    return float(game.chips[seat])


@routine
def winners(game: FiftyTwo) -> int:
    """The seats with the most chips, once the game is over."""
    most = 0.0  # The chips sum to 0 by then.
    for seat in range(game.num_players):
        most = max(most, game.chips[seat])
    seats = 0
    for seat in range(game.num_players):
        seats |= int(game.chips[seat] >= most - _ROUNDING * (1 + most)) << seat
    return seats if game.phase == OVER else 0
