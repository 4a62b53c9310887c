"""One offline HTML page that steps through saved games.

The page holds each drawing once and each pile once, so a picture is a short list of piles.
"""

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from card_agents.files.reading import read_text
from card_agents.records.format import Record
from card_agents.records.replay import Replay
from card_agents.stats.intervals import Rows
from card_envs.render import scene_of
from card_envs.render.sprites import layers
from card_envs.render.svg import document, markup

MOST_GAMES = 200
MOST_PICTURES = 50_000  # One for each position in each view.


def count_pictures(record: Record) -> int:
    return (len(record.moves) + 1) * (int(record.options.get("num_players", 1)) + 1)


def games_that_fit(records: Sequence[Record]) -> int:
    """How many of these games, from the first, one page holds."""
    pictures = 0
    for number, record in enumerate(records[:MOST_GAMES]):
        if (pictures := pictures + count_pictures(record)) > MOST_PICTURES:
            return number
    return min(len(records), MOST_GAMES)


class _Numbering(dict[Any, int]):
    """Numbers things in the order in which they are first asked for."""

    def __missing__(self, thing: Hashable) -> int:
        self[thing] = len(self)
        return self[thing]


def build_page(
    title: str,
    records: Iterable[Record],
    first_number: int = 1,
    grades: Mapping[int, Rows] | None = None,
) -> str:
    """`grades` has the rows of the graded games, by their numbers."""
    sprites, piles = _Numbering(), _Numbering()
    games = [
        {"number": number, **_game(record, piles), "grades": _grades(grades, number)}
        for number, record in enumerate(records, start=first_number)
    ]
    placed = [[(sprites[sprite], x, y) for sprite, x, y in pile] for pile in piles]
    data = {"title": title, "games": games, "piles": placed, "sprites": [*map(markup, sprites)]}
    # With no "<" left in it, no name can end the script element that holds the data.
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    template = read_text(Path(__file__).with_name("page.html"))
    return template.replace("{{table}}", document("")).replace("{{data}}", text)


def _grades(grades: Mapping[int, Rows] | None, number: int) -> dict[int, Any] | None:
    if not grades or number not in grades:
        return None
    shown = "values", "best_move", "loss", "loss_error", "mistake", "off_path", "method"
    return {row["move_number"] - 1: {key: row[key] for key in shown} for row in grades[number]}


def _game(record: Record, piles: _Numbering) -> dict[str, Any]:
    replay = Replay(record)
    game, turns = replay.batch.game, list(replay.turns())
    states = [turn.state for turn in turns] + [replay.batch.state_of(0)]
    seats = range(replay.batch.num_players)
    seen = [
        [
            "; ".join(game.notation.seen_in_move(turn.state, turn.action, after, seat))
            or f"player_{turn.state.player} chooses in secret"
            for turn, after in zip(turns, states[1:], strict=True)
        ]
        for seat in seats
    ]
    # A seat's view has its number, and the view of all cards comes last.
    pictures = [
        [[piles[layer] for layer in layers(scene_of(game, state, seat))] for state in states]
        for seat in (*seats, None)
    ]
    defaults = game.options().as_dict()
    changed = [f"{key}={value}" for key, value in record.options.items() if value != defaults[key]]
    return {
        "name": f"{game.title}, {record.describe_start()}",
        "options": ", ".join(changed) or "default options",
        "agents": record.agents,
        "outcome": replay.describe_outcome(),
        "turns": [(int(turn.state.player), turn.move, turn.probabilities) for turn in turns],
        "seen": seen,
        "talk": [
            record._note_at(index).heard_from(turn.state.player) for index, turn in enumerate(turns)
        ],
        "pictures": pictures,
    }
