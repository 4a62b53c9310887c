"""The compiled network of `fast_ppo`, which is built from a game's layouts, and its player."""
