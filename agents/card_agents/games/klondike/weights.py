"""What each of Klondike's rules of thumb is worth."""

from typing import NamedTuple


class KlondikeWeights(NamedTuple):
    shows_stock: int  # A draw that shows new cards.
    early_home: int  # Any card that goes home while such a draw is left.
    # A card of the columns.
    turns_up: int
    face_down: int  # Each face-down card beneath it.
    empties_column: int
    empties_for_king: int  # A king waits on face-down cards.
    frees_for_home: int
    # A card of the talon.
    from_talon: int
    place: int  # Each card that comes before it.
    needs_draws: int
    next_pass: int
    skips: int  # Each card that could be played, and is drawn past on the way.
    skips_for_good: int  # Each of those that no later pass brings up.
    bares_playable: int
    bares_opener: int
    shifts_playable_in: int  # Taking it shifts the threes, so that a playable card comes up.
    shifts_opener_in: int
    shifts_playable_out: int
    bares_taker: int  # The card beneath it becomes playable by this very move.
    leads_on: int  # Each card later in this pass that becomes playable by it.
    misaligns: int  # It is the first card taken from the old threes.
    bares_unplayable: int
    # From the talon onto a column.
    opens: int  # A card that lies on face-down cards fits on it.
    opens_in_two: int  # A card of the talon fits on it, on which such a card fits.
    opens_in_three: int
    takes_talon_card: int
    twin_unseen: int  # Its twin may need the spot.
    twin_on_face_down: int
    twin_in_talon: int
    twin_comes_later: int
    followers_in_talon: int
    covers_next_home: int
    rank: int
    # To the foundation.
    home: int
    home_safe: int
    home_early: int  # Each card that fits on it and is still to be placed.
    home_wanted: int  # A card that could move now fits on it.
    home_has_no_stand_in: int  # A known card will need it, and its twin is not uncovered.
    home_opens: int  # The next card of its suit lies on face-down cards.
    home_frees_next: int
    home_bares_wanted: int
    home_from_talon: int
    home_follower_in_talon: int


# For three passes, and for no limit. benchmarks/tune_heuristic.py searches for better ones.
LIMITED = KlondikeWeights(
    shows_stock=-320,
    early_home=41,
    turns_up=327,
    face_down=55,
    empties_column=124,
    empties_for_king=160,
    frees_for_home=37,
    from_talon=146,
    place=-17,
    needs_draws=-229,
    next_pass=-314,
    skips=-414,
    skips_for_good=-106,
    bares_playable=162,
    bares_opener=137,
    shifts_playable_in=76,
    shifts_opener_in=-20,
    shifts_playable_out=139,
    bares_taker=86,
    leads_on=-22,
    misaligns=87,
    bares_unplayable=25,
    opens=47,
    opens_in_two=58,
    opens_in_three=-10,
    takes_talon_card=49,
    twin_unseen=37,
    twin_on_face_down=97,
    twin_in_talon=-27,
    twin_comes_later=39,
    followers_in_talon=-28,
    covers_next_home=65,
    rank=8,
    home=110,
    home_safe=-135,
    home_early=-84,
    home_wanted=-72,
    home_has_no_stand_in=-104,
    home_opens=79,
    home_frees_next=89,
    home_bares_wanted=159,
    home_from_talon=-62,
    home_follower_in_talon=79,
)
UNLIMITED = KlondikeWeights(
    shows_stock=79,
    early_home=7,
    turns_up=190,
    face_down=28,
    empties_column=19,
    empties_for_king=146,
    frees_for_home=-14,
    from_talon=-50,
    place=-8,
    needs_draws=-20,
    next_pass=-26,
    skips=-34,
    skips_for_good=-28,
    bares_playable=62,
    bares_opener=65,
    shifts_playable_in=92,
    shifts_opener_in=123,
    shifts_playable_out=-140,
    bares_taker=15,
    leads_on=18,
    opens=213,
    opens_in_two=131,
    opens_in_three=55,
    takes_talon_card=61,
    twin_unseen=-39,
    twin_on_face_down=-30,
    rank=9,
    home=41,
    home_safe=59,
    home_early=-61,
    home_wanted=-45,
    home_has_no_stand_in=-88,
    home_opens=77,
    home_frees_next=94,
    home_bares_wanted=54,
    misaligns=0,
    bares_unplayable=0,
    twin_in_talon=0,
    twin_comes_later=0,
    followers_in_talon=0,
    covers_next_home=0,
    home_from_talon=0,
    home_follower_in_talon=0,
)


def weights_for(passes: int) -> KlondikeWeights:
    return LIMITED if passes else UNLIMITED
