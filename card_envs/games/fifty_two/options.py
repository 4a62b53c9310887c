"""The options of Fifty-Two."""

import numbers
from dataclasses import dataclass
from typing import Any

from card_envs import options
from card_envs.cards import RANKS, members
from card_envs.errors import InputError, InputTypeError
from card_envs.games.shared.base import observation_option
from card_envs.games.shared.table import MOST_CHIPS, players_option
from card_envs.options import Number, OneOf, Whole, option
from card_envs.poker import read_ranks

FEWEST_PLAYERS, MOST_PLAYERS = 2, 9
MOST_WILDS, MOST_RAISES, MOST_DRAWN = 3, 4, 3
MOST_HANDS = 10_000_000  # In an episode. A record's counts have 32 bits.
# The options as a record holds them. Fixed wilds are a rank set.
RANDOM_WILDS, DEALERS_WILDS = -1, -2
LIMIT = SEQUENTIAL = 1


def rank_names(ranks: int) -> list[str]:
    return [RANKS[rank] for rank in members(ranks)]


class Wilds:
    """The wild ranks, or a word for how each game chooses them."""

    def __init__(self) -> None:
        self.words = {"random": RANDOM_WILDS, "dealer": DEALERS_WILDS}

    def __str__(self) -> str:
        return "zero to three different ranks, 'random' or 'dealer'"

    def check(self, name: str, value: Any) -> tuple[str, ...] | str:
        if isinstance(value, str) and value in self.words:
            return str(value)
        try:
            ranks = read_ranks([value] if isinstance(value, numbers.Integral) else value)
        except TypeError as error:
            raise InputTypeError(f"{name} must be {self}, not {value!r:.60}") from error
        except ValueError as error:
            raise InputError(f"{name} must be {self}: {error}") from error
        if ranks.bit_count() > MOST_WILDS:
            raise InputError(f"{name} must be {self}, not {ranks.bit_count()} ranks")
        return tuple(rank_names(ranks))

    def read(self, text: str) -> str:
        return text.lower()

    def code(self, value: tuple[str, ...] | str) -> int:
        return self.words[value] if isinstance(value, str) else read_ranks(value)


@dataclass(frozen=True, kw_only=True)
class Options(options.Options):
    num_players: int = players_option(6, FEWEST_PLAYERS, MOST_PLAYERS)
    wilds: tuple[str, ...] | str = option(
        ("5", "9", "Q"),
        Wilds(),
        "the wild ranks; `random` draws three for each game, and under `dealer` the first dealer "
        "names three before any hand is seen",
    )
    betting: str = option(
        "coin", OneOf("coin", "limit"), "`limit` adds a round of betting before the coin"
    )
    max_raises: int = option(
        2,
        Whole(0, MOST_RAISES),
        "the most raises in a round of betting; the opening bet does not count",
    )
    declare: str = option(
        "simultaneous",
        OneOf("simultaneous", "sequential"),
        "under `sequential` each player sees the earlier coins",
    )
    max_draw: int = option(3, Whole(0, MOST_DRAWN), "the most cards that a player may replace")
    match_cap: float | None = option(
        None,
        Number(0, MOST_CHIPS, or_none=True, above=True, keeps_whole=True),
        "the most that a loser pays, and the largest bet, in antes",
    )
    max_hands: int = option(
        100,
        Whole(1, MOST_HANDS),
        "the game ends after this many hands, and the pot is shared equally",
    )
    session_games: int = option(
        1,
        Whole(1, MOST_HANDS),
        "the number of games in one episode; the chips and each player's statistics carry "
        "over between them",
    )
    observation: str = observation_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.session_games * self.max_hands > MOST_HANDS:
            raise InputError(
                f"session_games times max_hands must be at most {MOST_HANDS:,}, "
                f"not {self.session_games:,} times {self.max_hands:,}"
            )
