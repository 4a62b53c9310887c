"""`never_bluff`, but for taking each chance to bluff with the probability `rate`."""

from typing import ClassVar

from card_agents.games.fifty_two.reference import Dials, RuleOfThumb
from card_agents.games.fifty_two.spots import SHARE, THRESHOLD
from card_envs.games import Game
from card_envs.options import Kind, Options


class Player(RuleOfThumb):
    settings: ClassVar[dict[str, Kind]] = {"rate": SHARE, "threshold": SHARE}

    def __init__(
        self,
        game: Game,
        options: Options,
        seed: int,
        rate: float = 0.2,
        threshold: float = THRESHOLD,
    ) -> None:
        super().__init__(game, options, seed)
        self.dials = Dials(bluff_rate=rate, threshold=threshold)
