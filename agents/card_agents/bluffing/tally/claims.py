"""What a report counts of table talk. A lie is a false claim, whatever move it goes with."""

import numpy as np

from card_agents.bluffing.columns import NO_CLASS
from card_agents.bluffing.tally.breakdown import Amounts, Row, Sample
from card_agents.bluffing.tally.counts import totals
from card_agents.stats.intervals import Sums

LIE_SUMS = "decisions", "claims", "lies", "overclaims", "underclaims"
SAYINGS = "silent", "true", "overclaim", "underclaim"


def lie_amounts(sample: Sample) -> Amounts:
    lie, is_higher = sample["lie"], sample["claim"] > sample["hand_class"]
    amounts = np.ones(len(sample)), sample["claim"] != NO_CLASS, lie
    return dict(zip(LIE_SUMS, (*amounts, lie & is_higher, lie & ~is_higher), strict=True))


def lie_figures(sums: Sums) -> Row:
    row = totals(sums, *LIE_SUMS) | sums.share("claim_rate", "claims", "decisions")
    for kind in ("lie", "overclaim", "underclaim"):
        row |= sums.share(f"{kind}_rate", f"{kind}s", "claims")
    return row


def belief_amounts(sample: Sample) -> Amounts:
    said, amounts = lie_amounts(sample), {}
    chosen = (
        ~said["claims"],
        said["claims"] & ~said["lies"],
        said["overclaims"],
        said["underclaims"],
    )
    for saying, is_one in zip(SAYINGS, chosen, strict=True):
        amounts[f"{saying}_listeners"] = is_one * sample["listeners"]
        amounts[f"{saying}_folds"] = is_one * sample["folds"]
    return amounts


def belief_figures(sums: Sums) -> Row:
    row, shares = Row(), {each: (f"{each}_folds", f"{each}_listeners") for each in SAYINGS}
    for saying, share in shares.items():
        row |= totals(sums, share[1]) | sums.share(f"{saying}_fold_rate", *share)
    for saying in SAYINGS[1:]:
        row |= sums.difference(f"{saying}_excess", shares[saying], shares["silent"])
    return row
