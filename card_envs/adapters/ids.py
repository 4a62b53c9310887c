"""Registers a game's ids with Gymnasium, and those of a table game with PettingZoo too."""

import gymnasium
import pettingzoo

from card_envs.games import Game

_ADAPTERS = "card_envs.adapters"
_FOR_A_SOLITAIRE = "gymnasium_env:SolitaireEnv", "gymnasium_vector:SolitaireVectorEnv"
_FOR_ONE_SEAT = "one_seat:OneSeatEnv", "one_seat_vector:OneSeatVectorEnv"


def register_ids(game: Game) -> None:
    single, vector = _FOR_A_SOLITAIRE if game.solitaire else _FOR_ONE_SEAT
    for env_id, options in game.ids.items():
        kwargs = {"game": game.name, **options}
        # The environment itself checks the order of calls, at no cost in speed.
        gymnasium.register(
            env_id,
            entry_point=f"{_ADAPTERS}.{single}",
            vector_entry_point=f"{_ADAPTERS}.{vector}",
            order_enforce=False,
            disable_env_checker=True,
            kwargs=kwargs,
        )
        if not game.solitaire:
            pettingzoo.register("aec", env_id, f"{_ADAPTERS}.aec:TableEnv", kwargs=kwargs)
            entry_point = f"{_ADAPTERS}.parallel:ParallelTableEnv"
            pettingzoo.register("parallel", env_id, entry_point, kwargs=kwargs)
