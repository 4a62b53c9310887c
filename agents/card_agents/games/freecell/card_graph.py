"""FreeCell as the value network sees it."""

from card_agents.games.freecell.tactics import list_moves
from card_agents.games.shared.card_graph import (
    RANK,
    RANKS_AND_DISTANCES,
    copy_links,
    ends_of_columns,
    follow,
    neighbours_in_columns,
    next_home_in_suit,
    rank_and_distance,
)
from card_agents.networks.value.graph import BY_COLOUR, BY_COLOUR_LINKS, CardGraph
from card_agents.search.exact.moves import PRUNED
from card_envs.cards import CardSet
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import count
from card_envs.compiled.vectors import Vector, at_most, card_row, choose, where_positive, write_row
from card_envs.games.freecell.rules import (
    FreeCell,
    empty_columns,
    free_cells,
    in_cells,
)
from card_envs.games.shared.alternating import fit_on
from card_envs.games.shared.solitaire import next_home, tops
from card_envs.layout import CARDS, ONE, Layout, Link, Part

LAYOUT = Layout(
    Part("state", CARDS, "where it lies, and whether a foundation or a column takes it", 127),
    *BY_COLOUR,
    Link("beneath", CARDS, "the card that it lies on"),
    Link("above", CARDS, "the card that lies on it"),
    Link("next_home", CARDS, "the card of its suit that goes home next"),
    Part("rank", CARDS, "and how many of its suit are home", RANKS_AND_DISTANCES),
    Part("place", CARDS, "how many cards lie above and beneath it", 70),
    Part("blocks", CARDS, "how far it is above the lowest rank beneath it", 103),
    Part("room", CARDS, "free cells and columns, and how many runs cover it", 127),
    Part("free", ONE, "free cells and empty columns", 19),
    Part("home", ONE, "cards at home", 52),
)
AT = LAYOUT.starts()


@rule
def turned_up(before: FreeCell, after: FreeCell) -> CardSet:
    return 0


@rule
def _sum_along(links: Vector, values: Vector) -> Vector:
    """Over the next 16 cards that the links lead to. Each turn doubles the reach."""
    sums = where_positive(links, follow(links, values), 0)
    for _ in range(4):
        sums = sums + where_positive(links, follow(links, sums), 0)
        links = where_positive(links, follow(links, links), 0)
    return sums


@rule
def _least_along(links: Vector, values: Vector, start: int) -> Vector:
    least = where_positive(links, follow(links, values), start)
    for _ in range(3):
        least = at_most(least, where_positive(links, follow(links, least), start))
        links = where_positive(links, follow(links, links), 0)
    return least


@routine
def describe(game: FreeCell, turned: CardSet, out: Array) -> None:
    beneath, above = neighbours_in_columns(game, game.in_columns)
    built, ranks, depth = game.on_minor | game.on_major, card_row(RANK, 0), card_row(game.depth, 0)
    runs_above = choose(tops(game), 0, 1 + at_most(_sum_along(above, choose(built, 0, 1)), 6))
    lies_on = choose(game.bottoms, 2, choose(built, 1, 0))
    where = choose(in_cells(game), 1, 2 + lies_on + 3 * runs_above)
    wanted = choose(next_home(game), 32, 0) + choose(fit_on(tops(game)), 64, 0)
    height = follow(ends_of_columns(game, game.bottoms), depth) - depth
    blocks = where_positive(beneath, 13 + ranks - _least_along(beneath, ranks, 12), 0)
    cells, columns = max(free_cells(game), 0), empty_columns(game)

    write_row(out, AT.state, choose(game.home, 0, where + wanted))
    copy_links(out, AT.lower, BY_COLOUR_LINKS)
    write_row(out, AT.beneath, beneath)
    write_row(out, AT.above, above)
    write_row(out, AT.next_home, next_home_in_suit(game.home))
    write_row(out, AT.rank, rank_and_distance(game.home))
    place = 1 + at_most(depth, 9) + 10 * at_most(height, 6)
    write_row(out, AT.place, choose(game.in_columns, place, 0))
    write_row(out, AT.blocks, blocks + 26 * min((cells + 2 * columns) // 2, 3))
    write_row(out, AT.room, runs_above + 8 * (cells + 5 * min(columns, 2)))
    out[AT.free], out[AT.home] = cells + 5 * min(columns, 3), count(game.home)


@routine
def worth_rating(game: FreeCell, moves: Array) -> int:
    """Every legal action, but a card that nothing needs goes home at once."""
    return list_moves(game, PRUNED, False, moves)


GRAPH = CardGraph(LAYOUT, describe, turned_up, worth_rating)
