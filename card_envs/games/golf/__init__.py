"""Golf."""

from card_envs.games.contract import Parts
from card_envs.games.game import RAW, Game, our_ids


def _parts() -> Parts:
    from card_envs.games.golf import history, notation, positions, raw, rules, scene, view

    return Parts(
        rules,
        view,
        notation,
        scene,
        raw=raw,
        read_position=positions.read_position,
        history=history,
    )


_IDS = our_ids(
    "Golf", FreeDraw={"must_play": False}, Wrap={"must_play": False, "wrap": True}, Raw=RAW
)
GAME = Game("golf", "Golf", solitaire=True, ids=_IDS, load_parts=_parts)
