"""Playing the evaluation's deals from every seat, with each decision judged."""

from collections.abc import Iterator

import numpy as np

from card_agents.agent.base import Agent, ask
from card_agents.bluffing.control import control_chips
from card_agents.bluffing.deals import HANDS_A_PART, in_parts, loaded
from card_agents.bluffing.decisions import Columns, Decisions, Origins, in_order, placed
from card_agents.bluffing.episodes import Episodes, new_batch
from card_agents.bluffing.ledger import was_shown
from card_agents.bluffing.moments import Moments
from card_agents.bluffing.recorder import DecisionRecorder, Lens, Recording
from card_agents.bluffing.reputation import later_gains, stage_of
from card_agents.evaluation.parts import orders
from card_agents.evaluation.protocol import TABLE_SEEDS, Evaluation
from card_envs.compiled import Array
from card_envs.engine.snapshot import joined

_LOGGED_HANDS_A_PART = 2**14  # A log keeps far more of each hand than a report needs.


class Lineup:
    """The studied agent, who is the first of `agents`, and its opponents."""

    def __init__(self, evaluation: Evaluation, lens: Lens) -> None:
        self._evaluation, self._lens = evaluation, lens
        # Equal opponents are one agent, which then acts on larger batches.
        keys = [each if isinstance(each, str) else id(each) for each in evaluation.opponents]
        distinct = dict(zip(keys, evaluation.opponents, strict=True))
        self._from_agent = np.array([0] + [1 + [*distinct].index(key) for key in keys])
        self._random = np.random.default_rng([evaluation.seed, evaluation.parts[0].start])
        self.agents: list[Agent] = [
            loaded(each, lens.options, int(self._random.integers(2**32)))
            for each in (evaluation.agent, *distinct.values())
        ]

    def play(self, hands: int, progress: str | None = None) -> Iterator[tuple[Decisions, bool]]:
        """Some deals' decisions at a time, until there are enough hands. A flag marks the last."""
        batches: list[Columns] = []

        def play_part(deals: range) -> int:
            played = 0
            for seat, order in enumerate(
                orders(deals, len(self._from_agent), self._evaluation.seed)
            ):
                columns, batch_hands = self._play_batch(order, seat)
                batches.append(columns)
                played += batch_hands
            return played

        size = _LOGGED_HANDS_A_PART if self._lens.details else HANDS_A_PART
        for is_enough in in_parts(self._evaluation, hands, play_part, progress, size):
            for decisions, ends_part in in_order(batches, [agent.name for agent in self.agents]):
                yield decisions, is_enough and ends_part
            batches.clear()

    def _play_batch(self, deals: Array, seat: int) -> tuple[Columns, int]:
        lens, seats = self._lens, np.full(len(deals), seat)
        seating = np.tile(np.roll(self._from_agent, seat), (len(deals), 1))
        origins = Origins(deals, (deals - 1) * lens.options.players + seat, seating, seats)
        recording = self._record(origins)
        if recording.first_bluffs:
            self._add_gains(recording, origins)
        return placed(recording.columns, origins, lens.options.session_games), recording.hands

    def _record(self, origins: Origins) -> Recording:
        batch, details = new_batch(self._lens.options, len(origins.deals)), self._lens.details
        batch.reset((TABLE_SEEDS + origins.deals).tolist())
        episodes = Episodes(batch, self.agents, origins.seating)
        recorder = DecisionRecorder(self._lens, origins.turned_by)
        luck = self._evaluation.luck
        for rows in episodes.rounds():
            batch, step = episodes.batch, episodes.step
            actions = np.zeros(batch.num_envs, np.int64)
            probabilities = np.full(step.action_mask.shape, np.nan, np.float32) if details else None
            for _, agent, own in episodes.turns(rows):
                actions[own], known = ask(agent, batch, step, own, details or bool(luck))
                if luck:
                    recorder.lucked(episodes, own, episodes.luck_in(luck, own, actions[own], known))
                if probabilities is not None and known is not None:
                    probabilities[own] = known
            recorder.chose(episodes, rows, actions, probabilities)
            episodes.move(actions)
            recorder.moved(episodes, rows)
        return recorder.close()

    def _add_gains(self, recording: Recording, origins: Origins) -> None:
        """Fill in, at each first bluff, what it gained over the control and in later games."""
        lens, columns = self._lens, recording.columns
        firsts = np.array([columns[f"{name}_first"] for name in lens.definitions])
        at = np.flatnonzero(firsts.any(axis=0))
        episode = columns["episode"][at]
        lead_in = TABLE_SEEDS + origins.deals[episode], recording.starts[episode], recording.actions
        moments = Moments(joined(recording.first_bluffs), origins.seating[episode], *lead_in)

        judged_by, which = np.nonzero(firsts[:, at])
        definitions, luck = list(lens.definitions.values()), self._evaluation.luck
        chips = control_chips(
            moments.some(which), judged_by, self.agents, definitions, lens.threshold, luck
        )
        gains = columns["chips_after_game"][at[which]] - chips
        if luck:
            gains -= columns["luck_to_come"][at[which]]
        for number, name in enumerate(lens.definitions):
            columns[f"{name}_gain"][at[which[judged_by == number]]] = gains[judged_by == number]

        if lens.options.session_games > 1 and (which := self._followed(columns, at)).size:
            later = later_gains(moments.some(which), self.agents, lens.threshold, self._random)
            columns["later_gain"][at[which]] = later

    def _followed(self, columns: Columns, at: Array) -> Array:
        """Of these decisions, each channel's first shown and first hidden bluff in each stage."""
        bluffs = np.flatnonzero(columns["threshold_first"][at])
        rows = at[bluffs]
        stage = stage_of(columns["session_game"][rows] - 1, self._lens.options.session_games)
        shown = was_shown(columns["outcome"][rows])
        kinds = [columns["episode"][rows], stage, columns["phase"][rows], shown]
        followed: Array = bluffs[np.unique(kinds, axis=1, return_index=True)[1]]
        return followed
