"""The method `ppo`: sb3-contrib's MaskablePPO."""
