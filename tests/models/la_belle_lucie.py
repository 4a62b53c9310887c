from tests.models.solitaire import Solitaire, cards, check_columns, check_home, cut, rank

__all__ = ["OPTIONS", "Model", "cards", "random_deal"]

OPTIONS = [
    {},
    {"layout": "classic", "auto_foundation": "none", "cycles": 8, "reward": "win"},
    {"merci": True, "cycles": 2, "auto_foundation": "safe"},
    {"merci": True, "cycles": 1, "auto_foundation": "none", "max_steps": 12},
    {"merci": True, "cycles": 6},
]


def fan_sizes(left, layout):
    sizes = [3] * (left // 3) + ([left % 3] if left % 3 else [])
    return [*sizes[:-2], 2, 2] if layout == "book" and sizes[-2:] == [3, 1] else sizes


def random_deal(options, rng):
    return {"columns": cut(rng, fan_sizes(52, options["layout"]))}


class Model(Solitaire):
    def __init__(self, deal, options, position):
        super().__init__(deal, options)
        self.cycles_left, self.merci_left = options["cycles"] - 1, options["merci"]
        self.settle()

    def moves(self):
        tops = [fan[-1] for fan in self.columns if fan]
        merci = self.merci_left and not self.cycles_left
        moves = set()
        for card in [card for fan in self.columns for card in fan] if merci else tops:
            moves |= {f"{card}-{t}" for t in tops if t[1] == card[1] and rank(t) == rank(card) + 1}
            moves |= {f"{card}-F"} if self.goes_home(card) else set()
        return moves or ({"redeal"} if self.cycles_left else set())

    def apply(self, move, position):
        if move == "redeal":
            self.redeal(position)
        else:
            card, target = move.split("-")
            fan = next(fan for fan in self.columns if card in fan)
            pile = self.foundations[card[1]] if target == "F" else self.column_under(target)
            self.merci_left &= card == fan[-1]
            fan.remove(card)
            pile.append(card)
        self.settle()

    def redeal(self, position):
        """The order is chance's. Cards that went home at once go back on the short fans."""
        self.cycles_left -= 1
        sizes = fan_sizes(52 - self.home(), self.options["layout"])
        self.columns = [list(fan) for fan in position["columns"]]
        went = [card for pile in position["foundations"] for card in pile]
        went = sorted((c for c in went if c not in self.foundations[c[1]]), key=rank)
        for fan, size in zip(self.columns, sizes, strict=True):
            assert len(fan) <= size
            fan += [went.pop() for _ in range(size - len(fan))]
        assert not went

    def settle(self):
        mode = self.options["auto_foundation"]
        for fan in filter(None, self.columns):
            if self.goes_home(fan[-1]) and (mode == "safe" or (mode, fan[-1][0]) == ("aces", "A")):
                card = fan.pop()
                self.foundations[card[1]].append(card)
                return self.settle()

    def position(self):
        return super().position() | {"cycles_left": self.cycles_left, "merci_left": self.merci_left}


def check_observation(parts, position, options):
    check_columns(parts, position)
    check_home(parts, position)
    for name in ("cycles_left", "merci_left"):
        assert parts[name] == position[name]
