"""The grades of a file's moves, their means for each player, and the files that they go to."""

import functools
import json
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from card_agents.files.formats import GRADES
from card_agents.files.tables import flat_row, write_csv
from card_agents.files.writing import check_output, write_text
from card_agents.stats.figures import without_interval
from card_agents.stats.heavy_tails import has_heavy_tails
from card_agents.stats.intervals import FEWEST_VALUES, Rows, Sums

_AMOUNTS = "games", "moves", "loss", "mistakes", "ungraded", "off_path", "unclear"


class Seat(NamedTuple):
    """A graded player in one saved game."""

    line: int
    seat: int
    player: str
    game: str
    start: str  # The same for games with the same cards.
    can_run_away: bool  # The pot, as `heavy_tails` means it.


def check_destination(path: Path) -> None:
    check_output(path, "a list of grades", ".csv", ".json")


@dataclass(frozen=True)
class Grades:
    """What `grade` has found.

    Attributes:
        moves: A dict for each decision, with the `values` of its legal moves, the `best_move`,
            and the `loss` of the chosen `move`. `pandas.DataFrame` takes the list.
        fault: What is missing from the file, if it is cut off. Otherwise None.
    """

    moves: Rows = field(repr=False)
    fault: str | None
    _seats: Sequence[Seat] = field(repr=False)

    @property
    def mean_loss(self) -> float | None:
        """The mean loss of a decision. None if there are several games, whose units differ."""
        losses = [move["loss"] for move in self.moves if move["loss"] is not None]
        is_one_game = len({move["game"] for move in self.moves}) == 1
        return float(np.mean(losses)) if losses and is_one_game else None

    @functools.cached_property
    def players(self) -> Rows:
        """A dict for each player and game, with figures such as `mean_loss` and `loss_a_game`."""
        moves_at, seats_of = defaultdict(list), defaultdict(list)
        for move in self.moves:
            moves_at[move["line"], move["seat"]].append(move)
        for seat in self._seats:
            seats_of[seat.player, seat.game].append((seat, moves_at[seat.line, seat.seat]))
        return [
            {"player": p, "game": game} | _figures(each) for (p, game), each in seats_of.items()
        ]

    def summary(self) -> dict[str, Any]:
        """Sum up the grades.

        Returns:
            A dict that is ready for JSON. It has `mean_loss`, the number of graded `moves`, the
            rows of `players`, and `fault`.
        """
        graded = sum(move["loss"] is not None for move in self.moves)
        whole = {"mean_loss": self.mean_loss, "moves": graded, "players": self.players}
        return GRADES.label | whole | {"fault": self.fault}

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the grades.

        Args:
            path: A `.csv` file for a row for each decision, or a `.json` file for the summary with
                those rows under `grades`. An older file is replaced.

        Raises:
            InputError: The path has another ending, or is a folder.
        """
        check_destination(path := Path(path))
        if path.suffix.lower() == ".json":
            write_text(path, json.dumps(self.summary() | {"grades": self.moves}) + "\n")
        else:
            write_csv(path, [GRADES.label | flat_row(move) for move in self.moves])


def _figures(episodes: list[tuple[Seat, Rows]]) -> dict[str, Any]:
    """The intervals are over deals. If the deals are a few sessions, they are over their games."""
    units: dict[Any, Any] = defaultdict(lambda: np.zeros(len(_AMOUNTS)))
    are_few = len({seat.start for seat, _ in episodes}) < FEWEST_VALUES
    for seat, moves in episodes:
        games: dict[int, Rows] = {1: []}
        for move in moves:
            games.setdefault(move["session_game"], []).append(move)
        for number, own in games.items():
            units[seat.start, number * are_few] += _amounts(own)
    sums, amounts = Sums(_AMOUNTS), np.array([*units.values()])
    sums.add(amounts.T)
    means = sums.mean("mean_loss", "loss", "moves") | sums.mean("loss_a_game", "loss", "games")
    losses = amounts[:, [_AMOUNTS.index("loss")]]
    is_heavy = any(seat.can_run_away for seat, _ in episodes) and has_heavy_tails(losses, True)
    if is_heavy or len(units) < FEWEST_VALUES:  # A few deals would miss the rare large losses.
        means |= without_interval("mean_loss") | without_interval("loss_a_game")
    return {name: int(sums.total(name)) for name in _AMOUNTS if name != "loss"} | means


def _amounts(moves: Rows) -> list[float]:
    losses = [move["loss"] for move in moves if move["loss"] is not None]
    mistakes, off_path, unclear = (
        sum(move[flag] for move in moves) for flag in ("mistake", "off_path", "unclear")
    )
    return [1, len(losses), sum(losses), mistakes, len(moves) - len(losses), off_path, unclear]
