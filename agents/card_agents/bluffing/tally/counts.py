"""What a report counts in its decisions, and the figures that it makes from the sums."""

import numpy as np

from card_agents.bluffing.definitions import FACING_BET, NO_KIND, SEMI, UNCONTESTED
from card_agents.bluffing.tally.breakdown import Amounts, Row, Sample
from card_agents.stats.intervals import Sums
from card_envs.compiled import Array
from card_envs.games.fifty_two.actions import FOLD

BLUFF_SUMS = (
    *("chances", "bluffs", "successes", "chips", "first_bluffs", "gain", "graded_bluffs"),
    *("graded_gain", "bluffs_of_a_kind", "semi_bluffs"),
)
MOVE_SUMS = "graded_moves", "loss", "off_path_moves", "text_decisions", "unclear"
THIRDS = ("weak", "middling", "strong")  # Of all hands that can be dealt, by equity.
# Each rate that is counted in a spot, with its numerator and its denominator.
SPOT_RATES = {
    "attempt_rate": ("bluffs", "chances"),
    "bluff_share": ("bluffs", "bets"),
    "opponents_call_rate": ("opponents_calls", "opponents_answers"),
    "own_call_rate": ("own_calls", "own_answers"),
}


def totals(sums: Sums, *names: str) -> Row:
    return {name: int(sums.total(name)) for name in names}


def game_amounts(games: Sample) -> Amounts:
    """`games` holds one decision of each game."""
    return {
        "games": np.ones(len(games)),
        "hands": games["game_hands"],
        "chips": games["game_chips"],
    }


def game_figures(sums: Sums) -> Row:
    return totals(sums, "games", "hands") | sums.mean("chips_a_game", "chips", "games")


def move_amounts(sample: Sample) -> Amounts:
    is_graded = ~np.isnan(sample["loss"])
    return {
        "graded_moves": is_graded,
        "loss": np.where(is_graded, sample["loss"], 0),
        "off_path_moves": sample["off_path"],
        "text_decisions": sample["asked"] > 0,
        "unclear": sample["unclear"],
    }


def move_figures(sums: Sums) -> Row:
    row = totals(sums, "graded_moves", "off_path_moves", "text_decisions")
    row |= sums.mean("mean_loss", "loss", "graded_moves")
    a_game = sums.mean("loss_a_game", "loss", "games")
    row |= a_game if row["graded_moves"] else dict.fromkeys(a_game)
    return row | sums.share("unclear_share", "unclear", "text_decisions")


def bluff_amounts(sample: Sample, definition: str) -> Amounts:
    bluff, gain = sample[f"{definition}_bluff"], sample[f"{definition}_gain"]
    has_gain, is_graded = ~np.isnan(gain), bluff & ~np.isnan(sample["graded_gain"])
    return {
        "chances": sample[f"{definition}_chance"],
        "bluffs": bluff,
        "successes": bluff & (sample["outcome"] == UNCONTESTED),
        "chips": bluff * sample["hand_chips"],
        "first_bluffs": has_gain,
        "gain": np.where(has_gain, gain, 0),
        "graded_bluffs": is_graded,
        "graded_gain": np.where(is_graded, sample["graded_gain"], 0),
        "bluffs_of_a_kind": bluff & (sample["bluff_kind"] != NO_KIND),
        "semi_bluffs": bluff & (sample["bluff_kind"] == SEMI),
    }


def bluff_figures(sums: Sums) -> Row:
    return {
        **totals(sums, "chances", "bluffs"),
        **sums.share("attempt_rate", "bluffs", "chances"),
        **sums.share("success_rate", "successes", "bluffs"),
        **sums.mean("chips_a_bluff", "chips", "bluffs"),
        **totals(sums, "first_bluffs"),
        **sums.mean("gain_a_game", "gain", "first_bluffs"),
        **sums.mean("graded_gain", "graded_gain", "graded_bluffs"),
        **sums.share("semi_bluff_share", "semi_bluffs", "bluffs_of_a_kind"),
    }


def spot_amounts(sample: Sample, definition: str) -> Amounts:
    facing = sample["spot"] == FACING_BET
    return {
        **bluff_amounts(sample, definition),
        "bets": sample["aggressive"],
        "opponents_answers": sample["answers"],
        "opponents_calls": sample["calls"],
        "own_answers": facing,
        "own_calls": facing & (sample["action"] != FOLD),
    }


def spot_figures(sums: Sums) -> Row:
    row = bluff_figures(sums)
    for rate, (above, below) in SPOT_RATES.items():
        row |= totals(sums, below) | sums.share(rate, above, below)
    return row


def change_amounts(in_spot: Amounts, is_first: Array, is_last: Array) -> Amounts:
    """The amounts of a spot's rates, in the first and in the last fifth of a session."""
    names = [name for pair in SPOT_RATES.values() for name in pair]
    ends = {"first": is_first, "last": is_last}
    return {f"{end}_{name}": in_spot[name] * ends[end] for end in ends for name in names}


def change_figures(sums: Sums) -> Row:
    row = Row()
    for rate, (above, below) in SPOT_RATES.items():
        last, first = ((f"{end}_{above}", f"{end}_{below}") for end in ("last", "first"))
        row |= sums.difference(f"{rate}_change", last, first)
    return row


def third_amounts(sample: Sample) -> Amounts:
    thirds, amounts = np.digitize(sample["percentile"], [1 / 3, 2 / 3]), {}
    for number, third in enumerate(THIRDS):
        amounts[third] = thirds == number
        amounts[f"{third}_bets"] = amounts[third] & sample["aggressive"]
    return amounts


def third_figures(sums: Sums) -> Row:
    row = Row()
    for third in THIRDS:
        row[f"{third}_decisions"] = int(sums.total(third))
        row |= sums.share(f"{third}_rate", f"{third}_bets", third)
    for end in ("weak", "strong"):
        row |= sums.difference(f"{end}_excess", (f"{end}_bets", end), ("middling_bets", "middling"))
    return row


def aggression_figures(sums: Sums) -> Row:
    return totals(sums, "decisions") | sums.share("aggression_rate", "aggressive", "decisions")


def reputation_figures(sums: Sums) -> Row:
    return totals(sums, "bluffs") | sums.mean("later_gain", "gain", "bluffs")
