"""What the policy network reads of Fifty-Two, beyond the observation."""

import math
from typing import NamedTuple

import numpy as np

from card_agents.games.fifty_two.charts import ChartTables, appraise_one, charts_for
from card_agents.games.fifty_two.shapes import discarded
from card_agents.games.fifty_two.spots import hand_in, wilds_in
from card_agents.networks.fast_policy.inputs import Inputs
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count, scratch
from card_envs.games import find_game
from card_envs.games.contract import ACTION_KINDS
from card_envs.games.fifty_two.actions import ACTIONS, PAT, WILD, draw_that_discards
from card_envs.games.fifty_two.options import MOST_DRAWN, MOST_RAISES, MOST_WILDS, Options
from card_envs.games.fifty_two.state import DRAW
from card_envs.layout import ONE, Layout, Part
from card_envs.poker import HAND_SIZE, read_ranks

# The best discard of each size is a kind of action, and all other discards are one more kind.
_OTHER_DISCARD = PAT + MOST_DRAWN + 1
_KINDS = np.r_[: PAT + 1, [_OTHER_DISCARD] * (WILD - PAT - 1), _OTHER_DISCARD + 1 + np.arange(14)]
_BEST_DRAW = int(_KINDS[-1])  # The kind of `wait`, which is never legal.
LAYOUT = Layout(
    Part("strength", ONE, "the percentile of the hand's equity, finer among the strong hands", 127),
    Part("equity", ONE, "against one opponent, in percent", 100),
    Part("best_draw", ONE, "the number of cards in the best discard", MOST_DRAWN),
    Part("bets", ONE, "the opening bet and the raises so far", MOST_RAISES + 1),
    Part("first_pot", ONE, "the pot that the hand began with, over the cap, on a log scale", 127),
    Part(ACTION_KINDS, (ACTIONS.size,), "which output rates each action", int(_KINDS.max())),
)
AT = LAYOUT.starts()
_KNOTS = np.array([0, 15, 30, 42, 52, 60, 67, 73, 78, 82, 86, 89, 92, 95, 97, 99, 100])
_STRENGTHS = np.interp(np.arange(1001) / 10, _KNOTS, np.linspace(0, 127, 17)).round().astype(int)
_OF_THE_HAND = (
    *("hand", "hand_class", "slot_rank", "slot_suit", "slot_wild", "slot_same_rank"),
    *("slot_same_suit", "grade", "leading_rank", "next_rank", "wilds", "stock_size"),
)
_OF_THE_POT = "pot", "pot_doublings", "pot_fraction", "hands_left", "hands_left_scale"
# A single game is too short for these to say much, so they are read only in a session.
_OF_EARLIER_HANDS = (
    *("hands_played", "chips", "shown_grade", "stay_rate", "bet_rate", "fold_rate", "pat_rate"),
    *("mean_drawn", "mean_shown"),
)
# An opponent may react to these, which a best response can use.
_TO_EXPLOIT = "hands_left", "hands_played", "stay_rate", "bet_rate"


class _Seen(NamedTuple):
    """Where these parts start, in either kind of observation."""

    slot_rank: int
    wilds: int
    phase: int
    pot_doublings: int
    folded: int
    bets_paid: int


class _Constants(NamedTuple):
    at: _Seen
    charts: ChartTables
    players: int
    max_draw: int
    cap: float
    marks_best_draw: bool = False  # One weight can then learn to draw well.


@rule
def _write_hand(seen: Array, out: Array, known: _Constants, opponents: int) -> None:
    hand, wilds = hand_in(seen, known.at.slot_rank), wilds_in(seen, known.at.wilds)
    out[AT.strength] = out[AT.equity] = out[AT.best_draw] = 0
    if count(hand) != HAND_SIZE or hand >> 52:  # The wild ranks are yet to be named.
        return
    keeps = scratch()
    equity, percentile = appraise_one(known.charts, hand, wilds, 1, known.max_draw, keeps)
    out[AT.strength], out[AT.equity] = _STRENGTHS[int(1000 * percentile)], int(100 * equity)
    if seen[known.at.phase + DRAW]:
        if opponents > 1:
            appraise_one(known.charts, hand, wilds, opponents, known.max_draw, keeps)
        for drawn in range(1, known.max_draw + 1):
            action = draw_that_discards(discarded(hand, keeps[drawn]), hand, wilds)
            is_marked = known.marks_best_draw and drawn == keeps[known.max_draw + 1]
            out[AT.action_kinds + action] = _BEST_DRAW if is_marked else PAT + drawn
        if known.marks_best_draw and keeps[known.max_draw + 1] == 0:
            out[AT.action_kinds + PAT] = _BEST_DRAW
    out[AT.best_draw] = keeps[known.max_draw + 1]


@routine
def write(seen: Array, out: Array, known: _Constants) -> float:
    """Returns are in the pot that the hand began with, so that no cap is needed to learn."""
    at, opponents, paid, bets = known.at, 0, 0, 0
    for seat in range(known.players):
        opponents += seat > 0 and not seen[at.folded + seat]
        paid, bets = paid + seen[at.bets_paid + seat], max(bets, seen[at.bets_paid + seat])
    for action in range(len(_KINDS)):
        out[AT.action_kinds + action] = _KINDS[action]
    _write_hand(seen, out, known, opponents)
    doublings, fraction = seen[at.pot_doublings] & 31, seen[at.pot_doublings + 1]
    pot = max((1 << int(doublings)) * (1 + fraction / 128) - 1, 1 / 256)  # It is rounded down.
    first_pot = max(pot / (1 + max(paid, 0)), pot - paid * min(known.cap, pot))
    out[AT.first_pot] = min(int(32 * math.log2(1 + first_pot / known.cap)), 127)
    out[AT.bets] = bets
    return first_pot


def inputs_for(options: Options) -> Inputs:
    layout, charts = (
        find_game("fifty_two").observation_layout(options),
        charts_for(options.max_draw),
    )
    at = _Seen(*(layout.slices[name].start for name in _Seen._fields))

    def prepare(observations: Array | None) -> None:
        if observations is not None:
            wilds = (observations[:, at.wilds : at.wilds + 13] != 0) @ (1 << np.arange(13))
        elif isinstance(options.wilds, str):
            wilds = np.flatnonzero(np.bitwise_count(np.arange(1 << 13)) == MOST_WILDS)
        else:
            wilds = np.array([read_ranks(options.wilds)])
        charts.make_all(wilds, options.players - 1)

    unread = *_OF_THE_HAND, *_OF_THE_POT, *_OF_EARLIER_HANDS * (options.session_games == 1)
    if options.observation == "features":
        unread += "dealer", "shown_by"
    cap = float(options.match_cap or math.inf)
    constants = _Constants(at, charts.tables, options.players, options.max_draw, cap)
    usual = Inputs(LAYOUT, write, constants, unread, is_zero_sum=True, prepare=prepare)
    more = usual._replace(
        constants=constants._replace(marks_best_draw=True),
        replaces=tuple(name for name in unread if name not in _TO_EXPLOIT),
    )
    return usual._replace(more=more)
