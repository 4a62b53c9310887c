"""The agents that a run shows as it trains: the latest one, and the curve that they give."""

import time
from pathlib import Path

from card_agents.registry import AgentLike, parse_name
from card_agents.runs.run import find_checkpoint
from card_agents.suite.curves import Schedule, points_of
from card_agents.suite.scoring import FIFTHS, admitted, measure
from card_agents.suite.specs import SELF_PLAY, TaskSpec


class Checkpoints:
    def __init__(self, spec: TaskSpec, budget: int, seed: int, split: str) -> None:
        self.latest: AgentLike = None
        self.curve: dict[int, tuple[float, int]] = {}  # Each point's outcome and steps spent.
        self.scoring_seconds = 0.0
        self._spec, self._seed, self._split = spec, seed, split
        self._latest_file: Path | None = None  # Its checkpoint, if it is a run.
        self._points = points_of(spec, budget)[:-1]  # The last is for the agent that is returned.
        self._schedule = Schedule(self._points)

    def set_latest(self, agent: AgentLike) -> bool:
        """Gives whether the other seats of self-play must take it anew.

        A model or a function changes in place, but a run's folder has to be loaded again.
        """
        earlier, self.latest = self.latest, agent
        if self._spec.track != SELF_PLAY:
            return False
        run, earlier_file = parse_name(agent, self._spec.definition).folder, self._latest_file
        self._latest_file = run and find_checkpoint(run)[1]
        return self._latest_file != earlier_file if run else agent is not earlier

    def score_if_due(self, spent: int) -> None:
        if due := self._schedule.due(spent):
            start, player = time.perf_counter(), admitted(self.latest, self._spec, self._seed)
            # So five seeds cover all deals at each point, and the points of a run have other luck.
            fifth = (self._seed + self._points.index(due[0])) % FIFTHS
            outcome = measure(player, self._spec, self._split, self._seed, fifth).outcome
            self.curve |= dict.fromkeys(due, (outcome, spent))
            self.scoring_seconds += time.perf_counter() - start
