"""Playing a saved game again by the rules."""

import math
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from card_agents.records.format import Record
from card_agents.records.moves import find_move
from card_agents.records.recorder import rounded_returns
from card_envs import Step
from card_envs.compiled import Array
from card_envs.engine.single import BatchOfOne
from card_envs.errors import InputError
from card_envs.games.deals import NotAtStartError

_MOVES_LISTED = 12


class ReplayedMove(NamedTuple):
    """A position and the move that the record makes from it."""

    state: Any
    move: str
    action: int
    probabilities: dict[str, float] | None
    legal: dict[str, int]


class Replay:
    """A record's game, which `turns` or `finish` plays. What breaks a rule raises InputError."""

    def __init__(self, record: Record, after: "Replay | None" = None) -> None:
        """`after` is one that is done with. Taking over its batch saves most of a game's time."""
        self.record = record
        self.batch: BatchOfOne
        if after and (after.record.game, after.record.options) == (record.game, record.options):
            self.batch = after.batch
        else:
            self.batch = BatchOfOne(record.game, illegal="raise", **record.options)
        try:
            self._step = self.batch.begin(record.seed, record._reset_options)
        except NotAtStartError as error:  # Version 1 took such a position's cards alone.
            warnings.warn(f"{error}. The saved game began anew with its cards", stacklevel=2)
            self._step = self.batch.begin(record.seed, {"deal": error.deal})
        self._returns = np.zeros(self.batch.num_players)

    def turns(self) -> Iterator[ReplayedMove]:
        record = self.record
        for index, typed in enumerate(record.moves):
            legal = self.batch.legal_moves(0)
            where = f"move {index + 1}, {typed!r:.40},"
            if self.batch.finished[0]:
                raise InputError(f"{where} comes after the game is over")
            if (move := find_move(typed, legal)) is None:
                listed = [*legal][:_MOVES_LISTED] + ["..."] * (len(legal) > _MOVES_LISTED)
                raise InputError(f"{where} is not legal; the legal moves are {', '.join(listed)}")
            given = record.probabilities[index] if record.probabilities else None
            probabilities = _read_probabilities(given, legal, where) if given else None
            yield ReplayedMove(self.batch.state_of(0), move, legal[move], probabilities, legal)
            self._step = self.batch.play(legal[move])
            self._returns += self._step.rewards[0]
        returns = rounded_returns(self._returns)
        if record.returns and not all(map(_agree, record.returns, returns)):
            raise InputError(f"the moves give the returns {returns}, not {record.returns!r:.200}")

    def finish(self) -> dict[str, Any]:
        """Play every move, and give the outcome."""
        for _ in self.turns():
            pass
        step = self._step
        ending = "truncated" if step.truncated.item() else "unfinished"
        return {
            "ending": "terminated" if step.terminated.item() else ending,
            "winners": np.flatnonzero(step.won).tolist(),
            "returns": rounded_returns(self._returns),
        }

    def describe_outcome(self) -> str:
        return describe_outcome(self._step, self._returns)


def describe_outcome(step: Step, returns: Array) -> str:
    """How a single game stands after its last step, in a sentence or two."""
    winners = [f"player_{seat}" for seat in np.flatnonzero(step.won)]
    if step.truncated.item():
        return "The game has reached max_steps."
    if not step.terminated.item():
        return "The game is unfinished."
    if len(returns) == 1:
        return "The game is won." if winners else "The game is lost: no move is left."
    result = f"Won by {' and '.join(winners)}." if winners else "Nobody has won."
    amounts = ", ".join(f"{amount:+,.2f}" for amount in rounded_returns(returns))
    return f"{result} Returns by seat: {amounts}."


def _agree(saved: float, played: float) -> bool:
    # Compared, not subtracted: JSON's whole numbers can be too large for a float.
    slack = 1e-6 * max(1.0, math.fabs(played))
    return played - slack <= saved <= played + slack


def _read_probabilities(
    given: dict[str, Any], legal: dict[str, int], where: str
) -> dict[str, float]:
    probabilities = {}
    for typed, probability in given.items():
        if (move := find_move(typed, legal)) is None:
            raise InputError(f"{where} has a probability for {typed!r:.40}, which is not legal")
        if not isinstance(probability, int | float) or not 0 <= probability <= 1:
            raise InputError(
                f"{where} has the probability {probability!r:.40}, not one from 0 to 1"
            )
        probabilities[move] = float(probability)
    return probabilities
