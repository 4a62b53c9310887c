"""Fan Tan."""

from card_envs.games.contract import Parts
from card_envs.games.game import RAW, Game, our_ids


def _parts() -> Parts:
    from card_envs.games.fan_tan import history, notation, raw, rules, scene, view

    return Parts(
        rules,
        view,
        notation,
        scene,
        whole_table=view,
        raw=raw,
        history=history,
        limits=rules.limits,
    )


GAME = Game(
    "fan_tan", "Fan Tan", solitaire=False, ids=our_ids("FanTan", Raw=RAW), load_parts=_parts
)
