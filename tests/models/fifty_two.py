"""Fifty-Two in plain lists, with exact fractions for chips."""

from fractions import Fraction
from itertools import combinations

from tests.models import poker

RANKS = "A23456789TJQK"
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]
OPTIONS = [
    {},
    {"num_players": 4, "betting": "limit", "match_cap": 8, "max_hands": 20},
    {"num_players": 9, "wilds": "dealer", "max_hands": 3},
    {"num_players": 9, "wilds": (), "betting": "limit", "max_raises": 4, "declare": "sequential"},
    {"num_players": 2, "wilds": "random", "declare": "sequential", "max_draw": 1},
    {"num_players": 3, "wilds": ("A",), "betting": "limit", "max_raises": 0, "max_draw": 2},
    {"num_players": 5, "wilds": ("2", "K"), "max_draw": 0, "match_cap": 0.75, "max_hands": 4},
    {"num_players": 3, "wilds": "dealer", "betting": "limit", "max_hands": 2, "session_games": 3},
    {"num_players": 2, "wilds": "random", "max_hands": 2, "session_games": 4},
]


def in_order(cards):
    return sorted(cards, key=DECK.index)


def random_deal(options, rng):
    deck, players = rng.sample(DECK, 52), options["num_players"]
    hands = [deck[5 * seat : 5 * seat + 5] for seat in range(players)]
    return {"hands": hands, "stock": deck[5 * players :], "dealer": rng.randrange(players)}


def cards(position):
    piles = [*position["hands"], *position["discards"], position["stock"]]
    return [card for pile in piles for card in pile]


class Model:
    """The game is one generator, which yields whose turn it is and that player's moves."""

    def __init__(self, deal, options, position):
        self.options, self.engine = options, position
        self.seats = range(options["num_players"])
        self.dealer, self.pot, self.chips = deal["dealer"], 0, [0 for _ in self.seats]
        self.shown = [[] for _ in self.seats]
        self.game = self.play_session(deal)
        self.player, self.moves = next(self.game)

    def legal_moves(self):
        return self.moves

    def play(self, move, position):
        assert move in self.moves
        self.engine = position
        try:
            self.player, self.moves = self.game.send(move)
        except StopIteration:
            self.moves, self.phase = set(), "over"

    def returns(self):
        return [float(chips) for chips in self.chips]

    def position(self):
        return {
            "hands": [in_order(hand) for hand in self.hands],
            "discards": [in_order(pile) for pile in self.discards],
            "stock": self.stock,
            "dealer": self.dealer,
            "phase": self.phase,
            "hand_number": self.number,
            "wilds": sorted(self.wilds, key=RANKS.index),
            "pot": float(self.pot),
            "folded": [seat not in self.playing for seat in self.seats],
            "coins": [self.coins.get(seat) for seat in self.seats],
            "moves": self.public,
            "shown": self.shown,
        }

    def pay(self, seat, chips):
        self.chips[seat] -= chips
        self.pot += chips

    def ante(self):
        for seat in self.seats:
            self.pay(seat, 1)

    def share_pot(self, seats):
        share = Fraction(self.pot) / len(seats)
        for seat in seats:
            self.pay(seat, -share)

    def capped(self, chips):
        cap = self.options["match_cap"]
        return chips if cap is None else min(chips, Fraction(cap))

    def lay_out(self, deal):
        self.hands, self.stock = [list(hand) for hand in deal["hands"]], list(deal["stock"])
        self.discards = [[] for _ in self.seats]
        self.playing = [(self.dealer + 1 + place) % len(self.seats) for place in self.seats]
        self.coins, self.public = {}, []

    def play_session(self, deal):
        yield from self.play_game(deal)
        for _ in range(self.options["session_games"] - 1):
            self.dealer = (self.dealer + 1) % len(self.seats)
            yield from self.play_game(self.engine)

    def play_game(self, deal):
        self.number = 1
        self.ante()
        self.lay_out(deal)
        yield from self.choose_wilds()
        while True:
            if self.options["betting"] == "limit":
                yield from self.bet()
            if len(self.playing) > 1:
                yield from self.declare()
            if len(self.playing) == 1:
                return self.share_pot(self.playing)
            if self.playing:
                yield from self.draw()
                self.show_down()
            else:
                self.ante()
            if self.number == self.options["max_hands"] or self.pot > 2**24:
                return self.share_pot(self.seats)
            self.number += 1
            self.dealer = (self.dealer + 1) % len(self.seats)
            if self.pot == 0:
                self.ante()
            self.lay_out(self.engine)

    def choose_wilds(self):
        self.wilds, self.phase = self.options["wilds"], "naming"
        if self.wilds == "random":
            self.wilds = self.engine["wilds"]
            assert len(set(self.wilds)) == 3
        elif self.wilds == "dealer":
            self.wilds = []
            while len(self.wilds) < 3:
                move = yield self.dealer, {f"wild {r}" for r in RANKS if r not in self.wilds}
                self.wilds.append(move[-1])

    def bet(self):
        self.phase, size = "betting", self.capped(self.pot)
        paid, acted, raises = dict.fromkeys(self.playing, 0), set(), 0
        seat = self.dealer
        while len(self.playing) > 1 and any(
            each not in acted or paid[each] < max(paid.values()) for each in self.playing
        ):
            seat = (seat + 1) % len(self.seats)
            if seat not in self.playing:
                continue
            owed = max(paid.values()) - paid[seat]
            answers = {"call", "fold"} | (
                {"raise"} if raises < self.options["max_raises"] else set()
            )
            move = yield seat, answers if owed else {"check", "bet"}
            self.public.append([seat, move])
            acted.add(seat)
            raises += move == "raise"
            if move == "fold":
                self.playing.remove(seat)
            else:
                chips = owed + (size if move in ("bet", "raise") else 0)
                paid[seat] += chips
                self.pay(seat, chips)

    def declare(self):
        self.phase = "coin"
        for seat in list(self.playing):
            self.coins[seat] = yield seat, {"stay", "fold"}
            if self.options["declare"] == "sequential":
                self.show_coin(seat)
        if self.options["declare"] == "simultaneous":
            for seat in self.coins:
                self.show_coin(seat)

    def show_coin(self, seat):
        self.public.append([seat, self.coins[seat]])
        if self.coins[seat] == "fold":
            self.playing.remove(seat)

    def draw(self):
        self.phase, most = "draw", self.options["max_draw"]
        for seat in self.playing if most else []:
            hand = in_order(self.hands[seat])
            choices = [some for n in range(1, most + 1) for some in combinations(hand, n)]
            move = yield seat, {"pat"} | {"discard " + " ".join(some) for some in choices}
            thrown = move.split()[1:]
            self.public.append([seat, f"draw {len(thrown)}" if thrown else "pat"])
            self.hands[seat] = [card for card in hand if card not in thrown]
            for _ in thrown:
                if not self.stock:
                    self.restock(seat)
                self.hands[seat].append(self.stock.pop(0))
            self.discards[seat] = thrown

    def restock(self, drawer):
        gathered = []
        for seat in self.seats:
            piles = self.discards if seat in self.playing else self.hands
            gathered, piles[seat] = gathered + piles[seat], []
        # Chance ordered them: first what the drawer got, then the engine's stock. After the last
        # draw of a hand the engine has dealt again, and the rest of the order no longer matters.
        last = drawer == self.playing[-1]
        hand = self.engine["shown" if last else "hands"][drawer]
        drawn = [card for card in hand if card not in self.hands[drawer]]
        rest = [card for card in gathered if card not in drawn]
        if not last or self.engine["phase"] == "over":
            rest = self.engine["stock"]
        self.stock = drawn + rest
        assert sorted(self.stock) == sorted(gathered)

    def show_down(self):
        self.shown = [in_order(self.hands[s]) if s in self.playing else [] for s in self.seats]
        values = {seat: poker.value(self.hands[seat], self.wilds) for seat in self.playing}
        best = [seat for seat in values if values[seat] == max(values.values())]
        price = self.capped(self.pot)
        self.share_pot(best)
        for seat in self.playing:
            if seat not in best:
                self.pay(seat, price)
