from itertools import pairwise

from tests.models.solitaire import (
    DECK,
    Solitaire,
    cards,
    check_columns,
    check_home,
    cut,
    fits,
    names,
)

__all__ = ["OPTIONS", "Model", "cards", "random_deal"]

OPTIONS = [
    {},
    {"no_repeat": True, "max_steps": 120},
    {"group_moves": "supermove", "auto_foundation": "safe", "no_repeat": True, "max_steps": 120},
    {"group_moves": "supermove", "cells": 3, "auto_foundation": "aces"},
    {"group_moves": "single", "cells": 2, "reward": "win", "max_steps": 40},
    {"group_moves": "supermove", "cells": 0},
]


def random_deal(options, rng):
    return {"columns": cut(rng, [7, 7, 7, 7, 6, 6, 6, 6])}


class Model(Solitaire):
    def __init__(self, deal, options, position):
        super().__init__(deal, options)
        self.cells = []
        self.settle()
        self.visit()

    def limit(self, target):
        if self.options["group_moves"] == "supermove":
            empty = self.columns.count([]) - (target == "E")
            return (self.options["cells"] - len(self.cells) + 1) * 2**empty
        return 52 if self.options["group_moves"] == "any" and target != "E" else 1

    def moves(self):
        tops = [column[-1] for column in self.columns if column]
        moves = {f"{card}-F" for card in tops + self.cells if self.goes_home(card)}
        if len(self.cells) < self.options["cells"]:
            moves |= {f"{card}-C" for card in tops}
        tails = [column[start:] for column in self.columns for start in range(len(column))]
        runs = [tail for tail in tails if all(fits(b, a) for a, b in pairwise(tail))]
        for run in runs + [[card] for card in self.cells]:
            targets = [top for top in tops if fits(run[0], top)]
            if [] in self.columns and run not in self.columns:
                targets.append("E")
            moves |= {f"{run[0]}-{target}" for target in targets if len(run) <= self.limit(target)}
        return moves

    def take(self, card):
        if card in self.cells:
            self.cells.remove(card)
            return [card]
        column = next(column for column in self.columns if card in column)
        run = column[column.index(card) :]
        del column[column.index(card) :]
        return run

    def apply(self, move, position):
        card, target = move.split("-")
        places = {"F": self.foundations[card[1]], "C": self.cells}
        pile = places[target] if target in places else self.column_under(target)
        pile += self.take(card)
        self.settle()

    def settle(self):
        for card in [column[-1] for column in self.columns if column] + self.cells:
            if self.goes_home(card) and self.goes_unasked(card):
                self.foundations[card[1]] += self.take(card)
                return self.settle()

    def identity(self):
        return frozenset(map(tuple, self.columns)), frozenset(self.cells)

    def position(self):
        return super().position() | {"cells": sorted(self.cells, key=DECK.index)}


def check_observation(parts, position, options):
    check_columns(parts, position)
    check_home(parts, position)
    in_runs = set()
    for column in filter(None, position["columns"]):
        start = len(column) - 1
        while start and fits(column[start], column[start - 1]):
            start -= 1
        in_runs.update(column[start:])
    assert set(names(parts["in_top_run"])) == in_runs
