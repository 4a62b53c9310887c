"""A limit on the decisions that one command asks of slow agents."""

import sys
from collections.abc import Sequence

from card_envs.errors import InputError
from card_envs.options import Whole

MAX_DECISIONS = 50_000
DECISIONS = Whole(1, 10**12)
HOW_TO_RAISE = "raise the limit with --max-decisions, or max_decisions="


def announce(names: Sequence[str], decisions: int, limit: int) -> None:
    """Say how many decisions these slow agents will be asked for, or refuse too many."""
    who = " and ".join(names)
    if decisions > limit:
        raise InputError(
            f"this would ask the slow {who} for about {decisions:,} decisions, and the limit is "
            f"{limit:,}: ask for less, or {HOW_TO_RAISE}"
        )
    print(
        f"Asking the slow {who} for about {decisions:,} decisions. The limit is {limit:,}.",
        file=sys.stderr,
    )
