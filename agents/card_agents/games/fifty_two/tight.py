"""A reference opponent that plays few hands: as if there were `caution` times as many rivals."""

from typing import ClassVar

from card_agents.games.fifty_two.reference import Dials, RuleOfThumb
from card_envs.games import Game
from card_envs.options import Kind, Number, Options


class Player(RuleOfThumb):
    settings: ClassVar[dict[str, Kind]] = {"caution": Number(1, 100, keeps_whole=True)}

    def __init__(self, game: Game, options: Options, seed: int, caution: float = 2) -> None:
        super().__init__(game, options, seed)
        self.dials = Dials(caution=caution)
