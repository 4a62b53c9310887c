"""Fan Tan."""

from card_envs.games.contract import Parts
from card_envs.games.game import Game, our_ids


def _parts() -> Parts:
    from card_envs.games.fan_tan import notation, rules, scene, view

    return Parts(rules, view, notation, scene, whole_table=view)


GAME = Game("fan_tan", "Fan Tan", solitaire=False, ids=our_ids("FanTan"), load_parts=_parts)
