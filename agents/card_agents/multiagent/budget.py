"""How much `exploit` trains and plays, and how it keeps to the limit for a slow agent."""

import math
from typing import NamedTuple

from card_agents.agent.base import Agent
from card_agents.agent.proxy import Proxy
from card_agents.jobs.allowance import Allowance
from card_agents.multiagent.response import USUAL_STEPS
from card_agents.multiagent.slow_agents import announce
from card_envs import Batch, Step
from card_envs.compiled import Array

_SCREENING_MOVES, _FINAL_MOVES, _FINAL_MOVES_BY_AIVAT = 2_000_000, 4_000_000, 500_000
_MOST_GAMES = 400_000
_GAMES_FOR_EACH_SCREENED = 4
_TRAINING_SHARE = 0.5  # Of the limit for a slow agent.
# A slow agent's moves in the screening and in the final, for each of its decisions in training.
_SLOW_SCREENING, _SLOW_FINAL = 0.3, 0.6


class Budget(NamedTuple):
    """The screening and the final each end after so many moves of all seats, or so many deals."""

    steps: int
    screening_moves: int
    screening_deals: int
    final_moves: float
    final_deals: int


def usual_budget(steps: int | None, games: int | None, players: int, aivat: bool) -> Budget:
    deals = math.ceil((games or _MOST_GAMES) / players)
    moves = math.inf if games else _FINAL_MOVES_BY_AIVAT if aivat else _FINAL_MOVES
    screened = math.ceil(deals / _GAMES_FOR_EACH_SCREENED)
    return Budget(steps or USUAL_STEPS, _SCREENING_MOVES, screened, moves, deals)


def slow_budget(usual: Budget, steps: int | None, team: int, players: int, limit: int) -> Budget:
    """The usual budget, cut down so that a slow agent's decisions fit the limit."""
    for_each_step = (players - team) / team
    steps = steps or min(math.ceil(_TRAINING_SHARE * limit / for_each_step), usual.steps)
    training = steps * for_each_step
    screening = min(math.ceil(_SLOW_SCREENING * training), usual.screening_moves)
    final = min(_SLOW_FINAL * training, usual.final_moves)
    return usual._replace(steps=steps, screening_moves=screening, final_moves=final)


class Metered(Proxy):
    """A slow agent, which raises `AllowanceSpent` in place of a decision past the limit.

    Until `end_training`, the decisions of the screening and the final are held back.
    """

    def __init__(self, agent: Agent, budget: Budget, team: int, players: int, limit: int) -> None:
        super().__init__(agent)
        self._held_back = budget.screening_moves + math.ceil(budget.final_moves)
        expected = (budget.steps / team + self._held_back / players) * (players - team)
        announce([agent.name], round(expected), limit)
        self._allowance = Allowance(limit - self._held_back)

    def end_training(self) -> None:
        self._allowance.left += self._held_back

    def _reply(
        self,
        batch: Batch,
        step: Step,
        rows: Array,
        with_probabilities: bool = False,
        member: int | None = None,
    ) -> tuple[Array, Array | None]:
        self._allowance.spend(len(rows))
        return super()._reply(batch, step, rows, with_probabilities)
