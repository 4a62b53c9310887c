"""What the solitaires share in checking a position and laying it out in a record."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from card_envs.cards import NAMES, CardSet, names_of, parse_pile
from card_envs.errors import InputError, InputTypeError
from card_envs.games.shared.alternating import ONTO_MAJOR, ONTO_MINOR, TARGET
from card_envs.games.shared.base import deck_faults

Pile = list[int]


def impossible(cause: str) -> InputError:
    return InputError(f"no game can be in this position: {cause}")


def as_set(cards: Iterable[int]) -> CardSet:
    return sum(1 << card for card in set(cards))


def card_names(cards: Iterable[int]) -> str:
    return " ".join(names_of(cards))


def read_pile(position: Mapping[str, Any], key: str) -> Pile:
    """An empty pile may be left out."""
    return _named(f"the {key}", position.get(key, []))


def read_columns(position: Mapping[str, Any], most: int) -> list[Pile]:
    if "columns" not in position:
        raise InputError("the position has no 'columns'")
    columns = _listed("columns", position["columns"])
    if len(columns) > most:
        raise impossible(f"it has {len(columns)} columns, and the game has {most}")
    return [_named(f"column {number}", pile) for number, pile in enumerate(columns, start=1)]


def read_foundations(position: Mapping[str, Any]) -> Pile:
    """All the cards at home."""
    home: Pile = []
    for given in _listed("foundations", position.get("foundations", [])):
        pile = _named("the foundations", given)
        ace = pile[0] - pile[0] % 13 if pile else 0
        if pile != list(range(ace, ace + 13))[: len(pile)]:
            raise impossible(
                f"a foundation rises in suit from its ace, and {card_names(pile)} does not"
            )
        home += pile
    return home


def require_whole_deck(*piles: Pile) -> None:
    if faults := deck_faults([card for pile in piles for card in pile]):
        raise impossible(f"it is not one whole deck: {'; '.join(faults)}")


def alternates(support: int, card: int) -> bool:
    return support in (TARGET[ONTO_MINOR, card], TARGET[ONTO_MAJOR, card])


def misfits(pile: Pile, fits: Callable[[int, int], bool]) -> list[int]:
    """The places of the cards that no move can have put on the card beneath."""
    return [place for place in range(1, len(pile)) if not fits(pile[place - 1], pile[place])]


def stray(pile: Pile, place: int, number: int) -> InputError:
    return impossible(
        f"in column {number}, {NAMES[pile[place]]} lies on {NAMES[pile[place - 1]]}, "
        "where neither the deal nor a move can have put it"
    )


def lay_columns(game: Any, columns: Sequence[Pile], home: Pile) -> None:
    for number, pile in enumerate(columns, start=1):
        lay_pile(game, number, pile[::-1])
    game.in_columns = as_set(card for pile in columns for card in pile)
    game.bottoms = as_set(pile[0] for pile in columns if pile)
    game.home = as_set(home)


def lay_pile(game: Any, number: int, top_first: Pile) -> None:
    for depth, card in enumerate(top_first):
        game.pile[card], game.depth[card] = number, depth


def _listed(key: str, piles: Any) -> Sequence[Any]:
    if not isinstance(piles, list | tuple):
        raise InputTypeError(f"the position's {key} must be a list of piles, not {piles!r:.40}")
    return piles


def _named(name: str, pile: Any) -> Pile:
    try:
        return parse_pile(pile)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
