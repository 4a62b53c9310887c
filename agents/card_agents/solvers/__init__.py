"""Solvers for the solitaires. They see every card and every later shuffle."""

from card_agents.solvers.deals import Solution, solve
from card_agents.solvers.finding import find_deals

__all__ = ["Solution", "find_deals", "solve"]
