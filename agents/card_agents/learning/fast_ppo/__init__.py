"""The method `fast_ppo`: compiled PPO for any game, with no torch."""
