"""How much `exploit` trains and plays, and how it keeps to the limit for a slow agent."""

import math
from typing import NamedTuple

from card_agents.agent.base import Agent
from card_agents.agent.proxy import Watched
from card_agents.multiagent.response import USUAL_STEPS
from card_agents.multiagent.slow_agents import HOW_TO_RAISE, announce
from card_envs import Step
from card_envs.compiled import Array
from card_envs.errors import InputError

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


class LimitError(InputError):
    """A slow agent has been asked for all the decisions that it may be."""


class Allowance:
    """Counts the decisions of a slow agent, which plays as `agent`.

    Attributes:
        budget: The usual budget, cut down to fit the limit.
        is_training: While it is true, the decisions of the later trials are held back.
    """

    def __init__(
        self, player: Agent, usual: Budget, steps: int | None, team: int, players: int, limit: int
    ) -> None:
        self._name, self._limit, self._asked, self.is_training = player.name, limit, 0, True
        self.agent = Watched(player, self._count)
        for_each_step = (players - team) / team
        steps = steps or min(math.ceil(_TRAINING_SHARE * limit / for_each_step), usual.steps)
        training = steps * for_each_step
        screening = min(math.ceil(_SLOW_SCREENING * training), usual.screening_moves)
        final = min(_SLOW_FINAL * training, usual.final_moves)
        self.budget = usual._replace(steps=steps, screening_moves=screening, final_moves=final)
        self._held_back = screening + final
        announce([player.name], round(training + self._held_back * (1 - team / players)), limit)

    def _count(self, step: Step, rows: Array, actions: Array) -> None:
        self._asked += len(rows)
        if self._asked + self._held_back * self.is_training >= self._limit:
            raise LimitError(
                f"stopped after {self._asked:,} decisions of the slow {self._name}, to keep to the "
                f"limit of {self._limit:,}: {HOW_TO_RAISE}"
            )
