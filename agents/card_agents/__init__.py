"""Players, solvers, training and evaluation for card-envs."""

from card_agents.agent import Agent
from card_agents.evaluation.protocol import evaluate
from card_agents.ladder import load

__all__ = ["Agent", "evaluate", "load"]
