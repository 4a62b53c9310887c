"""Solving a numbered deal, a given deal or a position."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from card_agents.games import solver_for
from card_agents.search.exact.solver import (
    DEFAULT_MEMORY,
    DEFAULT_NODES,
    Line,
    require_solitaire,
)
from card_agents.solvers.implied_options import implied_options
from card_agents.solvers.solvitaire import in_our_keys
from card_envs import Batch, DealOverError
from card_envs.engine.single import BatchOfOne
from card_envs.engine.starts import read_given
from card_envs.games import find_preset
from card_envs.games.positions import is_position, read_position, reset_options

Deal = int | Mapping[str, Any]


class Solution(NamedTuple):
    """What a solver found out about one deal or position.

    Attributes:
        verdict: `"won"`, `"lost"`, or `"unknown"` if the search reached a limit first.
        moves: The names of a winning line's moves. It is empty unless the deal is won.
        nodes: How many positions were searched.
    """

    verdict: str
    moves: list[str]
    nodes: int


def solve(
    game: str,
    deal: Deal,
    *,
    nodes: int = DEFAULT_NODES,
    memory: int = DEFAULT_MEMORY,
    seed: int = 0,
    **options: Any,
) -> Solution:
    """Find out whether a solitaire's deal or position can be won, with every card in view.

    Args:
        game: A solitaire's name or environment id.
        deal: A deal's number, a deal as a dict of piles, or what `position()` gave. The shape of
            a deal sets the options that follow from it, such as the number of FreeCell's cells.
        nodes: The most positions to search.
        memory: The most memory to use, in MiB.
        seed: Decides the redeals after a given deal, as it does in an environment's `reset`.
        **options: The game's options.

    Returns:
        A `Solution`, with the verdict and a winning line.

    Raises:
        InputError: The game is no solitaire, the deal is impossible, or an option is wrong.

    Example:
        >>> solve("freecell", 1).verdict
        'won'
    """
    require_solitaire(find_preset(game)[0])
    if isinstance(deal, Mapping):
        deal = in_our_keys(deal, find_preset(game)[0])
        options |= implied_options(game, deal, options)
    return next(solve_each(game, [deal], nodes=nodes, memory=memory, seed=seed, **options))


def solve_each(
    game: str,
    deals: Iterable[Deal],
    *,
    nodes: int = DEFAULT_NODES,
    memory: int = DEFAULT_MEMORY,
    seed: int = 0,
    report: Callable[[int], object] | None = None,
    **options: Any,
) -> Iterator[Solution]:
    """Like `solve`, for one deal after another. `report` is told the nodes of each round."""
    solver = solver_for(find_preset(game)[0], nodes, memory)
    batch = BatchOfOne(game, **options)
    for deal in deals:
        try:
            batch.begin(seed, reset_options(batch.game, batch.options, deal))
        except DealOverError:
            yield Solution("won" if _wins_itself(batch, deal) else "lost", [], 0)
        else:
            record = batch.state_of(0)
            yield _in_words(batch, record, solver.solve(record, report=report))


def _wins_itself(batch: Batch, deal: Deal) -> bool:
    game, options = batch.game, batch.options
    if is_position(game, options, deal):
        record = read_position(game, options, deal)[0]
    else:
        starts, _ = read_given(game, options, [deal], None, np.ones(1, bool))
        assert starts is not None
        record = game.blank(options)[0]
        game.rules.deal(record, starts.rows[0], 0)
    return bool(batch.game.rules.winners(record))


def _in_words(batch: Batch, record: Any, line: Line) -> Solution:
    actions = line.actions.tolist() if line.verdict == "won" else []
    # A solitaire's action has the same name in every position.
    moves = [batch.game.notation.move_name(record, action) for action in actions]
    return Solution(line.verdict, moves, line.nodes)
