"""All that a seat has seen of one game, told again from its deal and its moves."""

from collections.abc import Sequence

from card_envs.compiled import Array
from card_envs.compiled.records import taken
from card_envs.engine import inputs, loops
from card_envs.engine.batch import Batch, Step


def retell(batch: Batch, start: Array, played: Sequence[int], seat: int) -> list[str]:
    """`start` holds the record at the deal, and `played` the legal actions since."""
    seat = int(inputs.read_seats(seat, 1, batch.num_players)[0])
    notation = batch.game.notation
    before = batch.game.read_back(start)
    seen = notation.seen_at_deal(before[0], seat)
    for action in played:
        after = before.copy()
        loops.loops_for(batch.game).replay(after, action)
        seen += notation.seen_in_move(before[0], action, after[0], seat)
        before = after
    return seen


class Transcript:
    """The moves of the one game of a batch, which has just been dealt."""

    def __init__(self, batch: Batch) -> None:
        self._batch, self._start = batch, taken(batch.records)
        self._played: list[int] = []

    def add(self, step: Step) -> None:
        """Note the move of the batch's last step. A solitaire's masked action is none."""
        if not (step.illegal.item() and self._batch.game.solitaire):
            self._played.append(self._batch._actions.item())

    def seen_by(self, seat: int) -> list[str]:
        return retell(self._batch, self._start, self._played, seat)
