"""The backward pass, over all kept steps of one seat at once. `d_x` is the gradient of `x`."""

from typing import NamedTuple

import numpy as np

from card_agents.networks.fast_policy.encoding import (
    EMBEDDINGS,
    ITEM,
    MOVES,
    NO_ITEM,
    OUTPUT,
    VALUE,
    Encoded,
)
from card_agents.networks.fast_policy.forward import (
    BORN,
    NODE_ITEM,
    NODES,
    REPLACED,
    Activations,
    embedding_at,
)
from card_agents.networks.fast_policy.layers import (
    add_to,
    clear,
    dense_backward,
    floats,
    relu_backward,
    remember_backward,
    zeros,
)
from card_agents.networks.fast_policy.weights import ITEM_WIDTH, Architecture, Plan
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.vectors import LINE, Vector, load_line, store, where_positive

HEAD_NODE, HEAD_STEP = range(2)


class Errors(NamedTuple):
    """The gradients of the activations. The caller fills in the first two."""

    logits: Array
    values: Array
    heads: Array  # One for each move of an item that has an error,
    head_inputs: Array  # with its first layer's activations.
    head_second: Array
    head_first: Array
    context: Array
    second: Array
    trunk: Array
    pooled: Array
    items: Array


def new_errors(architecture: Architecture, steps: int) -> Errors:
    plan, moves = architecture.plan, steps * len(architecture.encoding.actions)
    return Errors(
        logits=floats(steps, architecture.room_for_moves),
        values=np.zeros(steps, np.float32),
        heads=np.zeros((moves, 2), np.int32),
        head_inputs=floats(moves * ITEM_WIDTH),
        head_second=floats(moves * ITEM_WIDTH),
        head_first=floats(moves * ITEM_WIDTH),
        context=floats(steps * ITEM_WIDTH),
        second=floats(steps * plan.width),
        trunk=floats(steps * plan.width),
        pooled=floats((steps + 1) * ITEM_WIDTH),
        items=floats(steps * plan.items * ITEM_WIDTH),
    )


class Network(NamedTuple):
    """What the backward pass reads, and the gradient that it adds to."""

    plan: Plan
    weights: Array
    transposed: Array  # The dense layers' matrices, each in its own place.
    gradient: Array  # A row for each shard of the work.


@rule
def _output_backward(
    net: Network, output: int, error: float, x: Array, d_x: Array, row: int
) -> None:
    size = net.plan.width
    start = net.plan.outputs + output * size
    net.gradient[np.uintp(net.plan.output_biases + output)] += error
    for line in range(0, size, LINE):
        add_to(net.gradient, start + line, load_line(x, row * size + line) * error)
        add_to(d_x, row * size + line, load_line(net.weights, start + line) * error)


@rule
def _outputs(
    net: Network, seen: Encoded, start: int, steps: int, found: Activations, d: Errors
) -> int:
    """Gives how many moves of items have an error, and lists their heads."""
    width, heads = net.plan.width, 0
    clear(d.second, steps * width)
    for step in range(steps):
        _output_backward(net, VALUE, d.values[step], found.second, d.second, step)
        moves = seen.moves[start + step]
        for move in range(seen.counts[start + step, MOVES]):
            output, error = int(moves[move, OUTPUT]), d.logits[step, move]
            if error == 0:
                continue
            if moves[move, ITEM] == NO_ITEM:
                _output_backward(net, output, error, found.second, d.second, step)
                continue
            head, at = found.head_of_move[step, move], heads * ITEM_WIDTH
            second, row = load_line(found.head_second, head * ITEM_WIDTH), output * width
            net.gradient[np.uintp(net.plan.output_biases + output)] += error
            add_to(net.gradient, net.plan.outputs + row, second * error)
            back = load_line(net.weights, net.plan.outputs + row) * error
            store(d.head_second, at, where_positive(second, back, 0))
            store(d.head_inputs, at, load_line(found.head_first, head * ITEM_WIDTH))
            listed = d.heads[np.uintp(heads)]
            listed[HEAD_NODE], listed[HEAD_STEP] = found.head_nodes[np.uintp(head)], step
            heads += 1
    return heads


@rule
def _add_to_embeddings(
    gradient: Array, tables: Array, codes: Array, item: int, error: Vector
) -> None:
    for code in range(len(tables)):
        add_to(gradient, embedding_at(tables, codes, code, item), error)


@rule
def _heads(
    net: Network, seen: Encoded, start: int, steps: int, heads: int, found: Activations, d: Errors
) -> None:
    plan, _, transposed, gradient = net
    clear(d.head_first, heads * ITEM_WIDTH)
    x = d.head_inputs
    dense_backward(transposed, plan.head, x, d.head_second, heads, d.head_first, gradient)
    relu_backward(x, d.head_first, heads * ITEM_WIDTH)
    clear(d.context, steps * ITEM_WIDTH)
    for head in range(heads):
        error, step = load_line(d.head_first, head * ITEM_WIDTH), d.heads[head, HEAD_STEP]
        item = found.nodes[np.uintp(d.heads[head, HEAD_NODE]), NODE_ITEM]
        codes = seen.codes[np.uintp(start + step)]
        _add_to_embeddings(gradient, plan.move_tables, codes, item, error)
        add_to(d.context, step * ITEM_WIDTH, error)
    dense_backward(transposed, plan.context, found.second, d.context, steps, d.second, gradient)


@rule
def _trunk(
    net: Network, seen: Encoded, start: int, steps: int, found: Activations, d: Errors
) -> None:
    plan, _, transposed, gradient = net
    width, gates = plan.width, found.trunk_gates
    relu_backward(found.second, d.second, steps * width)
    clear(d.trunk, steps * width)
    dense_backward(transposed, plan.second, found.trunk, d.second, steps, d.trunk, gradient)
    if plan.has_memory:
        remember_backward(width, 1, steps, d.trunk, gates)
        dense_backward(transposed, plan.trunk_cell, found.first, gates, steps, d.trunk, gradient)
    relu_backward(found.first, d.trunk, steps * width)
    for step in range(steps):
        embeddings, shares = seen.embeddings[start + step], seen.shares[start + step]
        for line in range(0, width, LINE):
            error = load_line(d.trunk, step * width + line)
            for index in range(seen.counts[start + step, EMBEDDINGS]):
                at = plan.plain + embeddings[index] * width + line
                add_to(gradient, at, error * shares[index])
    clear(d.pooled, (steps + 1) * ITEM_WIDTH)
    dense_backward(transposed, plan.first, found.pooled, d.trunk, steps, d.pooled, gradient)


@rule
def _items(
    net: Network, seen: Encoded, start: int, steps: int, heads: int, found: Activations, d: Errors
) -> None:
    """A node is in the sum from its birth until it is replaced: a difference of two tail sums."""
    plan, weights, transposed, gradient = net
    nodes, gates = found.ends[steps, NODES], found.item_gates
    tail, scale = zeros(), load_line(weights, plan.moments + ITEM_WIDTH)
    for step in range(steps - 1, -1, -1):
        tail = tail + load_line(d.pooled, step * ITEM_WIDTH) * scale
        store(d.pooled, step * ITEM_WIDTH, tail)
    for node in range(nodes):
        since = load_line(d.pooled, found.nodes[node, BORN] * ITEM_WIDTH)
        after = load_line(d.pooled, min(found.nodes[node, REPLACED], steps) * ITEM_WIDTH)
        store(d.items, node * ITEM_WIDTH, since - after)
    for head in range(heads):
        error = load_line(d.head_first, head * ITEM_WIDTH)
        add_to(d.items, d.heads[head, HEAD_NODE] * ITEM_WIDTH, error)
    if plan.has_memory:
        remember_backward(ITEM_WIDTH, plan.items, nodes, d.items, gates)
        dense_backward(transposed, plan.item_cell, found.embedded, gates, nodes, d.items, gradient)
    for node in range(nodes):
        at, item = node * ITEM_WIDTH, found.nodes[node, NODE_ITEM]
        error = where_positive(load_line(found.embedded, at), load_line(d.items, at), 0)
        codes = seen.codes[np.uintp(start + found.nodes[node, BORN])]
        _add_to_embeddings(gradient, plan.item_tables, codes, item, error)


@rule
def _note_moments(net: Network, steps: int, found: Activations) -> None:
    """In place of a gradient, the moments get the sums of the pooled items and of their squares."""
    for step in range(steps):
        pooled = load_line(found.pooled, step * ITEM_WIDTH)
        add_to(net.gradient, net.plan.moments, pooled)
        add_to(net.gradient, net.plan.moments + ITEM_WIDTH, pooled * pooled)


@routine
def backward(
    network: Network,
    shard: int,
    seen: Encoded,
    start: int,
    steps: int,
    found: Activations,
    d: Errors,
) -> None:
    """Add the gradient of the first `steps` steps, which are the rows from `start` on."""
    start = max(start, 0)  # Known not to be negative, an index costs less.
    net = Network(network.plan, network.weights, network.transposed, network.gradient[shard])
    heads = _outputs(net, seen, start, steps, found, d)
    if net.plan.head.outputs:
        _heads(net, seen, start, steps, heads, found, d)
    _trunk(net, seen, start, steps, found, d)
    if net.plan.items:
        _items(net, seen, start, steps, heads, found, d)
        _note_moments(net, steps, found)
