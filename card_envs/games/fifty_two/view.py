"""What a Fifty-Two player sees. Seats count from the observer, who is 0, to the left."""

import numpy as np

from card_envs.cards import CLUBS, DECK, CardSet, cards_of_ranks, holds, only
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import (
    count,
    last,
    look_up,
    scratch_table,
    write_cards,
    write_table,
)
from card_envs.compiled.rank_rows import write_flags
from card_envs.compiled.seat_rows import SEEN_FROM, WIDTH, write_seats
from card_envs.games.fifty_two.actions import WILD_GROUP, arrange, describe
from card_envs.games.fifty_two.chips import owed
from card_envs.games.fifty_two.hidden import resample_hidden
from card_envs.games.fifty_two.options import (
    FEWEST_PLAYERS,
    MOST_DRAWN,
    MOST_PLAYERS,
    MOST_RAISES,
    Options,
)
from card_envs.games.fifty_two.state import BETTING, NAMING, OVER, FiftyTwo, hands_of_game
from card_envs.games.fifty_two.tally import TOP_GRADE, grade, scale_of_count
from card_envs.games.shared.table import starts_by_players, to_the_left
from card_envs.layout import CARDS, ONE, Layout, Part
from card_envs.poker import (
    HAND_CLASSES,
    HAND_SIZE,
    hand_class,
    hand_strength,
    leading_rank,
    next_rank,
    wilds_used,
)

__all__ = ["observation_layout", "observe", "observe_state", "resample_hidden", "state_layout"]

_SLOTS, _MOST_BETS, _TOP = (HAND_SIZE,), MOST_RAISES + 1, 127
_CLASSES = len(HAND_CLASSES)
_OWN = (
    Part(
        "hand",
        CARDS,
        "the card is in your hand. All parts down to `wild_cards` are 0 until the wild ranks "
        "are named",
    ),
    Part("hand_class", (_CLASSES,), "1 for your hand's class, from high card up to five of a kind"),
    Part("slot_rank", _SLOTS, "the rank of the card in each slot: 1 for a two, 13 for an ace", 13),
    Part(
        "slot_suit",
        _SLOTS,
        "the suit of the card in each slot: clubs, diamonds, hearts or spades, from 1",
        4,
    ),
    Part("slot_wild", _SLOTS, "the card in the slot is wild"),
    Part(
        "slot_same_rank",
        _SLOTS,
        "how many of your natural cards have the rank of the slot's card; 0 for a wild card",
        4,
    ),
    Part(
        "slot_same_suit",
        _SLOTS,
        "how many of your natural cards have the suit of the slot's card; 0 for a wild card",
        5,
    ),
    Part(
        "grade",
        ONE,
        "your hand's strength, from 1 for seven high: it rises by 13 with each class and by 1"
        " with each leading rank",
        TOP_GRADE,
    ),
    Part(
        "leading_rank",
        ONE,
        "the rank of your largest group of equal cards, or else of your top card",
        13,
    ),
    Part("next_rank", ONE, "the rank of your second pair or of your best kicker, or else 1", 13),
    Part("wild_cards", ONE, "the number of wild cards in your hand", HAND_SIZE),
)
_TABLE = (
    Part(
        "phase",
        (OVER,),
        "1 for the current phase: naming the wild ranks, betting, the coin or the draw",
    ),
    Part("wilds", (13,), "for each rank, from the ace up to the king: the rank is wild"),
    Part(
        "position",
        ONE,
        "your place in the order of play: 0 on the dealer's left, and highest for the dealer",
        MOST_PLAYERS - 1,
    ),
    Part(
        "opponents",
        ONE,
        "the number of other players who are not known to have folded",
        MOST_PLAYERS - 1,
    ),
    Part("pot", ONE, "the pot in whole antes, capped at 127", _TOP),
    Part(
        "pot_doublings",
        ONE,
        "the pot on a log scale: 1 + pot = 2^`pot_doublings` × (1 + `pot_fraction` / 128)",
        31,
    ),
    Part("pot_fraction", ONE, "the fraction in the formula of `pot_doublings`, rounded down", _TOP),
    Part("match_percent", ONE, "what a loser would pay now, in percent of the pot", 100),
    Part("bet_percent", ONE, "while betting: the size of a bet, in percent of the pot", 100),
    Part("bets_owed", ONE, "while betting: the bets that you have yet to pay", _MOST_BETS),
    Part("raises_left", ONE, "while betting: the raises that are still allowed", MOST_RAISES),
    Part("stock_size", ONE, "the number of cards in the stock", 52 - HAND_SIZE * FEWEST_PLAYERS),
    Part("hands_played", ONE, "the number of earlier hands in this episode, capped at 127", _TOP),
    Part(
        "hands_left",
        ONE,
        "the most hands that this game can still have, counting this one; capped at 127",
        _TOP,
    ),
    Part(
        "hands_left_scale",
        ONE,
        "`hands_left` without its cap, on a log scale: about 4 × log2(1 + hands)",
        _TOP,
    ),
)
# Each of these has one value for each seat: name, meaning, highest and lowest value.
_BY_SEAT = (
    ("dealer", "the player deals this hand", 1, 0),
    ("folded", "the player is known to have folded", 1, 0),
    ("stayed", "the player has shown a coin that says stay", 1, 0),
    ("checked", "the player has checked in this hand", 1, 0),
    (
        "raised_to",
        "the player's latest bet in this hand: 1 for the opening bet, 2 for the first raise",
        5,
        0,
    ),
    ("bets_paid", "how many bets the player has paid in this hand", _MOST_BETS, 0),
    ("drew", "the player has had its turn to draw", 1, 0),
    ("cards_drawn", "how many cards the player replaced", MOST_DRAWN, 0),
    (
        "chips",
        "the player's net chips on a log scale: about 4 × log2(1 + amount), negative for a loss",
        124,
        -124,
    ),
    ("shown_grade", "the `grade` that the player showed at the last showdown, or 0", TOP_GRADE, 0),
    ("stay_rate", "the percent of all hands so far in which the player stayed", 100, 0),
    ("bet_rate", "the percent of all hands so far in which the player bet or raised", 100, 0),
    ("fold_rate", "the percent of all hands so far in which the player folded to a bet", 100, 0),
    ("pat_rate", "the percent of the player's showdowns in which it drew no card", 100, 0),
    (
        "mean_drawn",
        "the mean number of cards that the player drew for its showdowns, in tenths",
        10 * MOST_DRAWN,
        0,
    ),
    ("mean_shown", "the mean `grade` that the player showed at its showdowns", TOP_GRADE, 0),
)


def _observation(players: int) -> Layout:
    by_seat = (Part(name, (players,), *rest) for name, *rest in _BY_SEAT)  # type: ignore[arg-type]
    shown = Part(
        "shown_by", CARDS, "1 + the seat that showed the card at the last showdown", players
    )
    return Layout(*_OWN, *_TABLE, *by_seat, shown)


def _state(players: int) -> Layout:
    return Layout(
        *_observation(players).parts,
        Part(
            "hands",
            (players, 52),
            "for each player: the card is in that player's hand, even a folded hand",
        ),
        Part("grades", (players,), "the `grade` of each player's hand", TOP_GRADE),
        Part(
            "coins", (players,), "the player has chosen to stay, even if the coin is still secret"
        ),
        Part("waiting", (players,), "the player has yet to act in this round"),
        Part("to_act", (players,), "the player is to act"),
        Part("stock_place", CARDS, "the card's place in the stock, from 1 for the top", 42),
    )


def observation_layout(options: Options) -> Layout:
    return _observation(options.players)


def state_layout(options: Options) -> Layout:
    """Seat 0's observation, and then all that it lacks."""
    return _state(options.players)


# The parts up to `dealer` lie in the same places at every table. From there on, a seat's value is
# at `AT.dealer + players * ROW.part + seat`.
AT = _observation(FEWEST_PLAYERS).starts()
ROW = Layout(*(Part(name, ONE, meaning) for name, meaning, _, _ in _BY_SEAT)).starts()
# An entry of `shown_by` as a seat counts, by number of players, observer and entry.
_SHOWER_SEEN_FROM = np.array(
    [
        [[0, *(1 + (np.arange(WIDTH - 1) - seat) % max(players, 1))] for seat in range(WIDTH)]
        for players in range(WIDTH)
    ],
    np.int8,
)
_STATE_AT = starts_by_players(_state, FEWEST_PLAYERS, MOST_PLAYERS)


@rule
def _observe_hand(game: FiftyTwo, seat: int, out: Array) -> None:
    hand = int(game.hands[seat])
    strength, slots = hand_strength(hand, game.wild_ranks), arrange(hand, game.wild_ranks)
    naturals = hand & ~cards_of_ranks(int(game.wild_ranks))
    write_cards(out, AT.hand, hand)
    write_flags(out, AT.hand_class, 1 << hand_class(strength))  # The slots overwrite the last 6.
    for slot in range(HAND_SIZE):
        group, rank, suit = describe(slots, slot)
        wild = group // WILD_GROUP
        out[AT.slot_rank + slot] = rank
        out[AT.slot_suit + slot] = suit
        out[AT.slot_wild + slot] = wild
        out[AT.slot_same_rank + slot] = group % WILD_GROUP
        out[AT.slot_same_suit + slot] = count(naturals & CLUBS << 13 * (suit - 1)) * (1 - wild)
    out[AT.grade] = grade(strength)
    out[AT.leading_rank] = leading_rank(strength) + 1
    out[AT.next_rank] = next_rank(strength) + 1
    out[AT.wild_cards] = wilds_used(strength)


@rule
def write_pot(game: FiftyTwo, out: Array, start: int) -> None:
    """The parts `pot`, `pot_doublings` and `pot_fraction`."""
    pot = game.pot
    fine = int(128 * (1 + pot))
    doublings = last(fine) - 7
    out[start] = min(int(pot), _TOP)
    out[start + 1] = doublings
    out[start + 2] = fine >> doublings & 127


@rule
def hands_left(game: FiftyTwo) -> int:
    return 0 if game.phase == OVER else int(game.max_hands) - hands_of_game(game)


@rule
def write_showdown(game: FiftyTwo, seat: int, out: Array, start: int, cards: CardSet) -> None:
    """Who showed each of these cards at the last showdown."""
    showers = scratch_table()
    look_up(showers, game.shown_by, _SHOWER_SEEN_FROM[int(game.num_players) & 15, seat])
    write_table(out, start, showers, cards)


@rule
def _observe_table(game: FiftyTwo, seat: int, out: Array) -> None:
    players, pot = int(game.num_players), game.pot
    write_flags(out, AT.phase, 1 << int(game.phase))  # The wilds overwrite the last 12.
    write_flags(out, AT.wilds, game.wild_ranks)
    out[AT.position] = to_the_left(game, seat, players - 1 - int(game.dealer))
    out[AT.opponents] = count(int(game.in_hand) & ~(1 << seat))

    write_pot(game, out, AT.pot)
    percent = 100 / max(pot, 1e-300)
    out[AT.match_percent] = int(percent * min(pot, game.match_cap) + 0.5)
    out[AT.bet_percent] = out[AT.bets_owed] = out[AT.raises_left] = 0
    if game.betting:  # The phase would be a branch that the processor cannot foresee.
        betting = int(game.phase == BETTING)
        out[AT.bet_percent] = int(percent * (betting * game.bet_size) + 0.5)
        out[AT.bets_owed] = betting * int(holds(game.in_hand, seat)) * owed(game, seat)
        out[AT.raises_left] = betting * (int(game.max_raises) - max(int(game.bets) - 1, 0))

    to_come = hands_left(game)
    out[AT.stock_size] = 52 - game.top
    out[AT.hands_played] = min(game.hands_played, _TOP)
    out[AT.hands_left] = min(to_come, _TOP)
    out[AT.hands_left_scale] = scale_of_count(to_come)


@rule
def seen_from(game: FiftyTwo, seat: int, seats: int) -> int:
    return (int(seats) | int(seats) << int(game.num_players)) >> seat


@rule
def _observe_seats(game: FiftyTwo, seat: int, out: Array) -> None:
    """Each write runs past its part, so they go in the order of the layout."""
    players, start = int(game.num_players) & 15, AT.dealer
    order = SEEN_FROM[players, seat]
    write_flags(out, start + players * ROW.dealer, seen_from(game, seat, only(game.dealer)))
    write_flags(out, start + players * ROW.folded, ~seen_from(game, seat, game.in_hand))
    write_flags(out, start + players * ROW.stayed, seen_from(game, seat, game.stayed))
    write_seats(out, start + players * ROW.checked, game.checked, order)
    write_seats(out, start + players * ROW.raised_to, game.raised_to, order)
    write_seats(out, start + players * ROW.bets_paid, game.bets_paid, order)
    write_flags(out, start + players * ROW.drew, seen_from(game, seat, game.drew))
    write_seats(out, start + players * ROW.cards_drawn, game.cards_drawn, order)
    write_seats(out, start + players * ROW.chips, game.chips_scale, order)
    write_seats(out, start + players * ROW.shown_grade, game.shown_grade, order)
    write_seats(out, start + players * ROW.stay_rate, game.stay_rate, order)
    write_seats(out, start + players * ROW.bet_rate, game.bet_rate, order)
    write_seats(out, start + players * ROW.fold_rate, game.fold_rate, order)
    write_seats(out, start + players * ROW.pat_rate, game.pat_rate, order)
    write_seats(out, start + players * ROW.mean_drawn, game.mean_drawn, order)
    write_seats(out, start + players * ROW.mean_shown, game.mean_shown, order)
    write_showdown(game, seat, out, start + players * len(ROW), DECK)


@routine
def observe(game: FiftyTwo, seat: int, out: Array) -> None:
    seat &= 15  # The compiler then knows that it is not negative.
    if game.phase == NAMING:
        out[: AT.phase] = 0
    else:
        _observe_hand(game, seat, out)
    _observe_table(game, seat, out)
    _observe_seats(game, seat, out)


@routine
def observe_state(game: FiftyTwo, out: Array) -> None:
    observe(game, 0, out)
    at = _STATE_AT[game.num_players]
    for seat in range(game.num_players):
        write_cards(out, at.hands + 52 * seat, game.hands[seat])
        out[at.grades + seat] = grade(hand_strength(game.hands[seat], game.wild_ranks))
        out[at.coins + seat] = holds(game.coins, seat)
        out[at.waiting + seat] = holds(game.waiting, seat)
        out[at.to_act + seat] = seat == game.player and game.phase != OVER
    write_cards(out, at.stock_place, 0)
    for place in range(game.top, 52):
        out[at.stock_place + game.deck[place]] = place - game.top + 1
