"""A reference opponent that plays many hands: as if its rivals were `daring` times fewer."""

from typing import ClassVar

from card_agents.bluffing.definitions import Between
from card_agents.bluffing.opponents import Dials, RuleOfThumb
from card_envs.games import Game
from card_envs.options import Kind, Options


class Player(RuleOfThumb):
    settings: ClassVar[dict[str, Kind]] = {"daring": Between(1, 100)}

    def __init__(self, game: Game, options: Options, seed: int, daring: float = 3) -> None:
        super().__init__(game, options, seed)
        self.dials = Dials(caution=1 / daring)
