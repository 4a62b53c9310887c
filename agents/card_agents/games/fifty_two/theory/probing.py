"""Any agent's play as stages: it is asked at each choice, with some hands of every bucket.

It is asked as in a game's first hand, so what it makes of the opponents' records is left out.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from card_agents.agent import Agent, Policy, adapted, ask
from card_agents.games.fifty_two.spots import FIRST_ACTION, MOVE_OF, MOVES
from card_agents.games.fifty_two.theory.buckets import example_hands
from card_agents.games.fifty_two.theory.hand import NO_MOVE, played, start_of_hand
from card_agents.games.fifty_two.theory.model import Model
from card_agents.games.fifty_two.theory.stages import StagePolicy, Stages, as_table
from card_agents.games.fifty_two.theory.tree import BEFORE, FIRST, PLAYER, normalized
from card_envs import Batch, Snapshot, make_batch
from card_envs.compiled import Array
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.view import AT

_MOVE_OF_ACTION = np.eye(MOVES, dtype=np.float32)[MOVE_OF]
_ROWS = 4096  # In one turn.
_NEGLIGIBLE = 1e-7  # A hand that comes to a choice more rarely is not asked about.
_SHORT_GAME = 5  # In a longer one, the last hand is too rare to be asked about apart.
_POT_STEP, _POT_RANGE = 1.3, 8


def stages_of(agent: Agent, options: Options, model: Model) -> Stages:
    """For the whole game. Pots are asked about in steps, up to where they have grown large."""
    largest = _POT_RANGE * max(options.players, options.match_cap or 0)
    pots, step = [model.first_pot], 4 if agent.slow else _POT_STEP
    for pot, size in enumerate(model.pots):
        apart = np.abs(np.log(size / model.pots[pots])).min()
        if size <= largest and apart > np.log(step) - 1e-9:
            pots.append(pot)
    kinds = [False] * (options.max_hands > 1) + [True] * (options.max_hands <= _SHORT_GAME)
    return probe(agent, options, model, [(pot, last) for pot in pots for last in kinds])


def probe(
    agent: Agent, options: Options, model: Model, wanted: Sequence[tuple[int, bool]]
) -> Stages:
    """These stages, each given by the number of its pot and whether the hand is the last."""
    agent, tables = adapted(agent, options), {}
    if isinstance(agent, StagePolicy) and agent.options == options:
        return agent.stages  # It has them all already.
    for pot, last in wanted:
        each = _hands_of_a_bucket(agent, model, model.pots[pot])
        hands = example_hands(*model.abstraction[:2], model.table, each)
        start = start_of_hand(options, model.pots[pot], last)
        tables[pot, last] = as_table(_Probe(agent, model, start, hands).strategy())
    return Stages.of(model, tables)


def _hands_of_a_bucket(agent: Agent, model: Model, pot: float) -> int:
    if not (agent.slow or model.is_large):
        return 16
    return 6 if pot <= 3 * model.players and not agent.slow else 2


def _is_plain_policy(agent: Agent) -> bool:
    kind, doors = type(agent), ("probabilities", "probabilities_in")
    return not agent.has_memory and all(getattr(kind, n) is getattr(Policy, n) for n in doors)


class _Probe:
    def __init__(self, agent: Agent, model: Model, start: Snapshot, hands: Array) -> None:
        self._agent, self._model, self._start = agent, model, start
        self._hands, self._each = hands.ravel(), hands.shape[1]
        self._nodes = np.flatnonzero(model.hand.choice_of >= 0)
        _, firsts = np.unique(model.hand.choice_of[self._nodes], return_index=True)
        self._paths = model.hand.paths[self._nodes[firsts]]
        self._legal = model.hand.children[self._nodes[firsts]] >= 0
        batch, self._sights = played(start, self._paths), None
        self._at_choices, self._seen = batch.snapshot(), batch.current()
        if _is_plain_policy(agent) and not start.game.is_raw(start.options):
            seats = np.zeros_like(self._hands)
            sights = self._holding(start[seats], seats, self._hands).current().observation
            self._sights = sights[:, : AT.phase]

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
        probabilities = None
        if self._sights is not None:
            # A policy needs no game: its observation is the hand's part, and then the table's.
            observations = self._seen.observation[choices]
            observations[:, : AT.phase] = self._sights[held]
            policy = cast(Policy, self._agent)
            probabilities = policy.weigh(observations, self._seen.action_mask[choices])
        if probabilities is None:
            probabilities = self._asked(choices, self._hands[held])
        return np.asarray(probabilities.astype(np.float32) @ _MOVE_OF_ACTION)

    def _asked(self, choices: Array, hands: Array) -> Array:
        agent, seats = self._agent, self._model.tree.choices[choices, PLAYER]
        rows = np.arange(len(seats))
        if agent.has_memory:
            batch = self._holding(self._start[np.zeros_like(rows)], seats, hands)
            self._remind(batch, self._paths[choices], seats)
        else:
            batch = self._holding(self._at_choices[choices], seats, hands)
        step = batch.current()
        if (probabilities := agent.probabilities(batch, step, rows)) is not None:
            return probabilities
        # It may still give them as its move.
        actions, probabilities = ask(agent, batch, step, rows, with_probabilities=True)
        return np.eye(len(MOVE_OF))[actions] if probabilities is None else probabilities

    def _holding(self, games: Snapshot, seats: Array, hands: Array) -> Batch:
        """These games, with another hand in one seat of each."""
        records, rows = games.records, np.arange(len(seats))
        records["dealt"][rows, seats] = records["hands"][rows, seats] = hands
        batch = make_batch("fifty_two", len(rows), autoreset=False, **games.options.as_dict())
        batch.restore(replace(games, _states=records))
        if not isinstance(self._agent, Policy):  # It may look at cards that are now there twice.
            batch.resample_hidden(seats, 0)
        return batch

    def _remind(self, batch: Batch, paths: Array, seats: Array) -> None:
        """Play the way to each choice, so that the agent remembers this line and no other."""
        step = batch.current()
        for moves in paths.T:
            if (rows := np.flatnonzero((moves != NO_MOVE) & (step.player == seats))).size:
                self._agent.choose(batch, step, rows)
            step = batch.step(FIRST_ACTION[moves], where=moves != NO_MOVE)
