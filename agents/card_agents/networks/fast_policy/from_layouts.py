"""Makes the network's `Encoding` from a game's layouts."""

import math
from typing import NamedTuple

import numpy as np

from card_agents.networks.fast_policy.encoding import CARDS, KNOTS, NO_ITEM, SPAN, VALUE, Encoding
from card_agents.networks.fast_policy.inputs import Inputs
from card_agents.networks.value.graph import BY_COLOUR, BY_COLOUR_LINKS
from card_envs.compiled import Array
from card_envs.compiled.primitives import LANES
from card_envs.games.contract import ACTION_KINDS
from card_envs.layout import ONE, Layout, Link, Part

RANKS = 13
_MOST_PACKED = 127  # Values of one code.
_WIDE = 64  # A plain value with more values than this gets knots.


class _Source(NamedTuple):
    start: int
    part: Part

    @property
    def size(self) -> int:
        return self.part.high - self.part.low + 1


def _items_of(observations: Layout, actions: Layout) -> int:
    """Weights are shared between the items that the actions name, or else those that are seen."""
    for layout in (actions, observations):
        lengths = {shape[-1] for shape in layout.values() if shape and all(shape)}
        if named := lengths & {CARDS, RANKS}:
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
        row = range(items) if items and shape[-1:] == (items,) else [NO_ITEM]
        for _ in range(math.prod(shape) // len(row)):
            actions += [(item, output) for item in row]
            output += 1
    return np.array(actions, np.int16)


def _plain_tables(sources: list[_Source]) -> tuple[Array, Array, int]:
    """The narrow values, the wide ones, and how many embeddings they have."""
    table, rows = np.zeros((len(sources), 4), np.int32), 0
    for index, source in enumerate(sources):
        table[index] = source.start, source.part.low, source.size - 1, rows
        rows += KNOTS + 2 if source.size > _WIDE else source.size
    is_wide = table[:, SPAN] >= _WIDE
    return table[~is_wide], table[is_wide], rows


def _placed(layout: Layout, start: int) -> list[_Source]:
    return [_Source(start + layout.slices[part.name].start, part) for part in layout.parts]


def _constants(start: int, items: int, inputs: Inputs) -> tuple[Array, _Source, list[_Source]]:
    """A blank row of inputs. From `start` on it has each item's rank, and each card's relatives.

    A game that declares links of its own gets no relatives.
    """
    blank = [np.zeros(start), np.arange(LANES) % RANKS]
    relatives: list[_Source] = []
    if items == CARDS and not any(isinstance(part, Link) for part in inputs.layout.parts):
        rows = range(start + LANES, start + LANES + len(BY_COLOUR_LINKS), CARDS)
        relatives = [_Source(row, BY_COLOUR[0]) for row in rows]
        blank += [BY_COLOUR_LINKS, np.zeros(LANES)]
    rank = _Source(start, Part("rank", (items,), "", RANKS - 1))
    return np.concatenate(blank).astype(np.int8), rank, relatives


def _code_tables(codes: list[list[_Source]]) -> tuple[Array, Array, Array]:
    """The `code_sizes`, `codes` and `sources` of an encoding."""
    is_link = [isinstance(code[0].part, Link) for code in codes]
    sizes = [math.prod(each.size for each in code) for code in codes]
    # A link shows the first code, which has one more value for no card.
    sizes = [sizes[0] + 1 if link else size for size, link in zip(sizes, is_link, strict=True)]
    ends = np.cumsum([len(code) for code in codes])
    sources = [(each.start, each.part.low, each.size - 1) for code in codes for each in code]
    return (
        np.array(sizes, np.int32),
        np.array([ends, is_link], np.int32).T.copy(),
        np.array(sources, np.int32).reshape(-1, 3),
    )


def encoding_of(
    observations: Layout,
    actions: Layout,
    inputs: Inputs,
    seats: int = 1,
    team: int = 1,
    has_moves: bool = True,
) -> Encoding:
    """A row has the inputs of so many `seats`, from the one to act. A critic has no moves."""
    declared_at = observations.size + LANES
    declared = _placed(inputs.layout, declared_at)
    kinds = next((each for each in declared if each.part.name == ACTION_KINDS), None)
    parts = [each for each in declared if each is not kinds]
    parts += [each for each in _placed(observations, 0) if each.part.name not in inputs.replaces]
    items = _items_of(Layout(*(each.part for each in parts)), Layout() if kinds else actions)
    blank, rank, for_moves = _constants(declared_at + inputs.layout.size + LANES, items, inputs)

    by_item: list[_Source] = []
    plain: list[_Source] = []
    for seat in range(seats):
        for start, part in parts:
            group, length = plain, 1
            if items and part.shape[-1:] == (items,):
                group, length = for_moves if part.name in inputs.for_moves else by_item, items
            places = range(start, start + math.prod(part.shape), length)
            if group is not for_moves or seat == 0:
                group += [_Source(seat * len(blank) + place, part) for place in places]
    if team > 1:  # The first spare value after the observation says which member is to act.
        plain.append(_Source(observations.size, Part("member", ONE, "", team - 1)))
    links_last = sorted([*by_item, rank], key=lambda source: isinstance(source.part, Link))
    pooled = _packed(links_last) if items else []

    by_action = _actions_of(actions, 0 if kinds else items)
    if not has_moves:
        for_moves, by_action = [], by_action[:0]
    return Encoding(
        observations.size,
        declared_at,
        items,
        len(pooled),
        *_code_tables(pooled + _packed(for_moves)),
        *_plain_tables(plain),
        by_action,
        VALUE + 1 + (kinds.size if kinds else int(by_action[:, 1].max(initial=0))),
        kinds.start if kinds else 0,
        np.tile(blank, seats),
    )
