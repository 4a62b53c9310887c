"""The deals that a game lists in `all_deals`, and a check of that list against real shuffles."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from card_envs.compiled import Array
from card_envs.engine.batch import Batch
from card_envs.games.contract_checks import ContractError

_FEWEST_SHUFFLES, _SHUFFLES_FOR_A_DEAL = 2**18, 32
_UNLIKELY = 7  # Standard errors.


class Deals(NamedTuple):
    """Each first position of a game once: a deck and a dealer that give it, and its probability."""

    decks: Array
    dealers: Array
    chances: Array
    positions: list[bytes]


def padded_rows(size: int, batch: Batch) -> Iterator[tuple[Array, Array]]:
    """The rows from 0 to `size` in parts, and each part repeated until it fills the batch."""
    for start in range(0, size, batch.num_envs):
        rows = np.arange(start, min(start + batch.num_envs, size))
        yield rows, np.resize(rows, batch.num_envs)


def distinct_deals(batch: Batch, decks: Array) -> Deals:
    """Deal each deck with each dealer. As in play, a deal that is over at once does not count."""
    sources: dict[bytes, tuple[int, int]] = {}
    counts: Counter[bytes] = Counter()
    for dealer in range(batch.num_players):
        for rows, padded in padded_rows(len(decks), batch):
            batch.deal_decks(decks[padded], dealer)
            for row, position, is_over in zip(
                rows, _positions(batch), batch.finished, strict=False
            ):
                if not is_over:
                    sources.setdefault(position, (row, dealer))
                    counts[position] += 1
    if not sources:
        raise ContractError("all_deals gives no deal that has a first move")
    rows, dealers = np.array(list(sources.values())).T
    return Deals(decks[rows], dealers, np.array([*counts.values()]) / counts.total(), [*counts])


def check_deals(batch: Batch, deals: Deals) -> None:
    """Raise a `ContractError` unless shuffled decks give just these deals, and as often."""
    counts: Counter[bytes] = Counter()
    shuffles = max(_FEWEST_SHUFFLES, _SHUFFLES_FOR_A_DEAL * len(deals.positions))
    for seed in range(0, shuffles, batch.num_envs):
        batch.reset(seed)
        counts.update(_positions(batch))
        if len(counts) > len(deals.positions):
            break
    if counts.keys() - deals.positions:
        raise ContractError(
            "all_deals leaves out a deal that a shuffle gives, or deal keeps a card in the "
            "record that all_deals does not list"
        )
    seen = np.array([counts[position] for position in deals.positions])
    # The square root of a count has a standard error of 1/2, also where the count is small.
    squared_errors = 4 * (np.sqrt(seen) - np.sqrt(deals.chances * seen.sum())) ** 2
    most_in_all = 1.1 * len(seen) + _UNLIKELY * np.sqrt(2 * len(seen)) + _UNLIKELY**2
    if squared_errors.max() > _UNLIKELY**2 or squared_errors.sum() > most_in_all:
        raise ContractError("the deals of all_deals are not equally likely after a shuffle")


def _positions(batch: Batch) -> list[bytes]:
    records = batch.snapshot().records
    records["key"] = 0
    positions: list[bytes] = records.view(f"V{records.itemsize}").tolist()
    return positions
