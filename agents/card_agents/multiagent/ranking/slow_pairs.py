"""Playing the pairs that have a slow agent, within a limit on its decisions.

How long a game lasts depends on who plays it. So a short trial comes first, and its games count.
"""

import sys
from collections.abc import Mapping

from card_agents.evaluation.parts import SLOW_DEALS_A_PART, split
from card_agents.evaluation.table import Table, Watcher
from card_agents.jobs.allowance import Allowance
from card_agents.multiagent.ranking.pair_job import slow_decisions
from card_agents.multiagent.ranking.tournament import Schedule, Seating, Tournament
from card_agents.multiagent.slow_agents import HOW_TO_RAISE, announce
from card_envs.compiled import Array
from card_envs.errors import InputError

_FIRST_GAMES = 16  # Of each seating: the least that a trial plays.
_TRIAL_SHARE, _MOST_TRIAL_PARTS = 0.05, 8  # If it takes less of the limit, it plays more parts.
_PLANNED_SHARE = 0.8  # Of the limit. The later games may be longer than the trial's.
_HOPELESS = 20  # Times the limit.
Costs = Mapping[Seating, float]  # The slow agents' decisions in one deal.


class _Decisions(Watcher):
    """Counts the decisions of a lone agent, and those of the others."""

    alone = others = 0

    def chose(self, table: Table, rows: Array) -> None:
        by_others = int((table.seating[rows, table.step.player[rows]] > 0).sum())
        self.alone, self.others = self.alone + len(rows) - by_others, self.others + by_others


def play_slow_pairs(
    tournament: Tournament, deals: range, may_shorten: bool, limit: int
) -> tuple[dict[Seating, Array], int]:
    """The leads of these seatings, and how many deals were planned. They may have fewer.

    With `may_shorten`, it plans only as many of the deals as fit the limit.
    """
    players, allowance = tournament.options.players, Allowance(limit)
    names = [entrant.names[0] for entrant in tournament.entrants if entrant.slow]
    who = " and ".join(names)
    guessed = _guess(tournament, deals[: _first_size(players)])
    if not may_shorten:
        _refuse_if_hopeless(names, guessed, deals, limit)

    few = _fitting(deals, players, guessed, _TRIAL_SHARE * limit)
    trial_parts = _parts(few, players)[:_MOST_TRIAL_PARTS]
    tried = sum(map(len, trial_parts))
    trial = tournament.schedule(guessed, trial_parts, allowance)
    if (guess := _still_to_ask(tournament, trial, guessed)) > limit:
        announce(names, guess, limit)  # It refuses.
    if guess:
        print(
            f"A trial asks the slow {who} for roughly {guess:,} decisions, to learn how many the "
            f"whole ranking needs. The limit is {limit:,}.",
            file=sys.stderr,
        )
    leads = tournament.play(trial, allowance)
    if not (finished := min(map(len, leads.values()))):
        raise InputError(
            f"the slow {who} reached the limit of {limit:,} decisions before each pair had played "
            f"{len(trial_parts[0])} deals: rank fewer agents, or {HOW_TO_RAISE}"
        )
    if finished < tried:
        return leads, len(deals)

    measured = {
        seating: sum(slow_decisions(tournament.folder_for(seating) / j.name) for j in jobs) / tried
        for seating, jobs in trial.items()
    }
    if may_shorten:
        deals = deals[: max(len(_fitting(deals, players, measured, _PLANNED_SHARE * limit)), tried)]
    _refuse_if_hopeless(names, measured, deals, limit)
    schedule = tournament.schedule(measured, _parts(deals, players), allowance)
    if total := limit - allowance.left + _still_to_ask(tournament, schedule, measured):
        announce(names, total, limit)
    return tournament.play(schedule, allowance), len(deals)


def _first_size(players: int) -> int:
    return max(players, _FIRST_GAMES // players)


def _parts(deals: range, players: int) -> list[range]:
    """The first part is small, so that a low limit still allows one."""
    size = _first_size(players)
    if len(deals) < size + players:
        return [deals]
    return [deals[:size], *split(deals[size:], players, SLOW_DEALS_A_PART)]


def _fitting(deals: range, players: int, costs: Costs, decisions: float) -> range:
    """The first part, and as many more as fit. Whole parts serve again under a higher limit."""
    first, later = _first_size(players), max(SLOW_DEALS_A_PART, players)
    more = max(int(decisions / (sum(costs.values()) or 1)) - first, 0)
    fitting = deals[: first + more // later * later]
    return deals if len(deals) < len(fitting) + players else fitting  # A part cannot be smaller.


def _guess(tournament: Tournament, deals: range) -> Costs:
    """The costs if the games last as long as those of random play."""
    tournament.evaluation("random", "random", [deals]).run(counts := _Decisions())
    is_slow = [entrant.slow for entrant in tournament.entrants]
    return {
        each: (counts.alone * is_slow[each.alone] + counts.others * is_slow[each.others])
        / len(deals)
        for each in tournament.seatings(slow=True)
    }


def _still_to_ask(tournament: Tournament, schedule: Schedule, costs: Costs) -> int:
    unfinished = tournament.unfinished(schedule)
    jobs = ((seating, job) for seating, own in schedule.items() for job in own)
    return round(sum(costs[seating] * job.deals for seating, job in jobs if job.name in unfinished))


def _refuse_if_hopeless(names: list[str], costs: Costs, deals: range, limit: int) -> None:
    """Refuse at once what neither a trial nor the folder's finished games would bring to fit."""
    if (decisions := round(sum(costs.values()) * len(deals))) > _HOPELESS * limit:
        announce(names, decisions, limit)
