"""How much `exploit` trains and plays, and how it keeps to the limit for a slow agent."""

import dataclasses
import math
from collections.abc import Sequence
from typing import NamedTuple

from card_agents.agent.base import Agent
from card_agents.agent.proxy import Proxy
from card_agents.evaluation.protocol import TUNING_DEALS
from card_agents.jobs.allowance import Allowance
from card_agents.multiagent.response import USUAL_STEPS
from card_agents.multiagent.slow_agents import announce
from card_agents.multiagent.trials import MOST_FINALISTS, Trials
from card_agents.stats.intervals import FEWEST_VALUES
from card_envs import Step
from card_envs.compiled import Array

_SCREENING_MOVES, _FINAL_MOVES, _FINAL_MOVES_BY_AIVAT = 2_000_000, 4_000_000, 500_000
_MOST_GAMES = 400_000
_GAMES_FOR_EACH_SCREENED = 4
_DEALS_TO_GUESS = 16
_TRAINING_SHARE, _LEAST_TRAINING_SHARE = 0.45, 0.1  # Of the limit for a slow agent.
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


def slow_budget(
    usual: Budget, steps: int | None, trials: Trials, shipped: Sequence[Agent], limit: int
) -> Budget:
    """The usual budget, cut down so that a slow agent's decisions fit the limit if they can."""
    players, a_deal = trials.options.players, _moves_in_a_deal(trials, shipped)
    for_each_step = (players - trials.team) / trials.team
    training = steps * for_each_step if steps else _TRAINING_SHARE * limit
    # Each challenger plays a deal for each seat at least, and an interval needs some more.
    least_screening = a_deal * players * (1 + len(shipped))
    least_final = a_deal * min(FEWEST_VALUES, max(usual.final_deals, players)) * MOST_FINALISTS
    screening = int(max(min(_SLOW_SCREENING * training, usual.screening_moves), least_screening))
    final = int(max(min(_SLOW_FINAL * training, usual.final_moves), least_final))
    if not steps:
        training = max(min(training, limit - screening - final), _LEAST_TRAINING_SHARE * limit)
        steps = min(max(int(training / for_each_step), 1), usual.steps)
    return usual._replace(steps=steps, screening_moves=screening, final_moves=final)


def _moves_in_a_deal(trials: Trials, shipped: Sequence[Agent]) -> float:
    """From every seat, by quick agents. Games of random play can be far longer than real ones."""
    by_name = {agent.name: agent for agent in shipped}
    stand_in = by_name.get("heuristic", by_name["random"])
    alike = dataclasses.replace(trials, player=stand_in)
    return float(alike.play(stand_in, math.inf, _DEALS_TO_GUESS, TUNING_DEALS).steps.sum(1).mean())


class Metered(Proxy):
    """A slow agent, which raises `AllowanceSpent` in place of a decision past the limit.

    The decisions of the screening, and those of the final, are held back until `next_stage`.
    """

    def __init__(self, agent: Agent, budget: Budget, team: int, players: int, limit: int) -> None:
        super().__init__(agent)
        self._held_back = [budget.screening_moves, int(budget.final_moves)]
        training, measuring = budget.steps * (players - team) / team, sum(self._held_back)
        expected = training + measuring
        if expected <= limit:  # The challengers make some moves, which leaves room for long games.
            expected -= measuring * team / players
        announce([agent.name], math.ceil(expected), limit)
        self._allowance = Allowance(limit - measuring)

    def next_stage(self) -> None:
        self._allowance.left += self._held_back.pop(0)

    def _before_turn(self, step: Step, rows: Array) -> Step:
        self._allowance.spend(len(rows))
        return step
