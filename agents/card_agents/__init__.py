"""Agents, solvers, training and evaluation for card-envs."""

import sys

from card_agents.agent.base import Agent
from card_agents.agent.turn import Setting, Turn
from card_agents.evaluation.protocol import evaluate
from card_agents.files.old_pickles import OldModuleFinder
from card_agents.grading.saved_games import grade
from card_agents.multiagent.exploiting import exploit
from card_agents.multiagent.ranking import rank
from card_agents.registry import load
from card_agents.suite.api import run_suite
from card_agents.text.agent import TextAgent

__all__ = [
    "Agent",
    "Setting",
    "TextAgent",
    "Turn",
    "evaluate",
    "exploit",
    "grade",
    "load",
    "rank",
    "run_suite",
]

sys.meta_path.append(OldModuleFinder())
