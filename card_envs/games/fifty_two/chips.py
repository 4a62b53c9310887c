"""How the chips move in Fifty-Two."""

from card_envs.cards import only, without_first
from card_envs.compiled import routine, rule
from card_envs.compiled.primitives import count, first
from card_envs.games.fifty_two.state import FiftyTwo
from card_envs.games.fifty_two.tally import note_chips
from card_envs.games.shared.table import ANTE

_ROUNDING = 1e-12  # Split pots leave equal sums a few bits apart.


@rule
def _receive(game: FiftyTwo, seat: int, chips: float) -> None:
    game.chips[seat] += chips
    note_chips(game, seat)


@rule
def pay(game: FiftyTwo, seat: int, chips: float) -> None:
    _receive(game, seat, -chips)
    game.pot += chips


@routine
def ante_up(game: FiftyTwo) -> None:
    for seat in range(game.num_players):
        pay(game, seat, ANTE)


@routine
def share_pot(game: FiftyTwo, seats: int) -> None:
    share, game.pot = game.pot / count(seats), 0.0
    while seats:
        _receive(game, first(seats), share)
        seats = without_first(seats)


@rule
def matching_price(game: FiftyTwo) -> float:
    """What it costs to match the pot."""
    return min(game.pot, game.match_cap)


@rule
def owed(game: FiftyTwo, seat: int) -> int:
    """How many bets a seat has yet to pay."""
    return int(game.bets) - int(game.bets_paid[seat])


@routine
def seats_with_most_chips(game: FiftyTwo) -> int:
    """At the episode's end, when the chips sum to 0."""
    most = 0.0
    for seat in range(game.num_players):
        most = max(most, game.chips[seat])
    seats = 0
    for seat in range(game.num_players):
        seats |= only(seat) if game.chips[seat] >= most - _ROUNDING * (1 + most) else 0
    return seats
