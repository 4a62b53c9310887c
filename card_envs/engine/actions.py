"""A position's legal actions: five int64, of which word `k` holds the actions from `52 * k`."""

from card_envs.cards import holds, without_first
from card_envs.compiled import Array, rule
from card_envs.compiled.chance import below
from card_envs.compiled.primitives import count, first, nth, write_cards, write_ranks
from card_envs.compiled.rank_rows import ROW, write_flags
from card_envs.games.shared.base import MOST_KINDS, Moves, kind_and_card

MOST_ACTIONS = 52 * MOST_KINDS


@rule
def is_legal(legal: Array, action: int) -> bool:
    kind, card = kind_and_card(action)
    return holds(legal[kind], card)


@rule
def count_legal(legal: Array) -> int:
    total = 0
    for kind in range(MOST_KINDS):
        total += count(legal[kind])
    return total


@rule
def nth_legal(legal: Array, index: int) -> int:
    """The legal action with `index` legal ones before it. Counting spares a branch a kind."""
    kind = before = total = 0
    for each in range(MOST_KINDS - 1):
        total += count(legal[each])
        kind += index >= total
        before = total if index >= total else before
    return 52 * kind + nth(legal[kind & 7], index - before)


@rule
def random_legal(legal: Array, key: int) -> int:
    """One of the legal actions, of which there must be some, each as likely as the others."""
    later_kinds = 0
    for kind in range(1, MOST_KINDS):
        later_kinds |= legal[kind]
    if not later_kinds:  # As at most tables, where this is quicker.
        return nth(legal[0], below(key, count(legal[0])))
    return nth_legal(legal, below(key, count_legal(legal)))


@rule
def list_actions(legal: Moves, actions: Array) -> int:
    """Write these actions in order, and return how many there are."""
    size = 0
    for kind in range(len(legal)):
        cards = legal[kind]
        while cards:
            actions[size] = 52 * kind + first(cards)
            size += 1
            cards = without_first(cards)
    return size


@rule
def write_mask(legal: Array, mask: Array) -> None:
    """A rest that fills no whole write is covered by one that overlaps the write before it."""
    size = len(mask)
    if size >= 52:
        kinds, rest = size // 52, size % 52
        for kind in range(kinds):
            write_cards(mask, 52 * kind, legal[kind])
        if rest:
            last_52 = (int(legal[kinds - 1]) >> rest) | (int(legal[kinds]) << (52 - rest))
            write_cards(mask, size - 52, last_52)
    elif size >= ROW:
        actions = legal[0]
        for start in range(0, 52 - ROW, ROW):
            if start < size - ROW:
                write_flags(mask, start, actions >> start)
        write_flags(mask, size - ROW, actions >> (size - ROW))
    elif size == 13:
        write_ranks(mask, 0, legal[0])
    else:
        for action in range(size):
            mask[action] = holds(legal[0], action)


@rule
def read_mask(mask: Array, legal: Array) -> None:
    for kind in range(MOST_KINDS):
        cards = 0
        for card in range(min(len(mask) - 52 * kind, 52)):
            cards |= int(mask[52 * kind + card] != 0) << card
        legal[kind] = cards
