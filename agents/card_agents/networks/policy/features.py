"""What the shared-weight network reads, taken from any game's layouts.

A card's *row* is its value in each part of the observation that has one for every card. In a game
that shows only ranks, such as Go Fish, a rank stands for a card.
"""

import math

import numpy as np

from card_envs.compiled import Array, kernel
from card_envs.errors import InputError
from card_envs.layout import Layout

CARDS, RANKS = 52, 13


def _places(layout: Layout, cards: int) -> tuple[Array, Array]:
    """Where the values for each card lie, [values, cards], and where the others do."""
    by_card = np.concatenate([np.full(math.prod(s), s[-1] == cards) for s in layout.values()])
    return np.flatnonzero(by_card).reshape(-1, cards), np.flatnonzero(~by_card)


def _relations(cards: int) -> Array:
    """[card, relation, other card]: the weight with which a card reads another's row."""
    if cards == RANKS:
        return np.eye(RANKS, dtype=np.float32)[:, None]
    suit, rank = np.divmod(np.arange(CARDS), RANKS)
    red, major = (suit == 1) | (suit == 2), suit >= 2
    higher_by = rank - rank[:, None]
    same_suit, same_colour = suit == suit[:, None], red == red[:, None]
    relations = [
        same_suit & (higher_by == 0),
        same_suit & (higher_by == 1),
        same_suit & (higher_by == -1),
        same_suit * (higher_by > 1) / 3,
        same_suit * (higher_by < -1) / 3,
        same_colour & ~same_suit & (higher_by == 0),
        ~same_colour & ~major & (higher_by == 1),
        ~same_colour & major & (higher_by == 1),
        ~same_colour & (higher_by == -1),
    ]
    return np.stack(relations, axis=1).astype(np.float32)


@kernel
def _sum_rows(observations: Array, starts: Array, cards: int, out: Array) -> None:
    """Sum over suits or, where a rank stands for a card, over ranks."""
    for game in range(len(observations)):
        for value in range(len(starts)):
            each = observations[game, starts[value] :]
            if cards == CARDS:
                for rank in range(RANKS):
                    minor = float(each[rank]) + float(each[rank + RANKS])
                    major = float(each[rank + 2 * RANKS]) + float(each[rank + 3 * RANKS])
                    out[game, value * RANKS + rank] = minor + major
            else:
                for rank in range(RANKS):
                    out[game, value] += each[rank]


@kernel
def _relate_rows(
    observations: Array, starts: Array, games: Array, cards: Array, links: Array, out: Array
) -> None:
    for index in range(len(games)):
        seen = observations[games[index]]
        for link in links[cards[index]]:
            sums = out[index, link[0]]
            for value in range(len(starts)):
                sums[value] += seen[starts[value] + link[1]]


class Features:
    def __init__(self, observation_layout: Layout, action_layout: Layout) -> None:
        self._size, self._actions = observation_layout.size, action_layout.size
        shows_suits = any(shape[-1] == CARDS for shape in observation_layout.values())
        self._cards = cards = CARDS if shows_suits else RANKS
        by_card, self._rest = _places(observation_layout, cards)
        self._starts = by_card[:, 0].copy()
        self.card_actions, self.other_actions = _places(action_layout, cards)

        relations = _relations(cards)
        links = [np.argwhere(weights) for weights in relations]
        # Cards at the ends of a suit have fewer neighbours: their spare links fill a spare row.
        most, spare = max(map(len, links)), relations.shape[1]
        self._links = np.array([[*each, *[(spare, 0)] * (most - len(each))] for each in links])

        # Counts seldom come near their bounds, so dividing by a whole bound would drown them.
        bounds = np.abs(np.array(observation_layout.bounds(), np.float32)).max(axis=0)
        scale = 1 / np.sqrt(np.maximum(bounds, 1))
        rows = scale[self._starts]
        self._related_scale = relations.max(axis=(0, 2))[:, None] * rows
        summed = np.repeat(rows / 2, RANKS) if shows_suits else rows / 4
        self._summary_scale = np.concatenate([summed, scale[self._rest]])
        self.summary_size, self.related_size = len(self._summary_scale), self._related_scale.size

    def summaries(self, observations: Array) -> Array:
        """The rows summed over suits, and the rest of each observation."""
        observations = self._checked(observations)
        out = np.zeros((len(observations), self.summary_size), np.float32)
        _sum_rows(observations, self._starts, self._cards, out)
        out[:, self.summary_size - len(self._rest) :] = observations[:, self._rest]
        out *= self._summary_scale
        return out

    def playable(self, observations: Array, masks: Array) -> tuple[Array, Array, Array]:
        """Each card that has a legal move: its game, itself, and its own and neighbours' rows."""
        observations = self._checked(observations)
        if masks.shape != (expected := (len(observations), self._actions)):
            raise InputError(f"expected masks of shape {expected}, not {masks.shape}")
        can_move = np.zeros((len(masks), self._cards), bool)
        for start in self.card_actions[:, 0]:
            can_move |= masks[:, start : start + self._cards]
        games, cards = np.divmod(np.flatnonzero(can_move), self._cards)
        relations, values = self._related_scale.shape
        out = np.zeros((len(games), relations + 1, values), np.float32)
        _relate_rows(observations, self._starts, games, cards, self._links, out)
        related = out[:, :relations] * self._related_scale
        return games, cards, related.reshape(len(games), self.related_size)

    def _checked(self, observations: Array) -> Array:
        if observations.shape[1:] != (self._size,):
            raise InputError(
                f"expected rows of {self._size} values, not shape {observations.shape}"
            )
        whole = np.ascontiguousarray(observations, np.int8)
        if observations.dtype != np.int8 and (whole != observations).any():
            raise InputError("the card policy reads observations as the game gives them, unscaled")
        return whole
