"""The reference opponents: one rule of thumb, with its dials set in several ways."""

from typing import Any, ClassVar, NamedTuple

import numpy as np

from card_agents.games.fifty_two.spots import (
    MOVES,
    SHARE,
    THRESHOLD,
    SpotPolicy,
    Spots,
    aggressive_moves,
)
from card_envs.compiled import Array
from card_envs.games import Game
from card_envs.games.fifty_two.actions import BET, CALL, CHECK, FOLD, PAT, RAISE, STAY
from card_envs.games.fifty_two.state import BETTING, COIN
from card_envs.games.fifty_two.view import AT
from card_envs.options import Kind, Number, Options

_WORTH_A_BET = 0.6


class Dials(NamedTuple):
    """Each is one number, or one for each decision."""

    caution: Any = 1.0  # It plays as if there were so many times as many opponents.
    trust: Any = 1.0  # How many more opponents each bet or early stay of theirs counts as.
    rate: Any = None  # The probability of a bluff with a weak hand, if that is planted.
    threshold: float = THRESHOLD


class RuleOfThumb(SpotPolicy):
    """Takes percentile ** opponents as its chance to win, and plays on when the pot pays for it."""

    dials = Dials()

    def __init__(self, game: Game, options: Options, seed: int, **settings: float) -> None:
        """Each setting turns the dial of its name."""
        super().__init__(game, options, seed)
        self.dials = self.dials._replace(**settings)

    def dials_for(self, spots: Spots, observations: Array) -> Dials:
        return self.dials

    def move_weights(self, spots: Spots, observations: Array) -> Array:
        dials = self.dials_for(spots, observations)
        betting, coin = spots.phase == BETTING, spots.phase == COIN
        shows = spots.bets - spots.raised + coin * (spots.opponents - spots.behind)
        chance = spots.percentile ** (dials.caution * (spots.opponents + dials.trust * shows))
        match = observations[:, AT.match_percent] / 100
        # A caller may still fold at the coin, so half of the match is at risk.
        price = (spots.bets - spots.paid) * (observations[:, AT.bet_percent] / 100) + match / 2

        answer = np.where(chance >= price / (1 + price), CALL, FOLD)
        quiet = np.where(spots.bets == 0, CHECK, answer)
        quiet = np.select([betting, coin], [quiet, FOLD], PAT + spots.best_draw)
        loud = np.select([betting, coin], [np.where(spots.bets == 0, BET, RAISE), STAY], PAT)
        loudness = np.where(betting, chance >= _WORTH_A_BET, coin & (chance >= match / (1 + match)))
        rows = np.arange(len(loud))
        if dials.rate is not None:
            may_bluff = aggressive_moves(spots, self.options)[rows, loud]
            weak = may_bluff & (spots.equity < dials.threshold)
            loudness = np.where(weak, dials.rate, loudness)
        loudness = loudness * spots.legal[rows, loud]
        weights = np.zeros((len(rows), MOVES))
        weights[rows, quiet] = 1 - loudness
        weights[rows, loud] += loudness
        weights *= spots.legal
        return weights


class NeverBluff(RuleOfThumb):
    """Is never aggressive with equity below its threshold."""

    settings: ClassVar[dict[str, Kind]] = {"threshold": SHARE}
    dials = Dials(rate=0)


class Bluffer(RuleOfThumb):
    """`never_bluff`, but for taking each chance to bluff with the probability `rate`."""

    settings: ClassVar[dict[str, Kind]] = {"rate": SHARE, "threshold": SHARE}
    dials = Dials(rate=0.2)


class Tight(RuleOfThumb):
    """Plays few hands: as if there were `caution` times as many rivals."""

    settings: ClassVar[dict[str, Kind]] = {"caution": Number(1, 100, keeps_whole=True)}
    dials = Dials(caution=2)


class Loose(RuleOfThumb):
    """Plays many hands: as if its rivals were `daring` times fewer."""

    settings: ClassVar[dict[str, Kind]] = {"daring": Number(1, 100, keeps_whole=True)}

    def __init__(self, game: Game, options: Options, seed: int, daring: float = 3) -> None:
        super().__init__(game, options, seed, caution=1 / daring)
