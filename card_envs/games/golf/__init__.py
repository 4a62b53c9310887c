"""Golf."""

from card_envs.games.contract import Parts
from card_envs.games.game import Game, our_ids


def _parts() -> Parts:
    from card_envs.games.golf import notation, rules, scene, view

    return Parts(rules, view, notation, scene)


_IDS = our_ids("Golf", FreeDraw={"must_play": False}, Wrap={"must_play": False, "wrap": True})
GAME = Game("golf", "Golf", solitaire=True, ids=_IDS, load_parts=_parts)
