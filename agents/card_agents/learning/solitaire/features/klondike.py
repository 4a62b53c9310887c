"""Klondike's features. The context counts the useful cards of the talon by their place."""

from card_agents.learning.solitaire.features.building import (
    BUILDING_WIDTH,
    describe_building,
    has_a_place,
)
from card_agents.learning.solitaire.features.columns import (
    BENEATH,
    CHILDREN,
    HOME,
    IN_TALON,
    LOWER,
    NEXT_HOME,
    NOBODY,
    OWN,
    put_context,
    survey_columns,
)
from card_envs.compiled import Array, routine
from card_envs.games.klondike.view import AT

(TALON, THIS_PASS, NEXT_PASS, TURNS_UP, FACE_DOWN, WANTED, PLACE, FREES, SHIFTED, UNKNOWN) = range(
    OWN, OWN + 10
)
_USES, _SPOTS = 5, 8
_GENERAL = _USES * _SPOTS
_CONTEXT = _GENERAL + 22
WIDTH = BUILDING_WIDTH + _CONTEXT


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
        if 0 < place < waste_size:
            links[BENEATH, card] = links[IN_TALON, place - 1]
        fits, home = facts[card, PLACE], facts[card, NEXT_HOME]
        turns = max(facts[CHILDREN[0, card], TURNS_UP], facts[CHILDREN[1, card], TURNS_UP])
        soon = facts[LOWER[card], NEXT_HOME] + turns * (1 - fits)
        # The threes that a card lies in next pass, and whether this pass still brings it.
        spot = place % 3 + 3 * (place >= waste_size)
        for each in (spot, 6 if place >= waste_size and facts[card, THIS_PASS] else 7):
            context[_USES * each] += home
            context[_USES * each + 1] += fits * 0.5
            context[_USES * each + 2] += fits * turns
            context[_USES * each + 3] += fits * facts[card, WANTED]
            context[_USES * each + 4] += soon * 0.5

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
