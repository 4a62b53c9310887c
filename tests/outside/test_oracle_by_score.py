"""In a game from another package the oracle goes by the score with which the game ends."""

import pytest

from card_agents import evaluate
from tests.solvers.playing import one_game

# A draw costs three cards, so the best line need not pass the highest score on the way.
COSTLY_DRAWS = """

@rule
def score(game, seat):
    return PEAKS - kit.count(game.in_peaks) - 3.0 * (game.next_draw - PEAKS - 1)
"""


def every_return(batch):
    here = batch.snapshot()
    if batch.finished[0]:
        yield 0.0
    for action in batch.legal_moves(0).values() if not batch.finished[0] else ():
        batch.restore(here)
        reward = batch.step([action]).rewards[0, 0]
        yield from (reward + rest for rest in every_return(batch))


@pytest.mark.slow
def test_a_score_that_can_fall_ends_as_high_as_it_can(register, tripeaks_source):
    game = register("costly_peaks", tripeaks_source + COSTLY_DRAWS)
    best = [max(every_return(one_game(game, deal, max_steps=6))) for deal in range(1, 25)]
    assert evaluate("oracle", game, 24, max_steps=6).returns[:, 0] == pytest.approx(best)
