"""Playing the evaluation's deals from every seat, with each decision judged."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from card_agents.bluffing.columns import Columns, Decisions
from card_agents.bluffing.definitions import DEFINITIONS, Criteria, period_of, was_shown
from card_agents.bluffing.play.control import ControlGames
from card_agents.bluffing.play.hands import HANDS_A_PART, play_hands
from card_agents.bluffing.play.recorder import DecisionRecorder, FirstBluffs, Origins, Wanted
from card_agents.bluffing.play.reputation import LATER_HANDS, PairedSessions
from card_agents.evaluation.protocol import Evaluation
from card_envs.compiled import Array

_LOGGED_HANDS_A_PART = 2**14  # A log or a grade keeps far more of each hand than a report needs.
_DECISIONS_AT_ONCE = 2**15  # Spelling them out for the log takes several times their memory.


class NewGames:
    """The games of one report. Its agents are seeded once, and not for each part."""

    def __init__(
        self,
        evaluation: Evaluation,
        criteria: Criteria,
        wanted: Wanted,
        later_hands: int = LATER_HANDS,
    ) -> None:
        self._later_hands = later_hands
        self._evaluation, self._criteria, self._wanted = evaluation, criteria, wanted
        self._random = np.random.default_rng([evaluation.seed, evaluation.parts[0].start])
        self._agents = evaluation.lineup.agents
        evaluation.lineup.reseed([int(self._random.integers(2**32)) for _ in self._agents])
        self._tables: list[Columns] = []  # The decisions at each table of the latest part.

    def decisions(self, hands: int, progress: str | None) -> Iterator[tuple[Decisions, bool]]:
        """Some deals' decisions at a time, until there are enough hands. A flag marks the last."""
        size = _LOGGED_HANDS_A_PART if self._wanted.details or self._wanted.grades else HANDS_A_PART
        names = [agent.name for agent in self._agents]
        for is_enough in play_hands(self._evaluation, hands, self._play_part, progress, size):
            for columns, ends_part in in_order(self._tables):
                yield Decisions(columns, names), is_enough and ends_part
            self._tables.clear()

    def _play_part(self, deals: range) -> int:
        return sum(self._play(order, seat) for seat, order in self._evaluation.rotations(deals))

    def _play(self, deals: Array, seat: int) -> int:
        options, seats = self._criteria.options, np.full(len(deals), seat)
        origins = Origins(deals, (deals - 1) * options.players + seat, seats, seats)
        recorder = DecisionRecorder(self._criteria, origins, self._wanted)
        self._evaluation.table(deals, seat, shed=True).play_out(recorder)
        if recorder.first_bluffs:
            self._fill_gains(recorder.columns, recorder.first_bluffs)
            if options.session_games > 1:
                self._fill_later_gains(recorder.columns, recorder.first_bluffs)
        self._tables.append(recorder.columns)
        return recorder.hands

    def _fill_gains(self, columns: Columns, bluffs: FirstBluffs) -> None:
        definitions, which = np.nonzero(bluffs.by_definition)
        control = ControlGames(bluffs.saved.some(which), definitions, self._agents, self._criteria)
        gains = bluffs.final_chips[which] - control.final_chips(self._evaluation.aivat)
        gains -= bluffs.later_luck[which]
        for number, name in enumerate(DEFINITIONS):
            own = definitions == number
            columns[f"{name}_gain"][bluffs.rows[which[own]]] = gains[own]

    def _fill_later_gains(self, columns: Columns, bluffs: FirstBluffs) -> None:
        """For each channel's first shown and first hidden bluff in each fifth of a session."""
        which = np.flatnonzero(bluffs.by_definition[DEFINITIONS.index("threshold")])
        if not which.size:
            return
        rows = bluffs.rows[which]
        period = period_of(columns["session_game"][rows], self._criteria.options.session_games)
        session, shown = bluffs.saved.starts[which], was_shown(columns["outcome"][rows])
        kinds = [session, period, columns["phase"][rows], shown]
        which = which[np.unique(kinds, axis=1, return_index=True)[1]]
        about = self._agents, self._criteria, self._random, self._later_hands
        pairs = PairedSessions(bluffs.saved.some(which), *about)
        columns["later_gain"][bluffs.rows[which]] = pairs.later_gains()


def in_order(tables: Sequence[Columns]) -> Iterator[tuple[Columns, bool]]:
    """The decisions at these tables by game, some deals at a time. A flag marks the last."""
    deals = np.sort(np.concatenate([table["cluster"] for table in tables]))
    edges = [*np.unique(deals[::_DECISIONS_AT_ONCE]), deals[-1] + 1]
    for start, stop in itertools.pairwise(edges):
        rows = [np.flatnonzero((start <= t["cluster"]) & (t["cluster"] < stop)) for t in tables]
        order = np.argsort(_gathered(tables, rows, "game"), kind="stable")
        columns = {name: _gathered(tables, rows, name)[order] for name in tables[0]}
        yield columns, bool(stop == edges[-1])


def _gathered(tables: Sequence[Columns], rows: Sequence[Array], name: str) -> Array:
    return np.concatenate([table[name][own] for table, own in zip(tables, rows, strict=True)])
