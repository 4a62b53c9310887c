"""A reference opponent that plays many hands: as if its rivals were `daring` times fewer."""

from typing import ClassVar

from card_agents.games.fifty_two.reference import Dials, RuleOfThumb
from card_envs.games import Game
from card_envs.options import Kind, Number, Options


class Player(RuleOfThumb):
    settings: ClassVar[dict[str, Kind]] = {"daring": Number(1, 100, keeps_whole=True)}

    def __init__(self, game: Game, options: Options, seed: int, daring: float = 3) -> None:
        super().__init__(game, options, seed)
        self.dials = Dials(caution=1 / daring)
