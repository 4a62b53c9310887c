"""Registers a game's ids with Gymnasium or PettingZoo."""

import gymnasium
import pettingzoo

from card_envs.games import Game


def register_ids(game: Game) -> None:
    for env_id, options in game.ids.items():
        kwargs = {"game": game.name, **options}
        if game.solitaire:
            # The environment itself checks the order of calls, at no cost in speed.
            gymnasium.register(
                env_id,
                entry_point="card_envs.adapters.gymnasium_env:SolitaireEnv",
                vector_entry_point="card_envs.adapters.gymnasium_vector:SolitaireVectorEnv",
                order_enforce=False,
                disable_env_checker=True,
                kwargs=kwargs,
            )
        else:
            pettingzoo.register("aec", env_id, "card_envs.adapters.aec:TableEnv", kwargs=kwargs)
        if game.parallel:
            entry_point = "card_envs.adapters.parallel:ParallelTableEnv"
            pettingzoo.register("parallel", env_id, entry_point, kwargs=kwargs)
