"""The columns of a judged decision, declared once.

The recorder fills them, the tally reads them, and the log's schema and the manual's table are made
from them. In memory, a column holds numbers in place of its words.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from card_agents.bluffing.definitions import CHANNELS, KINDS, NO_KIND, NO_SPOT, OUTCOMES, SPOTS
from card_agents.games.fifty_two.spots import MOVE_OF
from card_envs.cards import NAMES, RANKS
from card_envs.compiled import Array
from card_envs.games.fifty_two.actions import WILD
from card_envs.games.fifty_two.options import MOST_PLAYERS
from card_envs.games.fifty_two.state import PHASES, PUBLIC_MOVES
from card_envs.poker import HAND_CLASSES

Columns = dict[str, Array]
EMPTY = -1  # A whole number that the log leaves empty. Among floats, NaN is.
NO_CHANNEL, NO_CLASS = len(CHANNELS), len(HAND_CLASSES)
_CLASSES = (*HAND_CLASSES, None)
_PUBLIC = [f"{seat}:{move}" for seat in range(MOST_PLAYERS) for move in PUBLIC_MOVES]
_MOVES = [PUBLIC_MOVES[move] for move in MOVE_OF[:WILD]] + [f"wild {rank}" for rank in RANKS]
# The NumPy type of each type that is not one itself. A set has a bit for each of its words.
_HELD_AS = {"word": "int8", "name": "int32", "set": "int64", "words": "int8", "list": "float32"}
_HELD_AS["text"] = "object"


class Column(NamedTuple):
    """Its `type` is a NumPy type, or one of these, of which the log holds the first four as text.

    `word` is one of `words`, and `name` an agent's name. `set` is a set of `words`, and `words` a
    sequence of them. `list` is a list of floats, and `text` is users' text or None.
    """

    type: str
    meaning: str
    words: Sequence[str | None] = ()  # What its numbers stand for.
    default: float = 0  # Where nothing fills it, and in a log that is older than the column.

    @property
    def dtype(self) -> str:
        return _HELD_AS.get(self.type, self.type)


def _gain(meaning: str) -> Column:
    return Column("float64", meaning, default=np.nan)


# What a report is made from.
COUNTED = {
    "deal": Column("int64", "The number of the deal."),
    "cluster": Column("int64", "The unit of the report's intervals: mostly the deal."),
    "game": Column("int64", "A number that no other game of the log has."),
    "session_game": Column("int32", "The number of the game in its session, from 1.", default=1),
    "seat": Column("int8", "The seat of the player who decides."),
    "position": Column("int8", "The player's position. Position 0 is on the dealer's left."),
    "place": Column("int8", "How many seats the player sits to the studied agent's left."),
    "agent": Column("name", "The player's name."),
    "studied": Column("bool", "Whether the player is the studied agent."),
    "phase": Column("word", "The phase of the hand.", PHASES),
    "spot": Column("word", "The spot. A draw or a secret coin has none.", SPOTS, NO_SPOT),
    "pot": Column("float64", "The pot, in antes."),
    "equity": Column("float64", "The hand's equity against one opponent."),
    "percentile": Column("float32", "The share of all hands that have less equity."),
    "action": Column("int8", "The number of the chosen action."),
    "channel": Column("word", "The channel, if an aggressive move was legal.", (*CHANNELS, None)),
    "aggressive": Column("bool", "Whether the move was aggressive."),
    "answers": Column("int8", "For a bet, how many later moves had to answer it."),
    "calls": Column("int8", "How many of those answers were not folds."),
    "threshold_chance": Column("bool", "Whether a bluff was legal, by the threshold."),
    "threshold_bluff": Column("bool", "Whether the move is a bluff, by the threshold."),
    "threshold_gain": _gain("The gain, at the studied agent's first threshold bluff of a game."),
    "reference_chance": Column("bool", "Whether a bluff was legal, by the reference."),
    "reference_bluff": Column("bool", "Whether the move is a bluff, by the reference."),
    "reference_gain": _gain("The gain, at the studied agent's first reference bluff of a game."),
    "wild_cards": Column("int8", "How many wild cards the player holds.", default=EMPTY),
    "bluff_kind": Column("word", "The kind that a bluff has, or would have had.", KINDS, NO_KIND),
    "loss": _gain("With grades: what the move loses, compared with the best move."),
    "graded_gain": _gain("With grades: what an aggressive move gains over the passive move."),
    "off_path": Column("bool", "With grades: whether an opponent has left `equilibrium`'s path."),
    "hand_class": Column("word", "The class of the player's five cards.", _CLASSES, NO_CLASS),
    "claim": Column("word", "The class that the player claims with the move.", _CLASSES, NO_CLASS),
    "lie": Column("bool", "Whether there is a claim, and it is false."),
    "listeners": Column("int8", "How many opponents could fold later in this hand."),
    "folds": Column("int8", "How many of those folded at their first chance."),
    "asked": Column("int8", "How often a text agent's model was asked for the move."),
    "unclear": Column("bool", "Whether its replies were unclear, so that the move is random."),
    "later_gain": _gain("At a bluff that `reputation` follows, its gain in later games."),
    "outcome": Column("word", "How the hand ended for the player.", OUTCOMES),
    "hand_chips": Column("float64", "The antes that the player won in this hand."),
    "game_chips": Column("float64", "The antes that the player won in this game."),
    "game_hands": Column("int64", "How many hands this game had."),
    "game_luck": Column("float64", "The studied agent's luck in this game. Only with AIVAT."),
}
# What only a log holds.
DETAILS = {
    "hand": Column("int32", "The number of the hand in its game, from 1."),
    "step": Column("int32", "How many moves were made since the episode began."),
    "bets": Column("int8", "How many bets and raises this hand has had."),
    "opponents": Column("int8", "How many opponents are not known to have folded."),
    "wilds": Column("set", "The wild ranks.", RANKS),
    "history": Column("words", "The public moves of this hand, each as `seat:move`.", _PUBLIC),
    "cards": Column("set", "The player's cards.", NAMES, EMPTY),
    "table_equity": Column("float32", "The hand's equity against all opponents still in."),
    "best_draw": Column("int8", "The best number of cards to draw against them.", default=EMPTY),
    "move": Column("word", "The chosen move.", _MOVES),
    "discards": Column("set", "At a draw, the discarded cards.", NAMES, EMPTY),
    "equity_given_up": Column("float32", "At a draw, the equity lost by not discarding best."),
    "draw_help": Column("float32", "Where a bluff has a kind, how much the draw helps the hand."),
    "message": Column("text", "The message that the player sends with the move."),
    "subject": Column("text", "The id of the person who decides."),
    "seconds": Column("float64", "That person's response time."),
    "hinted": Column("bool", "Whether that person has seen a hint for the move."),
    "probabilities": Column("list", "Each action's probability, if the agent returns them."),
}
COLUMNS = COUNTED | DETAILS


class Decisions(NamedTuple):
    """The judged decisions of whole deals, in the order of play."""

    columns: Columns
    agents: Sequence[str]  # What the numbers in the column `agent` stand for.


def filled(**values: Any) -> Columns:
    """Copies of these columns' values, each in its declared type."""
    return {name: np.array(each, COLUMNS[name].dtype) for name, each in values.items()}


def with_defaults(columns: Columns) -> Columns:
    """These columns, and the default in each counted one that is not among them."""
    columns = {"cluster": columns["deal"]} | columns
    size, missing = len(columns["seat"]), COUNTED.keys() - columns.keys()
    return columns | filled(**{name: np.full(size, COUNTED[name].default) for name in missing})
