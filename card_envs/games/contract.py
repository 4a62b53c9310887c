"""What a game gives. docs/adding-a-game.md explains each part; a module can be any of them.

`game` is always one record of the game's own `STATE`.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from card_envs import options
from card_envs.compiled import Array
from card_envs.layout import Layout

if TYPE_CHECKING:
    from card_envs.scene import Scene


class Rules(Protocol):
    @property
    def Options(self) -> type[options.Options]: ...

    @property
    def STATE(self) -> np.dtype[Any]: ...

    def action_layout(self, options: Any, /) -> Layout: ...

    def deal(self, game: Any, deck: Array, dealer: int, /) -> None: ...

    def legal_moves(self, game: Any, /) -> tuple[int, ...]: ...

    def play(self, game: Any, action: int, /) -> None: ...

    def score(self, game: Any, seat: int, /) -> float: ...

    def winners(self, game: Any, /) -> int: ...


class View(Protocol):
    def observation_layout(self, options: Any, /) -> Layout: ...

    def observe(self, game: Any, seat: int, out: Array, /) -> None: ...

    def resample_hidden(self, game: Any, seat: int, key: int, /) -> None: ...


class RawView(Protocol):
    """What `observation="raw"` shows."""

    def observation_layout(self, options: Any, /) -> Layout: ...

    def observe(self, game: Any, seat: int, out: Array, /) -> None: ...


class History(Protocol):
    """A seat's whole game so far, in a game whose length has a small bound."""

    def history_layout(self, options: Any, /) -> Layout | None:
        """None under options that lift the bound."""

    def observe_history(self, game: Any, seat: int, out: Array, /) -> None:
        """`out` holds zeros."""


class Limits(NamedTuple):
    """Bounds that no game passes. They need not be reached."""

    moves: int
    chips: float  # What a seat can win or lose.


class Facts(NamedTuple):
    """What is known about all games at a table. A game declares each by a function of its name."""

    is_zero_sum: bool = False
    return_bounds: tuple[float, float] | None = None
    longest_game: int | None = None
    all_deals: Array | None = None  # A deck in each row. They are equally likely.


class Notation(Protocol):
    """One of ours may add `set_by_options(deal, first)`: the keys in which a deal may differ from
    the first position because it is the first under other options.
    """

    def read_deal(self, options: Any, deal: Mapping[str, Any], /) -> tuple[list[int], int]: ...

    def position(self, game: Any, /) -> dict[str, Any]: ...

    def move_name(self, game: Any, action: int, /) -> str: ...

    def seen_at_deal(self, game: Any, seat: int, /) -> list[str]: ...

    def seen_in_move(self, before: Any, action: int, after: Any, seat: int, /) -> list[str]: ...

    @property
    def REFUSALS(self) -> Mapping[str, str]:
        """What a person is told whose move is not legal, by its verb or its destination."""


class Picture(Protocol):
    def scene(self, game: Any, seat: int | None, /) -> "Scene": ...


class WholeTable(Protocol):
    """What a centralized critic sees of a table game."""

    def state_layout(self, options: Any, /) -> Layout: ...

    def observe_state(self, game: Any, out: Array, /) -> None: ...


class Repeats(Protocol):
    """How `no_repeat` tells positions apart, in a game that has that option."""

    def stage(self, game: Any, /) -> int:
        """A number that changes only with a move that can never be undone."""

    def fingerprint(self, game: Any, /) -> int:
        """Equal for two positions of one game just when `no_repeat` takes them for the same."""

    def may_repeat(self, game: Any, moves: Any, /) -> tuple[int, ...]:
        """The legal moves, less any that are sure to lead to a new position."""

    def fingerprint_after(self, game: Any, kind: int, card: int, /) -> int:
        """The fingerprint that one of those moves leads to."""


# The value network adds a part of this name to a game's `card_layout`.
TURNS_UP = "turns_up_a_card"
# Among the policy network's inputs, a part of this name says which actions share their weights.
ACTION_KINDS = "action_kinds"


class Declaration(NamedTuple):
    """What a game from another package tells the networks. Each part is optional."""

    # For the value network of a solitaire.
    card_layout: Callable[[Any], Layout] | None = None
    describe_cards: Callable[[Any, Array], None] | None = None
    macro_moves: Callable[[Any, Array], int] | None = None
    # For the policy network of `fast_ppo`.
    input_layout: Callable[[Any], Layout] | None = None
    describe_inputs: Callable[[Array, Array], None] | None = None
    return_scale: Callable[[Array], float] | None = None


class Parts(NamedTuple):
    rules: Rules
    view: View
    notation: Notation
    scene: Picture
    whole_table: WholeTable | None = None
    repeats: Repeats | None = None
    # For the Parallel API: the seats that now choose at once, and the game's action for idle ones.
    choosing_together: Callable[[Any], int] | None = None
    wait: int | None = None
    # Works out the fields that follow from others, in a stored record that lacks them.
    derive: Callable[[Any], None] | None = None
    # Raises if the game breaks the contract under these options. Ours have their tests instead.
    try_out: Callable[[Any], None] | None = None
    check_worlds: Callable[[Any], None] | None = None  # The same for `resample_hidden`.
    declared: Declaration = Declaration()  # Ours declare theirs among the agents.
    raw: RawView | None = None
    history: History | None = None
    # Lays a solitaire's position out in a blank record, or raises if no game could be in it.
    read_position: Callable[[Any, Mapping[str, Any], Any], None] | None = None
    limits: Callable[[Any], Limits] | None = None  # At one of our tables, which are zero-sum.
    facts: Callable[[Any], Facts] | None = None  # At a table from another package.
