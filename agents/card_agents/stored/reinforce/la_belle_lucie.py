"""La Belle Lucie's features."""

from card_agents.stored.reinforce.columns import (
    BENEATH,
    BLOCKS_SUIT,
    FACTS,
    HIGHER,
    HOME,
    LOWER,
    NOBODY,
    OWN,
    TOP,
    UNCOVERED,
    put,
    put_context,
    survey_columns,
)
from card_envs.compiled import Array, routine
from card_envs.games.la_belle_lucie.rules import MOST_FANS
from card_envs.games.la_belle_lucie.view import AT

(STUCK, DOOMED, PINNED, MOVABLE, RECEIVES, BUILT, RANK, KING, LIVE_BENEATH, TO_DOOM) = range(
    OWN, OWN + 10
)
_CONTEXT = 6
WIDTH = 12 * FACTS + _CONTEXT + 3


@routine
def survey(observation: Array, facts: Array, links: Array, context: Array) -> None:
    survey_columns(observation, (AT.column, AT.covered_by, AT.at_bottom, AT.home), facts, links)
    for card in range(52):
        out = 1 - facts[card, HOME]
        facts[card, KING], facts[card, RANK] = card % 13 == 12, card % 13 / 12
        facts[card, BUILT] = card % 13 < 12 and links[BENEATH, card] == HIGHER[card]
        facts[card, STUCK] = out * max(facts[card, KING], facts[card, BUILT])
        facts[card, MOVABLE] = out * facts[HIGHER[card], UNCOVERED]
        facts[card, RECEIVES] = out * facts[LOWER[card], UNCOVERED]
        facts[card, DOOMED] = facts[card, PINNED] = facts[card, LIVE_BENEATH] = 0
    for _ in range(3):
        _spread_doom(facts, links)
    for place in range(_CONTEXT):
        context[place] = 0
    room = 0.0
    for card in range(51, -1, -1):
        room = 0.0 if facts[card, DOOMED] else 0.2 + (room if card % 13 < 12 else 0.0)
        facts[card, TO_DOOM] = room
        context[0] += facts[card, HOME] / 26
        context[1] += facts[card, DOOMED] / 26
        under = links[BENEATH, card]
        while under != NOBODY:
            facts[card, LIVE_BENEATH] += 0.5 * (1 - facts[under, DOOMED])
            under = links[BENEATH, under]
    context[2 + min(observation[AT.cycles_left], 2)] = 1
    context[5] = observation[AT.merci_left]


@routine
def _spread_doom(facts: Array, links: Array) -> None:
    """A stuck card can only go home. If it cannot, nor can those beneath it, nor their suits."""
    for fan in range(1, MOST_FANS + 1):
        card = links[TOP, fan]
        pinned = False
        while card != NOBODY:
            facts[card, PINNED] = pinned
            hopeless = facts[card, BLOCKS_SUIT] + facts[card, DOOMED] > 0
            if facts[HIGHER[card], PINNED]:
                facts[card, STUCK] = 1
            blocks = hopeless and facts[card, STUCK] > 0
            facts[card, DOOMED] = max(facts[card, DOOMED], 1.0 if pinned or blocks else 0.0)
            pinned, card = pinned or blocks, links[BENEATH, card]
    for card in range(52):
        facts[card, DOOMED] = max(facts[card, DOOMED], facts[LOWER[card], DOOMED])


@routine
def describe(
    observation: Array, facts: Array, links: Array, context: Array, action: int, row: Array
) -> None:
    kind, card = action // 52, action % 52
    target = HIGHER[card] if kind == 1 else NOBODY
    under, buried = links[BENEATH, card], links[BENEATH, target]
    at = 0
    for each in (card, under, links[BENEATH, under], target, buried, links[BENEATH, buried]):
        at = put(row, at, facts, each)
    for each in (LOWER[card], HIGHER[target], HIGHER[under], LOWER[under]):
        at = put(row, at, facts, each)
    at = put(row, put(row, at, facts, HIGHER[buried]), facts, LOWER[buried])
    row[put_context(row, at, context, _CONTEXT) + kind] = 1
