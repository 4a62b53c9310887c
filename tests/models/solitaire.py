"""What the plain models of the solitaires share. Cards are names, and piles are lists."""

import copy

RANKS = "A23456789TJQK"
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]


def rank(card):
    return RANKS.index(card[0]) + 1


def red(card):
    return card[1] in "DH"


def fits(card, target):
    return rank(target) == rank(card) + 1 and red(card) != red(target)


def cut(rng, sizes):
    deck = rng.sample(DECK, 52)
    return [[deck.pop() for _ in range(size)] for size in sizes]


def cards(position):
    piles = [*position["columns"], *position.get("foundations", [])]
    piles += [position.get(key, []) for key in ("stock", "waste", "cells")]
    return [card for pile in piles for card in pile]


def names(flags):
    return [card for card, flag in zip(DECK, flags, strict=True) if flag]


def check_columns(parts, position, known=DECK):
    """A reader of the observation alone can lay out the known cards of the columns."""
    spots = zip(DECK, parts["column"].tolist(), parts["covered_by"].tolist(), strict=True)
    assert {card: (column, depth) for card, column, depth in spots if column} == {
        card: (number, depth)
        for number, column in enumerate(position["columns"], start=1)
        for depth, card in enumerate(reversed(column))
        if card in known
    }


def check_home(parts, position):
    assert names(parts["home"]) == [card for pile in position["foundations"] for card in pile]


class Solitaire:
    player = 0
    cards_to_win = 52

    def __init__(self, deal, options):
        self.options = options
        self.columns = [list(column) for column in deal["columns"]]
        self.foundations = {suit: [] for suit in "CDHS"}
        self.visited = set()

    def home(self):
        return sum(map(len, self.foundations.values()))

    def returns(self):
        share = self.home() / self.cards_to_win
        return [share if self.options["reward"] == "progress" else float(share == 1)]

    def goes_home(self, card):
        return len(self.foundations[card[1]]) == rank(card) - 1

    def goes_unasked(self, card):
        mode = self.options["auto_foundation"]
        if mode != "safe" or rank(card) == 1:
            return mode != "none" and rank(card) == 1
        for suit, pile in self.foundations.items():
            needed = rank(card) - (2 if red("?" + suit) == red(card) else 1)
            if suit != card[1] and len(pile) < needed:
                return False
        return True

    def column_under(self, target):
        wanted = [] if target == "E" else [target]
        return next(column for column in self.columns if column[-1:] == wanted)

    def legal_moves(self):
        if self.home() == self.cards_to_win:
            return set()
        moves = self.moves()
        if self.options.get("no_repeat"):
            return {move for move in moves if self.after(move).identity() not in self.visited}
        return moves

    def after(self, move):
        twin = copy.copy(self)
        for name, value in vars(self).items():
            if name not in ("visited", "options"):
                setattr(twin, name, copy.deepcopy(value))
        twin.apply(move, None)
        return twin

    def play(self, move, position):
        self.apply(move, position)
        self.visit()

    def visit(self):
        if self.options.get("no_repeat"):
            self.visited.add(self.identity())

    def position(self):
        return {"columns": self.columns, "foundations": list(self.foundations.values())}
