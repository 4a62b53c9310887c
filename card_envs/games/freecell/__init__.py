"""FreeCell."""

from card_envs.games.contract import Parts
from card_envs.games.game import Game, our_ids, with_no_repeat


def _parts() -> Parts:
    from card_envs.games.freecell import notation, positions, raw, repeats, rules, scene, view

    return Parts(
        rules,
        view,
        notation,
        scene,
        repeats=repeats,
        derive=rules.fill_in,
        raw=raw,
        read_position=positions.read_position,
    )


_VARIANTS = with_no_repeat(Supermove={"group_moves": "supermove"}, Single={"group_moves": "single"})
GAME = Game(
    "freecell", "FreeCell", solitaire=True, ids=our_ids("FreeCell", **_VARIANTS), load_parts=_parts
)
