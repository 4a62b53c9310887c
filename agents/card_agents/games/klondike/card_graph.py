"""Klondike as the value network sees it."""

import numpy as np

from card_agents.games.klondike.macro_moves import worth_rating
from card_agents.games.shared.card_graph import (
    RANKS_AND_DISTANCES,
    copy_links,
    ends_of_columns,
    follow,
    lined_up,
    next_home_in_suit,
    rank_and_distance,
    rank_gap,
    suit_gap,
)
from card_agents.networks.value.graph import BY_COLOUR, BY_COLOUR_LINKS, CardGraph
from card_envs.cards import DECK, CardSet, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import LANES, cards_under, count, first, scratch_table
from card_envs.compiled.vectors import Vector, at_most, card_row, choose, gather, store, write_row
from card_envs.games.klondike.rules import places_to_build
from card_envs.games.klondike.state import (
    COLUMNS,
    Klondike,
    has_empty_column,
    has_pass_limit,
    is_last_pass,
    reached_by_drawing,
    talon,
    waste,
    waste_top,
)
from card_envs.games.klondike.view import hidden
from card_envs.games.shared.solitaire import next_home, tops
from card_envs.layout import CARDS, ONE, Layout, Link, Part

LAYOUT = Layout(
    Part("state", CARDS, "where it lies, and whether a foundation or a column takes it", 127),
    *BY_COLOUR,
    Link("beneath", CARDS, "the card that it lies on, in a column or in the talon"),
    Link("above", CARDS, "the card that lies on it"),
    Link("deeper", CARDS, "its column's first face-up card, or the second beneath it in the talon"),
    Link("next_home", CARDS, "the card of its suit that goes home next"),
    Part("rank", CARDS, "and how many of its suit are home", RANKS_AND_DISTANCES),
    Part("place", CARDS, "in its column or in the talon", 55),
    Part("phase", CARDS, "where it lies, and how many passes are left", 127),
    Part("frees", CARDS, "how it stands to the card beneath it in the talon", 101),
    Part("shifts", CARDS, "the playable cards before and after it in the talon", 96),
    Part("face_down", (COLUMNS,), "in each column, and whether one is about to be turned up", 14),
    Part("turn", ONE, "the phase, and what is about to be shown", 11),
    Part("talon_size", ONE, "cards in the talon", 24),
    Part("stock_size", ONE, "cards in the stock", 24),
    Part("offset", ONE, "the phase, and the waste's size in threes", 11),
)
AT = LAYOUT.starts()
_UNSEEN, _IN_COLUMN, _IN_TALON = 1, 2, 16
_FIRST_PASS = 3
_THIRDS = (np.arange(LANES) % 3).astype(np.int8)


@rule
def turned_up(before: Klondike, after: Klondike) -> CardSet:
    return hidden(before) & ~hidden(after)


@rule
def _phase(game: Klondike, unseen: CardSet) -> int:
    if talon(game) & unseen and not is_last_pass(game):
        return _FIRST_PASS
    return min(int(game.passes_left), 2) if has_pass_limit(game) else 2


@rule
def _last_place(game: Klondike, cards: CardSet) -> int:
    place = -1
    while cards:
        place, cards = max(place, int(game.depth[first(cards) & 63])), without_first(cards)
    return place


@rule
def _shifts(game: Klondike, playable: CardSet) -> Vector:
    """Each card that is taken before another brings that one a place nearer in the next pass."""
    before, last = choose(0, 0, 0), _last_place(game, playable)
    while playable:
        place, playable = int(game.depth[first(playable) & 63]), without_first(playable)
        before = before + choose(cards_under(game.depth, place + 1), 0, 1)
    return at_most(before, 2) + choose(cards_under(game.depth, last), 3, 0)


@rule
def _face_down_beneath(game: Klondike) -> Vector:
    counts = scratch_table()
    store(counts, 0, choose(0, 0, 0))
    for number in range(1, COLUMNS + 1):
        counts[number] = game.face_down_in[number]
    return choose(game.in_columns, gather(card_row(counts, 0), card_row(game.pile, 0)), 0)


@rule
def _write_columns(game: Klondike, turned: CardSet, out: Array) -> None:
    for number in range(COLUMNS):
        out[AT.face_down + number] = 0
    bottoms = game.bottoms
    while bottoms:
        number, bottoms = int(game.pile[first(bottoms) & 63]), without_first(bottoms)
        out[AT.face_down + number - 1] = 1 + game.face_down_in[number]
    if turned & game.in_columns:
        out[AT.face_down + game.pile[first(turned & game.in_columns)] - 1] += 7


@routine
def describe(game: Klondike, turned: CardSet, out: Array) -> None:
    unseen, size, wasted = hidden(game) | turned, count(talon(game)), int(game.waste_size)
    face_down = game.face_down | (game.in_columns & turned)
    shown, in_talon = game.in_columns & ~face_down, talon(game) & ~unseen
    phase, uncovered = _phase(game, unseen), tops(game) & shown
    passed, top = waste(game), waste_top(game)
    if (
        not has_pass_limit(game)
        and phase != _FIRST_PASS
        and (wasted % game.draw == 0 or wasted == size)
    ):
        wasted = passed = top = 0  # Another pass costs nothing, and goes the same way.
    reached, depth = reached_by_drawing(game, wasted), card_row(game.depth, 0)
    bottoms = game.bottoms & shown  # Else a face-down king would show that it is one.
    onto_minor, onto_major = places_to_build(uncovered, bottoms, has_empty_column(game))
    fits, goes_home = onto_minor | onto_major, next_home(game)

    buried = _face_down_beneath(game)
    bases = shown & (game.on_face_down | game.bottoms)
    run = choose(bases, 2 + at_most(buried, 4), 1 - at_most(buried, 1))
    this_pass = choose(top, 1, choose(passed, 0, choose(reached, 2, 3)))
    next_pass = choose(reached_by_drawing(game, 0), 2, gather(card_row(_THIRDS, 0), depth))
    next_pass = choose(DECK if is_last_pass(game) else 0, 3, next_pass)
    where = choose(in_talon, _IN_TALON + 4 * this_pass + next_pass, _UNSEEN)
    where = choose(shown, _IN_COLUMN + 2 * run + choose(uncovered, 1, 0), where)
    wanted = choose(goes_home, 32, 0) + choose(fits, 64, 0)

    places, line = lined_up(game, DECK & ~unseen, talon(game))
    down = choose(in_talon, -1, 1)
    covered = game.in_columns & ~unseen & ~tops(game)
    first_in_talon = cards_under(game.depth, 1)
    has_beneath = (game.in_columns & ~unseen & ~game.bottoms) | (in_talon & ~first_in_talon)
    beneath = choose(has_beneath, gather(line, places + down), 0)
    above = choose(covered | in_talon, gather(line, places - down), 0)
    deeper = choose(shown & ~bases, ends_of_columns(game, bases), 0)
    frees = rank_gap(beneath) + 25 * suit_gap(beneath)
    playable = in_talon & (top | reached) & (fits | goes_home)
    own = choose(fits | goes_home, 1, 0) + choose(top | reached, 2, 0)

    write_row(out, AT.state, choose(game.home, 0, where + wanted))
    copy_links(out, AT.lower, BY_COLOUR_LINKS)
    write_row(out, AT.beneath, beneath)
    write_row(out, AT.above, above)
    write_row(out, AT.deeper, choose(in_talon, follow(beneath, beneath), deeper))
    write_row(out, AT.next_home, next_home_in_suit(game.home))
    write_row(out, AT.rank, rank_and_distance(game.home))
    in_column = choose(shown, 1 + buried + 7 * at_most(depth, 3), 0)
    write_row(out, AT.place, choose(in_talon, 32 + depth, in_column))
    write_row(out, AT.phase, choose(game.home, 0, where + 32 * phase))
    showing = 2 if turned & talon(game) else 1 if turned else 0
    write_row(
        out,
        AT.frees,
        choose(in_talon & has_beneath, frees, choose(unseen, 100 + min(showing, 1), 0)),
    )
    write_row(
        out, AT.shifts, choose(in_talon, 1 + own + 4 * next_pass + 16 * _shifts(game, playable), 0)
    )
    _write_columns(game, turned, out)
    out[AT.turn], out[AT.offset] = 3 * phase + showing, 3 * phase + wasted % 3
    out[AT.talon_size], out[AT.stock_size] = size, size - wasted


GRAPH = CardGraph(LAYOUT, describe, turned_up, worth_rating)
