"""The transposition table: an int64 array whose size is a power of two, probed in a row.

An entry holds a key's high bits and, in place of the low ones, the most slack seen with it.
The low bits choose the slot, so nearly all 64 tell positions apart.
"""

from card_envs.compiled import Array, rule

_SLACK = (1 << 10) - 1
MOST_SLACK = _SLACK - 1


def table_size(nodes: int) -> int:
    """Enough slots to keep a quarter free."""
    return 1 << (nodes * 4 // 3 + 1).bit_length()


@rule
def _slot(table: Array, key: int) -> int:
    slot = key & len(table) - 1
    while table[slot] and (int(table[slot]) ^ key) & ~_SLACK:
        slot = slot + 1 & len(table) - 1
    return slot


@rule
def enter(table: Array, key: int, slack: int) -> bool:
    """Note a position, unless one as good is there. The caller keeps the table from filling."""
    slot = _slot(table, key)
    if int(table[slot]) & _SLACK > slack:
        return False
    table[slot] = key & ~_SLACK | slack + 1
    return True


@rule
def withdraw(table: Array, key: int) -> None:
    """Let a position be entered again."""
    table[_slot(table, key)] &= ~_SLACK
