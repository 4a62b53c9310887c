"""A training run on disk: its config, its method, its checkpoints and its learning curve."""
