"""Exact exploitability in a small game: a best response, found by walking the whole tree."""

import numpy as np

from card_agents.agent.base import Agent
from card_agents.multiagent.tree_policy import NoPolicyError, policy_in
from card_envs.compiled import Array
from card_envs.engine.tree import NoTreeError, Tree, tree_of
from card_envs.games.contract_checks import ContractError
from card_envs.options import Options


def exact_gain(agent: Agent, options: Options) -> tuple[float | None, str | None]:
    """Find what a best response wins in a game beyond the agent in its place.

    Copies of the agent sit in all other seats. The figure is the mean over the seats, which is
    NashConv divided by the number of players.

    Args:
        agent: The agent. It is asked only if the game's tree can be walked.
        options: The game's options.

    Returns:
        The figure and None. If there is no exact figure, None and the reason.
    """
    try:
        tree = tree_of(agent.game, options)
        if agent.slow:
            return None, f"{agent.name} is too slow"
        policy = policy_in(tree, agent, options)
    except (NoTreeError, NoPolicyError) as reason:
        return None, str(reason)
    except ContractError as breach:
        return None, f"{agent.game.title} breaks the contract: {breach}"
    return float(np.mean(gains(tree, policy))), None


def gains(tree: Tree, policy: Array) -> list[float]:
    """For each seat, what its best response wins beyond the policy [information sets, actions]."""
    # For each position: the probability of its deal, and that of each seat's moves on the way.
    chances, reaches = np.zeros(len(tree.parents)), np.ones(tree.returns.shape)
    chances[tree.levels[0]] = tree.deals.chances
    for level in tree.levels[1:]:
        parents = tree.parents[level]
        chances[level], reaches[level] = chances[parents], reaches[parents]
        moves = policy[tree.information_sets[parents], tree.actions[level]]
        reaches[level][np.arange(len(parents)), tree.players[parents]] *= moves

    found = []
    for seat in range(tree.returns.shape[1]):
        others = np.delete(reaches, seat, axis=1).prod(axis=1)
        endings = tree.is_end * chances * others * tree.returns[:, seat]
        gain = _best_return(tree, seat, endings) - endings @ reaches[:, seat]
        found.append(max(float(gain), 0.0))  # It is below 0 only by rounding.
    return found


def _best_return(tree: Tree, seat: int, endings: Array) -> float:
    """`endings` holds each end's return, times its probability if the seat plays towards it."""
    values = endings.copy()
    for level in reversed(tree.levels[1:]):
        parents, actions, counted = tree.parents[level], tree.actions[level], values[level].copy()
        if (own := np.flatnonzero(tree.players[parents] == seat)).size:
            _, sets = np.unique(tree.information_sets[parents[own]], return_inverse=True)
            action_values = np.full((sets.max() + 1, actions.max() + 1), -np.inf)
            action_values[sets, actions[own]] = 0
            np.add.at(action_values, (sets, actions[own]), counted[own])
            counted[own] *= actions[own] == action_values.argmax(axis=1)[sets]
        np.add.at(values, parents, counted)
    return float(values[tree.levels[0]].sum())
