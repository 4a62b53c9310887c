"""Fifty-Two's table as it lies, and the news from the seat's own last decision on."""

from card_envs.cards import DECK, only
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import write_cards
from card_envs.compiled.rank_rows import write_flags
from card_envs.compiled.seat_rows import SEEN_FROM, write_seats
from card_envs.games.fifty_two.actions import WILD_GROUP, arrange, describe
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import (
    EVENT_KINDS,
    NAMING,
    NEW_GAME,
    NEW_HAND,
    PUBLIC_MOVES,
    RING,
    SHOWDOWN,
    FiftyTwo,
)
from card_envs.games.fifty_two.view import (
    hands_left,
    seen_from,
    write_pot,
    write_showdown,
)
from card_envs.games.fifty_two.view import observation_layout as features_layout
from card_envs.games.shared.table import places_to
from card_envs.layout import CARDS, Layout, Part
from card_envs.poker import HAND_SIZE

EVENT = f"1 + the seat, then its move, numbered from 1: {', '.join(PUBLIC_MOVES)}"
_BY_SEAT = ("dealer", "folded", "stayed", "bets_paid", "chips")
_ROWS = len(_BY_SEAT)


@rule
def _most_news(players: int) -> int:
    """The longest hand, its showdown, the next deal, and the others' first moves after that."""
    return (8 * players - 5) + 2 + (players - 1)


def observation_layout(options: Options) -> Layout:
    features, players = features_layout(options), options.players
    meaning = f"each event from your last decision on: {EVENT}, showdown, new hand"
    last_event = NEW_HAND
    if options.session_games > 1:
        meaning, last_event = f"{meaning}, new game", NEW_GAME
    return Layout(
        Part(
            "hand",
            CARDS,
            "the card is in your hand. This part and the slots are 0 until the wild ranks are "
            "named",
        ),
        *features.pick("slot_rank", "slot_suit", "slot_wild", "phase", "wilds"),
        *features.pick("pot", "pot_doublings", "pot_fraction", "stock_size", "hands_left"),
        *features.pick(*_BY_SEAT),
        Part("news", (_most_news(players), 2), meaning, last_event + 1),
        Part(
            "shown_by",
            CARDS,
            "1 + the seat that showed the card, if `news` holds a showdown",
            players,
        ),
    )


AT = observation_layout(Options()).starts()  # Up to `dealer`, the same at every table.


@rule
def _observe_hand(game: FiftyTwo, seat: int, out: Array) -> None:
    slots = arrange(game.hands[seat], game.wild_ranks)
    write_cards(out, AT.hand, game.hands[seat])
    for slot in range(HAND_SIZE):
        group, rank, suit = describe(slots, slot)
        out[AT.slot_rank + slot] = rank
        out[AT.slot_suit + slot] = suit
        out[AT.slot_wild + slot] = group // WILD_GROUP


@rule
def _observe_news(game: FiftyTwo, seat: int, out: Array) -> None:
    shown_at, has_showdown = 2 * _most_news(int(game.num_players) & 15), False
    for start in range(0, shown_at, 52):
        write_cards(out, start, 0)
    heard = int(game.news_heard[seat])
    for place in range((int(game.news_end) - heard) & (RING - 1)):
        code = int(game.news[(heard + place) & (RING - 1)]) & 127
        out[2 * place] = places_to(game, seat, code // EVENT_KINDS) + 1
        out[2 * place + 1] = code % EVENT_KINDS + 1
        has_showdown |= code % EVENT_KINDS == SHOWDOWN
    write_showdown(game, seat, out, shown_at, DECK if has_showdown else 0)


@routine
def observe(game: FiftyTwo, seat: int, out: Array) -> None:
    """Each write runs past its part, so they go in the order of the layout."""
    seat, players = seat & 15, int(game.num_players) & 15
    if game.phase == NAMING:
        out[: AT.phase] = 0
    else:
        _observe_hand(game, seat, out)
    write_flags(out, AT.phase, 1 << int(game.phase))
    write_flags(out, AT.wilds, game.wild_ranks)
    write_pot(game, out, AT.pot)
    out[AT.stock_size] = 52 - game.top
    out[AT.hands_left] = min(hands_left(game), 127)

    order = SEEN_FROM[players, seat]
    write_flags(out, AT.dealer, seen_from(game, seat, only(game.dealer)))
    write_flags(out, AT.dealer + players, ~seen_from(game, seat, game.in_hand))
    write_flags(out, AT.dealer + 2 * players, seen_from(game, seat, game.stayed))
    write_seats(out, AT.dealer + 3 * players, game.bets_paid, order)
    write_seats(out, AT.dealer + 4 * players, game.chips_scale, order)
    _observe_news(game, seat, out[AT.dealer + _ROWS * players :])
