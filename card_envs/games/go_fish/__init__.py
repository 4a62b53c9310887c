"""Go Fish."""

from card_envs.games.contract import Parts
from card_envs.games.game import RAW, Game, our_ids


def _parts() -> Parts:
    from card_envs.games.go_fish import history, notation, raw, rules, scene, view

    return Parts(
        rules,
        view,
        notation,
        scene,
        whole_table=view,
        derive=rules.play_again,
        raw=raw,
        history=history,
        limits=rules.limits,
    )


GAME = Game(
    "go_fish", "Go Fish", solitaire=False, ids=our_ids("GoFish", Raw=RAW), load_parts=_parts
)
