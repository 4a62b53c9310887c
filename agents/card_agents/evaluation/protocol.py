"""The one way in which agents are measured.

Deal `n` of a solitaire is the numbered deal `n`. At a table it is the game of seed
`TABLE_SEEDS + n`, played once with the agent in each seat, each seat in a batch of its own.
Training draws neither kind: it shuffles from seeds below 2**32. Published figures start at deal 1;
tuning uses `TUNING_DEALS` up.
"""

import dataclasses
import functools
import math
import os
import weakref
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from card_agents.agent.base import Agent
from card_agents.evaluation.lineup import (
    Lineup,
    LoadedAgents,
    for_each_seat,
    identity_of,
    is_loaded,
)
from card_agents.evaluation.parts import DEALS_A_PART, orders, slow_part_size, split
from card_agents.evaluation.result import Result, count_reply
from card_agents.evaluation.table import Table, Watcher
from card_agents.games import support_for
from card_agents.games.support import Luck
from card_agents.registry import AgentLike, fixed_by, parse_name
from card_envs import DealOverError, make_batch
from card_envs.compiled import Array
from card_envs.engine.inputs import DEAL_NUMBERS, read_seed
from card_envs.errors import InputError
from card_envs.games import find_game
from card_envs.options import Flag, Whole

TABLE_SEEDS = 2**62
TUNING_DEALS = 10**9
GAMES = Whole(1, 10**8)


def _seed_of(seed: int, first_deal: int, number: int) -> int:
    """The seed of a lineup's agent, in the part that starts with this deal."""
    return int(np.random.SeedSequence([seed, first_deal, number]).generate_state(1)[0])


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """An evaluation in parts. Each part seeds the agents anew, so any process can play it."""

    agent: AgentLike
    opponents: tuple[AgentLike, ...]  # From the agent's left. A team is named in each of its seats.
    game: str
    options: dict[str, Any]
    seed: int
    parts: list[range]
    slow: bool = False  # Whether one of the agents is.
    loop_guard: bool | None = None  # None leaves it as the agent has it.
    with_aivat: bool = False
    loaded: LoadedAgents = dataclasses.field(default_factory=LoadedAgents, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        """Another process loads the agents for itself."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def with_new_agents(self) -> "Evaluation":
        """The same evaluation, by agents that are built again and shared with no other."""
        return dataclasses.replace(self, loaded=LoadedAgents())

    @functools.cached_property
    def lineup(self) -> Lineup:
        player = self._loaded(0, self.agent)
        opponents = self.opponents[player.team_size - 1 :]
        distinct = {identity_of(each): each for each in opponents}
        given = [self.agent, *distinct.values()]
        agents = [player, *(self._loaded(n, each) for n, each in enumerate(distinct.values(), 1))]
        seats = [0] * player.team_size
        seats += [1 + [*distinct].index(identity_of(each)) for each in opponents]
        keeps_seed = [is_loaded(each, player.game) for each in given]
        self.loaded.latest = lineup = Lineup.of(agents, keeps_seed, seats)
        return lineup

    def _loaded(self, number: int, given: AgentLike) -> Agent:
        seed = _seed_of(self.seed, self.parts[0].start, number)
        return self.loaded.get(number, given, self.game, seed, self.loop_guard, self.options)

    @property
    def aivat(self) -> Luck | None:
        """What measures the luck of the agent's first seat, if that is wanted."""
        return self._lucks[0] if self.with_aivat else None

    @functools.cached_property
    def _lucks(self) -> list[Luck]:
        """For each of the agent's seats."""
        game, lineup = find_game(self.game), self.lineup
        if (make := support_for(game).luck) is None:
            raise InputError(f"aivat needs a model of the game, and {game.title} has none")
        orders = (np.roll(lineup.numbers, -member) for member in range(lineup.team_size))
        options = game.options(**self.options)
        return [make([lineup.agents[number] for number in order], options) for order in orders]

    def _summed_luck(
        self, games: Array, seats: Array, actions: Array, probabilities: Array | None
    ) -> Array:
        total, players = np.zeros(len(games)), len(self.lineup.numbers)
        for member, luck in enumerate(self._lucks):
            total += luck(games, (seats + member) % players, actions, probabilities)
        return total

    def rotations(self, deals: range) -> Iterator[tuple[int, Array]]:
        """Each seat of the agent, with the deals in the order of that seat's table."""
        return enumerate(orders(deals, len(self.opponents) + 1, self.seed))

    def table(self, deals: Array, seat: int, shed: bool = False) -> Table:
        """The games of these deals, with the agent in this seat."""
        batch = make_batch(self.game, len(deals), autoreset=False, copy=False, **self.options)
        batch.reset(
            (TABLE_SEEDS + deals).tolist(), deals.tolist() if batch.game.solitaire else None
        )
        seating = np.tile(np.roll(self.lineup.numbers, seat), (len(deals), 1))
        return Table(batch, self.lineup.agents, seating, self.aivat, shed, gather=True)

    def play(self, deals: range, watcher: Watcher | None = None) -> Result:
        """Play one part."""
        watcher, lineup = watcher or Watcher(), self.lineup
        lineup.reseed(_seed_of(self.seed, deals.start, n) for n in range(len(lineup.agents)))
        shape = len(deals), len(lineup.numbers)
        won, truncated = np.zeros(shape, bool), np.zeros(shape, bool)
        returns, luck, steps = np.zeros(shape), np.zeros(shape), np.zeros(shape, np.int64)
        replies = Counter[str]()

        for seat, order in self.rotations(deals):
            played, table = self._playable(order, seat, watcher)
            if table is None:
                continue
            table.aivat = self._summed_luck if self.with_aivat else None
            own_seats = (seat + np.arange(lineup.team_size)) % len(lineup.numbers)
            own_returns, own_luck = np.zeros((2, len(played)))
            for rows in table.moves(watcher):
                own_returns += table.step.rewards[:, own_seats].sum(axis=1)
                if self.with_aivat:
                    own_luck[rows] += table.luck[rows]
                for row, note in table.notes.items():
                    count_reply(replies, note, is_own=table.movers[row] < lineup.team_size)
            cells = played - deals.start, seat
            returns[cells], luck[cells] = own_returns, own_luck
            won[cells] = table.step.won.reshape(len(played), -1)[:, own_seats].any(axis=1)
            steps[cells], truncated[cells] = table.batch.steps, table.step.truncated
        watcher.part_ended()
        names = lineup.names
        about = self.game, self.options, names[0], names[lineup.team_size :], self.seed
        by_deal = np.array(deals), won, returns, steps, truncated
        references = tuple(map(_reference_to, self.opponents[lineup.team_size - 1 :]))
        measured = luck if self.with_aivat else None
        guard = lineup.agents[0].loop_guard
        return Result(
            *about, *by_deal, guard, references, luck=measured, replies=dict(replies) or None
        )

    def run(self, watcher: Watcher | None = None, progress: bool = False) -> Result:
        """Play all parts."""
        results = []
        total = sum(map(len, self.parts))
        with tqdm(total=total, unit="deal", leave=False, delay=1, disable=not progress) as bar:
            for deals in self.parts:
                results.append(self.play(deals, watcher))
                bar.update(len(deals))
        return Result.join(results)

    def _playable(self, deals: Array, seat: int, watcher: Watcher) -> tuple[Array, Table | None]:
        """The deals and their table, without the numbered deals that have no first move."""
        while deals.size:
            try:
                table = self.table(deals, seat)
            except DealOverError as error:
                deals = np.delete(deals, error.games)
            else:
                numbered = deals.tolist() if table.batch.game.solitaire else None
                watcher.dealt(table, (TABLE_SEEDS + deals).tolist(), numbered)
                return deals, table
        return deals, None


def _reference_to(agent: AgentLike) -> object:
    """What tells a user's opponent from another of its name. Ours are told by their names."""
    if isinstance(agent, str | os.PathLike) or getattr(agent, "_remake", None):
        return None
    try:
        return weakref.ref(getattr(agent, "__self__", agent))  # The same one for the same object.
    except TypeError:
        return None


def plan(
    agent: AgentLike,
    game: str,
    games: int = 1000,
    *,
    opponents: AgentLike | Sequence[AgentLike] = None,
    seed: int = 0,
    first_deal: int = 1,
    loop_guard: bool | None = None,
    aivat: bool = False,
    loaded: LoadedAgents | None = None,
    **options: Any,
) -> Evaluation:
    """Check an evaluation, load its agents and split it into parts.

    The arguments are those of `evaluate`. Evaluations with one `loaded` share their agents.
    """
    games, first_deal = GAMES.check("games", games), DEAL_NUMBERS.check("first_deal", first_deal)
    aivat, loaded = Flag().check("aivat", aivat), loaded or LoadedAgents()
    player = loaded.get(
        0, agent, game, _seed_of(read_seed(seed), first_deal, 0), loop_guard, options
    )
    if parse_name(agent, player.game).built_in:
        agent = player.name  # It now holds the settings that came among the options.
        settings = parse_name(agent, player.game).settings
        options = {key: value for key, value in options.items() if key not in settings}
    # An agent that came ready-made may have other options than those that are asked for.
    definition, fixed = fixed_by(game)
    own = player.options.as_dict() if player.game == definition else {}
    batch = make_batch(definition.name, **own | fixed | options)
    player.check_fit(batch)

    if player.team_size >= max(batch.num_players, 2):
        raise InputError(
            f"{player.name} is a team of {player.team_size}, which leaves no seat for an opponent "
            f"at a table of {batch.num_players}"
        )
    others = for_each_seat(definition, batch.num_players - player.team_size, opponents, "random")
    seated = (agent,) * (player.team_size - 1) + others
    deals = range(first_deal, first_deal + math.ceil(games / batch.num_players))
    DEAL_NUMBERS.check("the last deal", deals[-1])

    about = agent, seated, definition.name, batch.options.as_dict(), seed
    whole = Evaluation(*about, [deals], False, loop_guard, aivat, loaded)
    slow_size = slow_part_size(whole.lineup.agents)
    parts = split(deals, batch.num_players, slow_size or DEALS_A_PART)
    evaluation = dataclasses.replace(whole, parts=parts, slow=slow_size is not None)
    for opponent in evaluation.lineup.agents[1:]:
        opponent.check_fit(batch)
    _ = evaluation.aivat  # What AIVAT cannot value is refused before any game is played.
    return evaluation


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
    """Measure an agent on fixed deals that training never draws.

    In a table game, each deal is played once with the agent in every seat. A class is built once
    for the agent, and once more if it is an opponent too. A team takes its neighbouring seats, and
    its return is the sum of theirs.

    Args:
        agent: Anything that `card_agents.load` takes, or an agent that it has made.
        game: A game's name or an environment id.
        games: How many games to play. In a table game it is rounded up to whole deals.
        opponents: In a table game, one agent for all other seats, or a list with an agent for
            each seat, starting on the agent's left. The default is `"random"`.
        seed: The seed of the agents' random choices. It never changes the cards. An agent that
            you have already loaded keeps its own seed.
        first_deal: The number of the first deal.
        progress: Whether to show a progress bar.
        loop_guard: Whether to mask the moves that repeat a position. By default that is done for
            every agent except `random`.
        aivat: In Fifty-Two, whether to measure the agent's luck too. The result's summary then
            has `aivat_return`, an estimate of the mean return with less noise and no bias.
        **options: The game's options, and a built-in agent's settings, such as `nodes=500`.

    Returns:
        A `Result`, with the outcome of every game. Its `summary()` has the intervals.

    Raises:
        InputError: An argument is not valid, or an agent does not fit the game.
        IllegalActionError: An agent chooses an action that its mask does not allow.

    Example:
        >>> result = evaluate("heuristic", "golf", games=100)
        >>> result.won.shape
        (100, 1)
    """
    about: Any = {"opponents": opponents, "seed": seed, "first_deal": first_deal, **options}
    evaluation = plan(agent, game, games, loop_guard=loop_guard, aivat=aivat, **about)
    return evaluation.run(progress=progress)
