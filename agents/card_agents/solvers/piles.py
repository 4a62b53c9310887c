"""What the readers of other programs' boards share: foundations, and face-down cards."""

from typing import Any

from card_envs.cards import NAMES, names_of, parse_pile
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.games.deals import first_position, without_automatic_moves
from card_envs.games.shared.solitaire_positions import alternates, misfits

Columns = list[list[str]]


def as_dealt(game: Game) -> dict[str, Any]:
    """Some first position, which shows the game's keys and the sizes of its piles."""
    return first_position(game, without_automatic_moves(game, game.options()), list(range(52)), 0)


def foundations(cards: list[int]) -> Columns:
    """Each is given by its top card, or card by card."""
    by_suit = [sorted(card for card in cards if card // 13 == suit) for suit in range(4)]
    return [
        list(NAMES[13 * suit : pile[0] + 1]) if len(pile) == 1 else names_of(pile)
        for suit, pile in enumerate(by_suit)
    ]


def with_face_down(game: Game, board: dict[str, Any], marked: Columns) -> dict[str, Any]:
    """A deal, or else a position. `marked` has each column's cards that are marked face down."""
    first, columns = as_dealt(game), board["columns"]
    if "face_down" not in first or "face_down" in board:
        return board
    sizes, dealt_sizes = list(map(len, columns)), list(map(len, first["columns"]))
    looks_dealt = sizes == dealt_sizes and board.keys() & first.keys() <= {"columns", "stock"}
    face_down = list(map(len, marked))
    face_up = [column[count:] for column, count in zip(columns, face_down, strict=True)]
    is_usual = face_down in (first["face_down"], sizes, [0] * len(sizes))
    if looks_dealt and (is_usual or not _has_only_runs(face_up)):
        return board
    for number, (column, cards) in enumerate(zip(columns, marked, strict=True), start=1):
        if column[: len(cards)] != cards:
            raise InputError(
                f"in column {number}, a card marked as face down lies on a face-up one"
            )
    # With no card marked, only a board that could hide none says which lie face down.
    is_told = any(face_down) or _has_only_runs(columns)
    return board | {"face_down": face_down} if is_told else board


def _has_only_runs(columns: Columns) -> bool:
    return not any(misfits(parse_pile(column), alternates) for column in columns)
