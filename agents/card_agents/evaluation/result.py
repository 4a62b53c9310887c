"""What an evaluation found, deal by deal and in sum."""

import dataclasses
import platform
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

import numpy as np

from card_agents.agent.loop_guard import can_loop
from card_agents.agent.notes import Note
from card_agents.agent.option_checks import differences, options_as_text
from card_agents.files.formats import RESULT
from card_agents.stats.heavy_tails import can_run_away, has_heavy_tails, quantiles, seats_cancel
from card_agents.stats.intervals import Interval, clustered_wilson, mean_interval, share_interval
from card_envs.compiled import Array
from card_envs.errors import InputError
from card_envs.games import find_game
from card_envs.options import Options

_BY_DEAL = ("deals", "won", "returns", "steps", "truncated")


def versions(*more: str) -> dict[str, str]:
    packages = ("card-envs", "numpy", "numba", *more)
    return {"python": platform.python_version()} | {n: metadata.version(n) for n in packages}


def count_reply(replies: Counter[str], note: Note, is_own: bool) -> None:
    """Add a move to a result's `replies`, if a text agent's model was asked for it."""
    if note.asked:
        counts = {"text_decisions": 1, "asked_again": note.asked - 1, "unclear": int(note.unclear)}
        replies.update({name if is_own else f"opponents_{name}": n for name, n in counts.items()})


def _paired(mine: Array, theirs: Array) -> Array:
    """Game by game, or deal by deal if the tables differ in size."""
    if mine.shape != theirs.shape:
        mine, theirs = mine.mean(axis=1, keepdims=True), theirs.mean(axis=1, keepdims=True)
    leads: Array = mine - theirs
    return leads


@dataclasses.dataclass(frozen=True, eq=False)
class Result:
    """One agent's games in an evaluation, as `evaluate` returns them.

    Each array but `deals` has the shape [deals, seats], since every deal is played once with the
    agent in each seat. A solitaire has one seat. For a team, the seat is that of its first member,
    a return is the sum over its members, and a game is won if one of them has won it.

    Attributes:
        game: The game's name.
        options: All the game's options.
        agent: The agent's name.
        opponents: The name of each opponent, starting on the agent's left.
        seed: The seed of the agents' random choices.
        deals: The numbers of the deals.
        won: Whether the agent won each game.
        returns: The sum of the agent's rewards in each game.
        steps: The number of moves in each game, by all players.
        truncated: Whether each game was cut off at `max_steps`.
        loop_guard: Whether the agent had the loop guard, or None if only some of its games had.
        luck: With `aivat=True`, the part of each return that came by chance. Otherwise None.
        replies: If a `TextAgent` has played: how many `text_decisions` it made, for how many it
            was `asked_again`, and how many stayed `unclear`. For the opponents, these keys start
            with `opponents_`. Otherwise None.
    """

    game: str
    options: dict[str, Any]
    agent: str
    opponents: list[str]
    seed: int
    deals: Array
    won: Array
    returns: Array
    steps: Array
    truncated: Array
    loop_guard: bool | None = None
    _opponent_references: tuple[object, ...] = dataclasses.field(default=(), repr=False)
    luck: Array | None = None
    replies: Mapping[str, int] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """The references mean nothing in another process."""
        return {name: value for name, value in vars(self).items() if name != "_opponent_references"}

    def __repr__(self) -> str:
        figures = f"win_rate={self.win_rate:.4f}, mean_return={self.mean_return:.4f}"
        return f"<Result of {self.agent} in {self.game}: {self.won.size:,} games, {figures}>"

    @classmethod
    def join(cls, parts: Sequence["Result"]) -> "Result":
        """One result from those of an evaluation's parts."""
        arrays: Any = {n: np.concatenate([getattr(part, n) for part in parts]) for n in _BY_DEAL}
        lucks = [part.luck for part in parts if part.luck is not None]
        arrays["luck"] = np.concatenate(lucks) if len(lucks) == len(parts) else None
        if any(part.loop_guard != parts[0].loop_guard for part in parts):
            arrays["loop_guard"] = None
        replies = Counter[str]()
        for part in parts:
            replies.update(part.replies or {})
        return dataclasses.replace(parts[0], **arrays, replies=dict(replies) or None)

    @property
    def _options(self) -> Options:
        return find_game(self.game).options(**self.options)

    @property
    def win_rate(self) -> float:
        """The share of the games that the agent won. A shared win counts as a win."""
        return float(self.won.mean())

    @property
    def mean_return(self) -> float:
        """The mean of the agent's returns."""
        return float(self.returns.mean())

    @property
    def heavy_tails(self) -> bool:
        """Whether a few games may decide the mean return, which then gets no interval."""
        return has_heavy_tails(self.returns, can_run_away(self.options))

    def summary(self) -> dict[str, Any]:
        """Sum up the games.

        Returns:
            A dict that is ready for JSON, with the setting and figures such as `win_rate` and
            `mean_return`. The key `win_rate_interval` holds the two ends of a 95% interval, and
            likewise for the means. An interval that could not be trusted is None. For a
            `TextAgent`, `unclear_share` is the share of its decisions that were made at random.
        """
        self._warn_of_poor_aivat()
        less_luck = None if self.luck is None else self.returns - self.luck
        return {
            **RESULT.label,
            "game": self.game,
            "options": self.options,
            "agent": self.agent,
            "opponents": self.opponents,
            "games": self.won.size,
            "deals": len(self.deals),
            "first_deal": int(self.deals[0]),
            "wins": int(self.won.sum()),
            "win_rate": self.win_rate,
            "win_rate_interval": clustered_wilson(self.won.mean(axis=1), self.won.shape[1]),
            **self._mean("mean_return", self.returns, self._bounds),
            "mean_steps": float(self.steps.mean()),
            "truncated_share": float(self.truncated.mean()),
            "seed": self.seed,
            "versions": versions(),
            "loop_guard": self.loop_guard,
            "median_return": float(np.median(self.returns)),
            "return_quantiles": quantiles(self.returns),
            "heavy_tails": self.heavy_tails,
            **({} if less_luck is None else self._mean("aivat_return", less_luck)),
            **self._reply_figures(),
        }

    def _reply_figures(self) -> dict[str, float]:
        figures: dict[str, float] = dict(self.replies or {})
        for whose in ("", "opponents_"):
            if decisions := figures.get(f"{whose}text_decisions"):
                figures[f"{whose}unclear_share"] = figures[f"{whose}unclear"] / decisions
        return figures

    @property
    def _bounds(self) -> Interval | None:
        """A solitaire's return is a share, unless an outside game scores in another way."""
        is_share = self.returns.min() >= 0 and self.returns.max() <= 1
        return (0, 1) if is_share and find_game(self.game).solitaire else None

    def _mean(self, name: str, values: Array, bounds: Interval | None = None) -> dict[str, Any]:
        """The mean of [deals, seats], with its interval if it may have one."""
        mean, interval = float(values.mean()), None
        if not has_heavy_tails(values, can_run_away(self.options)):
            interval = mean_interval(values.mean(axis=1), bounds)
        if interval and not bounds and seats_cancel(values):
            interval = min(mean, 0.0), max(mean, 0.0)
        elif interval:  # The mean of the deals' means may differ from it by rounding.
            interval = min(interval[0], mean), max(interval[1], mean)
        return {name: mean, f"{name}_interval": interval}

    def _warn_of_poor_aivat(self) -> None:
        if self.luck is None:
            return
        if (self.returns - self.luck).mean(axis=1).var() > self.returns.mean(axis=1).var():
            warnings.warn(
                f"for {self.agent}, AIVAT's interval is the wider one, so go by mean_return",
                stacklevel=3,
            )

    def against(self, other: "Result") -> dict[str, Any]:
        """Compare this agent with another, deal by deal.

        That gives narrower intervals than two separate results do. It warns if the results differ
        in their options, opponents or loop guard.

        Args:
            other: Another agent's result on the same deals.

        Returns:
            A dict with this agent's `win_rate_lead`, `mean_return_lead` and `median_return_lead`.
            The first two have a 95% interval, as in `win_rate_lead_interval`. If both results
            measured luck, it also has `aivat_return_lead`.

        Raises:
            InputError: The results are of different games or deals.
        """
        self._require_same_deals(other)
        if unlike := self._unlike(other):
            warnings.warn(
                f"{self.agent} and {other.agent} were not measured alike: {'; '.join(unlike)}",
                stacklevel=2,
            )
        lead: dict[str, Any] = {"agent": self.agent, "versus": other.agent}
        wins = self.won.mean(axis=1) - other.won.mean(axis=1)
        lead["win_rate_lead"] = float(wins.mean())
        lead["win_rate_lead_interval"] = mean_interval(wins, (-1, 1))
        leads = _paired(self.returns, other.returns)
        lead |= self._mean("mean_return_lead", leads, self._bounds and other._bounds and (-1, 1))
        lead["median_return_lead"] = float(np.median(leads))
        if self.luck is not None and other.luck is not None:
            leads = _paired(self.returns - self.luck, other.returns - other.luck)
            lead |= self._mean("aivat_return_lead", leads)
        if self._is_copy_of(other):
            lead |= {name: (0.0, 0.0) for name in lead if name.endswith("_interval")}
        return lead

    def _is_copy_of(self, other: "Result") -> bool:
        """Two agents that differ may have played alike so far, so the names count too."""
        same_games = all(np.array_equal(getattr(self, n), getattr(other, n)) for n in _BY_DEAL)
        return same_games and self.agent == other.agent

    def share_of_winnable(self, verdicts: Array) -> dict[str, Any]:
        """The share won of the deals with the verdict `won`. An unsolved deal has an empty one."""
        won = self.won[verdicts == "won", 0]
        return {
            "winnable_deals": len(won),
            "undecided_deals": int(np.isin(verdicts, ("unknown", "")).sum()),
            "winnable_won": float(won.mean()) if len(won) else None,
            "winnable_won_interval": share_interval(int(won.sum()), len(won)) if len(won) else None,
        }

    def _unlike(self, other: "Result") -> list[str]:
        """How the two evaluations differ, other than in their agent."""
        mine, theirs, unlike = self._options, other._options, []
        if changed := differences(mine, theirs):
            unlike.append(
                f"{options_as_text(mine, changed)} and {options_as_text(theirs, changed)}"
            )
        if self.opponents != other.opponents:
            unlike.append(f"the opponents {self.opponents} and {other.opponents}")
        elif any(
            one and another and one is not another
            for one, another in zip(
                self._opponent_references, other._opponent_references, strict=False
            )
        ):
            unlike.append(f"the opponents are other objects, though both are {self.opponents}")
        guards = {each.loop_guard for each in (self, other) if each.agent != "random"}
        if len(guards) > 1 and can_loop(mine):
            unlike.append(f"loop_guard={self.loop_guard} and loop_guard={other.loop_guard}")
        return unlike

    def _require_same_deals(self, other: "Result") -> None:
        if self.game != other.game or not np.array_equal(self.deals, other.deals):
            raise InputError("a paired comparison needs results on the same deals of one game")
