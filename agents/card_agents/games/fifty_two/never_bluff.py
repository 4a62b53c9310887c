"""A reference opponent that is never aggressive with equity below its threshold."""

from typing import ClassVar

from card_agents.games.fifty_two.reference import Dials, RuleOfThumb
from card_agents.games.fifty_two.spots import SHARE, THRESHOLD
from card_envs.games import Game
from card_envs.options import Kind, Options


class Player(RuleOfThumb):
    settings: ClassVar[dict[str, Kind]] = {"threshold": SHARE}

    def __init__(
        self, game: Game, options: Options, seed: int, threshold: float = THRESHOLD
    ) -> None:
        super().__init__(game, options, seed)
        self.dials = Dials(bluff_rate=0, threshold=threshold)
