"""Each solitaire's `features`, rebuilt from raw observations and the player's own actions.

A rebuilder is given the raw parts and the action before them, and returns the parts that the raw
observation lacks or holds otherwise. A set of cards stands for its 52 flags.
"""

import itertools

import numpy as np

DECK = set(range(52))
DRAW = 156


def cards(flags):
    return set(np.flatnonzero(flags).tolist())


def is_red(card):
    return card // 13 in (1, 2)


def fits(card, support):
    return is_red(card) != is_red(support) and card % 13 + 1 == support % 13


def supports(movers):
    return {support for support in DECK for card in movers if fits(card, support)}


def columns_of(raw):
    """The cards in sight in each column that has any, from the top down."""
    columns = {}
    for card in sorted(cards(raw["column"]), key=lambda card: raw["covered_by"][card]):
        columns.setdefault(int(raw["column"][card]), []).append(card)
    return columns


def next_home(home):
    return {card for card in DECK - home if card % 13 == 0 or card - 1 in home}


def open_table(raw):
    columns, needed = columns_of(raw).values(), next_home(cards(raw["home"]))
    covering = {
        card
        for pile in columns
        for place, card in enumerate(pile)
        if needed & set(pile[place + 1 :])
    }
    bottoms = {pile[-1] for pile in columns}
    return {"at_bottom": bottoms, "next_home": needed, "covers_next_home": covering}


def freecell(options):
    def rebuild(raw, action):
        columns, built, runs = columns_of(raw).values(), set(), set()
        for pile in columns:
            built |= {card for card, under in itertools.pairwise(pile) if fits(card, under)}
            runs |= {card for place, card in enumerate(pile) if set(pile[:place]) <= built}
        return open_table(raw) | {
            "built": built,
            "in_top_run": runs,
            "wanted": supports(cards(raw["in_cell"]) | (runs - built)),
            "empty_columns": 8 - len(columns),
        }

    return rebuild


def la_belle_lucie(options):
    return lambda raw, action: open_table(raw) | {"last_cycle": raw["cycles_left"] == 0}


def golf(options):
    seen = set()

    def rebuild(raw, action):
        (top,), in_columns = cards(raw["waste_top"]), cards(raw["column"])
        seen.update(in_columns, {top})
        gaps = () if options.kings_block and top % 13 == 12 else (1, 12 if options.wrap else 1)
        return {
            "at_bottom": {pile[-1] for pile in columns_of(raw).values()},
            "fits_waste": {card for card in in_columns if abs(card % 13 - top % 13) in gaps},
            "in_stock": DECK - seen,
            "cards_left": len(in_columns),
        }

    return rebuild


class Klondike:
    def __init__(self, options):
        self.options, self.talon, self.before, self.had_chance = options, [], None, False

    def __call__(self, raw, action):
        home, face_up = cards(raw["home"]), cards(raw["face_up"])
        self.note_talon(raw, home | face_up)
        self.note_chance(raw, action)
        in_waste, face_down = int(raw["waste_size"][0]), raw["face_down"]
        size = in_waste + int(raw["stock_size"][0])
        last_pass = self.options.passes is not None and raw["passes_left"][0] == 0
        shown = {n: [c for c in pile if c in face_up] for n, pile in columns_of(raw).items()}
        turns_up = {pile[-1] for number, pile in shown.items() if face_down[number - 1]}
        at_bottom = {pile[-1] for pile in shown.values()} - turns_up
        this_pass = self.reached(in_waste, size) | set(self.talon[:in_waste][-1:])
        pairs = [pair for pile in shown.values() for pair in itertools.pairwise(pile)]
        return {
            "in_waste": set(self.talon[:in_waste]),
            "in_stock": set(self.talon[in_waste:]),
            "face_down_in_column": np.where(raw["column"], face_down[raw["column"] - 1], 0),
            "talon_place": [self.talon.index(c) if c in self.talon else 0 for c in range(52)],
            "reached_this_pass": this_pass,
            "reached_next_pass": set() if last_pass else self.reached(0, size),
            "turns_up": turns_up,
            "at_bottom": at_bottom,
            "frees_for_home": {card for card, under in pairs if under in next_home(home)},
            "wanted": supports(turns_up | at_bottom | this_pass),
            "empty_columns": 7 - len(shown),
            "last_pass": last_pass,
            "had_chance": self.options.passes is None and (self.had_chance or self.can_move(raw)),
        }

    def note_talon(self, raw, gone):
        in_sight = (
            DECK - cards(raw["column"]) if self.options.thoughtful else cards(raw["in_waste"])
        )
        new = sorted(in_sight - set(self.talon), key=lambda card: raw["talon_place"][card])
        self.talon = [card for card in self.talon + new if card not in gone]

    def note_chance(self, raw, action):
        before, self.before = self.before, raw
        if before is None:
            return
        if action == DRAW and before["stock_size"][0] == 0:
            self.had_chance = False
        else:
            self.had_chance |= self.can_move(before)
        self.had_chance |= raw["home"].sum() > before["home"].sum()

    def reached(self, in_waste, size):
        draw = self.options.draw
        tops = {min(top, size) - 1 for top in range(in_waste + draw, size + draw, draw)}
        return {card for place, card in enumerate(self.talon) if place in tops}

    def can_move(self, raw):
        home, uncovered, columns = cards(raw["home"]), cards(raw["uncovered"]), columns_of(raw)
        movers = cards(raw["face_up"]) | uncovered
        if self.options.worry_back:
            tops = {card for card in home if card % 13 == 12 or card + 1 not in home}
            movers |= {card for card in tops if not self.is_automatic(card, home)}
        bottoms = {pile[-1] for n, pile in columns.items() if not raw["face_down"][n - 1]}
        kings = {card for card in movers - bottoms if card % 13 == 12 and len(columns) < 7}
        builds = supports(movers) & {pile[0] for pile in columns.values()}
        return bool(uncovered & next_home(home) or kings or builds)

    def is_automatic(self, card, home):
        rank, mode = card % 13, self.options.auto_foundation
        if mode != "safe" or rank == 0:
            return mode != "none" and rank == 0
        needed = [(ace, rank - 1 - (is_red(ace) == is_red(card))) for ace in range(0, 52, 13)]
        return all(ace + reached in home for ace, reached in needed if reached >= 0)


klondike = Klondike
