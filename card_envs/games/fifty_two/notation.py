"""Fifty-Two's deals, positions and moves as plain data."""

from collections.abc import Mapping
from typing import Any

from card_envs.cards import RANKS, holds, members, names_of
from card_envs.compiled.primitives import cards_at
from card_envs.games.fifty_two.actions import PAT, WAIT, WILD, discarded_by
from card_envs.games.fifty_two.dealing import thrown_away
from card_envs.games.fifty_two.options import Options, rank_names
from card_envs.games.fifty_two.rules import choosing_together
from card_envs.games.fifty_two.state import (
    COIN,
    NAMING,
    OVER,
    PHASES,
    PUBLIC_MOVES,
    FiftyTwo,
    hands_of_game,
)
from card_envs.games.fifty_two.view import hands_left
from card_envs.games.shared.base import read_piles
from card_envs.games.shared.table import seen_in_hand, spell, stack_hands, to_the_left
from card_envs.poker import HAND_SIZE

_WHEN_BETTING = "that is done only in a round of betting, and by a player who owes"
REFUSALS = {
    "STAY": "this is not the coin",
    "FOLD": "you can fold at the coin, or when you owe a bet",
    "PAT": "this is not the draw",
    "DISCARD": "in the draw, you can discard up to max_draw different cards",
    **dict.fromkeys(("CHECK", "BET"), f"{_WHEN_BETTING} nothing"),
    "CALL": f"{_WHEN_BETTING} a bet",
    "RAISE": f"{_WHEN_BETTING} a bet, up to max_raises times",
    "WILD": "the first dealer names three different ranks, before the first hand",
}


def read_deal(options: Options, deal: Mapping[str, Any]) -> tuple[list[int], int]:
    hands = read_piles(deal, "hands", options.players)
    return stack_hands(deal, hands, HAND_SIZE * options.players)


def set_by_options(deal: Mapping[str, Any], first: Mapping[str, Any]) -> set[str]:
    lengths = {"hands_left", "games_left"}
    if first["phase"] == PHASES[NAMING]:  # The wilds are then moves.
        return lengths
    if deal.get("phase") == PHASES[NAMING]:
        return lengths | {"wilds", "phase", "player"}
    return lengths | {"wilds", "phase"}


def hand_number(game: FiftyTwo) -> int:
    """The number in its game, from 1, of the hand under way, or of the last one."""
    return hands_of_game(game) + int(game.phase != OVER)


def _place_in_session(game: FiftyTwo) -> dict[str, int]:
    if game.session_games == 1:
        return {}
    return {
        "game_number": int(game.games_played) + int(game.phase != OVER),
        "games_left": int(game.session_games - game.games_played),
    }


def public_moves(game: FiftyTwo) -> list[tuple[int, str]]:
    """This hand's moves as the table saw them, each with its seat."""
    codes = game.public_moves[: game.public_count].tolist()
    return [(code // len(PUBLIC_MOVES), PUBLIC_MOVES[code % len(PUBLIC_MOVES)]) for code in codes]


def _shown(game: FiftyTwo, seat: int) -> int:
    return cards_at(game.shown_by, seat + 1)


def _coin(game: FiftyTwo, seat: int) -> str | None:
    """The seat's choice at the coin, shown or not, once it has made one."""
    if holds(game.coins, seat):
        return "stay"
    folded_to_a_bet = game.bets_paid[seat] < game.bets
    has_chosen = game.phase >= COIN and not (game.phase == COIN and holds(game.waiting, seat))
    won_by_betting = game.phase == OVER and holds(game.in_hand, seat)
    return "fold" if has_chosen and not folded_to_a_bet and not won_by_betting else None


def position(game: FiftyTwo) -> dict[str, Any]:
    seats = range(game.num_players)
    folded = [not holds(game.in_hand, seat) for seat in seats]
    lying = [0 if holds(game.gathered, seat) else thrown_away(game, seat) for seat in seats]
    return {
        "hands": [names_of(members(lying[s] if folded[s] else game.hands[s])) for s in seats],
        "discards": [[] if folded[s] else names_of(members(lying[s])) for s in seats],
        "stock": names_of(game.deck[game.top :]),
        "dealer": int(game.dealer),
        "player": int(game.player),
        "phase": PHASES[game.phase],
        **_place_in_session(game),
        "hand_number": hand_number(game),
        "hands_left": hands_left(game),
        "wilds": rank_names(game.wild_ranks),
        "pot": float(game.pot),
        "chips": game.chips[: game.num_players].tolist(),
        "folded": folded,
        "coins": [_coin(game, seat) for seat in seats],
        "moves": [list(move) for move in public_moves(game)],
        "shown": [names_of(members(_shown(game, seat))) for seat in seats],
    }


def move_name(game: FiftyTwo, action: int) -> str:
    if action <= PAT:
        return PUBLIC_MOVES[action]
    if action < WILD:
        return f"discard {spell(discarded_by(action, game.hands[game.player], game.wild_ranks))}"
    return "wait" if action == WAIT else f"wild {RANKS[action - WILD]}"


def _own_hand(game: FiftyTwo, seat: int) -> str:
    return f"hand: {spell(game.hands[seat])}"


def _wilds(game: FiftyTwo) -> str:
    return f"wilds: {' '.join(rank_names(game.wild_ranks)) or 'none'}"


def _dealer(game: FiftyTwo) -> str:
    return f"dealer: player_{game.dealer}"


def seen_at_deal(game: FiftyTwo, seat: int) -> list[str]:
    *seating, hand = seen_in_hand(game, seat, game.hands[seat])
    return seating if game.phase == NAMING else [*seating, _wilds(game), hand]


def _seen_at_next_game(game: FiftyTwo, seat: int) -> list[str]:
    opening = [f"game {game.games_played + 1} of {game.session_games}", _dealer(game)]
    return opening if game.phase == NAMING else [*opening, _wilds(game), _own_hand(game, seat)]


def _coins_shown(before: FiftyTwo, action: int) -> list[str]:
    """All the secret coins, of which this action is the last."""
    order = (to_the_left(before, before.dealer, n + 1) for n in range(before.num_players))
    coins = {seat: _coin(before, seat) for seat in order if holds(before.in_hand, seat)}
    coins[int(before.player)] = PUBLIC_MOVES[action]
    return [f"player_{seat} shows {coin}" for seat, coin in coins.items()]


def seen_in_move(before: FiftyTwo, action: int, after: FiftyTwo, seat: int) -> list[str]:
    mover, move = int(before.player), move_name(before, action)
    showdown = after.last_showdown != before.last_showdown
    seen = [f"player_{mover}: {move}"]
    if choosers := choosing_together(before):
        seen = seen if seat == mover else []
        seen += _coins_shown(before, action) if choosers == 1 << mover else []
    elif PAT < action < WILD and seat == mover:
        hand = _shown(after, seat) if showdown else after.hands[seat]
        seen.append(f"drew: {spell(hand & ~before.hands[seat])}")
    elif PAT < action < WILD:
        seen = [f"player_{mover}: draw {len(move.split()) - 1}"]

    if showdown:
        shown = {other: _shown(after, other) for other in range(after.num_players)}
        seen += [f"player_{other} shows {spell(hand)}" for other, hand in shown.items() if hand]
    if before.phase == NAMING and after.phase != NAMING:
        seen.append(_own_hand(after, seat))
    elif after.earlier_hands != before.earlier_hands:
        seen += _seen_at_next_game(after, seat)
    elif hand_number(after) != hand_number(before):
        seen += [_dealer(after), _own_hand(after, seat)]
    return seen
