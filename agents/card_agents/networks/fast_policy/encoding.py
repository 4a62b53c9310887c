"""How observations and masks become the numbers of embeddings, for any game's layouts.

An *item* is a card or, in a game whose actions name only ranks, a rank. The parts with a value
for each item are packed into a few *codes*, each of which picks one embedding. Every other value
is *plain*. It picks one embedding or, if its range is wide, a mix of two neighbours.
"""

import math
from typing import NamedTuple

import numpy as np

from card_agents.networks.fast_policy.inputs import ACTION_KINDS, Inputs
from card_agents.networks.value.graph import BY_COLOUR, BY_COLOUR_LINKS
from card_envs.cards import DECK, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import LANES, first
from card_envs.compiled.vectors import Vector, at_least, at_most, card_row, choose, gather, store
from card_envs.games.shared.base import MOST_KINDS
from card_envs.layout import Layout, Link, Part

CARDS, RANKS = 52, 13
NO_ITEM = -1
VALUE = 0  # The network's first output. The kinds of action follow.
_MOST_PACKED = 127  # Values of one code.
_WIDE, _MOST_KNOTS = 64, 16  # A plain value of so large a range has so many steps across it.
# The columns of the tables below.
_START, _LOW, _SPAN, _FIRST_ROW = range(4)
_END, _IS_LINK = range(2)
ACTION, ITEM, OUTPUT = range(3)
EMBEDDINGS, MOVES = range(2)


class Encoding(NamedTuple):
    """Where each value lies in a row of inputs, which starts with the observation."""

    observation_size: int
    declared_at: int  # Where the game's further inputs start.
    items: int
    pooled_codes: int  # The first so many are read for every item, and the rest for its moves.
    code_sizes: Array
    codes: Array  # Each packs the `sources` from the end of the one before it to its own.
    sources: Array
    narrow: Array
    wide: Array
    plain_rows: int
    actions: Array  # Each action's item and output.
    outputs: int
    action_kinds: int  # Where that part starts, or 0 if the game declares none.
    blank: Array  # A row of inputs that holds only what never changes.


class Encoded(NamedTuple):
    """Decisions as the network reads them, with a row for each."""

    codes: Array
    embeddings: Array  # Those of the plain values,
    shares: Array  # and how much each counts.
    moves: Array  # The legal actions.
    counts: Array


def new_encoded(encoding: Encoding, rows: int) -> Encoded:
    plain = rows, len(encoding.narrow) + 2 * len(encoding.wide)
    return Encoded(
        np.zeros((rows, len(encoding.codes) * LANES), np.int8),
        np.zeros(plain, np.int32),
        np.zeros(plain, np.float32),
        np.zeros((rows, len(encoding.actions), 3), np.int16),
        np.zeros((rows, 2), np.int32),
    )


class _Source(NamedTuple):
    start: int
    part: Part

    @property
    def size(self) -> int:
        return self.part.high - self.part.low + 1


def _items_of(observations: Layout, actions: Layout) -> int:
    """Weights are shared between the items that the actions name, or else those that are seen."""
    for layout in (actions, observations):
        if named := {shape[-1] for shape in layout.values()} & {CARDS, RANKS}:
            return max(named)
    return 0


def _packed(sources: list[_Source]) -> list[list[_Source]]:
    """A link has a code of its own, and each other source joins the first with room for it."""
    codes: list[list[_Source]] = []
    for source in sources:
        for code in codes:
            has_link = any(isinstance(each.part, Link) for each in (code[0], source))
            if not has_link and math.prod(each.size for each in [*code, source]) <= _MOST_PACKED:
                code.append(source)
                break
        else:
            codes.append([source])
    return codes


def _actions_of(layout: Layout, items: int) -> Array:
    """The actions in one row of items share an output. Every other action has its own."""
    actions, output = [], VALUE + 1
    for shape in layout.values():
        row = range(items) if shape[-1] == items else [NO_ITEM]
        for _ in range(math.prod(shape) // len(row)):
            actions += [(item, output) for item in row]
            output += 1
    return np.array(actions, np.int16)


def _plain_tables(sources: list[_Source]) -> tuple[Array, Array, int]:
    """The narrow values, the wide ones, and how many embeddings they have."""
    table, rows = np.zeros((len(sources), 4), np.int32), 0
    for index, source in enumerate(sources):
        table[index] = source.start, source.part.low, source.size - 1, rows
        rows += _MOST_KNOTS + 1 if source.size > _WIDE else source.size
    is_wide = table[:, _SPAN] >= _WIDE
    return table[~is_wide], table[is_wide], rows


def encoding_of(observations: Layout, actions: Layout, inputs: Inputs, seats: int = 1) -> Encoding:
    """With several `seats`, a row has the inputs of each, and is for a critic that has no moves."""
    has_kinds = ACTION_KINDS in inputs.layout
    declared_at = observations.size + LANES
    placed = [(declared_at + inputs.layout.slices[p.name].start, p) for p in inputs.layout.parts]
    placed += [
        (observations.slices[part.name].start, part)
        for part in observations.parts
        if part.name not in inputs.replaces
    ]
    kinds = next(
        (_Source(*each) for each in placed if has_kinds and each[1].name == ACTION_KINDS), None
    )
    placed = [each for each in placed if each != kinds]
    items = _items_of(Layout(*(part for _, part in placed)), Layout() if has_kinds else actions)

    # What never changes: each item's rank and, unless the game has its own links, its relatives.
    blank = [np.zeros(declared_at + inputs.layout.size + LANES), np.arange(LANES) % RANKS]
    rank = _Source(len(blank[0]), Part("rank", (items,), "", RANKS - 1))
    by_item, for_moves, plain = [], [], []
    if items == CARDS and not any(isinstance(part, Link) for part in inputs.layout.parts):
        links = range(rank.start + LANES, rank.start + LANES + len(BY_COLOUR_LINKS), CARDS)
        for_moves = [_Source(start, BY_COLOUR[0]) for start in links]
        blank += [BY_COLOUR_LINKS, np.zeros(LANES)]
    row = np.concatenate(blank).astype(np.int8)

    for seat in range(seats):
        for start, part in placed:
            is_by_item = part.shape[-1] == items
            places = range(0, math.prod(part.shape), items if is_by_item else 1)
            group = for_moves if part.name in inputs.for_moves else by_item
            group = group if is_by_item else plain
            group += [_Source(seat * len(row) + start + place, part) for place in places]
    by_item = sorted([*by_item, rank], key=lambda source: isinstance(source.part, Link))
    pooled = _packed(by_item) if items else []
    codes = pooled + (_packed(for_moves) if seats == 1 else [])
    is_link = [isinstance(code[0].part, Link) for code in codes]
    sizes = [math.prod(each.size for each in code) for code in codes]
    # A link shows the first code, which has one more value for no card.
    sizes = [sizes[0] + 1 if link else size for size, link in zip(sizes, is_link, strict=True)]
    sources = [(start, part.low, part.high - part.low) for code in codes for start, part in code]
    by_action = _actions_of(actions, 0 if kinds else items)[: actions.size * (seats == 1)]
    return Encoding(
        observations.size,
        declared_at,
        items,
        len(pooled),
        np.array(sizes, np.int32),
        np.array([np.cumsum([len(code) for code in codes]), is_link], np.int32).T.copy(),
        np.array(sources, np.int32).reshape(-1, 3),
        *_plain_tables(plain),
        by_action,
        VALUE + 1 + (kinds.size if kinds else int(by_action[:, 1].max(initial=0))),
        kinds.start if kinds else 0,
        np.tile(row, seats),
    )


@rule
def _clamped(inputs: Array, source: Array) -> Vector:
    values, low = card_row(inputs, source[_START]), source[_LOW]
    return at_most(at_least(values, low), low + source[_SPAN]) - low


@rule
def _encode_items(encoding: Encoding, inputs: Array, out: Array) -> None:
    start, state = 0, choose(0, 0, 0)
    for code in range(len(encoding.codes)):
        packed, end = (
            _clamped(inputs, encoding.sources[np.uintp(start)]),
            encoding.codes[code, _END],
        )
        for index in range(start + 1, end):
            source = encoding.sources[np.uintp(index)]
            packed = packed * int(source[_SPAN] + 1) + _clamped(inputs, source)
        if encoding.codes[code, _IS_LINK]:
            packed = gather(state, packed - 1)
        elif code == 0:
            state = choose(DECK, packed, min(encoding.code_sizes[0], 127))
        store(out, code * LANES, packed)
        start = end


@rule
def _encode_plain(encoding: Encoding, inputs: Array, embeddings: Array, shares: Array) -> int:
    for index in range(len(encoding.wide)):
        row = encoding.wide[index]
        value = min((inputs[np.uintp(row[_START])] - row[_LOW]) & 255, row[_SPAN])
        place = np.float32(value * _MOST_KNOTS) / np.float32(row[_SPAN])
        knot = min(int(place), _MOST_KNOTS - 1)
        embeddings[2 * index], shares[2 * index] = row[_FIRST_ROW] + knot, knot + 1 - place
        embeddings[2 * index + 1], shares[2 * index + 1] = row[_FIRST_ROW] + knot + 1, place - knot
    count = 2 * len(encoding.wide)
    for index in range(len(encoding.narrow)):
        row = encoding.narrow[index]
        value = min((inputs[np.uintp(row[_START])] - row[_LOW]) & 255, row[_SPAN])
        embeddings[np.uintp(count)], shares[np.uintp(count)] = row[_FIRST_ROW] + value, 1
        count += value > 0  # The lowest value has no embedding, so the many zeros cost little.
    return count


@routine
def encode(encoding: Encoding, inputs: Array, legal: Array, out: Encoded, row: int) -> None:
    """A value outside its part's bounds counts as one of those bounds, so no input is unsafe."""
    _encode_items(encoding, inputs, out.codes[row])
    plain = _encode_plain(encoding, inputs, out.embeddings[row], out.shares[row])
    moves, count = out.moves[row], 0
    for kind in range(MOST_KINDS if len(encoding.actions) else 0):
        cards = legal[kind]
        while cards:
            action, cards = np.uintp(CARDS * kind + first(cards)), without_first(cards)
            output = int(encoding.actions[action, 1])
            if encoding.action_kinds:
                output = VALUE + 1 + inputs[encoding.action_kinds + int(action)]
                output = min(max(output, VALUE + 1), encoding.outputs - 1)
            move = moves[np.uintp(count)]
            move[ACTION], move[ITEM], move[OUTPUT] = action, encoding.actions[action, 0], output
            count += 1
    out.counts[row, EMBEDDINGS], out.counts[row, MOVES] = plain, count
