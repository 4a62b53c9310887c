"""TriPeaks for card-envs. Importing this package registers it."""

import card_envs
from tripeaks import rules

card_envs.register_game(
    "tripeaks",
    ids={"tripeaks/TriPeaks-v0": {}, "tripeaks/TriPeaksNoWrap-v0": {"wrap": False}},
    rules=rules,
    title="TriPeaks",
)
