"""A search agent for any game.

A world is a copy of the game in which the hidden cards have been reshuffled. The agent tries each
legal move in the same worlds, plays on at random, and chooses the move with the best mean return.

card-envs eval golf --agent search_agent:SearchAgent --games 200    # in this folder
"""

import numpy as np

WORLDS = 32


class SearchAgent:
    slow = True  # Evaluation then gives the agent only a few games at a time.

    def start(self, setting) -> None:
        self.random = np.random.default_rng(setting.seed)

    def play(self, turn) -> np.ndarray:
        worlds = turn.worlds(WORLDS, int(self.random.integers(2**32)))
        start, seats = worlds.snapshot(), worlds.current().player
        # List each row's legal actions first. A row with few of them tries its last one again.
        counts = turn.masks.sum(axis=1)
        ordered = np.argsort(turn.masks == 0, axis=1, kind="stable")
        rows, values = np.arange(len(counts)), np.full(turn.masks.shape, -np.inf)
        for choice in range(counts.max()):
            actions = ordered[rows, np.minimum(choice, counts - 1)]
            worlds.restore(start)
            returns = worlds.step(actions.repeat(WORLDS)).rewards
            while not worlds.finished.all():
                returns += worlds.step(worlds.sample_actions()).rewards
            own = returns[np.arange(len(seats)), seats]
            values[rows, actions] = own.reshape(-1, WORLDS).mean(axis=1)
        return values.argmax(axis=1)
