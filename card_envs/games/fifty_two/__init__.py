"""Fifty-Two."""

from card_envs.games.contract import Parts
from card_envs.games.game import RAW, Game, our_ids


def _parts() -> Parts:
    from card_envs.games.fifty_two import history, notation, raw, rules, scene, state, view

    return Parts(
        rules,
        view,
        notation,
        scene,
        whole_table=view,
        choosing_together=rules.choosing_together,
        wait=rules.WAIT,
        derive=state.add_sessions,
        raw=raw,
        history=history,
        limits=rules.limits,
    )


_BLUFF = {"num_players": 4, "betting": "limit", "match_cap": 8, "max_hands": 20}
GAME = Game(
    "fifty_two",
    "Fifty-Two",
    solitaire=False,
    ids=our_ids("FiftyTwo", Bluff=_BLUFF, Session=_BLUFF | {"session_games": 50}, Raw=RAW),
    load_parts=_parts,
)
