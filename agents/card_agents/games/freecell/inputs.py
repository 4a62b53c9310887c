"""What the policy network reads of FreeCell, beyond the observation."""

from typing import Any

from card_agents.agent.heuristic import read_cards
from card_agents.games.shared.card_graph import RANKS_AND_DISTANCES, copy_links, rank_and_distance
from card_agents.games.shared.pile_inputs import (
    distance_from_home,
    linked,
    most_beneath,
    next_in_piles,
)
from card_agents.networks.fast_policy.inputs import Inputs
from card_agents.networks.value.graph import BY_COLOUR, BY_COLOUR_LINKS
from card_envs.compiled import Array, routine
from card_envs.compiled.primitives import count
from card_envs.compiled.vectors import at_most, card_row, choose, write_row
from card_envs.games.freecell.view import AT as SEEN
from card_envs.games.shared.alternating import fit_on
from card_envs.layout import CARDS, ONE, Layout, Link, Part

_FOR_EVERY_CARD = (
    Part("state", CARDS, "how it lies, how near it is to home, and whether a column takes it", 96),
    Part("rank", CARDS, "and how many of its suit are home", RANKS_AND_DISTANCES),
    Part("need", CARDS, "how soon a card beneath it is needed, and how deep it lies", 111),
    Link("beneath", CARDS, "the card that it lies on"),
)
_FOR_MOVES = (
    *BY_COLOUR,
    Link("deeper", CARDS, "the second card beneath"),
    Part("supports_need", (2, 52), "the `need` of each card on which it could go", 111),
)
LAYOUT = Layout(*_FOR_EVERY_CARD, *_FOR_MOVES, Part("cards_home", ONE, "on the foundations", 52))
AT = LAYOUT.starts()


@routine
def write(seen: Array, out: Array, _: Any) -> float:
    home, depth = read_cards(seen, SEEN.home), card_row(seen, SEEN.covered_by)
    beneath = next_in_piles(seen[SEEN.column :], seen[SEEN.covered_by :], 1)
    distance, fits = distance_from_home(home), fit_on(read_cards(seen, SEEN.uncovered))
    in_run = choose(read_cards(seen, SEEN.in_top_run), at_most(depth, 1), 1 + at_most(depth, 3))
    lies = choose(read_cards(seen, SEEN.in_cell), 5, in_run)
    state = 1 + lies + 6 * at_most(distance, 3) + 24 * card_row(seen, SEEN.built)
    need = most_beneath(beneath, 13 - distance) + 14 * at_most(depth, 7)

    write_row(out, AT.state, choose(home, 0, state + choose(fits, 48, 0)))
    write_row(out, AT.rank, rank_and_distance(home))
    write_row(out, AT.need, need)
    write_row(out, AT.beneath, beneath)
    copy_links(out, AT.lower, BY_COLOUR_LINKS)
    write_row(out, AT.deeper, linked(beneath, beneath))
    for start in (0, 52):
        write_row(out, AT.supports_need + start, linked(card_row(out, AT.supports + start), need))
    out[AT.cards_home] = count(home)
    return 1.0


INPUTS = Inputs(
    LAYOUT,
    write,
    replaces=("home", "in_cell", "uncovered", "column", "covered_by", "built", "next_home"),
    for_moves=tuple(part.name for part in _FOR_MOVES),
)
