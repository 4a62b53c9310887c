"""Everything that you import to write a game or a compiled agent.

A card is a number from 0 to 51: 13 times its suit, plus its rank. A *card set* is an int64 in
which bit `c` is set if the set holds card `c`. A *record* holds the whole state of one game.
A *key* is an int64 from which random numbers are derived.

The functions on cards, keys and arrays work both in compiled code and in plain Python, except
for `members`.

Attributes:
    NAMES: The name of each card by its number, from `"AC"` to `"KS"`.
    DECK: The card set of all 52 cards.
    ALL_RANKS: The rank set of all 13 ranks.
    CARDS: The shape of a `Part` that has one value for each card.
    ONE: The shape of a `Part` that has a single value.
    Bool: The type of a record's field that is true or false.
    Int8: The type of a field that holds a whole number of 8 bits.
    Int16: The type of a field that holds a whole number of 16 bits.
    Int32: The type of a field that holds a whole number of 32 bits.
    Int64: The type of a field that holds a whole number of 64 bits.
    Float64: The type of a field that holds a float.
    CardSet: The type of a field that holds a card set.
    Array: The type of an array. A field of 52 int8 is `Annotated[Array, (np.int8, 52)]`.
    LIVE: What `sim.legal_actions` returns for a game that goes on.
    TERMINATED: What `sim.legal_actions` returns for a game that has ended by its rules.
    TRUNCATED: What `sim.legal_actions` returns for a game that has reached `max_steps`.
"""

from card_envs.cards import (
    ALL_RANKS,
    DECK,
    NAMES,
    CardSet,
    cards_of_ranks,
    holds,
    members,
    only,
    rank_of,
    ranks_of,
    without_first,
)
from card_envs.compiled import (
    Array,
    Bool,
    Float64,
    Int8,
    Int16,
    Int32,
    Int64,
    kernel,
    record,
    routine,
    rule,
)
from card_envs.compiled.chance import below, branch
from card_envs.compiled.primitives import count, first, scratch, scratch_copy
from card_envs.engine.checked import (
    is_legal,
    random_legal,
    shuffle,
    sim_for,
    write_cards,
    write_mask,
)
from card_envs.engine.history import new_histories
from card_envs.engine.sim import LIVE, TERMINATED, TRUNCATED
from card_envs.games.shared.base import State
from card_envs.games.shared.macro_moves import macro_move
from card_envs.games.shared.solitaire import SolitaireOptions, solitaire_score
from card_envs.layout import CARDS, ONE, Layout, Link, Part
from card_envs.options import Flag, Number, OneOf, Options, Whole, option
from card_envs.scene import Pile, Scene, Spread, face_down, face_up

__all__ = [
    "ALL_RANKS",
    "CARDS",
    "DECK",
    "LIVE",
    "NAMES",
    "ONE",
    "TERMINATED",
    "TRUNCATED",
    "Array",
    "Bool",
    "CardSet",
    "Flag",
    "Float64",
    "Int8",
    "Int16",
    "Int32",
    "Int64",
    "Layout",
    "Link",
    "Number",
    "OneOf",
    "Options",
    "Part",
    "Pile",
    "Scene",
    "SolitaireOptions",
    "Spread",
    "State",
    "Whole",
    "below",
    "branch",
    "cards_of_ranks",
    "count",
    "face_down",
    "face_up",
    "first",
    "holds",
    "is_legal",
    "kernel",
    "macro_move",
    "members",
    "new_histories",
    "only",
    "option",
    "random_legal",
    "rank_of",
    "ranks_of",
    "record",
    "routine",
    "rule",
    "scratch",
    "scratch_copy",
    "shuffle",
    "sim_for",
    "solitaire_score",
    "without_first",
    "write_cards",
    "write_mask",
]
