"""Training agents. Torch is imported only by the methods that use it."""

from card_agents.learning.training import train
from card_agents.runs.config import Config, load_config
from card_agents.runs.run import Run

__all__ = ["Config", "Run", "load_config", "train"]
