"""Afterstates: the position after a move, before any card that it turns up is seen.

A game's `afterstates` are a module with `list_moves` and `make`. There are two kinds: the one here
is for a game with a `CardGraph`, and the one in `by_worlds.py` for any other.
"""

import functools
from typing import Any, NamedTuple

from card_agents.networks.value.graph import CardGraph
from card_envs.compiled import Array, namespace, rule
from card_envs.compiled.primitives import copy_record, scratch_copy
from card_envs.engine.actions import list_actions
from card_envs.engine.sim import sim_for
from card_envs.games import Game
from card_envs.games.shared.macro_moves import action_of, length_of
from card_envs.games.shared.solitaire import AUTO_NONE

NOT_LEGAL = -1


class Worlds(NamedTuple):
    """The room that `by_worlds` needs."""

    games: Array
    descriptions: Array


@functools.cache
def afterstates_of_graph(definition: Game, graph: CardGraph) -> Any:
    sim = sim_for(definition)
    describe, turned_up = graph.describe, graph.turned_up
    macro_moves: Any = graph.macro_moves
    has_macro_moves = macro_moves is not None
    has_automatic_moves = "auto_foundation" in definition.options_class.kinds()

    @rule
    def list_moves(game: Any, worlds: Worlds, moves: Array) -> int:
        if has_macro_moves:
            return int(macro_moves(game, moves))
        return list_actions(sim.legal_moves(game), moves)

    @rule
    def play(game: Any, move: int) -> None:
        for place in range(length_of(move)):
            sim.play(game, action_of(move, place))
        game.steps += length_of(move)

    @rule
    def make(game: Any, move: int, worlds: Worlds, after: Any, out: Array) -> tuple[int, bool]:
        """Play a move into `after`, and describe its afterstate.

        Gives as much of the move as can be planned, or NOT_LEGAL, and whether it turns a card up.
        """
        copy_record(after, game)
        play(after, move)
        described, turned = scratch_copy(after), turned_up(game, after)
        shows = turned != 0
        if has_automatic_moves:  # noqa: SIM102 (Numba prunes only a test that stands alone)
            if shows and game.auto_foundation != AUTO_NONE:
                # A card that went home unasked would give away what was turned up.
                copy_record(described, game)
                described.auto_foundation = AUTO_NONE
                play(described, move)
                turned = turned_up(game, described)
        describe(described, turned, out)
        return move, shows

    return namespace(
        f"afterstates_of_{definition.name}_{'moves' if has_macro_moves else 'actions'}",
        layout=graph.layout,
        size=graph.layout.size,
        list_moves=list_moves,
        make=make,
    )
