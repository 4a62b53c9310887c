"""Brings the most cards home that each cycle allows, and never looks past a redeal."""

from typing import Any

import numpy as np

from card_agents.players._following import LinePlayer
from card_envs.compiled import Array


class Player(LinePlayer):
    def look(self, records: Array) -> None:
        records["key"] = 0

    def find_line(self, record: Any, history: Array, mask: Array) -> list[int]:
        this_cycle = np.array([record])[0]
        if record.cycle < record.cycles:
            this_cycle.cycles, this_cycle.merci = record.cycle, False
        actions: list[int] = self.solver.solve(this_cycle).actions.tolist()
        return actions or [int(mask.argmax())]  # No card can go home, so any move will do.
