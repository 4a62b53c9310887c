"""A game's afterstates and the network together: each move of a position gets its value."""

import functools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from card_agents.networks.value.afterstates import NOT_LEGAL, Worlds, afterstates_of_graph
from card_agents.networks.value.by_worlds import WORLDS, afterstates_by_worlds
from card_agents.networks.value.graph import CardGraph
from card_agents.networks.value.inputs import Inputs, inputs_of
from card_agents.networks.value.network import (
    Activations,
    Network,
    network_for,
    new_activations,
    sigmoid,
)
from card_envs.compiled import Array, namespace, routine, rule
from card_envs.compiled.chance import scramble
from card_envs.compiled.primitives import LANES, scratch, scratch_copy
from card_envs.compiled.records import aligned
from card_envs.engine.actions import MOST_ACTIONS, count_legal, is_legal, nth_legal
from card_envs.engine.sim import LIVE, sim_for
from card_envs.games import Game
from card_envs.games.shared.macro_moves import action_of
from card_envs.games.shared.solitaire import SolitaireOptions
from card_envs.options import Options

# What a move leads to: a position that is known, a card that is turned up, or the game's end.
KNOWN, SHOWS, ENDS = range(3)


class Ratings(NamedTuple):
    """The moves of one position, and the room in which they are rated. Each thread has its own."""

    moves: Array
    values: Array
    outcomes: Array
    afters: Array  # The record after each move, with any card that it turned up.
    descriptions: Array
    activations: Activations
    worlds: Worlds


@dataclass(frozen=True, eq=False)
class Model:
    game: Game
    sim: Any
    inputs: Inputs
    afterstates: Any
    rules: Any  # A module of compiled functions: see `_model_for`.

    def new_descriptions(self, number: int) -> Array:
        size = (self.afterstates.size // LANES + 2) * LANES
        return aligned(np.zeros(number * size, np.int8)).reshape(number, size)

    def new_records(self, number: int) -> Array:
        return aligned(np.zeros(number, self.game.rules.STATE))

    def new_ratings(self, network: Network) -> Ratings:
        return Ratings(
            np.zeros(MOST_ACTIONS, np.int64),
            np.zeros(MOST_ACTIONS),
            np.zeros(MOST_ACTIONS, np.int8),
            self.new_records(MOST_ACTIONS),
            self.new_descriptions(MOST_ACTIONS),
            new_activations(self.inputs, network.blocks),
            Worlds(self.new_records(2 * WORLDS), self.new_descriptions(3)),
        )


def model_for(game: Game, options: Options, graph: CardGraph | None) -> Model:
    if graph:
        return _model_for(game, afterstates_of_graph(game, graph))
    game.require_sound_worlds(options)
    return _model_for(game, afterstates_by_worlds(game, options))


@rule
def best_of(ratings: Ratings, size: int) -> int:
    """The first move of the highest value, as its place among the first `size`."""
    best = 0
    for place in range(1, size):
        if ratings.values[place] > ratings.values[best]:
            best = place
    return best


@rule
def is_new(seen: Array, fingerprint: int) -> bool:
    """Note a position in a table of 2**n + 1, where it may displace another.

    The last entry salts the others, so changing it empties the table. It has no say in the slots,
    so that a search does not depend on those before it.
    """
    mixed = scramble(fingerprint)
    slot, key = mixed & (len(seen) - 2), mixed ^ seen[len(seen) - 1]
    was_there, seen[slot] = seen[slot] == key, key
    return not was_there


@functools.cache
def _model_for(definition: Game, afterstates: Any) -> Model:
    sim, inputs = sim_for(definition), inputs_of(afterstates.layout)
    layers = network_for(inputs)
    scores_a_share = issubclass(definition.options_class, SolitaireOptions)

    @rule
    def final_value(game: Any, network: Network) -> float:
        """1 for a win. A loss earns some credit for its score, so that learning starts at once."""
        if sim.winners(game):
            return 1.0
        score = sim.score(game, 0)
        share = min(max(score, 0.0), 1.0) if scores_a_share else 0.5 + score / (2 + 2 * abs(score))
        return network.credit * share

    @routine
    def rate(game: Any, legal: Array, network: Network, ratings: Ratings, seen: Array) -> int:
        """Rate the moves that start with one of these actions, and return how many there are.

        Unless `seen` is empty, a move to a position that it holds is left out, and others join it.
        """
        later, size = scratch(), 0
        for listed in range(afterstates.list_moves(game, ratings.worlds, ratings.moves)):
            move, after = ratings.moves[listed], ratings.afters[size]
            if action_of(move, 0) >= MOST_ACTIONS or not is_legal(legal, action_of(move, 0)):
                continue
            description = ratings.descriptions[size]
            move, shows = afterstates.make(game, move, ratings.worlds, after, description)
            if move == NOT_LEGAL or (len(seen) and not is_new(seen, sim.fingerprint(after))):
                continue
            if not shows and sim.legal_actions(after, later[:0], later) != LIVE:
                outcome, value = ENDS, final_value(after, network)
            else:
                outcome = SHOWS if shows else KNOWN
                value = sigmoid(layers.forward(network, description, ratings.activations))
            ratings.moves[size], ratings.outcomes[size], ratings.values[size] = move, outcome, value
            size += 1
        return size

    @rule
    def has_moves(game: Any, ratings: Ratings) -> bool:
        return bool(afterstates.list_moves(game, ratings.worlds, ratings.moves))

    @routine
    def last_resort(game: Any, legal: Array) -> int:
        """Where no macro move is left: the action that keeps most score, and leaves fewest."""
        later, best, highest, fewest = scratch(), nth_legal(legal, 0), -np.inf, 0
        for index in range(count_legal(legal)):
            after, action = scratch_copy(game), nth_legal(legal, index)
            sim.play(after, action)
            sim.legal_actions(after, later[:0], later)
            score, left = sim.score(after, 0), count_legal(later)
            if score > highest or (score == highest and left < fewest):
                best, highest, fewest = action, score, left
        return best

    name = f"model_on_{afterstates.__name__.rpartition('.')[2]}"
    rules = namespace(
        name,
        name=name,
        rate=rate,
        last_resort=last_resort,
        has_moves=has_moves,
        final_value=final_value,
        forward=layers.forward,
        backward=layers.backward,
    )
    return Model(definition, sim, inputs, afterstates, rules)
