"""How an evaluation's deals are split into parts, and laid out in batches."""

from collections.abc import Iterable

import numpy as np

from card_agents.agent.base import Agent
from card_envs.compiled import Array

DEALS_A_PART, SLOW_DEALS_A_PART = 2048, 8
TEXT_DEALS_A_PART = 64  # A language model is slow too, but is quicker with many prompts at once.


def slow_part_size(agents: Iterable[Agent]) -> int | None:
    """The deals in a part, if one of these agents is slow."""
    sizes = [TEXT_DEALS_A_PART if a.reads_text else SLOW_DEALS_A_PART for a in agents if a.slow]
    return min(sizes, default=None)


def split(deals: range, players: int, size: int) -> list[range]:
    """Each part has a deal for each seat at least, if there are so many: `orders` needs that."""
    size = max(size, players)
    starts = range(deals.start, max(deals.stop - players, deals.start) + 1, size)
    return [range(*ends) for ends in zip(starts, [*starts[1:], deals.stop], strict=True)]


def orders(deals: range, players: int, seed: int) -> list[Array]:
    """For each seat, the deals in the order of its batch. No deal has the same row twice.

    What an agent is dealt in one seat is its opponent's hidden hand in the next, so nothing that
    it keeps by row, or for a neighbouring row, may belong to the same deal.
    """
    numbers = np.array(deals)
    if players == 1:
        return [numbers]
    random = np.random.default_rng([seed, deals.start])
    ring, places = random.permutation(numbers), random.permutation(len(deals))
    return [np.roll(ring, seat)[places] for seat in range(players)]
