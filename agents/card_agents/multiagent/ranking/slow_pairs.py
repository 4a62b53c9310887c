"""Playing the pairs that have a slow agent, within a limit on its decisions.

How long a game lasts depends on who plays it. So a short trial comes first, and its games count.
"""

import sys
from collections.abc import Sequence

from card_agents.evaluation.parts import SLOW_DEALS_A_PART, split
from card_agents.evaluation.table import Table, Watcher
from card_agents.jobs.allowance import Allowance
from card_agents.multiagent.ranking.pair_job import slow_decisions
from card_agents.multiagent.ranking.tournament import Seating, Tournament
from card_agents.multiagent.slow_agents import HOW_TO_RAISE, announce
from card_envs.compiled import Array
from card_envs.errors import InputError

_TRIAL_GAMES = 16  # Of each seating, at least.
_PLANNED_SHARE = 0.8  # Of the limit. The later games may be longer than the trial's.
_GUESS_ERRS_BY = 20  # Times, at most.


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
    seatings, players = tournament.seatings(slow=True), tournament.options.players
    names = [entrant.names[0] for entrant in tournament.entrants if entrant.slow]
    size = max(players, _TRIAL_GAMES // players)
    trial = deals if len(deals) < size + players else deals[:size]
    allowance = Allowance(limit)
    first = tournament.schedule(seatings, [trial], allowance)
    unfinished = tournament.unfinished(first)
    if untried := [seating for seating, (job,) in first.items() if job.name in unfinished]:
        guess = _guess(tournament, untried, trial)
        if not may_shorten and (whole := guess * len(deals) // len(trial)) > _GUESS_ERRS_BY * limit:
            announce(names, whole, limit)  # It refuses, and no trial could change that.
        if guess > limit:
            announce(names, guess, limit)
        print(
            f"A trial asks the slow {' and '.join(names)} for roughly {guess:,} decisions, to "
            f"learn how many the whole ranking needs. The limit is {limit:,}.",
            file=sys.stderr,
        )
    if not all(map(len, tournament.play(first, allowance).values())):
        raise InputError(
            f"the slow {' and '.join(names)} reached the limit of {limit:,} decisions before each "
            f"pair had played {len(trial)} deals: rank fewer agents, or {HOW_TO_RAISE}"
        )

    for_a_deal = {
        seating: slow_decisions(tournament.folder_for(seating) / job.name) / len(trial)
        for seating, (job,) in first.items()
    }
    if may_shorten:
        fitting = int(_PLANNED_SHARE * limit / (sum(for_a_deal.values()) or 1))
        part = max(SLOW_DEALS_A_PART, players)  # Whole parts serve again under a higher limit.
        deals = deals[: len(trial) + max(fitting - len(trial), 0) // part * part]
    elif (least := sum(for_a_deal.values()) * len(deals)) > _GUESS_ERRS_BY * limit:
        announce(names, round(least), limit)  # Before it lists millions of jobs.
    rest = deals[len(trial) :]
    parts = [trial, *(split(rest, players, slow=True) if rest else [])]
    schedule = tournament.schedule(seatings, parts, allowance)
    unfinished = tournament.unfinished(schedule)
    to_ask = sum(
        for_a_deal[seating] * job.deals
        for seating, jobs in schedule.items()
        for job in jobs
        if job.name in unfinished
    )
    if total := limit - allowance.left + round(to_ask):
        announce(names, total, limit)
    return tournament.play(schedule, allowance), len(deals)


def _guess(tournament: Tournament, seatings: Sequence[Seating], deals: range) -> int:
    """The slow agents' decisions in these deals, if the games last as long as random ones."""
    tournament.evaluation("random", "random", [deals]).run(counts := _Decisions())
    is_slow = [entrant.slow for entrant in tournament.entrants]
    return sum(counts.alone * is_slow[a] + counts.others * is_slow[b] for a, b in seatings)
