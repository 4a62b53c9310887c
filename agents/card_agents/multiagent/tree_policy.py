"""An agent's probabilities at every information set of a game's tree.

Each question is put in a game that is played from its deal, so an agent with memory is in the state
that real play would give it. Only many equal answers show that an agent draws nothing by itself.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from card_agents.agent.base import Agent, ask
from card_envs import Batch, Step
from card_envs.compiled import Array
from card_envs.engine.tree import Tree
from card_envs.errors import InputError
from card_envs.options import Options

# Many small batches, since an agent may draw once for a whole turn.
_GAMES_AT_ONCE, _FEWEST_GAMES, _FEWEST_REPEATS = 512, 2**16, 16
_NEW_SEEDS = 16  # The first batches each have another seed, since an agent may draw in `start`.
_ROUNDING = 1e-5  # A float32 network's answer depends a little on the rest of its batch.


class NoPolicyError(InputError):
    """The agent's answers are not those of one fixed policy."""


def policy_in(tree: Tree, agent: Agent, options: Options) -> Array:
    """[information sets, actions]. A set that the agent's own moves never lead to has zeros."""
    batch = Batch(agent.game.name, _GAMES_AT_ONCE, seed=0, autoreset=False, **options.as_dict())
    agent.check_fit(batch)
    policy = np.zeros((tree.information_sets.max() + 1, batch.num_actions))
    seed, random = agent.seed, agent.random
    try:
        for number, paths in enumerate(_paths(tree)):
            if number < _NEW_SEEDS:
                agent.reseed(seed + number)
            for sets, answers in _answers_along(paths, tree, agent, batch):
                _note(policy, sets, answers, agent.name)
    finally:
        agent.reseed(seed)
        agent.random = random
    return policy


def _note(policy: Array, sets: Array, answers: Array, name: str) -> None:
    is_new = ~policy[sets].any(axis=1)
    policy[sets[is_new]] = answers[is_new]
    if np.abs(policy[sets] - answers).max() > _ROUNDING:
        raise NoPolicyError(
            f"{name} does not always answer one decision in the same way: an agent that chooses "
            "at random must return its probabilities"
        )


def _paths(tree: Tree) -> Iterator[Array]:
    """Batches of whole games, as positions [depth, games]. They pass each set many times."""
    random, live = np.random.default_rng(0), np.flatnonzero(~tree.is_end)
    sizes = np.bincount(tree.information_sets[live])
    members, firsts = live[tree.information_sets[live].argsort()], sizes.cumsum() - sizes
    # A position's children stand side by side. An end counts as its own child.
    positions = np.arange(len(tree.parents))
    children = np.bincount(tree.parents[tree.parents >= 0], minlength=len(positions))
    first_child = np.where(tree.is_end, positions, tree.parents.searchsorted(positions))
    depths = np.repeat(range(len(tree.levels)), [each.stop - each.start for each in tree.levels])

    for start in range(0, max(_FEWEST_GAMES, _FEWEST_REPEATS * len(sizes)), _GAMES_AT_ONCE):
        sets = np.arange(start, start + _GAMES_AT_ONCE) % len(sizes)
        at = members[firsts[sets] + random.integers(sizes[sets])]
        while not tree.is_end[at].all():
            at = first_child[at] + random.integers(np.maximum(children[at], 1))
        paths = [at]
        for depth in range(depths[at].max(), 0, -1):
            paths.append(at := np.where(depths[at] == depth, tree.parents[at], at))
        yield np.array(paths[::-1])


def _answers_along(
    paths: Array, tree: Tree, agent: Agent, batch: Batch
) -> Iterator[tuple[Array, Array]]:
    """Play these games, and give the information sets of each turn with the agent's answers."""
    step = batch.deal_decks(tree.deals.decks[paths[0]], tree.deals.dealers[paths[0]])
    # A seat that has made a move which the agent never makes is no longer the agent's.
    is_agents = np.ones((batch.num_envs, batch.num_players), bool)
    for at, following in pairwise(paths):
        actions, players = tree.actions[following], step.player
        rows = np.flatnonzero(~batch.finished & is_agents[np.arange(len(at)), players])
        if rows.size:
            answers = _answers(agent, batch, step, rows)
            is_agents[rows, players[rows]] = answers[np.arange(len(rows)), actions[rows]] > 0
            yield tree.information_sets[at[rows]], answers
        step = batch.step(actions)


def _answers(agent: Agent, batch: Batch, step: Step, rows: Array) -> Array:
    actions, probabilities = ask(agent, batch, step, rows, with_probabilities=True)
    if probabilities is None:
        probabilities = np.eye(batch.num_actions)[actions]
    return probabilities
