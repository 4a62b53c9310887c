"""The one way in which agents are measured.

Deal `n` of a solitaire is the numbered deal `n`. At a table it is the game of seed
`TABLE_SEEDS + n`, played once with the agent in each seat, each seat in a batch of its own.
Training draws neither kind: it shuffles from seeds below 2**32. Published figures start at deal 1;
tuning uses `TUNING_DEALS` up.
"""

import dataclasses
import math
import os
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from card_agents.agent.base import Agent, with_loop_guard
from card_agents.evaluation.matches import Outcome, Watcher, play_out
from card_agents.evaluation.parts import orders, split
from card_agents.evaluation.result import Result
from card_agents.games import support_for
from card_agents.games.support import Luck
from card_agents.registry import AgentLike, fixed_by, load, parse_name
from card_envs import DealOverError, make_batch
from card_envs.compiled import Array
from card_envs.engine.inputs import DEAL_NUMBERS
from card_envs.errors import InputError
from card_envs.games import find_game
from card_envs.options import Flag, Whole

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
    slow: bool = False  # Whether one of the agents is.
    loop_guard: bool | None = None  # None leaves it as the agent has it.
    luck: Luck | None = None  # With AIVAT.

    def with_aivat(self) -> "Evaluation":
        """The same games, in which the agent's luck is measured too."""
        game = find_game(self.game)
        if (make := support_for(game).luck) is None:
            raise InputError(f"aivat needs a model of the game, and {game.title} has none")
        agents, from_agent = self._table(0)
        table = [agents[number] for number in from_agent]
        return dataclasses.replace(self, luck=make(table, game.options(**self.options)))

    def _table(self, first_deal: int) -> tuple[list[Agent], Array]:
        """The agents, and the number of the one in each seat from the agent's on."""
        # Equal opponents are one agent, which then acts on larger batches.
        distinct = [self.agent, *_distinct(self.opponents)]
        agents = [self._load(agent, first_deal, number) for number, agent in enumerate(distinct)]
        return agents, np.array([0] + [1 + _place(each, distinct[1:]) for each in self.opponents])

    def play(self, deals: range, watcher: Watcher | None = None) -> Result:
        watcher, players = watcher or Watcher(), len(self.opponents) + 1
        agents, from_agent = self._table(deals.start)
        shape = len(deals), players
        won, truncated = np.zeros(shape, bool), np.zeros(shape, bool)
        returns, luck, steps = np.zeros(shape), np.zeros(shape), np.zeros(shape, np.int64)

        for seat, order in enumerate(orders(deals, players, self.seed)):
            seating = np.roll(from_agent, seat)
            numbers, outcome = self._play_batch(order, agents, seating, watcher)
            if outcome is not None:
                cells = numbers - deals.start, seat
                won[cells], returns[cells] = outcome.won[:, seat], outcome.returns[:, seat]
                steps[cells], truncated[cells] = outcome.steps, outcome.truncated
                luck[cells] = outcome.luck
        watcher.part_ended()
        names = [agents[number].name for number in from_agent]
        about = self.game, self.options, names[0], names[1:], self.seed
        by_deal = np.array(deals), won, returns, steps, truncated
        marks = tuple(map(_mark_of, self.opponents))
        measured = None if self.luck is None else luck
        return Result(*about, *by_deal, agents[0].loop_guard, marks, luck=measured)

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
            return with_loop_guard(agent, self.loop_guard)
        seed = np.random.SeedSequence([self.seed, first_deal, number]).generate_state(1)[0]
        return load(agent, self.game, int(seed), loop_guard=self.loop_guard, **self.options)

    def _play_batch(
        self, numbers: Array, agents: Sequence[Agent], seating: Array, watcher: Watcher
    ) -> tuple[Array, Outcome | None]:
        """The deals that were played, and how. A numbered one that is over at once is left out."""
        while numbers.size:
            batch = make_batch(self.game, len(numbers), autoreset=False, copy=False, **self.options)
            seeds = (TABLE_SEEDS + numbers).tolist()
            given = numbers.tolist() if batch.game.solitaire else None
            try:
                batch.reset(seeds, given)
            except DealOverError as error:
                numbers = np.delete(numbers, error.games)
            else:
                watcher.dealt(batch, seeds, given)
                seatings = np.tile(seating, (len(seeds), 1))
                return numbers, play_out(batch, agents, seatings, watcher, self.luck)
        return numbers, None


def _mark_of(agent: AgentLike) -> object:
    """What tells a user's opponent from another of its name. Ours are told by their names."""
    if isinstance(agent, str | os.PathLike) or getattr(agent, "_remake", None):
        return None
    try:
        return weakref.ref(getattr(agent, "__self__", agent))  # The same one for the same object.
    except TypeError:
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
    loop_guard: bool | None = None,
    **options: Any,
) -> Evaluation:
    """Check an evaluation and split it into parts. The arguments are those of `evaluate`."""
    games, first_deal = GAMES.check("games", games), DEAL_NUMBERS.check("first_deal", first_deal)
    player = agent if isinstance(agent, Agent) else load(agent, game, seed, **options)
    if parse_name(agent, player.game).built_in:
        agent = player.name  # It now holds the settings that came among the options.
        settings = parse_name(agent, player.game).settings
        options = {key: value for key, value in options.items() if key not in settings}
    # An agent that came ready-made may have other options than those that are asked for.
    definition, fixed = fixed_by(game)
    own = player.options.as_dict() if player.game == definition else {}
    table = make_batch(definition.name, **own | fixed | options)
    with_loop_guard(player, loop_guard).check_fit(table)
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
    slow = any(each.slow for each in (player, *rivals))
    parts = split(range(first_deal, stop), table.num_players, slow)
    return Evaluation(agent, seated, name, settled, seed, parts, slow, loop_guard)


def evaluate(
    agent: AgentLike,
    game: str,
    games: int = 1000,
    *,
    opponents: AgentLike | Sequence[AgentLike] = None,
    seed: int = 0,
    first_deal: int = 1,
    progress: bool = False,
    loop_guard: bool | None = None,
    aivat: bool = False,
    **options: Any,
) -> Result:
    """Play an agent on the fixed evaluation deals. `seed` is the agents', never the cards'.

    At a table `games` is rounded up to whole deals, and `opponents` is one agent for all other
    seats or a list from the agent's left. The loop guard is on for all but `random`, unless set.
    In Fifty-Two, `aivat` adds a second estimate of the mean return, with less noise and no bias.
    """
    about: Any = {"opponents": opponents, "seed": seed, "first_deal": first_deal, **options}
    evaluation = plan(agent, game, games, loop_guard=loop_guard, **about)
    if Flag().check("aivat", aivat):
        evaluation = evaluation.with_aivat()
    return evaluation.run(progress=progress)
