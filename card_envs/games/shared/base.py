"""What every game's record and every given deal have in common."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from card_envs.cards import NAMES, names_of, parse_pile
from card_envs.compiled import Bool, Int8, Int32, Int64, rule
from card_envs.errors import InputError, InputTypeError
from card_envs.options import OneOf, option

# The legal moves are card sets: action `52 * kind + card` is that card in the `kind`th set.
Moves = tuple[int, ...]
MOST_KINDS = 5
# Keys of a notation's `REFUSALS`, beside verbs and destinations: a card alone, and one on another.
CARD_ALONE, ONTO_CARD = "card", "onto"


@rule
def kind_and_card(action: int) -> tuple[int, int]:
    natural = int(action) & 511  # The compiler then knows that it is not negative.
    return natural // 52, natural % 52


class State:
    """Base class of a game's record. A game adds its own fields, and a field for each option.

    A game's rules set `player`. The engine sets the other fields.

    Attributes:
        key: The game's random key. Take every shuffle after the deal from `branch(game.key, n)`.
        steps: How many steps have been played.
        max_steps: The step at which the episode is truncated, or 0 for no limit.
        num_players: The number of players.
        player: The seat that is to act. It must stay a valid seat after the game has ended.
        no_repeat: Whether moves that return to an earlier position are masked.
    """

    key: Int64  # All later shuffles come from it.
    steps: Int32
    max_steps: Int32  # 0 for no limit.
    num_players: Int8
    player: Int8  # A real seat also once the game is over.
    no_repeat: Bool


def observation_option() -> str:
    meaning = (
        "`features` sums up all that the player has seen; `raw` shows only the table and the "
        "events since the player's last decision"
    )
    return option("features", OneOf("features", "raw"), meaning)


def read_pile(deal: Mapping[str, Any], key: str, size: int) -> list[int]:
    """One pile of a given deal. A pile that must be empty may be left out."""
    if key not in deal and size:
        raise InputError(f"the deal has no {key!r}")
    return parse_pile(deal.get(key, []))


def read_piles(deal: Mapping[str, Any], key: str, number: int) -> list[list[int]]:
    if key not in deal:
        raise InputError(f"the deal has no {key!r}")
    piles = deal[key]
    if not isinstance(piles, list | tuple):
        raise InputTypeError(
            f"the deal's {key} must be a list of piles, not {type(piles).__name__}"
        )
    if len(piles) != number:
        raise InputError(f"the deal must have {number} {key}, not {len(piles)}")
    return [parse_pile(pile) for pile in piles]


def cards_in(value: Any) -> list[int]:
    """The cards of a pile or of a list of piles, and none for any other value."""
    piles = value if isinstance(value, list | tuple) else [value]
    try:
        return [card for pile in piles for card in parse_pile(pile)]
    except InputError:
        return []


def deck_faults(cards: Sequence[int]) -> list[str]:
    """How these cards differ from one whole deck."""
    copies = Counter(cards)
    faults = [f"{NAMES[card]} appears {n} times" for card, n in copies.items() if n > 1]
    if missing := [card for card in range(52) if card not in copies]:
        faults.append(f"it lacks {' '.join(names_of(missing))}")
    return faults


def stack_deck(
    deal: Mapping[str, Any], piles: Sequence[tuple[str, Sequence[int], Sequence[int]]]
) -> list[int]:
    """The deck that deals these piles, each given as its name, cards and places in the deck."""
    given = [card for _, cards, _ in piles for card in cards]
    faults = deck_faults(given)
    missing = set(range(52)) - set(given)
    # Only then, since a key that a reader has gone over is taken to be checked.
    if missing and (keys := [repr(key) for key in deal if missing & set(cards_in(deal[key]))]):
        faults.append(f"no card lies in {' or '.join(keys)} before the first move")
    if faults:
        raise InputError(f"the deal is not one whole deck: {'; '.join(faults)}")
    deck = [0] * 52
    for name, cards, places in piles:
        if len(cards) != len(places):
            raise InputError(
                f"{name} must hold {len(places)} cards, not {len(cards)}, before the first move"
            )
        for card, place in zip(cards, places, strict=True):
            deck[place] = card
    return deck
