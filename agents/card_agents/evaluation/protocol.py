"""The one way in which agents are measured.

Deal `n` of a solitaire is the numbered deal `n`. At a table it is the game of seed
`TABLE_SEEDS + n`, played once with the agent in each seat. Training draws neither kind: it
shuffles from seeds below 2**32. Published figures start at deal 1; tuning uses `TUNING_DEALS` up.
"""

import dataclasses
import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from card_agents.agent import Agent
from card_agents.evaluation.matches import Watcher, play_out
from card_agents.evaluation.result import Result
from card_agents.registry import AgentLike, load
from card_envs import Batch, DealOverError, make_batch
from card_envs.engine.inputs import DEAL_NUMBERS
from card_envs.errors import InputError
from card_envs.options import Whole

TABLE_SEEDS = 2**62
TUNING_DEALS = 10**9
GAMES = Whole(1, 10**8)


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """An evaluation in parts. Each is played alike, whoever plays it and whatever came before."""

    agent: AgentLike
    opponents: tuple[AgentLike, ...]  # From the agent's left.
    game: str
    options: dict[str, Any]
    seed: int
    parts: list[range]

    def play(self, deals: range, watcher: Watcher | None = None) -> Result:
        seated = [self.agent, *self.opponents]
        # Equal opponents are one agent, which then acts on larger batches.
        distinct = [self.agent, *_distinct(self.opponents)]
        agents = [self._load(agent, deals.start, number) for number, agent in enumerate(distinct)]
        from_agent = np.array([0] + [1 + _place(each, distinct[1:]) for each in self.opponents])
        players = len(seated)
        shape = len(deals), players
        won, truncated = np.zeros(shape, bool), np.zeros(shape, bool)
        returns, steps = np.zeros(shape), np.zeros(shape, np.int64)

        if dealt := self._deal(deals, players, watcher or Watcher()):
            batch, numbers = dealt
            games = np.arange(batch.num_envs)
            seats = games % players
            seating = from_agent[(np.arange(players) - seats[:, None]) % players]
            outcome = play_out(batch, agents, seating, watcher)
            cells = np.array(numbers) - deals.start, seats
            won[cells], returns[cells] = outcome.won[games, seats], outcome.returns[games, seats]
            steps[cells], truncated[cells] = outcome.steps, outcome.truncated
        names = [agents[number].name for number in from_agent]
        about = self.game, self.options, names[0], names[1:], self.seed
        return Result(*about, np.array(deals), won, returns, steps, truncated)

    def run(self, watcher: Watcher | None = None, progress: bool = False) -> Result:
        results = []
        total = sum(map(len, self.parts))
        with tqdm(total=total, unit="deal", leave=False, delay=1, disable=not progress) as bar:
            for deals in self.parts:
                results.append(self.play(deals, watcher))
                bar.update(len(deals))
        return Result.join(results)

    def _load(self, agent: AgentLike, first_deal: int, number: int) -> Agent:
        if isinstance(agent, Agent):
            return agent
        seed = np.random.SeedSequence([self.seed, first_deal, number]).generate_state(1)[0]
        return load(agent, self.game, int(seed), **self.options)

    def _deal(self, deals: range, players: int, watcher: Watcher) -> tuple[Batch, list[int]] | None:
        """A game for each deal and seat. A numbered deal that is over at once is left as lost."""
        numbers = [number for number in deals for _ in range(players)]
        while numbers:
            batch = make_batch(
                self.game, len(numbers), autoreset=False, illegal="raise", **self.options
            )
            seeds = [TABLE_SEEDS + number for number in numbers]
            given = numbers if batch.game.solitaire else None
            try:
                batch.reset(seeds, given)
            except DealOverError as error:
                numbers = np.delete(numbers, error.games).tolist()
            else:
                watcher.dealt(batch, seeds, given)
                return batch, numbers
        return None


def _place(agent: AgentLike, agents: Sequence[AgentLike]) -> int:
    """Names are compared as text. A user's object may have no hash, or an `==` of its own."""
    is_name = isinstance(agent, str | os.PathLike)
    same = (
        each is agent or (is_name and type(each) is type(agent) and each == agent)
        for each in agents
    )
    return next(place for place, is_same in enumerate(same) if is_same)


def _distinct(agents: Sequence[AgentLike]) -> list[AgentLike]:
    return [agent for place, agent in enumerate(agents) if _place(agent, agents) == place]


def plan(
    agent: AgentLike,
    game: str,
    games: int = 1000,
    *,
    opponents: AgentLike | Sequence[AgentLike] = None,
    seed: int = 0,
    first_deal: int = 1,
    **options: Any,
) -> Evaluation:
    """Check an evaluation and split it into parts. The arguments are those of `evaluate`."""
    games, first_deal = GAMES.check("games", games), DEAL_NUMBERS.check("first_deal", first_deal)
    if isinstance(agent, Agent):
        player = agent
        table = make_batch(
            game, **(agent.options.as_dict() if agent.game.name == game else {}) | options
        )
        agent.check_fit(table)
    else:
        player = load(agent, game, seed, **options)
        table = make_batch(player.game.name, **player.options.as_dict())
        if isinstance(agent, str) and player.settings:
            agent = player.name  # It now holds the settings that came among the options.
    name, settled, others = table.game.name, table.options.as_dict(), table.num_players - 1

    listed: Any = opponents if isinstance(opponents, list | tuple) else [opponents or "random"]
    if table.game.solitaire and opponents:
        raise InputError(f"{table.game.title} has one player, so it takes no opponent")
    if others and len(listed) not in (1, others):
        raise InputError(f"give one opponent, or one for each of {others} seats, not {len(listed)}")
    seated = tuple(listed * others if len(listed) == 1 else listed)
    rivals = [
        o if isinstance(o, Agent) else load(o, name, seed, **settled) for o in _distinct(seated)
    ]

    stop = first_deal + math.ceil(games / table.num_players)
    DEAL_NUMBERS.check("the last deal", stop - 1)
    size = (8 if any(each.slow for each in (player, *rivals)) else 2048) // table.num_players or 1
    parts = [range(start, min(start + size, stop)) for start in range(first_deal, stop, size)]
    return Evaluation(agent, seated, name, settled, seed, parts)


def evaluate(
    agent: AgentLike,
    game: str,
    games: int = 1000,
    *,
    opponents: AgentLike | Sequence[AgentLike] = None,
    seed: int = 0,
    first_deal: int = 1,
    progress: bool = False,
    **options: Any,
) -> Result:
    """Play an agent on the fixed evaluation deals. `seed` is the agents', never the cards'.

    At a table `games` is rounded up to whole deals, and `opponents` is one agent for all other
    seats or a list from the agent's left.
    """
    about: Any = {"opponents": opponents, "seed": seed, "first_deal": first_deal, **options}
    return plan(agent, game, games, **about).run(progress=progress)
