"""Go Fish."""

from card_envs.games.contract import Parts
from card_envs.games.game import Game, our_ids


def _parts() -> Parts:
    from card_envs.games.go_fish import notation, rules, scene, view

    return Parts(rules, view, notation, scene, whole_table=view)


GAME = Game("go_fish", "Go Fish", solitaire=False, ids=our_ids("GoFish"), load_parts=_parts)
