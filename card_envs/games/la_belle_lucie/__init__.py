"""La Belle Lucie."""

from card_envs.games.contract import Parts
from card_envs.games.game import Game, our_ids


def _parts() -> Parts:
    from card_envs.games.la_belle_lucie import notation, positions, raw, rules, scene, view

    return Parts(rules, view, notation, scene, raw=raw, read_position=positions.read_position)


GAME = Game(
    "la_belle_lucie",
    "La Belle Lucie",
    solitaire=True,
    ids=our_ids("LaBelleLucie"),
    load_parts=_parts,
)
