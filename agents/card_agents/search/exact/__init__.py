"""Exact solvers for any solitaire, on records whose every card they see."""
