from tests.models.solitaire import DECK, cut, rank

OPTIONS = [
    {},
    {"num_players": 3, "false_pass": True, "card_penalty": 0.5},
    {"num_players": 8, "card_penalty": 2, "max_turns": 5},
    {"num_players": 7, "false_pass": True, "max_turns": 90, "card_penalty": 1},
]


def random_deal(options, rng):
    players = options["num_players"]
    dealer, sizes = rng.randrange(players), [0] * players
    for dealt in range(52):
        sizes[(dealer + 1 + dealt) % players] += 1
    return {"hands": cut(rng, sizes), "dealer": dealer}


def cards(position):
    return [card for pile in position["hands"] + position["rows"] for card in pile]


class Model:
    def __init__(self, deal, options, position):
        self.options, self.hands = options, [list(hand) for hand in deal["hands"]]
        self.player = (deal["dealer"] + 1) % len(self.hands)
        self.rows = {suit: [] for suit in "CDHS"}
        self.paid = [1 + (len(hand) < max(map(len, self.hands))) for hand in self.hands]
        self.passes = [[] for _ in self.hands]  # What could have been played at each.
        self.turns = 0

    def playable(self):
        def fits(card):
            row = self.rows[card[1]]
            return rank(card) in ((rank(row[0]) - 1, rank(row[-1]) + 1) if row else (7,))

        return set(filter(fits, self.hands[self.player]))

    def out_of_turns(self):
        return self.options["false_pass"] and self.turns == self.options["max_turns"]

    def legal_moves(self):
        if not all(self.hands) or self.out_of_turns():
            return set()
        moves = self.playable()
        return moves | {"pass"} if self.options["false_pass"] or not moves else moves

    def play(self, move, position):
        seat = self.player
        if move == "pass":
            self.paid[seat] += 1
            self.passes[seat].append(self.playable())
        else:
            self.hands[seat].remove(move)
            self.rows[move[1]] = sorted([*self.rows[move[1]], move], key=rank)
            self.paid[seat] += 3 * sum(move in could for could in self.passes[seat])
            self.passes[seat] = [could for could in self.passes[seat] if move not in could]
        self.turns += 1
        self.player = (seat + 1) % len(self.hands)

    def returns(self):
        chips, pot = [-paid for paid in self.paid], sum(self.paid)
        if [] in self.hands:
            winner = self.hands.index([])
            chips[winner] += pot
            for seat, hand in enumerate(self.hands):
                chips[seat] -= self.options["card_penalty"] * len(hand)
                chips[winner] += self.options["card_penalty"] * len(hand)
        elif self.out_of_turns():
            chips = [own + pot / len(chips) for own in chips]
        return chips

    def position(self):
        return {
            "hands": [sorted(hand, key=DECK.index) for hand in self.hands],
            "rows": list(self.rows.values()),
            "paid": self.paid,
            "pot": sum(self.paid),
        }
