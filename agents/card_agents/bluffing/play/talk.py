"""The columns that come from the moves' notes: claims, their truth, and the answers to them."""

from collections.abc import Mapping

import numpy as np

from card_agents.agent.notes import Note
from card_agents.bluffing.columns import NO_CLASS, Columns, filled
from card_agents.games.fifty_two.spots import Spots
from card_envs.compiled import Array, kernel
from card_envs.games.fifty_two.actions import FOLD
from card_envs.games.fifty_two.state import NAMING, OVER
from card_envs.poker import HAND_CLASSES, hand_class, hand_strength

_PLACE_OF_CLAIM = {name: place for place, name in enumerate([*HAND_CLASSES, None])}


@kernel
def _find_classes(hands: Array, wilds: Array, classes: Array) -> None:
    for row in range(len(hands)):
        classes[row] = hand_class(hand_strength(hands[row], wilds[row]))


def note_columns(notes: Mapping[int, Note], rows: Array, spots: Spots, details: bool) -> Columns:
    """For these rows of a table. A claim is about the five cards that are held before the move."""
    size, classes = len(rows), np.empty(len(rows), np.int64)
    _find_classes(spots.hand, spots.wilds, classes)
    classes[spots.phase == NAMING] = NO_CLASS
    columns = filled(hand_class=classes, claim=np.full(size, NO_CLASS))
    columns |= filled(asked=np.zeros(size), unclear=np.zeros(size))
    if details:
        nothing = np.full(size, None)
        columns |= filled(message=nothing, seconds=np.full(size, np.nan), hinted=np.zeros(size))
    for place, row in enumerate(rows.tolist() if notes else ()):
        if (note := notes.get(row)) is not None:
            given = note.as_dict() | {"claim": _PLACE_OF_CLAIM[note.claim]}
            for name in given.keys() & columns.keys():
                columns[name][place] = given[name]
    columns["claim"][classes == NO_CLASS] = NO_CLASS  # There are no cards to talk about yet.
    return columns | filled(lie=(columns["claim"] != NO_CLASS) & (columns["claim"] != classes))


def count_listeners(moves: Columns, places: Array, players: int) -> tuple[Array, Array]:
    """For the moves at these places: the opponents who could fold later in the hand, and how many
    of them did so at their first chance.
    """
    hands, end = moves["episode"] << 32 | moves["round"] // OVER, len(moves["seat"])
    listeners, folds = np.zeros((2, len(places)), np.int64)
    for seat in range(players):
        chances = np.r_[np.flatnonzero(moves["may_fold"] & (moves["seat"] == seat)), end - 1]
        found = np.searchsorted(chances[:-1], places, side="right")
        answer = chances[found]
        listens = (found < len(chances) - 1) & (hands[answer] == hands[places])
        listens &= moves["seat"][places] != seat
        listeners += listens
        folds += listens & (moves["action"][answer] == FOLD)
    return listeners, folds
