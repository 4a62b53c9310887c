"""An amount that jobs may spend between them, wherever they run."""

from collections.abc import Callable


class AllowanceSpent(Exception):
    """Ends the job that asked for too much, and with it all jobs that are still to do."""


class Allowance:
    def __init__(self, amount: int) -> None:
        self.left = amount
        # While jobs run on Ray, each has a copy of this object, and all spend from one keeper.
        self.keeper: Callable[[int], bool] | None = None

    def spend(self, amount: int) -> None:
        """Call it before the work that it pays for."""
        if not (self.keeper or self.take)(amount):
            raise AllowanceSpent

    def take(self, amount: int) -> bool:
        if amount > self.left:
            return False
        self.left -= amount
        return True

    def remainder(self) -> int:
        return self.left
