"""Players, solvers, training and evaluation for card-envs."""

from card_agents.agent import Agent
from card_agents.evaluation.protocol import evaluate
from card_agents.moved import keep_old_paths
from card_agents.registry import load
from card_agents.turn import Setting, Turn

__all__ = ["Agent", "Setting", "Turn", "evaluate", "load"]

keep_old_paths()
