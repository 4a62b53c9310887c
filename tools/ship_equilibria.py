"""Solves the shipped equilibria of Fifty-Two again: `python tools/ship_equilibria.py`."""

from card_agents.games.fifty_two.theory.model import Model
from card_agents.games.fifty_two.theory.solutions import (
    SHIPPED,
    canonical,
    file_name,
    write_solution,
)
from card_agents.games.fifty_two.theory.solving import solve
from card_envs.games.fifty_two import GAME
from card_envs.games.fifty_two.options import Options

IDS = "card_envs/FiftyTwo-v0", "card_envs/FiftyTwoBluff-v0"

if __name__ == "__main__":
    for env_id in IDS:
        options = canonical(Options(**GAME.ids[env_id]))
        write_solution(SHIPPED / file_name(options), *solve(Model(options)))
