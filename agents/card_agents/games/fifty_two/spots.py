"""What the player to act knows, read from observations alone, and policies that play from it.

They think in *moves*, which are what the table sees: the six actions of the coin and the
betting, under their own numbers, and then a draw of 0 to 3 cards.
"""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from card_agents.agent.base import Policy, adapted
from card_agents.agent.turn import Turn
from card_agents.games.fifty_two.charts import charts_for
from card_envs import Batch
from card_envs.cards import members
from card_envs.compiled import Array, kernel, rule
from card_envs.engine.inputs import sample
from card_envs.errors import InputError
from card_envs.games.fifty_two.actions import (
    ACTIONS,
    BET,
    DISCARDS,
    PAT,
    RAISE,
    STAY,
    WILD,
    discarded_by,
    draw_that_discards,
)
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.state import BETTING, COIN, DRAW, NAMING, PUBLIC_MOVES
from card_envs.games.fifty_two.view import AT, ROW
from card_envs.options import Number
from card_envs.poker import HAND_SIZE, read_ranks

THRESHOLD = 0.5  # The usual equity below which a hand counts as weak.
SHARE = Number(0, 1, keeps_whole=True)
MOVES = len(PUBLIC_MOVES)
# The move of each action. Naming a wild rank is no move, and counts as the first.
MOVE_OF = np.r_[:PAT, PAT + np.bitwise_count(DISCARDS), np.zeros(ACTIONS.size - WILD, int)]
FIRST_ACTION = np.array([MOVE_OF.tolist().index(move) for move in range(MOVES)])
_USUAL_WILDS = read_ranks(Options().wilds)
_ANY_HAND = (1 << HAND_SIZE) - 1


class Spots(NamedTuple):
    """One entry for each decision. While wilds are named, those about the hand mean nothing."""

    hand: Array
    wilds: Array
    phase: Array
    position: Array  # 0 for the dealer's left.
    opponents: Array  # Not known to have folded.
    behind: Array  # Those of them who are yet to act, or whose coin is yet to be seen.
    bets: Array  # The opening bet and the raises so far.
    paid: Array  # Of those bets.
    raised: Array  # The player has bet or raised in this hand.
    equity: Array  # Against one opponent.
    percentile: Array
    best_draw: Array  # Against those still in, once it is time to draw.
    discards: Array
    legal: Array  # [decisions, moves]


_READ = Spots._fields.index("equity")


@rule
def hand_in(seen: Array, start: int) -> int:
    """The cards of the part `slot_rank`, which starts here, and of `slot_suit`, which follows."""
    hand = 0
    for slot in range(start, start + HAND_SIZE):
        hand |= 1 << (13 * (seen[slot + HAND_SIZE] - 1) + seen[slot] % 13 & 63)
    return hand


@rule
def wilds_in(seen: Array, start: int) -> int:
    wilds = 0
    for rank in range(13):
        wilds |= int(seen[start + rank] != 0) << rank
    return wilds


@kernel
def _read(observations: Array, players: int, out: Array) -> None:
    for row in range(len(observations)):
        seen = observations[row]
        phase = BETTING * seen[AT.phase + BETTING] + COIN * seen[AT.phase + COIN]
        phase += DRAW * seen[AT.phase + DRAW]
        hand, wilds, bets, behind = hand_in(seen, AT.slot_rank), wilds_in(seen, AT.wilds), 0, 0
        for seat in range(players):
            bets = max(bets, int(seen[AT.dealer + players * ROW.raised_to + seat]))
        for seat in range(players):
            at = AT.dealer + seat
            if phase == BETTING and bets:
                acted = seen[at + players * ROW.bets_paid] == bets
            elif phase == BETTING:
                acted = seen[at + players * ROW.checked] == 1
            else:
                acted = seen[at + players * (ROW.stayed if phase == COIN else ROW.drew)] == 1
            behind += int(seat > 0 and not acted and seen[at + players * ROW.folded] == 0)
        out[0, row] = _ANY_HAND if phase == NAMING else hand
        out[1, row] = _USUAL_WILDS if phase == NAMING else wilds
        out[2, row], out[3, row], out[4, row] = phase, seen[AT.position], seen[AT.opponents]
        out[5, row], out[6, row] = behind, bets
        out[7, row] = seen[AT.dealer + players * ROW.bets_paid]
        out[8, row] = seen[AT.dealer + players * ROW.raised_to] > 0


def read_spots(observations: Array, masks: Array, options: Options) -> Spots:
    read = np.empty((_READ, len(observations)), np.int64)
    _read(np.ascontiguousarray(observations), options.players, read)
    hand, wilds, phase, _, opponents = read[:5]
    charts = charts_for(options.max_draw)
    appraisal = charts.appraise(hand, wilds)
    if (rows := np.flatnonzero((phase == DRAW) & (opponents > 1))).size:
        crowded = charts.appraise(hand[rows], wilds[rows], opponents[rows])
        appraisal.best_draw[rows], appraisal.discards[rows] = crowded.best_draw, crowded.discards
    return Spots(*read, *appraisal, masks[:, FIRST_ACTION] != 0)  # type: ignore[call-arg]


@kernel
def _to_actions(hands: Array, wilds: Array, discards: Array, moves: Array) -> None:
    for row in range(len(moves)):
        if moves[row] > PAT:
            cards = discards[row, moves[row] - PAT]
            moves[row] = draw_that_discards(cards, hands[row], wilds[row])


def actions_of(spots: Spots, moves: Array) -> Array:
    """The action of one legal move in each spot. A draw throws the best cards of its number."""
    actions = np.array(moves, np.int64)
    _to_actions(spots.hand, spots.wilds, spots.discards, actions)
    return actions


@kernel
def _find_discards(actions: Array, hands: Array, wilds: Array, discards: Array) -> None:
    for row in range(len(actions)):
        if PAT < actions[row] < WILD:
            discards[row] = discarded_by(actions[row], hands[row], wilds[row])


def discards_of(actions: Array, hands: Array, wilds: Array) -> Array:
    """The card set that each action gives up, which is empty unless it is a draw."""
    discards = np.zeros(len(actions), np.int64)
    _find_discards(actions.astype(np.int64), hands, wilds.astype(np.int64), discards)
    return discards


def aggressive_moves(spots: Spots, options: Options) -> Array:
    """[decisions, moves]: a bet or raise, a stay that others are yet to answer, a short draw."""
    moves: Array = np.zeros_like(spots.legal)
    moves[:, [BET, RAISE]] = True
    moves[:, STAY] = (options.declare == "sequential") & (spots.behind > 0)
    moves[:, PAT:] = np.arange(MOVES - PAT) < spots.best_draw[:, None]
    moves &= spots.legal
    return moves


class SpotPolicy(Policy):
    """A policy that gives each move a probability. As the first dealer it names the usual wilds."""

    options: Options
    # The options that it cannot play without, if a table with the same spaces changes them.
    relies_on: tuple[str, ...] = ("max_draw", "declare")

    @abstractmethod
    def move_weights(self, spots: Spots, observations: Array) -> Array:
        """[decisions, moves]: weights that are 0 for every move that is not legal."""

    def check_fit(self, batch: Batch) -> None:
        super().check_fit(batch)
        playing = adapted(self, batch.options)
        for name in self.relies_on:
            own, asked = getattr(playing.options, name), getattr(batch.options, name)
            if own != asked:
                raise InputError(f"{self.name} was made for {name}={own!r}, not {asked!r}")

    def play(self, turn: Turn) -> Array:
        observations, masks = turn.observations, turn.masks
        spots = read_spots(observations, masks, self.options)
        return actions_or_wilds(
            spots, masks, sample(self.move_weights(spots, observations), self.random)
        )

    def probabilities_in(self, turn: Turn) -> Array:
        observations, masks = turn.observations, turn.masks
        spots = read_spots(observations, masks, self.options)
        weights = self.move_weights(spots, observations)
        probabilities, rows = np.zeros(masks.shape), np.arange(len(masks))
        probabilities[:, :PAT] = weights[:, :PAT]
        for move in range(PAT, PAT + self.options.max_draw + 1):
            draws = actions_of(spots, move * (weights[:, move] > 0))
            probabilities[rows, draws] += weights[:, move]
        if (naming := spots.phase == NAMING).any():
            probabilities[naming, actions_or_wilds(spots, masks, np.zeros_like(rows))[naming]] = 1
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities


def actions_or_wilds(spots: Spots, masks: Array, moves: Array) -> Array:
    """Like `actions_of`, but a dealer who must name a wild rank names one of the usual three."""
    actions = actions_of(spots, moves)
    if (rows := np.flatnonzero(spots.phase == NAMING)).size:
        usual = WILD + np.array(members(_USUAL_WILDS))
        actions[rows] = usual[masks[rows][:, usual].argmax(axis=1)]
    return actions
