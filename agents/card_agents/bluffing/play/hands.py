"""Playing an evaluation's deals until there have been enough hands."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from tqdm import tqdm

from card_agents.evaluation.parts import slow_part_size
from card_agents.evaluation.protocol import Evaluation, plan
from card_agents.registry import AgentLike
from card_envs.engine.inputs import DEAL_NUMBERS
from card_envs.games.fifty_two.options import Options

HANDS_A_PART, _DEALS_A_PART = 2**17, 2**14


def seated(agent: AgentLike, opponents: Any, options: Options, **about: Any) -> Evaluation:
    """An evaluation whose parts `play_hands` chooses. `about` goes to `plan`."""
    return plan(agent, "fifty_two", 1, opponents=opponents, **about, **options.as_dict())


def progress_bar(hands: int, label: str | None) -> "tqdm[Any]":
    return tqdm(total=hands, desc=label, unit="hand", leave=False, delay=1, disable=not label)


def play_hands(
    evaluation: Evaluation,
    hands: int,
    play: Callable[[range], int],
    progress: str | None,
    hands_a_part: int = HANDS_A_PART,
) -> Iterator[bool]:
    """Play whole deals in parts of a bounded size. After each, yield whether it was the last.

    `play` plays some deals, and says how many hands they had.
    """
    players, first = len(evaluation.opponents) + 1, evaluation.parts[0].start
    most = slow_part_size(evaluation.lineup.agents) or _DEALS_A_PART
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
