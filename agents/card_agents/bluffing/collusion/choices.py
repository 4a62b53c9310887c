"""The players' choices before the draw, beside the hands that were hidden from them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from card_agents.bluffing.columns import Columns
from card_agents.bluffing.play.ledger import concatenated, rows_of, starts_of
from card_envs.cards import RANKS
from card_envs.compiled import Array
from card_envs.games.fifty_two.actions import BET, CHECK, FOLD, RAISE, STAY
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import BETTING, COIN

NEEDED = [
    *(
        "deal",
        "cluster",
        "game",
        "hand",
        "seat",
        "position",
        "agent",
        "phase",
        "pot",
        "bets",
        "equity",
    ),
    *("action", "cards", "wilds", "hand_chips", "place"),
]
# What a move answers with yes or no. Only a player who does not fold to a bet is asked to raise.
QUESTIONS = ("bets", "calls or raises", "raises", "stays")
WILD_KIND = len(RANKS)
_ALL_SUITS = sum(1 << suit * len(RANKS) for suit in range(4))
_LONGEST_HAND = 128  # In moves. Nine players with four raises make fewer than half as many.
# A random number for each move at each step. Their sum tells one history from all others.
_MOVE_CODES = np.random.default_rng(0).integers(2**40, size=(_LONGEST_HAND, RAISE + 1))


class Play(NamedTuple):
    """The hands and choices of whole games. A player is known by its place, in whatever seat.

    Attributes:
        hands: A row for each hand. `shuffle` is the set of all dealt cards, and `deal` is the unit
            of the lab's intervals. `equity` and `chips` have a column for each place. `kinds` is
            [hands, places, 14]: the number of natural cards of each rank, and then of wild cards.
        choices: A row for each answer to a question. `hand` is a row of `hands`, and `history` is
            a code for its public moves so far. `has_past` says that the episode had earlier hands.
            `has_moved` and `still_in` have a column for each place, and go by the public moves.
    """

    hands: Columns
    choices: Columns


def read_choices(decisions: Columns, options: Options) -> Play:
    """From the decisions of every seat, in the order of play."""
    is_before_draw = np.isin(decisions["phase"], [BETTING, COIN])
    moves = {name: decisions[name][is_before_draw] for name in NEEDED}
    opens_hand = np.diff(moves["game"], prepend=-1) != 0
    opens_hand |= np.diff(moves["hand"], prepend=-1) != 0
    is_first_game = (moves["game"] - 1) % options.session_games == 0
    moves["has_past"] = ~is_first_game | (moves["hand"] > 1)
    firsts, moves["hand"] = np.flatnonzero(opens_hand), np.cumsum(opens_hand) - 1
    return Play(_hands(moves, firsts, options), _choices(moves, firsts, options))


def joined(parts: Sequence[Play]) -> Play:
    """The parts are emptied."""
    starts = starts_of(np.array([len(part.hands["deal"]) for part in parts]))
    for part, start in zip(parts, starts, strict=True):
        part.choices["hand"] += start
    hands, choices = zip(*parts, strict=True)
    return Play(concatenated(hands), concatenated(choices))


def _hands(moves: Columns, firsts: Array, options: Options) -> Columns:
    def by_place(name: str) -> Array:
        """Every player makes a move before the draw, so each cell is filled."""
        values = np.zeros((len(firsts), options.players), moves[name].dtype)
        values[moves["hand"], moves["place"]] = moves[name]
        return values

    cards = by_place("cards")
    return {
        "deal": moves["cluster"][firsts],
        "shuffle": cards.sum(axis=1),
        "equity": by_place("equity"),
        "chips": by_place("hand_chips"),
        "kinds": _count_kinds(cards, by_place("wilds")),
    }


def _count_kinds(cards: Array, wilds: Array) -> Array:
    ranks = np.arange(len(RANKS))
    counts = np.bitwise_count(cards[..., None] & _ALL_SUITS << ranks)
    is_wild = (wilds[..., None] >> ranks & 1).astype(bool)
    wild_cards = (counts * is_wild).sum(axis=-1, keepdims=True, dtype=counts.dtype)
    return np.concatenate([counts * ~is_wild, wild_cards], axis=-1)


def _choices(moves: Columns, firsts: Array, options: Options) -> Columns:
    action, first_of_hand = moves["action"], firsts[moves["hand"]]

    def earlier_in_hand(values: Array) -> Array:
        sums = np.cumsum(values, axis=0) - values
        return np.asarray(sums - sums[first_of_hand])

    is_betting = moves["phase"] == BETTING
    is_public = is_betting | (options.declare == "sequential")
    codes = _MOVE_CODES[np.arange(len(action)) - first_of_hand, action] * is_public
    seen_to_move = is_public[:, None] & (moves["place"][:, None] == np.arange(options.players))
    situations = {name: moves[name] for name in ("hand", "place", "position", "pot", "has_past")}
    situations |= {
        "history": earlier_in_hand(codes),
        "has_moved": earlier_in_hand(seen_to_move) > 0,
        "still_in": earlier_in_hand(seen_to_move & (action == FOLD)[:, None]) == 0,
    }

    faces_bet = is_betting & (moves["bets"] > 0)
    may_raise = faces_bet & (action != FOLD) & (moves["bets"] <= options.max_raises)
    asked = np.array([np.isin(action, [CHECK, BET]), faces_bet, may_raise, ~is_betting])
    answers = np.array([action == BET, action != FOLD, action == RAISE, action == STAY])
    questions, rows = np.nonzero(asked)
    answered = {"question": questions.astype(np.int8), "yes": answers[questions, rows]}
    return rows_of(situations, rows) | answered
