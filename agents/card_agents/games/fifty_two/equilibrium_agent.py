"""The equilibrium of the whole game, within the model of `theory`."""

from card_agents.games.fifty_two.theory.solutions import solution_for
from card_agents.games.fifty_two.theory.stages import StagePolicy
from card_envs.games import Game
from card_envs.games.fifty_two.options import Options


class Equilibrium(StagePolicy):
    def __init__(self, game: Game, options: Options, seed: int) -> None:
        super().__init__(solution_for(options), options, seed)
