"""Any agent's play as stages: it is asked at each choice, with some hands of every bucket.

It is asked as in a game's first hand, so what it makes of the opponents' records is left out.
"""

from collections.abc import Sequence
from dataclasses import replace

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

_ROWS = 8192  # In one turn.
_NEGLIGIBLE = 1e-7  # A hand that comes to a choice more rarely is not asked about.
_SHORT_GAME = 5  # In a longer one, the last hand is too rare to be asked about apart.
_POT_STEP, _POT_RANGE = 1.2, 12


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
    if isinstance(own := adapted(agent, options), StagePolicy) and own.options == options:
        return own.stages  # It has them all already.
    each = 2 if agent.slow else 6 if model.is_large else 16
    hands = example_hands(*model.abstraction[:2], model.table, each)
    tables = {}
    for pot, last in wanted:
        start = start_of_hand(options, model.pots[pot], last)
        tables[pot, last] = as_table(_Probe(agent, model, start, hands).strategy())
    return Stages.of(model, tables)


class _Probe:
    def __init__(self, agent: Agent, model: Model, start: Snapshot, hands: Array) -> None:
        self._agent, self._model, self._start = agent, model, start
        self._hands, self._each = hands.ravel(), hands.shape[1]
        self._nodes = np.flatnonzero(model.hand.choice_of >= 0)
        _, firsts = np.unique(model.hand.choice_of[self._nodes], return_index=True)
        self._paths = model.hand.paths[self._nodes[firsts]]
        self._legal = model.hand.children[self._nodes[firsts]] >= 0
        self._at_choices = played(start, self._paths).snapshot()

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
                onward = self._answers(choices[row], self._hands[held]) * before[row, held, None]
                made = tree.choices[choices[row], FIRST, None] + np.cumsum(legal, axis=1) - 1
                made, held, onward = made[legal], held.repeat(legal.sum(axis=1)), onward[legal]
                reach[made, held] = onward
                masses += np.bincount(made, onward * shares[held], len(masses))
        by_bucket = reach.reshape(len(reach), -1, self._each) @ np.ones(self._each, np.float32)
        return normalized(tree, by_bucket)

    def _answers(self, choices: Array, hands: Array) -> Array:
        """[rows, moves]: the probabilities with each hand at its choice."""
        agent, seats = self._agent, self._model.tree.choices[choices, PLAYER]
        rows = np.arange(len(seats))
        if agent.has_memory:
            batch = self._holding(self._start[np.zeros_like(rows)], seats, hands)
            self._remind(batch, self._paths[choices], seats)
        else:
            batch = self._holding(self._at_choices[choices], seats, hands)
        step = batch.current()
        probabilities = agent.probabilities(batch, step, rows)
        if probabilities is None:  # It may still give them as its move.
            actions, probabilities = ask(agent, batch, step, rows, with_probabilities=True)
            if probabilities is None:
                return np.eye(MOVES)[MOVE_OF[actions]]
        by_move: Array = probabilities @ np.eye(MOVES)[MOVE_OF]
        return by_move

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
