"""A policy's play as stages: it is asked at each choice, with some hands of every bucket.

That takes millions of questions, so only the package's own tables, rules and networks are asked.
The stages are a stand-in: it throws the model's cards, and plays every hand like a game's first.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

import numpy as np

from card_agents.agent.base import Agent, Policy, probabilities_of
from card_agents.agent.turn import plain_turn
from card_agents.agent.wrappers import RandomAgent
from card_agents.games.fifty_two.spots import MOVE_OF, MOVES
from card_agents.games.fifty_two.theory.buckets import example_hands
from card_agents.games.fifty_two.theory.hand import NO_MOVE, played, start_of_hand
from card_agents.games.fifty_two.theory.model import Model
from card_agents.games.fifty_two.theory.stages import StagePolicy, Stages, as_table
from card_agents.games.fifty_two.theory.tree import BEFORE, FIRST, PLAYER, normalized
from card_agents.networks.fast_policy.agent import FastPolicy
from card_envs import Snapshot, make_batch
from card_envs.compiled import Array
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.view import AT

_MOVE_OF_ACTION = np.eye(MOVES, dtype=np.float32)[MOVE_OF]
_ROWS = 4096  # In one turn.
_NEGLIGIBLE = 1e-7  # A hand that comes to a choice more rarely is not asked about.
_SHORT_GAME = 5  # In a longer one, the last hand is too rare to be asked about apart.
_POT_STEP, _POT_RANGE = 1.3, 8


def is_built_in(agent: Agent) -> TypeGuard[Policy]:
    """Whether it is a quick policy that runs no code of a user's, in a subclass or patched on."""
    kind = type(agent)
    is_ours = kind.__module__.startswith("card_agents.games.fifty_two.")
    is_ours |= kind in (RandomAgent, FastPolicy)
    is_patched = any(callable(getattr(kind, name, None)) for name in vars(agent))
    return isinstance(agent, Policy) and is_ours and not is_patched and not agent.slow


def stages_of(agent: Policy, options: Options, model: Model) -> Stages:
    """For the whole game. Pots are asked about in steps, up to where they have grown large."""
    largest = _POT_RANGE * max(options.players, options.match_cap or 0)
    pots = [model.first_pot]
    for pot, size in enumerate(model.pots):
        apart = np.abs(np.log(size / model.pots[pots])).min()
        if size <= largest and apart > np.log(_POT_STEP) - 1e-9:
            pots.append(pot)
    kinds = [False] * (options.max_hands > 1) + [True] * (options.max_hands <= _SHORT_GAME)
    return probe(agent, options, model, [(pot, last) for pot in pots for last in kinds])


def probe(
    agent: Policy, options: Options, model: Model, wanted: Sequence[tuple[int, bool]]
) -> Stages:
    """These stages, each given by the number of its pot and whether the hand is the last."""
    if isinstance(agent, StagePolicy) and agent.options == options:
        return agent.stages  # It has them all already.
    tables = {}
    for pot, last in wanted:
        each = _hands_of_a_bucket(model, model.pots[pot])
        hands = example_hands(*model.abstraction[:2], model.table, each)
        start = start_of_hand(options, model.pots[pot], last)
        tables[pot, last] = as_table(_Probe(agent, model, start, hands).strategy())
    return Stages.of(model, tables)


def _hands_of_a_bucket(model: Model, pot: float) -> int:
    if not model.is_large:
        return 16
    return 6 if pot <= 3 * model.players else 2


def _hand_parts(start: Snapshot, hands: Array) -> Array:
    """The part of an observation that shows each of these hands."""
    games = start[np.zeros_like(hands)]
    records = games.records
    records["dealt"][:, 0] = records["hands"][:, 0] = hands
    batch = make_batch("fifty_two", len(hands), autoreset=False, **games.options.as_dict())
    return batch.restore(replace(games, _states=records)).observation[:, : AT.phase]


class _Probe:
    def __init__(self, agent: Policy, model: Model, start: Snapshot, hands: Array) -> None:
        self._agent, self._model = agent, model
        self._hand_parts, self._each = _hand_parts(start, hands.ravel()), hands.shape[1]
        self._nodes = np.flatnonzero(model.hand.choice_of >= 0)
        _, firsts = np.unique(model.hand.choice_of[self._nodes], return_index=True)
        self._legal = model.hand.children[self._nodes[firsts]] >= 0
        self._seen = played(start, model.hand.paths[self._nodes[firsts]]).current()

    def strategy(self) -> Array:
        """Depth by depth, for the hands that come so far, where at most one player need stray."""
        hand, tree, priors = self._model.hand, self._model.tree, self._model.deal.priors
        shares = priors.repeat(self._each) / self._each
        # Each hand's probability of making each sequence.
        reach = np.zeros((len(tree.owners), len(shares)), np.float32)
        masses = np.zeros(len(tree.owners))
        reach[: tree.players] = masses[: tree.players] = 1
        depths = (hand.paths[self._nodes] != NO_MOVE).sum(axis=1)
        for depth in range(depths.max() + 1):
            nodes = self._nodes[depths == depth]
            choices, places = np.unique(hand.choice_of[nodes], return_inverse=True)
            others = masses[hand.sequences[nodes]]
            others[np.arange(len(nodes)), tree.choices[hand.choice_of[nodes], PLAYER]] = 1
            come = np.bincount(places, np.sort(others)[:, 1:].prod(axis=1))
            choices, come = choices[come > 0], come[come > 0]
            before = reach[tree.choices[choices, BEFORE]]
            rows, hands = np.nonzero(before * shares > _NEGLIGIBLE / come[:, None])
            for start in range(0, len(rows), _ROWS):
                row, held = rows[start : start + _ROWS], hands[start : start + _ROWS]
                legal = self._legal[choices[row]]
                onward = self._answers(choices[row], held) * before[row, held, None]
                made = tree.choices[choices[row], FIRST, None] + np.cumsum(legal, axis=1) - 1
                made, held, onward = made[legal], held.repeat(legal.sum(axis=1)), onward[legal]
                reach[made, held] = onward
                masses += np.bincount(made, onward * shares[held], len(masses))
        by_bucket = reach.reshape(len(reach), -1, self._each) @ np.ones(self._each, np.float32)
        return normalized(tree, by_bucket)

    def _answers(self, choices: Array, held: Array) -> Array:
        """[rows, moves]: the probabilities with the hand of each number at its choice."""
        observations, masks = self._seen.observation[choices], self._seen.action_mask[choices]
        observations[:, : AT.phase] = self._hand_parts[held]
        turn = plain_turn(observations, masks)
        if (probabilities := probabilities_of(self._agent, turn)) is None:
            return np.asarray(_MOVE_OF_ACTION[self._agent.play(turn)])
        return np.asarray(probabilities.astype(np.float32) @ _MOVE_OF_ACTION)
