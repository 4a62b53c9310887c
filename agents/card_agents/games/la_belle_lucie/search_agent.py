"""La Belle Lucie by the solver in the last cycle, and by the worth of the redeal before it.

The most cards home are not always best: one card more may make for one fan more.
"""

import dataclasses
from typing import Any

import numpy as np

from card_agents.games.la_belle_lucie import card_graph, tactics
from card_agents.networks.value.model import Model, model_for
from card_agents.search.exact.depth_first import depth_first
from card_agents.search.planner import Decision, Plan
from card_agents.search.value_search import ValueSearch

# To keep a card from home, the beam must be free to put off what the network does at once.
_EVERY_ACTION = dataclasses.replace(card_graph.GRAPH, macro_moves=None)


class LaBelleLucieSearch(ValueSearch):
    default_nodes = 5_000_000
    method = depth_first(tactics)
    widest, lines = 32, 2  # A wider beam finds no better redeals.

    @property
    def model(self) -> Model:
        return model_for(self.game, self.options, _EVERY_ACTION)

    def lies_open(self, game: Any) -> bool:
        return bool(game.cycle == game.cycles)

    def plan(self, decision: Decision) -> Plan:
        game = self.value_function.as_in_training(decision.records)[0]
        is_last, this_cycle = self.lies_open(game), game.copy()
        if not is_last:
            this_cycle.cycles, this_cycle.merci = game.cycle, False
        solution = self.solver.solve(this_cycle)
        most_home: Plan = solution.actions.tolist()
        if is_last or solution.verdict == "won":
            return most_home
        redeals = [line for line in self.best_lines(decision)[0] if line.shows]
        if not most_home or not redeals:
            return redeals[0].plan if redeals else most_home
        trial = self.trials(decision, [most_home]).sample(self.looking_ahead(1), np.arange(1), 1)
        return redeals[0].plan if redeals[0].value > trial.values.item() else most_home
