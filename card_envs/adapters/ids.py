"""Registers every game's ids with Gymnasium or PettingZoo."""

import gymnasium
import pettingzoo

from card_envs.games import GAMES


def register_ids() -> None:
    for game in GAMES.values():
        for env_id, options in game.ids.items():
            kwargs = {"game": game.name, **options}
            if game.solitaire:
                # The environment itself checks the order of calls, at no cost in speed.
                gymnasium.register(
                    env_id,
                    entry_point=f"{__package__}.gymnasium_env:SolitaireEnv",
                    vector_entry_point=f"{__package__}.gymnasium_vector:SolitaireVectorEnv",
                    order_enforce=False,
                    disable_env_checker=True,
                    kwargs=kwargs,
                )
            else:
                pettingzoo.register("aec", env_id, f"{__package__}.aec:TableEnv", kwargs=kwargs)
            if game.parallel:
                entry_point = f"{__package__}.parallel:ParallelTableEnv"
                pettingzoo.register("parallel", env_id, entry_point, kwargs=kwargs)
