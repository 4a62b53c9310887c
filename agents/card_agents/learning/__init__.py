"""Training networks, and playing them. Nothing here imports torch before it is needed."""

from card_agents.learning.config import Config, load_config
from card_agents.learning.training import train

__all__ = ["Config", "load_config", "train"]
