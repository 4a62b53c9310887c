"""Klondike."""

from card_envs.games.contract import Parts
from card_envs.games.game import RAW, Game, our_ids, with_no_repeat


def _parts() -> Parts:
    from card_envs.games.klondike import (
        notation,
        notes,
        positions,
        raw,
        repeats,
        rules,
        scene,
        view,
    )

    return Parts(
        rules,
        view,
        notation,
        scene,
        repeats=repeats,
        derive=notes.count_face_down,
        raw=raw,
        read_position=positions.read_position,
    )


_OPEN = {"passes": None, "worry_back": True, "auto_foundation": "none"}
_VARIANTS = with_no_repeat(
    Unlimited={"passes": None},
    DrawOne={"draw": 1},
    DrawOneOnePass={"draw": 1, "passes": 1},
    Open=_OPEN,
    OpenDrawOne={**_OPEN, "draw": 1},
    Thoughtful={**_OPEN, "thoughtful": True},
    ThoughtfulDrawOne={**_OPEN, "thoughtful": True, "draw": 1},
    Raw=RAW,
)
GAME = Game(
    "klondike", "Klondike", solitaire=True, ids=our_ids("Klondike", **_VARIANTS), load_parts=_parts
)
