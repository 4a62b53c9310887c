"""What each of Klondike's rules of thumb is worth."""

from typing import NamedTuple


class KlondikeWeights(NamedTuple):
    shows_stock: int = -320  # A draw that shows new cards.
    early_home: int = 41  # Any card that goes home while such a draw is left.
    # A card of the columns.
    turns_up: int = 327
    face_down: int = 55  # Each face-down card beneath it.
    empties_column: int = 124
    empties_for_king: int = 160  # A king waits on face-down cards.
    frees_for_home: int = 37
    # A card of the talon.
    from_talon: int = 146
    place: int = -17  # Each card that comes before it.
    needs_draws: int = -229
    next_pass: int = -314
    skips: int = -414  # Each card that could be played, and is drawn past on the way.
    skips_for_good: int = -106  # Each of those that no later pass brings up.
    bares_playable: int = 162
    bares_opener: int = 137
    shifts_playable_in: int = 76  # Taking it shifts the threes, so that a playable card comes up.
    shifts_opener_in: int = -20
    shifts_playable_out: int = 139
    bares_taker: int = 86  # The card beneath it becomes playable by this very move.
    leads_on: int = -22  # Each card later in this pass that becomes playable by it.
    misaligns: int = 87  # It is the first card taken from the old threes.
    bares_unplayable: int = 25
    # From the talon onto a column.
    opens: int = 47  # A card that lies on face-down cards fits on it.
    opens_in_two: int = 58  # A card of the talon fits on it, on which such a card fits.
    opens_in_three: int = -10
    takes_talon_card: int = 49
    twin_unseen: int = 37  # Its twin may need the spot.
    twin_on_face_down: int = 97
    twin_in_talon: int = -27
    twin_comes_later: int = 39
    followers_in_talon: int = -28
    covers_next_home: int = 65
    rank: int = 8
    # To the foundation.
    home: int = 110
    home_safe: int = -135
    home_early: int = -84  # Each card that fits on it and is still to be placed.
    home_wanted: int = -72  # A card that could move now fits on it.
    home_has_no_stand_in: int = -104  # A known card will need it, and its twin is not uncovered.
    home_opens: int = 79  # The next card of its suit lies on face-down cards.
    home_frees_next: int = 89
    home_bares_wanted: int = 159
    home_from_talon: int = -62
    home_follower_in_talon: int = 79


# For three passes, and for no limit. benchmarks/tune_heuristic.py searches for better ones.
LIMITED = KlondikeWeights()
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
