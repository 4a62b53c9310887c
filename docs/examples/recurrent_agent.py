"""An agent with memory: a gated recurrent unit (GRU) with a hidden state for each game and seat.

card-envs eval go_fish --agent recurrent_agent:RecurrentAgent    # in this folder

The weights are random, so the agent plays badly. Load your trained weights in `start`.
"""

import torch
from torch import nn

WIDTH = 64


class RecurrentAgent:
    def start(self, setting) -> None:
        with torch.random.fork_rng([]):
            torch.manual_seed(0)
            self.cell = nn.GRUCell(setting.observation_layout.size, WIDTH)
            self.head = nn.Linear(WIDTH, setting.action_layout.size)
        self.memory = torch.zeros(setting.num_slots, WIDTH)

    @torch.no_grad()
    def play(self, turn) -> torch.Tensor:
        slots = torch.from_numpy(turn.slots)
        self.memory[slots[turn.first]] = 0
        seen = torch.from_numpy(turn.observations).float()
        self.memory[slots] = self.cell(seen, self.memory[slots])
        logits = self.head(self.memory[slots])
        # card-envs samples an action from these probabilities, and saves them in records and logs.
        return logits.masked_fill(torch.from_numpy(turn.masks == 0), -torch.inf).softmax(dim=1)
