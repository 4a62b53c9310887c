"""A search whose worlds come in sets, in which each hidden spot gets each hidden card once.

Every world is still as likely as a shuffle, but a set's mean has no luck of the next card in it.
"""

import functools
from collections.abc import Callable
from typing import Any

from card_agents.search.planner import Decision, Plan, winning_plan
from card_agents.search.search import WorldSource
from card_agents.search.value_search import ValueSearch
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import copy_record, count


@functools.cache
def _dealing_loop(view: Any) -> Callable[..., int]:
    @kernel
    def deal_worlds(root: Array, key: int, first_number: int, worlds: Array) -> int:
        size = max(count(view.hidden(root[0])), 1)
        for index in range(len(worlds)):
            number, turns = divmod(first_number + index, size)
            copy_record(worlds[index], root[0])
            view.deal_hidden(worlds[index], branch(key, number), turns)
        return 0

    return deal_worlds


class StratifiedSearch(ValueSearch):
    view: Any  # A module with `hidden` and `deal_hidden`.
    most_hidden = 0  # With no more hidden cards than this, the solver makes the plan.

    def lies_open(self, game: Any) -> bool:
        return bool(count(self.view.hidden(game)) <= self.most_hidden)

    def solved(self, decision: Decision) -> Plan | None:
        if not self.lies_open(decision.records[0]):
            return None
        return winning_plan(self.solver, decision) or None

    def worlds_at_first(self, game: Any) -> int:
        return max(count(self.view.hidden(game)), 1)

    def world_source(self, decision: Decision, key: int) -> WorldSource:
        return functools.partial(_dealing_loop(self.view), decision.records, key)
