"""Playing the evaluation's deals until enough hands have been played."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np

from card_agents.agent.base import Agent, adapted
from card_agents.evaluation.matches import Outcome, Watcher
from card_agents.evaluation.parts import SLOW_DEALS_A_PART
from card_agents.evaluation.protocol import TABLE_SEEDS, Evaluation, plan
from card_agents.games.fifty_two.fictitious_play import progress_bar
from card_agents.registry import AgentLike, load
from card_envs import Batch, make_batch
from card_envs.compiled import Array
from card_envs.engine.inputs import DEAL_NUMBERS
from card_envs.errors import InputError
from card_envs.games import find_preset
from card_envs.games.fifty_two.options import Options
from card_envs.options import Whole

Player = AgentLike
PRESET = "card_envs/FiftyTwoBluff-v0"
HANDS = Whole(1, 10**9)
# In hands. A part holds whole episodes, and a deal for each seat, so these bound its memory.
_LONGEST_GAME, _LARGEST_PART = 1000, 500_000
HANDS_A_PART, _DEALS_A_PART = 2**17, 2**14


def settle_options(game: str | None, options: Mapping[str, Any], agent: Any = None) -> Options:
    """A name's or id's options, changed by those given. Else a loaded agent's, or the preset's."""
    found, preset = find_preset(PRESET if game is None else game)
    if game is None and isinstance(agent, Agent):
        found, preset = agent.game, agent.options.as_dict()
    if found.name != "fifty_two":
        raise InputError(f"the bluffing lab studies only Fifty-Two, not {found.title}")
    settled = cast(Options, found.options(**preset | dict(options)))
    Whole(1, _LONGEST_GAME).check("in the bluffing lab, max_hands", settled.max_hands)
    most_games = _LARGEST_PART // (settled.players**2 * settled.max_hands)
    table = f"with {settled.players} players and max_hands={settled.max_hands}"
    Whole(1, most_games).check(
        f"in the bluffing lab, {table}, session_games", settled.session_games
    )
    return settled


def loaded(agent: Player, options: Options, seed: int) -> Agent:
    """The agent, if it fits the options."""
    if not isinstance(agent, Agent):
        agent = load(agent, "fifty_two", seed, **options.as_dict())
    agent.check_fit(make_batch("fifty_two", **options.as_dict()))
    return adapted(agent, options)


def seat(agent: Player, opponents: Any, options: Options, seed: int, first_deal: int) -> Evaluation:
    about: Any = {"opponents": opponents, "seed": seed, "first_deal": first_deal}
    evaluation = plan(agent, "fifty_two", 1, **about, **options.as_dict())
    for opponent in evaluation.opponents:
        if isinstance(opponent, Agent):
            loaded(opponent, options, seed)
    return evaluation


class HandCounter(Watcher):
    """Keeps what each game came to for the studied agent, who is the first of the agents."""

    agents: Sequence[Agent]
    # Of the batch under way.
    deals: Array
    seating: Array
    seats: Array  # The studied agent's in each game.
    # Of the part that has ended, as [deals, seats].
    hands: Array
    chips: Array  # Less their luck, if the evaluation measures it.

    def __init__(self) -> None:
        self._by_seat: list[tuple[Array, Array]] = []

    def dealt(self, batch: Batch, seeds: Sequence[int], deals: Sequence[int] | None) -> None:
        self.deals = np.array(seeds) - TABLE_SEEDS

    def seated(self, agents: Sequence[Agent], seating: Array) -> None:
        self.agents, self.seating, self.seats = agents, seating, seating.argmin(axis=1)

    def ended(self, batch: Batch, outcome: Outcome) -> None:
        order = np.argsort(self.deals)
        hands = batch.records["hands_played"][order].astype(np.int64)
        chips = outcome.returns[order, self.seats[order]] - outcome.luck[order]
        self._by_seat.append((hands, chips))

    def part_ended(self) -> None:
        self.hands, self.chips = map(np.column_stack, zip(*self._by_seat, strict=True))
        self._by_seat = []


def play_hands(
    evaluation: Evaluation, hands: int, counter: HandCounter, progress: str | None = None
) -> Iterator[bool]:
    """Play whole deals in parts of a bounded size. After each, yield whether it was the last."""

    def play(deals: range) -> int:
        evaluation.play(deals, counter)
        return int(counter.hands.sum())

    return in_parts(evaluation, hands, play, progress)


def in_parts(
    evaluation: Evaluation,
    hands: int,
    play: Callable[[range], int],
    progress: str | None,
    hands_a_part: int = HANDS_A_PART,
) -> Iterator[bool]:
    """Like `play_hands`, where `play` plays some deals and says how many hands they had."""
    players, first = len(evaluation.opponents) + 1, evaluation.parts[0].start
    most = SLOW_DEALS_A_PART if evaluation.slow else _DEALS_A_PART
    longest = evaluation.options["max_hands"] * evaluation.options["session_games"]
    start, played, hands_a_deal = first, 0, float(players * longest)
    with progress_bar(hands, progress) as bar:
        while played < hands:
            size = min(math.ceil(min(hands - played, hands_a_part) / hands_a_deal), most)
            size = max(size, players)  # So that no deal has the same row twice.
            DEAL_NUMBERS.check("the last deal", start + size - 1)
            played += play(range(start, start + size))
            start += size
            hands_a_deal = played / (start - first)
            bar.update(min(played, hands) - bar.n)
            yield played >= hands
