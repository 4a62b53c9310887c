"""Playing lines and random moves in a batch of one game."""

import numpy as np

from card_agents.search.exact.moves import UNPRUNED
from card_agents.search.exact.solver import _Aim
from card_envs import DealOverError, make_batch

OPEN = {"passes": None, "worry_back": True, "auto_foundation": "none"}


def one_game(game, deal, seed=0, **options):
    batch = make_batch(game, autoreset=False, illegal="raise", **options)
    batch.reset([seed], [deal])
    return batch


def live_deals(game, numbers, **options):
    for number in numbers:
        try:
            yield number, one_game(game, number, **options)
        except DealOverError:
            continue


def solve_unpruned(solver, record):
    """Try every legal action in every position, as a check on the prunings."""
    return solver._round(record, UNPRUNED, solver._most_in_a_round, 0, _Aim(for_score=True))


def wins(game, deal, moves, seed=0, **options):
    """Whether the moves win within the step limit, under `no_repeat` where the game has it."""
    if game in ("klondike", "freecell"):
        options |= {"no_repeat": True}
    batch = one_game(game, deal, seed, **options)
    for move in moves:
        batch.step([batch.legal_moves(0)[move]])
    return bool(batch.current().won[0])


def lost_by_one_move(solver, batch, random, most_moves):
    """Positions that the solver calls lost, each one move off a random walk through won ones.

    A pruning that loses wins shows first in such positions.
    """
    for _ in range(most_moves):
        if batch.finished[0]:
            return
        before = batch.snapshot()
        line = solver.solve(batch.state_of(0))
        if line.verdict != "won":
            return
        batch.step([random.choice(np.flatnonzero(batch.current().action_mask[0]))])
        verdict = solver.solve(batch.state_of(0)).verdict
        if verdict == "lost":
            yield batch.state_of(0)
        if verdict != "won" or random.random() < 0.3:
            batch.restore(before)
            batch.step(line.actions[:1])
