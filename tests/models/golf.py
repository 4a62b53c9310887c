from tests.models.solitaire import DECK, Solitaire, cards, check_columns, cut, names, rank

__all__ = ["OPTIONS", "Model", "cards", "random_deal"]

OPTIONS = [
    {},
    {"must_play": False, "thoughtful": True, "max_steps": 20},
    {"wrap": True, "reward": "win"},
    {"kings_block": True},
]


def random_deal(options, rng):
    *columns, waste, stock = cut(rng, [5] * 7 + [1, 16])
    return {"columns": columns, "waste": waste, "stock": stock}


class Model(Solitaire):
    cards_to_win = 35

    def __init__(self, deal, options, position):
        super().__init__(deal, options)
        self.stock, self.waste = list(deal["stock"]), list(deal["waste"])

    def home(self):
        return 35 - sum(map(len, self.columns))

    def moves(self):
        top = rank(self.waste[-1])
        gaps = (1, 12) if self.options["wrap"] else (1,)
        moves = {c[-1] for c in self.columns if c and abs(rank(c[-1]) - top) in gaps}
        if top == 13 and self.options["kings_block"]:
            moves = set()
        if self.stock and not (moves and self.options["must_play"]):
            moves.add("draw")
        return moves

    def apply(self, move, position):
        self.waste.append(self.stock.pop(0) if move == "draw" else self.column_under(move).pop())

    def position(self):
        return {"columns": self.columns, "stock": self.stock, "waste": self.waste}


def check_observation(parts, position, options):
    check_columns(parts, position)
    assert names(parts["waste_top"]) == position["waste"][-1:]
    assert set(names(parts["in_stock"])) == set(position["stock"])
    places = [parts["stock_place"][DECK.index(card)] for card in position["stock"]]
    assert places == [place * options.thoughtful for place in range(len(places))]
