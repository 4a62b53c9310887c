from tests.models.solitaire import (
    DECK,
    Solitaire,
    cards,
    check_columns,
    check_home,
    cut,
    fits,
    names,
    rank,
)

__all__ = ["OPTIONS", "Model", "cards", "random_deal"]

OPTIONS = [
    {},
    {"draw": 1, "passes": 1, "auto_foundation": "safe", "reward": "win"},
    {"passes": None, "no_repeat": True},
    {"passes": None, "auto_foundation": "none", "worry_back": True, "thoughtful": True},
    {"draw": 1, "passes": None, "auto_foundation": "safe", "worry_back": True, "no_repeat": True},
    {"passes": 2, "auto_foundation": "safe", "no_repeat": True, "max_steps": 30},
    {"draw": 1, "worry_back": True, "no_repeat": True},
]


def random_deal(options, rng):
    *columns, stock = cut(rng, [1, 2, 3, 4, 5, 6, 7, 24])
    return {"columns": columns, "stock": stock}


class Model(Solitaire):
    def __init__(self, deal, options, position):
        super().__init__(deal, options)
        self.stock, self.waste = list(deal["stock"]), []
        self.seen = {column[-1] for column in self.columns}
        self.passes_left = options["passes"] and options["passes"] - 1
        self.settle()
        self.chance = bool(self.card_moves())
        self.visit()

    def card_moves(self):
        tops = [column[-1] for column in self.columns if column]
        moves = {f"{card}-F" for card in tops + self.waste[-1:] if self.goes_home(card)}
        movable = [card for column in self.columns for card in column if card in self.seen]
        movable += self.waste[-1:]
        if self.options["worry_back"]:
            backs = [pile[-1] for pile in self.foundations.values() if pile]
            movable += [card for card in backs if not self.goes_unasked(card)]
        bottoms = [column[0] for column in self.columns if column]
        for card in movable:
            moves |= {f"{card}-{top}" for top in tops if fits(card, top)}
            if rank(card) == 13 and [] in self.columns and card not in bottoms:
                moves.add(f"{card}-E")
        return moves

    def moves(self):
        may_turn = self.chance if self.passes_left is None else self.passes_left > 0
        return self.card_moves() | ({"draw"} if self.stock or (self.waste and may_turn) else set())

    def take(self, card):
        self.chance = True
        piles = [*self.columns, self.waste, *self.foundations.values()]
        pile = next(pile for pile in piles if card in pile)
        run = pile[pile.index(card) :]
        del pile[pile.index(card) :]
        self.seen.update(pile[-1:])
        return run

    def apply(self, move, position):
        if move == "draw":
            if not self.stock:
                self.stock, self.waste, self.chance = self.waste, [], False
                self.passes_left = self.passes_left and self.passes_left - 1
            self.waste += self.stock[: self.options["draw"]]
            del self.stock[: self.options["draw"]]
            self.seen.update(self.waste)
        else:
            card, target = move.split("-")
            pile = self.foundations[card[1]] if target == "F" else self.column_under(target)
            pile += self.take(card)
        self.settle()
        self.chance = self.chance or bool(self.card_moves())

    def settle(self):
        spare = self.options["auto_foundation"] == "safe" and self.options["draw"] == 3
        for pile in [*self.columns, [] if spare else self.waste]:
            if pile and self.goes_home(pile[-1]) and self.goes_unasked(pile[-1]):
                self.foundations[pile[-1][1]] += self.take(pile[-1])
                return self.settle()

    def identity(self):
        piles = frozenset(map(tuple, self.columns)), tuple(self.stock), tuple(self.waste)
        return piles, self.passes_left, frozenset(self.seen)

    def position(self):
        face_down = [len(set(column) - self.seen) for column in self.columns]
        more = {"face_down": face_down, "passes_left": self.passes_left}
        return super().position() | {"stock": self.stock, "waste": self.waste, **more}


def check_observation(parts, position, options):
    known = set(DECK if options.thoughtful else position["seen"])
    check_columns(parts, position, known)
    check_home(parts, position)
    talon, waste = position["waste"] + position["stock"], len(position["waste"])
    assert set(names(parts["in_waste"])) == set(position["waste"])
    assert set(names(parts["in_stock"])) == set(position["stock"]) & known
    for place, card in enumerate(talon):
        assert parts["talon_place"][DECK.index(card)] == place * (card in known)
    this_pass = {*talon[waste - 1 : waste], *talon[waste:][options.draw - 1 :: options.draw]}
    next_pass = {*talon[options.draw - 1 :: options.draw], *talon[-1:]}
    assert set(names(parts["reached_this_pass"])) == (this_pass | {*talon[-1:]}) & known
    last = position["passes_left"] == 0
    assert set(names(parts["reached_next_pass"])) == (set() if last else next_pass & known)
    assert parts["face_down"].tolist() == position["face_down"]
    assert parts["passes_left"] == (position["passes_left"] or 0)
    assert parts["had_chance"] == position["had_chance"]
    turned = zip(position["columns"], position["face_down"], strict=True)
    assert set(names(parts["turns_up"])) == {column[down] for column, down in turned if down}
