"""Each table game's `features`, rebuilt from one seat's raw observations. See `solitaires`."""

import math

import numpy as np

from tests.models import poker
from tests.raw.solitaires import DECK, cards

NAMES = [rank + suit for suit in "CDHS" for rank in "A23456789TJQK"]


class Hand:
    """What the table can tell of one hand of Go Fish."""

    def __init__(self, size, set_size):
        self.known, self.possible = np.zeros(13, int), np.full(13, size)
        self.unidentified, self.set_size = size, set_size

    def has_room(self):
        return self.known < self.set_size - 1

    def gets(self, rank, count):
        self.known[rank] += count
        self.possible *= self.has_room()

    def holds(self, rank, count):
        while self.known[rank] < count:
            self.possible -= self.possible >= self.possible[rank]
            self.unidentified -= 1
            self.gets(rank, 1)

    def loses(self, rank, count):
        self.holds(rank, count)
        self.known[rank] = self.possible[rank] = 0

    def draws_other_than(self, rank):
        self.unidentified += 1
        self.possible += self.has_room() & ((np.arange(13) != rank) | (self.possible > 0))


class GoFish:
    def __init__(self, options):
        self.options, self.hands = options, None

    def __call__(self, raw, action):
        players, asker = self.options.players, 0
        news = [
            (*divmod(question - 1, 13), answer % 4, answer // 4 % 2, answer // 8)
            for question, answer in zip(raw["questions"], raw["answers"], strict=True)
            if question
        ]
        if self.hands is None:
            asker = self.deal(raw, news)
        for places, rank, given, drew_it, laid in news:
            hand = self.hands[asker]
            hand.holds(rank, 1)
            self.hands[(asker + places + 1) % players].loses(rank, given)
            if laid:
                hand.loses(laid - 1, self.options.set_size - (given or 1))
            elif given or drew_it:
                hand.gets(rank, given or 1)
            else:
                hand.draws_other_than(rank)
            asker = (asker + (not given and not drew_it)) % players
        known, possible = ([getattr(h, part) for h in self.hands] for part in ("known", "possible"))
        laid = raw["laid_by"].sum(axis=0)
        return {
            "laid": laid,
            "unplaced": 4 - raw["hand"] - laid - sum(known[1:]),
            "own_known": known[0],
            "known": known[1:],
            "own_possible": possible[0],
            "possible": possible[1:],
            "unidentified": [hand.unidentified for hand in self.hands],
            "sets": raw["laid_by"].sum(axis=1) // self.options.set_size,
        }

    def deal(self, raw, news):
        """Work back from the seat's first turn to the deal. Returns who asked first."""
        set_size, asker = self.options.set_size, 0
        sizes = self.options.hand_size - raw["laid_by"].sum(axis=1)
        for _, _, given, drew_it, laid in reversed(news):
            asker = (asker - (not given and not drew_it)) % self.options.players
            sizes[asker] += set_size * bool(laid)
        self.hands = [Hand(size, set_size) for size in sizes]
        return asker


def playable(played):
    def inner_neighbour(card):
        return card + 1 if card % 13 < 6 else card - 1

    return {card for card in DECK - played if card % 13 == 6 or inner_neighbour(card) in played}


def end_of(card):
    return card // 13, int(card % 13 > 6)


class FanTan:
    def __init__(self, options):
        self.options, self.played = options, set()
        self.passed_on = np.zeros((options.players, 52), bool)
        self.passes = np.zeros((options.players, 4, 2), int)

    def __call__(self, raw, action):
        for seat in range(self.options.players):
            for card in playable(self.played) if raw["just_passed"][seat] else ():
                self.passed_on[seat, card] = True
                self.passes[seat, *end_of(card)] += self.options.false_pass
            for card in cards(raw["just_played"] == seat + 1):
                self.played.add(card)
                self.passes[seat] = (self.passes[seat] - self.passes[seat, *end_of(card)]).clip(0)
                self.passes[:, *end_of(card)] = 0
        hand, now, counts = cards(raw["hand"]), playable(self.played), np.zeros((4, 52), int)
        for card in hand & now:
            rank, ace = card % 13, card - card % 13
            below = range(card - 1, ace - 1, -1) if rank <= 6 else ()
            above = range(card + 1, ace + 13) if rank >= 6 else ()
            for side in below, above:
                own = "".join("x" if each in hand else "." for each in side)
                between = own.rstrip(".").count(".")
                counts[:, card] += own[:1] == ".", own.count("x"), own.count("."), between
        names = "opens", "own_beyond", "others_beyond", "others_between"
        return dict(zip(names, counts, strict=True)) | {
            "playable": now,
            "passed_on": self.passed_on[1:] & np.isin(range(52), list(now)),
            "passes": self.passes.clip(max=127),
        }


FOLD, STAY, CHECK, CALL, BET, RAISE, PAT, SHOWDOWN, NEW_HAND, NEW_GAME = *range(7), 10, 11, 12


def value_of(flags, raw):
    wilds = [NAMES[rank][0] for rank in cards(raw["wilds"])]
    return poker.value([NAMES[card] for card in cards(flags)], wilds)


def grade(value):
    return 13 * value[0] + value[1][0] - 4


def rounded(times, total, count):
    return (times * (1 / np.maximum(count, 1)) * total + 0.5).astype(int)


class FiftyTwo:
    def __init__(self, options):
        self.options, self.cap = options, options.match_cap or math.inf
        self.pot, self.hands_played, self.shown_by = 0, -1, np.zeros(52, int)
        by_seat = np.zeros((8, options.players), int)
        self.stays, self.bet_in, self.gave_up, self.pats, self.drawn, self.grades = by_seat[:6]
        self.shown_grade, self.showdowns, self.earlier_hands = *by_seat[6:], 0

    def __call__(self, raw, action):
        for seat, event in raw["news"][raw["news"][:, 0] > 0] - 1:
            self.hear(seat, event, raw)
        self.before = raw  # A showdown is judged by the wilds of its own game.
        players, betting, hands = self.options.players, raw["phase"][1], self.hands_played
        to_come = 4 * (1 + self.options.max_hands - (hands - self.earlier_hands))
        doublings = to_come.bit_length() - 3
        return self.own_hand(raw) | {
            "position": (-1 - raw["dealer"].argmax()) % players,
            "opponents": (raw["folded"][1:] == 0).sum(),
            "match_percent": int(100 / self.pot * min(self.pot, self.cap) + 0.5),
            "bet_percent": betting * int(100 / self.pot * self.bet_size + 0.5),
            "bets_owed": betting * (self.bets - self.paid[0]),
            "raises_left": betting * (self.options.max_raises - max(self.bets - 1, 0)),
            "hands_played": min(hands, 127),
            "hands_left_scale": 4 * doublings + (to_come >> doublings) % 4,
            "checked": self.checked,
            "raised_to": self.raised_to,
            "drew": self.drew,
            "cards_drawn": self.replaced,
            "shown_grade": self.shown_grade,
            "stay_rate": rounded(100, self.stays, hands),
            "bet_rate": rounded(100, self.bet_in, hands),
            "fold_rate": rounded(100, self.gave_up, hands),
            "pat_rate": rounded(100, self.pats, self.showdowns),
            "mean_drawn": rounded(10, self.drawn, self.showdowns),
            "mean_shown": rounded(1, self.grades, self.showdowns),
            "shown_by": self.shown_by,
        }

    def hear(self, seat, event, raw):
        if event == NEW_HAND:
            self.next_hand()
        elif event == NEW_GAME:
            self.next_hand()
            self.earlier_hands, self.pot = self.hands_played, self.options.players
            self.bet_size = min(self.pot, self.cap)
        elif event == SHOWDOWN:
            self.show_down(raw)
        elif event >= PAT:
            self.drew[seat], self.replaced[seat] = 1, event - PAT
        elif event >= CALL:
            if event != CALL:
                self.raised_to[seat] = self.bets = self.bets + 1
            self.pot += (self.bets - self.paid[seat]) * self.bet_size
            self.paid[seat] = self.bets
        elif event != FOLD:
            (self.checked if event == CHECK else self.stayed)[seat] = 1

    def next_hand(self):
        if self.hands_played >= 0:
            self.stays += self.stayed
            self.bet_in += self.raised_to > 0
            self.gave_up += self.paid < self.bets
        if not self.pot or not self.stayed.any():
            self.pot += self.options.players
        self.hands_played, self.bets = self.hands_played + 1, 0
        self.bet_size, by_seat = min(self.pot, self.cap), np.zeros((6, self.options.players), int)
        self.stayed, self.checked, self.raised_to, self.paid, self.drew, self.replaced = by_seat

    def show_down(self, raw):
        self.shown_by, self.shown_grade = raw["shown_by"], 0 * self.stayed
        shown = {seat: self.shown_by == seat + 1 for seat in cards(self.stayed)}
        values = {seat: value_of(hand, self.before) for seat, hand in shown.items()}
        for seat, value in values.items():
            self.shown_grade[seat] = grade(value)
        self.grades += self.shown_grade
        self.drawn += self.replaced
        self.showdowns += self.stayed
        self.pats += self.stayed & (self.replaced == 0)
        losers = sum(value < max(values.values()) for value in values.values())
        self.pot = losers * min(self.pot, self.cap)

    def own_hand(self, raw):
        names = "slot_same_rank", "slot_same_suit", "grade", "leading_rank", "next_rank"
        if raw["phase"][0]:
            return dict.fromkeys([*names, "hand_class", "wild_cards"], 0)
        value, is_natural = value_of(raw["hand"], raw), raw["slot_wild"] == 0
        alike = (
            is_natural * ((raw[part] == raw[part][:, None]) & is_natural).sum(axis=1)
            for part in ("slot_rank", "slot_suit")
        )
        is_run = poker.CLASSES[value[0]].startswith("straight")
        second = 0 if is_run else [*value[1], 0][1]
        parts = *alike, grade(value), value[1][0] + 1, second + 1
        return dict(zip(names, parts, strict=True)) | {
            "hand_class": np.arange(10) == value[0],
            "wild_cards": raw["slot_wild"].sum(),
        }


go_fish, fan_tan, fifty_two = GoFish, FanTan, FiftyTwo
