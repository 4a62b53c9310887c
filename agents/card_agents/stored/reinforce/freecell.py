"""FreeCell's features."""

from card_agents.stored.reinforce.columns import (
    BENEATH,
    BUILDING_WIDTH,
    COVERED_BY,
    HOME,
    NEXT_HOME,
    NOBODY,
    ON_LOWER,
    OWN,
    TOP,
    describe_building,
    has_a_place,
    put_context,
    survey_columns,
)
from card_envs.compiled import Array, routine
from card_envs.games.freecell.rules import COLUMNS
from card_envs.games.freecell.view import AT

(CELL, BUILT, IN_RUN, WANTED, PLACE, HEIGHT, LOOSE, EASY, DIG, AHEAD) = range(OWN, OWN + 10)
_CONTEXT = 16
WIDTH = BUILDING_WIDTH + _CONTEXT


@routine
def survey(observation: Array, facts: Array, links: Array, context: Array) -> None:
    survey_columns(observation, (AT.column, AT.covered_by, AT.at_bottom, AT.home), facts, links)
    for place in range(_CONTEXT):
        context[place] = 0
    lowest_out = 13
    for card in range(52):
        facts[card, CELL] = observation[AT.in_cell + card]
        facts[card, BUILT] = observation[AT.built + card]
        facts[card, IN_RUN] = observation[AT.in_top_run + card]
        facts[card, WANTED] = observation[AT.wanted + card]
        facts[card, PLACE] = has_a_place(facts, card) * (1 - facts[card, HOME])
        facts[card, HEIGHT] = facts[card, LOOSE] = facts[card, EASY] = facts[card, DIG] = 0
        lowest_out = lowest_out if facts[card, HOME] else min(lowest_out, card % 13)
        context[0] += facts[card, HOME] / 26
        context[1] += facts[card, ON_LOWER] / 16
        context[2] += facts[card, NEXT_HOME] * facts[card, COVERED_BY] / 4
        context[3] += facts[card, CELL] * facts[card, PLACE]
    for card in range(52):
        facts[card, AHEAD] = max(card % 13 - lowest_out, 0) / 6
    for column in range(1, COLUMNS + 1):
        _survey_column(facts, links, links[TOP, column])
    cells, empty = observation[AT.free_cells], observation[AT.empty_columns]
    context[4 + cells] = context[9 + min(empty, 3)] = 1
    context[13], context[14], context[15] = cells / 2, empty / 2, min(cells + empty, 1)


@routine
def _survey_column(facts: Array, links: Array, top: int) -> None:
    """For each card, what lies beneath it, and how many cards above it have nowhere to go."""
    card, homeless = top, 0.0
    while card != NOBODY:
        facts[card, DIG] = homeless
        homeless += 0.33 * (1 - max(facts[card, PLACE], facts[card, NEXT_HOME]))
        under, share = links[BENEATH, card], 1.0
        while under != NOBODY:
            facts[card, HEIGHT] += 0.2
            facts[card, LOOSE] += 0.25 * (1 - facts[under, BUILT])
            facts[card, EASY] += share * facts[under, NEXT_HOME]
            under, share = links[BENEATH, under], share * 0.7
        card = links[BENEATH, card]


@routine
def describe(
    observation: Array, facts: Array, links: Array, context: Array, action: int, row: Array
) -> None:
    describe_building(facts, links, action // 52, action % 52, row)
    put_context(row, BUILDING_WIDTH, context, _CONTEXT)
