"""Klondike's features. Its moves are the heuristic's macro moves, so a row may be for a card that
is some draws away. The talon's useful cards are counted by where they lie.
"""

import numpy as np

from card_agents.agent.heuristic import action_of
from card_agents.games.klondike.advice import MOST_MACRO_MOVES, list_macro_moves
from card_agents.games.klondike.heuristic_agent import first_action, last_resort
from card_agents.games.klondike.weights import LIMITED
from card_agents.stored.reinforce.columns import (
    BENEATH,
    BUILDING_WIDTH,
    CHILDREN,
    HIGHER,
    HOME,
    IN_TALON,
    LOWER,
    NEXT_HOME,
    NOBODY,
    OWN,
    describe_building,
    has_a_place,
    put_context,
    survey_columns,
)
from card_envs.compiled import Array, kernel, routine, rule
from card_envs.compiled.primitives import scratch
from card_envs.games.klondike.view import AT

(TALON, THIS_PASS, NEXT_PASS, TURNS_UP, FACE_DOWN, WANTED, PLACE, FREES, SHIFTED, UNKNOWN) = range(
    OWN, OWN + 10
)
_USES, _SPOTS = 5, 8
_GENERAL = _USES * _SPOTS
_CONTEXT = _GENERAL + 22
# Seen from one card of the talon, the others are drawn past on the way to it, come up later in
# this pass, come up before it in the next, or follow it in one of three places of the new threes.
_SKIPPED, _STILL_TO_COME, _EARLIER, _LATER = range(4)
_AROUND = _USES * (_LATER + 3)
WIDTH = BUILDING_WIDTH + _CONTEXT + _AROUND + 12


@kernel
def _list_moves(observations: Array, masks: Array, moves: Array) -> int:
    rated_moves, size = scratch(), 0
    for owner in range(len(masks)):
        observation, mask, start, open_choice = observations[owner], masks[owner], size, False
        # The weights only rate the moves, and no rating is used.
        for index in range(list_macro_moves(observation, LIMITED, rated_moves)):
            move = action_of(rated_moves[index])
            action = first_action(observation, move)
            if mask[action]:
                moves[0, size], moves[1, size], moves[2, size] = owner, move, action
                open_choice |= action != moves[2, start]
                size += 1
        if size == start:
            moves[0, size] = owner
            moves[1, size] = moves[2, size] = last_resort(mask)
        size = size if open_choice else start + 1
    return size


def list_moves(observations: Array, masks: Array) -> tuple[Array, Array, Array]:
    moves = np.empty((3, len(masks) * MOST_MACRO_MOVES), np.int64)
    size = _list_moves(np.ascontiguousarray(observations), np.ascontiguousarray(masks), moves)
    return moves[0, :size], moves[1, :size], moves[2, :size]


@rule
def _count_uses(facts: Array, card: int, counts: Array, at: int) -> None:
    fits = facts[card, PLACE]
    turns = max(facts[CHILDREN[0, card], TURNS_UP], facts[CHILDREN[1, card], TURNS_UP])
    counts[at] += facts[card, NEXT_HOME]
    counts[at + 1] += fits * 0.5
    counts[at + 2] += fits * turns
    counts[at + 3] += fits * facts[card, WANTED]
    counts[at + 4] += (facts[LOWER[card], NEXT_HOME] + turns * (1 - fits)) * 0.5


@routine
def survey(observation: Array, facts: Array, links: Array, context: Array) -> None:
    survey_columns(observation, (AT.column, AT.covered_by, AT.at_bottom, AT.home), facts, links)
    for place in range(_CONTEXT):
        context[place] = 0
    waste_size, empty = observation[AT.waste_size], observation[AT.empty_columns]
    for place in range(24):
        links[IN_TALON, place] = NOBODY
    for card in range(52):
        in_talon = observation[AT.in_waste + card] + observation[AT.in_stock + card]
        place = observation[AT.talon_place + card]
        fits = max(has_a_place(facts, card), 1.0 if card % 13 == 12 and empty else 0.0)
        facts[card, TALON] = in_talon
        facts[card, THIS_PASS] = observation[AT.reached_this_pass + card]
        facts[card, NEXT_PASS] = observation[AT.reached_next_pass + card]
        facts[card, TURNS_UP] = observation[AT.turns_up + card]
        facts[card, FACE_DOWN] = observation[AT.face_down_in_column + card] * 0.25
        facts[card, WANTED] = observation[AT.wanted + card]
        facts[card, PLACE] = fits * (1 - facts[card, HOME])
        facts[card, FREES] = observation[AT.frees_for_home + card]
        facts[card, SHIFTED] = in_talon and place >= waste_size and place % 3 == 0
        facts[card, UNKNOWN] = 1 - in_talon - observation[AT.face_up + card] - facts[card, HOME]
        if in_talon:
            links[IN_TALON, place] = card
    for place in range(24):
        card = links[IN_TALON, place]
        if card == NOBODY:
            continue
        if place:
            links[BENEATH, card] = links[IN_TALON, place - 1]
        # The threes that a card lies in next pass, and whether this pass still brings it.
        spot = place % 3 + 3 * (place >= waste_size)
        for each in (spot, 6 if place >= waste_size and facts[card, THIS_PASS] else 7):
            _count_uses(facts, card, context, _USES * each)

    general = context[_GENERAL:]
    stock_size = observation[AT.stock_size]
    general[0], general[1] = stock_size / 12, waste_size / 12
    general[2 + waste_size % 3] = general[5 + (stock_size + waste_size) % 3] = 1
    general[8 + min(observation[AT.passes_left], 2)] = 1
    general[11], general[12] = observation[AT.last_pass], stock_size == 0
    general[13], general[14] = min(empty, 1), empty / 2
    for card in range(52):
        general[15] += facts[card, HOME] / 16
        general[16] += facts[card, UNKNOWN] / 16
        general[17] += facts[card, TURNS_UP] * facts[card, PLACE]
    for card in range(12, 52, 13):
        general[18] += facts[card, TURNS_UP]
        general[19] += facts[card, THIS_PASS] + facts[card, NEXT_PASS]
        general[20] += facts[card, UNKNOWN] / 2
    for column in range(7):
        general[21] += observation[AT.face_down + column] / 12


@rule
def _describe_talon(
    observation: Array, facts: Array, links: Array, kind: int, card: int, row: Array
) -> None:
    own, this_pass = observation[AT.talon_place + card], facts[card, THIS_PASS]
    rest = row[_AROUND:]
    rest[own % 3], rest[3], rest[4] = 1, own / 12, observation[AT.uncovered + card]
    for place in range(24):
        other = links[IN_TALON, place]
        if other in (NOBODY, card):
            continue
        if facts[other, THIS_PASS]:
            passed = place < own or not this_pass
            _count_uses(facts, other, row, _USES * (_SKIPPED if passed else _STILL_TO_COME))
        if place > own:
            _count_uses(facts, other, row, _USES * (_LATER + place % 3))
        elif place % 3 == 2:
            _count_uses(facts, other, row, _USES * _EARLIER)
        # The cards that can follow this one to where it goes.
        if other in ((CHILDREN[0, card], CHILDREN[1, card]) if kind else (HIGHER[card], NOBODY)):
            if place < own:
                rest[5 + min(own - place - 1, 2)] += 1
                rest[8] += place % 3 == 2
            else:
                rest[9 + place % 3] += 1


@routine
def describe(
    observation: Array, facts: Array, links: Array, context: Array, action: int, row: Array
) -> None:
    kind, card = action // 52, action % 52
    if kind == 3:  # A draw is described by the card that it passes over.
        waste_size = observation[AT.waste_size]
        card = links[IN_TALON, waste_size - 1] if waste_size else NOBODY
    describe_building(facts, links, kind, card, row)
    put_context(row, BUILDING_WIDTH, context, _CONTEXT)
    if card != NOBODY and facts[card, TALON] and kind != 3:
        _describe_talon(observation, facts, links, kind, card, row[BUILDING_WIDTH + _CONTEXT :])
