from tests.models.solitaire import cut

OPTIONS = [
    {},
    {"num_players": 2, "set_size": 4, "hand_size": 8, "reward": "pairs"},
    {"num_players": 6, "set_size": 4},
    {"num_players": 3, "hand_size": 1, "reward": "pairs"},
    {"num_players": 6, "hand_size": 8},
]


def random_deal(options, rng):
    players, size = options["num_players"], options["hand_size"]
    *hands, stock = cut(rng, [size] * players + [52 - size * players])
    return {"hands": hands, "stock": stock, "dealer": rng.randrange(players)}


def cards(position):
    return [
        card for pile in (*position["hands"], *position["sets"], position["stock"]) for card in pile
    ]


def in_order(pile):
    return sorted(pile, key=lambda card: (card[1], "A23456789TJQK".index(card[0])))


class Model:
    def __init__(self, deal, options, position):
        self.options, self.seats = options, range(options["num_players"])
        self.hands, self.sets = [[] for _ in self.seats], [[] for _ in self.seats]
        self.stock, self.player = list(deal["stock"]), deal["dealer"]
        for seat in self.seats:
            for card in deal["hands"][seat]:
                self.receive(seat, card)

    def receive(self, seat, card):
        self.hands[seat].append(card)
        if sum(held[0] == card[0] for held in self.hands[seat]) == self.options["set_size"]:
            self.sets[seat] += self.remove(seat, card[0])

    def remove(self, seat, rank):
        removed = [card for card in self.hands[seat] if card[0] == rank]
        self.hands[seat] = [card for card in self.hands[seat] if card[0] != rank]
        return removed

    def over(self):
        return not self.stock or not all(self.hands)

    def legal_moves(self):
        others = [] if self.over() else [seat for seat in self.seats if seat != self.player]
        return {f"ask {seat} {card[0]}" for seat in others for card in self.hands[self.player]}

    def play(self, move, position):
        _, seat, rank = move.split()
        received = self.remove(int(seat), rank) or [self.stock.pop(0)]
        for card in received:
            self.receive(self.player, card)
        if received[0][0] != rank:
            self.player = (self.player + 1) % len(self.seats)

    def returns(self):
        sets = [len(pile) // self.options["set_size"] for pile in self.sets]
        if self.options["reward"] == "pairs":
            return [own - sum(sets) / len(sets) for own in sets]
        if not self.over():
            return [0] * len(sets)
        return [(own == max(sets)) / sets.count(max(sets)) - 1 / len(sets) for own in sets]

    def position(self):
        return {
            "hands": [in_order(hand) for hand in self.hands],
            "sets": [in_order(pile) for pile in self.sets],
            "stock": self.stock,
        }
