"""A score for each pair of seats, and which pairs are flagged."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np

from card_agents.bluffing.collusion.reading import Source, read_source
from card_agents.bluffing.collusion.scores import Link, links_in, score_of
from card_agents.files.formats import COLLUSION
from card_agents.stats.figures import Figures, figures
from card_agents.stats.heavy_tails import can_run_away, has_heavy_tails
from card_agents.stats.intervals import Sums
from card_envs.errors import InputError
from card_envs.options import Number

FALSE_ALARMS = 0.01
_RATE = Number(0.000001, 0.5)
_FEWEST_SHUFFLES = 200


@dataclass(frozen=True)
class CollusionReport:
    """What `detect_collusion` has found at one table.

    Attributes:
        players: The name of the player in each seat. Where the players change seats, each keeps
            the number that it had in the first game.
        hands: How many hands were read.
        false_alarms: The chance that some pair is flagged at an honest table.
        threshold: The score above which a pair is flagged.
        pairs: A dict for each pair of seats, with the highest score first. Its keys are `seats`,
            `score`, `flagged`, `evidence`, and `chips_a_hand` with `chips_a_hand_low` and
            `chips_a_hand_high`. The score is None if the pair's moves varied too little.
        fault: What is missing from the log or the file, or None.
        notes: Sentences on the games that were left out.
    """

    players: list[str]
    hands: int
    false_alarms: float
    threshold: float
    pairs: list[dict[str, Any]]
    fault: str | None
    notes: list[str]

    @property
    def flagged(self) -> list[list[int]]:
        """The two seats of each flagged pair."""
        return [pair["seats"] for pair in self.pairs if pair["flagged"]]

    def as_dict(self) -> dict[str, Any]:
        """Give the report as `card-envs collusion --json` prints it.

        Returns:
            A dict that is ready for JSON.
        """
        return COLLUSION.label | {"flagged": self.flagged} | asdict(self)


def detect_collusion(
    path: str | PathLike[str], *, false_alarms: float = FALSE_ALARMS
) -> CollusionReport:
    """Look for players of Fifty-Two whose moves depend on each other's hidden cards.

    It cannot find a team whose members see only their own cards.

    Args:
        path: The folder of a log of the bluffing lab, or a file that `play --record` or
            `eval --record` has written.
        false_alarms: The chance that some pair is flagged at an honest table. A lower chance
            needs more hands to find a pair that cheats.

    Returns:
        A `CollusionReport`. If the log or the file is cut off, the report's `fault` says so.

    Raises:
        InputError: The path holds too few hands of Fifty-Two, games of only two players, or
            games of different tables.

    Example:
        >>> detect_collusion("games.jsonl").flagged  # doctest: +SKIP
        [[0, 1]]
    """
    false_alarms = _RATE.check("false_alarms", false_alarms)
    source = read_source(Path(path))
    shuffles = source.play.hands["shuffle"]
    if (different := len(np.unique(shuffles))) < _FEWEST_SHUFFLES:
        raise InputError(
            f"{path} has too few hands: the detector needs {_FEWEST_SHUFFLES} with different "
            f"cards, and there are {different}" + f"; {source.fault}" * bool(source.fault)
        )
    return report_on(source, false_alarms)


def report_on(source: Source, false_alarms: float) -> CollusionReport:
    links, players = list(links_in(source.play)), len(source.players)
    # Bonferroni's correction shares the chance out among the pairs.
    threshold = NormalDist().inv_cdf(1 - false_alarms / math.comb(players, 2))
    pairs = []
    for seats in itertools.combinations(range(players), 2):
        own = [link for link in links if {link.mover, link.other} == set(seats)]
        score = score_of(own) if own else None
        is_flagged = score is not None and score > threshold
        pair: dict[str, Any] = {"seats": list(seats), "score": score, "flagged": is_flagged}
        pair["evidence"] = _clearest_of(own) if is_flagged else None
        pairs.append(pair | _won_together(source, seats))
    pairs.sort(key=lambda pair: math.inf if pair["score"] is None else -pair["score"])
    hands = len(source.play.hands["deal"])
    return CollusionReport(
        source.players, hands, false_alarms, threshold, pairs, source.fault, source.notes
    )


def _clearest_of(links: Sequence[Link]) -> str:
    link = max(links, key=lambda each: abs(each.standard_errors))
    return (
        f"With a {'strong' if link.is_strong else 'weak'} hand, seat {link.mover} {link.question} "
        f"{'more' if link.standard_errors > 0 else 'less'} often when the hidden hand of seat "
        f"{link.other} is strong."
    )


def _won_together(source: Source, seats: Sequence[int]) -> Figures:
    hands, sums = source.play.hands, Sums(["chips", "hands"])
    deals = np.unique(hands["deal"], return_inverse=True)[1]
    chips = hands["chips"][:, seats].sum(axis=1)
    sums.add(np.array([np.bincount(deals, chips), np.bincount(deals)]))
    if has_heavy_tails(chips[:, None], can_run_away(source.options.as_dict())):
        return figures("chips_a_hand", chips.mean())
    return sums.mean("chips_a_hand", "chips", "hands")
