"""Solvers for the solitaires. They see every card and every later shuffle."""

from card_agents.solvers.deals import Solution, solve

__all__ = ["Solution", "solve"]
