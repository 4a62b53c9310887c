"""Kuhn poker for card-envs. Importing this package registers it."""

import card_envs
from kuhn import display, rules

card_envs.register_game(
    "kuhn",
    ids={"kuhn/Kuhn-v0": {}, "kuhn/KuhnForThree-v0": {"num_players": 3}},
    rules=rules,
    notation=display,
    scene=display,
    title="Kuhn poker",
    solitaire=False,
)
