"""All that the author of a game or of a compiled agent imports. docs/api.md lists it."""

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
