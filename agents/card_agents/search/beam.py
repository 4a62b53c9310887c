"""A beam search by the value network, through the moves that show nothing new.

A *line* ends where a card is about to be turned up, or where the game does. So it holds in every
world, and its value is that of an afterstate.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from card_agents.networks.value.model import KNOWN, SHOWS, Model, Ratings, is_new
from card_agents.networks.value.network import Network
from card_envs.compiled import Array, namespace, routine, rule
from card_envs.compiled.primitives import copy_record, scratch
from card_envs.engine.history import HEADER, positions_in
from card_envs.games.shared.macro_moves import action_of, length_of

ROOT = 0
_MOST_NODES, _TABLE = 1 << 15, 1 << 16
_WORTH_FOLLOWING = 0.7  # A position's value, as a share of the worst line that is kept.


class Beam(NamedTuple):
    """The nodes of one search, and its lists of them, each with the best first."""

    games: Array
    parents: Array
    moves: Array
    values: Array
    shows: Array  # Whether the node's move turns a card up.
    level: Array
    next_level: Array
    ends: Array
    seen: Array
    ratings: Ratings


class Shape(NamedTuple):
    width: int
    lines: int  # How many are kept.
    sure: float  # A line ends at this value.
    nodes: int  # The search stops soon after it has rated so many moves.


def new_beam(model: Model, network: Network, width: int, lines: int) -> Beam:
    return Beam(
        games=model.new_records(_MOST_NODES),
        parents=np.zeros(_MOST_NODES, np.int64),
        moves=np.zeros(_MOST_NODES, np.int64),
        values=np.zeros(_MOST_NODES),
        shows=np.zeros(_MOST_NODES, bool),
        level=np.zeros(width, np.int64),
        next_level=np.zeros(width, np.int64),
        ends=np.zeros(lines, np.int64),
        seen=np.zeros(_TABLE + 1, np.int64),
        ratings=model.new_ratings(network),
    )


@routine
def write_line(beam: Beam, end: int, line: Array) -> None:
    """Write how many actions lead from the root to a node, and then as many of them as fit."""
    node, length = end, 0
    while node != ROOT:
        node, length = beam.parents[node], length + length_of(beam.moves[node])
    node, line[0] = end, min(length, len(line) - 1)
    while node != ROOT:
        length -= length_of(beam.moves[node])
        for place in range(min(length_of(beam.moves[node]), len(line) - 1 - length)):
            line[1 + length + place] = action_of(beam.moves[node], place)
        node = beam.parents[node]


@rule
def _has_room(nodes: Array, size: int, most: int, value: float, values: Array) -> bool:
    return size < most or value > values[nodes[size - 1]]


@rule
def _is_new_end(beam: Beam, ends: int, most: int, value: float) -> bool:
    """Lines of just the same value differ only in the order of their moves, so one will do."""
    for end in beam.ends[:ends]:
        if beam.values[end] == value:
            return False
    return _has_room(beam.ends, ends, most, value, beam.values)


@rule
def _insert(nodes: Array, size: int, most: int, node: int, values: Array) -> int:
    """Put a node into a list that has room for it, and return the list's new size."""
    place = min(size, most - 1)
    while place and values[nodes[place - 1]] < values[node]:
        nodes[place] = nodes[place - 1]
        place -= 1
    nodes[place] = node
    return min(size + 1, most)


@functools.cache
def beam_for(model: Model) -> Any:
    sim, rules = model.sim, model.rules

    @routine
    def search(
        beam: Beam, network: Network, shape: Shape, first_legal: Array, history: Array
    ) -> tuple[int, int]:
        """Search from the root's record. Gives the number of `ends`, and of the moves rated."""
        ratings, values, legal = beam.ratings, beam.values, scratch()
        beam.seen[len(beam.seen) - 1] += 1
        is_new(beam.seen, sim.fingerprint(beam.games[ROOT]))
        for place in range(positions_in(history)):
            is_new(beam.seen, history[HEADER + place])
        beam.level[0], size, ends, nodes, rated = ROOT, 1, 0, 1, 0
        while size:
            next_size = 0
            for parent in beam.level[:size]:
                game = beam.games[parent]
                sim.legal_actions(game, legal[:0], legal)
                actions = first_legal if parent == ROOT else legal
                moves = rules.rate(game, actions, network, ratings, beam.seen)
                rated += moves + 1
                if not moves and parent != ROOT and not rules.has_moves(game, ratings):
                    values[parent] = rules.final_value(game, network)
                    if _has_room(beam.ends, ends, shape.lines, values[parent], values):
                        ends = _insert(beam.ends, ends, shape.lines, parent, values)
                for move in range(min(moves, _MOST_NODES - nodes)):
                    value = ratings.values[move]
                    is_end = ratings.outcomes[move] != KNOWN or value >= shape.sure
                    values[nodes] = value
                    if is_end and _is_new_end(beam, ends, shape.lines, value):
                        ends = _insert(beam.ends, ends, shape.lines, nodes, values)
                    elif not is_end and _has_room(
                        beam.next_level, next_size, shape.width, value, values
                    ):
                        next_size = _insert(beam.next_level, next_size, shape.width, nodes, values)
                    else:
                        continue
                    copy_record(beam.games[nodes], ratings.afters[move])
                    beam.parents[nodes], beam.moves[nodes] = parent, ratings.moves[move]
                    beam.shows[nodes] = ratings.outcomes[move] == SHOWS
                    nodes += 1
            if ends and values[beam.ends[0]] >= shape.sure:
                break
            if next_size and (rated >= shape.nodes or nodes == _MOST_NODES):
                best = beam.next_level[0]  # The line goes as far as the search did.
                if _has_room(beam.ends, ends, shape.lines, values[best], values):
                    ends = _insert(beam.ends, ends, shape.lines, best, values)
                break
            floor = _WORTH_FOLLOWING * values[beam.ends[ends - 1]] if ends == shape.lines else 0.0
            size = 0
            while size < next_size and values[beam.next_level[size]] >= floor:
                beam.level[size] = beam.next_level[size]
                size += 1
        return ends, rated

    @rule
    def look_ahead(
        game: Any, beam: Beam, network: Network, shape: Shape, depth: int
    ) -> tuple[float, int]:
        """Play the best line so many times in this world. Gives the last value, and the cost."""
        legal, value, rated = scratch(), 0.0, 0
        copy_record(beam.games[ROOT], game)
        for _ in range(depth):
            sim.legal_actions(beam.games[ROOT], legal[:0], legal)
            ends, cost = search(beam, network, shape, legal, legal[:0])
            rated += cost
            if not ends:
                return rules.final_value(beam.games[ROOT], network), rated
            value = beam.values[beam.ends[0]]
            if not beam.shows[beam.ends[0]] or value >= shape.sure:
                break
            copy_record(beam.games[ROOT], beam.games[beam.ends[0]])
        return value, rated

    return namespace(f"beam_with_{rules.name}", search=search, look_ahead=look_ahead)
