"""Numbered deals with a given verdict, for a curriculum."""

from typing import Any

from card_agents.solvers.deals import solve_each
from card_envs.errors import InputError
from card_envs.options import OneOf, Whole

FIRST_DEAL = 2 * 10**9  # Above the numbers of evaluation, tuning and the suite.
_COUNT = Whole(1, 10**6)
_TRIES_FOR_EACH, _FEWEST_TRIES = 100, 2000


def find_deals(
    game: str, count: int, verdict: str = "won", *, nodes: int = 200_000, **options: Any
) -> list[int]:
    """Find numbered deals that can be won, or that cannot, for use in a curriculum.

    The solver tries the deals from number 2,000,000,000 up, which no evaluation uses.

    Args:
        game: A solitaire's name or environment id.
        count: How many deals to find.
        verdict: `"won"`, `"lost"` or `"unknown"`.
        nodes: The most positions to search in one deal. A deal that needs more is `"unknown"`.
        **options: The game's options.

    Returns:
        The deals' numbers, the easiest first. A deal's difficulty is the number of positions
        that the solver searched to decide it.

    Raises:
        InputError: The game is no solitaire, or fewer than one deal in 100 has this verdict.
    """
    count = _COUNT.check("count", count)
    verdict = OneOf("won", "lost", "unknown").check("verdict", verdict)
    numbers = range(FIRST_DEAL, FIRST_DEAL + max(_TRIES_FOR_EACH * count, _FEWEST_TRIES))
    difficulties: dict[int, int] = {}
    for tried, solution in enumerate(solve_each(game, numbers, nodes=nodes, **options), start=1):
        # With no node searched, the deal is over before its first move.
        if solution.verdict == verdict and solution.nodes:
            difficulties[numbers[tried - 1]] = solution.nodes
        if len(difficulties) == count:
            return sorted(difficulties, key=difficulties.__getitem__)
        if tried >= max(_TRIES_FOR_EACH * len(difficulties), _FEWEST_TRIES):
            break
    raise InputError(
        f"only {len(difficulties):,} of {tried:,} deals are {verdict} within {nodes:,} nodes, "
        f"which is too rare to find {count:,}"
    )
