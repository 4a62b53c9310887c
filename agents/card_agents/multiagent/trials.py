"""Measuring what some challengers win from a table of one agent."""

import dataclasses
import math
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from card_agents.agent.base import Agent
from card_agents.agent.teams import side_by_side
from card_agents.evaluation.parts import DEALS_A_PART, SLOW_DEALS_A_PART
from card_agents.evaluation.protocol import TUNING_DEALS, plan
from card_agents.evaluation.result import Result
from card_agents.games import support_for
from card_agents.registry import agent_names, load
from card_agents.stats.heavy_tails import can_run_away, has_heavy_tails
from card_agents.stats.intervals import Interval, mean_interval
from card_envs.compiled import Array
from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.options import Options

_SLOW_SCREENING, _SLOW_FINAL = 40, 160  # The most deals of a slow challenger.
MOST_FINALISTS = 3


class Estimate(NamedTuple):
    mean: float
    interval: Interval | None

    @classmethod
    def of(cls, gains: Array, options: dict[str, Any]) -> "Estimate":
        """From [deals, seats]."""
        is_wild = has_heavy_tails(gains, can_run_away(options))
        return cls(float(gains.mean()), None if is_wild else mean_interval(gains.mean(axis=1)))

    def is_clearly_above(self, value: float) -> bool:
        return self.interval is not None and self.interval[0] > value

    def may_reach(self, other: "Estimate") -> bool:
        """Whether the two intervals leave that open. A mean with no interval counts as it is."""
        high = self.interval[1] if self.interval else self.mean
        return high >= (other.interval[0] if other.interval else other.mean)


def shipped_agents(game: Game, options: Options, seed: int, with_slow: bool) -> list[Agent]:
    """Those that can play under these options."""
    agents, left_out = [], support_for(game).slow_to_load(options)
    for name in agent_names(game):
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            if name not in left_out:
                agents.append(load(name, game.name, seed, **options.as_dict()))
    # In a session, even the few deals of a slow agent would take minutes.
    with_slow &= options.as_dict().get("session_games", 1) == 1
    return [agent for agent in agents if with_slow or not agent.slow]


@dataclasses.dataclass(frozen=True)
class Trials:
    """A table at which challengers take `team` seats, and `player` has all the others."""

    player: Agent
    options: Options
    team: int
    seed: int
    first_deal: int = 1  # Of the final.

    def play(
        self, challenger: Agent, moves: float, deals: int, first_deal: int, aivat: bool = False
    ) -> Result:
        """Play deals from every seat, until there have been so many moves or so many deals.

        Against some agents a game lasts ten times as long, so a number of games bounds no cost.
        """
        if challenger.team_size != self.team:
            challenger = side_by_side(challenger, self.team)
        about: Any = {"opponents": self.player, "seed": self.seed, **self.options.as_dict()}
        evaluation = plan(challenger, self.player.game.name, 1, aivat=aivat, **about)
        most = SLOW_DEALS_A_PART if evaluation.slow else DEALS_A_PART
        parts: list[Result] = []
        played, made, size = 0, 0, 1
        while not parts or (made < moves and played < deals):
            size = max(min(size, most, deals - played), self.options.players)
            parts.append(evaluation.play(range(first_deal + played, first_deal + played + size)))
            played, made = played + size, made + int(parts[-1].steps.sum())
            size = math.ceil(min((moves - made) * played / made, 8 * played))
        return Result.join(parts)

    def screen(self, challengers: Sequence[Agent], moves: int, deals: int) -> dict[Agent, Estimate]:
        """What each wins on the tuning deals, with the best first. They share the moves.

        A slow one plays few games, so it is listed only if it is clearly better than the others.
        """

        def estimate(challenger: Agent, deals: int) -> Estimate:
            result = self.play(challenger, moves / len(challengers), deals, TUNING_DEALS)
            return Estimate.of(result.returns, result.options)

        found = {each: estimate(each, deals) for each in challengers if not each.slow}
        best, few = max(each.mean for each in found.values()), min(deals, _SLOW_SCREENING)
        slow = {each: estimate(each, few) for each in challengers if each.slow}
        found |= {each: own for each, own in slow.items() if own.is_clearly_above(best)}
        return dict(sorted(found.items(), key=lambda item: -item[1].mean))

    def finalists(
        self, response: Agent, others: Sequence[Agent], moves: int, deals: int
    ) -> list[Agent]:
        """The response, and those others that may be the best."""
        screened = self.screen([response, *others], moves, deals)
        best = next(iter(screened.values()))
        close = [each for each, own in screened.items() if own.may_reach(best)]
        return [response, *(each for each in close if each is not response)][:MOST_FINALISTS]

    def gains(
        self, challengers: Sequence[Agent], moves: float, deals: int, aivat: bool
    ) -> tuple[list[Array], float]:
        """What each wins beyond the player in its place, by deal and seat, and the player's mean.

        In a zero-sum game the player's returns in a deal cancel over the seats, so they need not
        be played.
        """
        is_zero_sum = self.player.game.is_zero_sum(self.options)
        share, gains = moves / (len(challengers) + (not is_zero_sum)), []
        for each in challengers:
            own_deals = min(deals, _SLOW_FINAL) if each.slow else deals
            result = self.play(each, share, own_deals, self.first_deal, aivat)
            gains.append(result.returns if result.luck is None else result.returns - result.luck)
        if is_zero_sum:
            return gains, 0.0
        own = self.play(self.player, math.inf, max(map(len, gains)), self.first_deal).returns
        return [each - own[: len(each)] for each in gains], float(own.mean())
