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
    HEAD_NODE,
    HEAD_STEP,
    HEADS,
    NODE_ITEM,
    NODES,
    REPLACED,
    Activations,
    embedding_at,
    floats,
)
from card_agents.networks.fast_policy.layers import (
    add_to,
    clear,
    dense_backward,
    relu_backward,
    remember_backward,
    zeros,
)
from card_agents.networks.fast_policy.weights import ITEM_WIDTH, Architecture, Plan
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.vectors import BLOCK, Vector, load, store, where_positive


class Errors(NamedTuple):
    """The gradients of the activations. The caller fills in the first two."""

    logits: Array
    values: Array
    head_second: Array
    head_first: Array
    context: Array
    second: Array
    trunk: Array
    pooled: Array
    items: Array


def new_errors(architecture: Architecture, steps: int) -> Errors:
    plan = architecture.plan
    by_node, by_step = steps * plan.items * ITEM_WIDTH, (steps + 1) * ITEM_WIDTH
    sizes = by_node, by_node, by_step, steps * plan.width, steps * plan.width, by_step, by_node
    logits = np.zeros((steps, len(architecture.encoding.actions)), np.float32)
    return Errors(logits, np.zeros(steps, np.float32), *map(floats, sizes))


class Network(NamedTuple):
    """What the backward pass reads, and the gradient that it adds to."""

    plan: Plan
    weights: Array
    transposed: Array  # The dense layers' matrices, each in its own place.
    gradient: Array


@rule
def _output_backward(
    net: Network, output: int, error: float, x: Array, d_x: Array, row: int, size: int
) -> None:
    start = net.plan.outputs + output * net.plan.width
    net.gradient[np.uintp(net.plan.output_biases + output)] += error
    for block in range(0, size, BLOCK):
        add_to(net.gradient, start + block, load(x, row * size + block) * error)
        add_to(d_x, row * size + block, load(net.weights, start + block) * error)


@rule
def _outputs(
    net: Network, seen: Encoded, start: int, steps: int, found: Activations, d: Errors
) -> None:
    width = net.plan.width
    clear(d.second, steps * width)
    clear(d.head_second, found.ends[steps, HEADS] * ITEM_WIDTH)
    for step in range(steps):
        _output_backward(net, VALUE, d.values[step], found.second, d.second, step, width)
        moves = seen.moves[start + step]
        for move in range(seen.counts[start + step, MOVES]):
            output, error = moves[move, OUTPUT], d.logits[step, move]
            if moves[move, ITEM] == NO_ITEM:
                _output_backward(net, output, error, found.second, d.second, step, width)
            else:
                x, head = found.head_second, found.head_of_move[step, move]
                _output_backward(net, output, error, x, d.head_second, head, ITEM_WIDTH)


@rule
def _add_to_embeddings(
    gradient: Array, tables: Array, codes: Array, item: int, error: Vector
) -> None:
    for code in range(len(tables)):
        add_to(gradient, embedding_at(tables, codes, code, item), error)


@rule
def _heads(
    net: Network, seen: Encoded, start: int, steps: int, found: Activations, d: Errors
) -> None:
    plan, _, transposed, gradient = net
    heads = found.ends[steps, HEADS]
    relu_backward(found.head_second, d.head_second, heads * ITEM_WIDTH)
    clear(d.head_first, heads * ITEM_WIDTH)
    x = found.head_first
    dense_backward(transposed, plan.head, x, d.head_second, heads, d.head_first, gradient)
    relu_backward(x, d.head_first, heads * ITEM_WIDTH)
    clear(d.context, steps * ITEM_WIDTH)
    for head in range(heads):
        error, step = load(d.head_first, head * ITEM_WIDTH), found.heads[head, HEAD_STEP]
        item = found.nodes[np.uintp(found.heads[head, HEAD_NODE]), NODE_ITEM]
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
        for block in range(0, width, BLOCK):
            error = load(d.trunk, step * width + block)
            for index in range(seen.counts[start + step, EMBEDDINGS]):
                at = plan.plain + embeddings[index] * width + block
                add_to(gradient, at, error * shares[index])
    clear(d.pooled, (steps + 1) * ITEM_WIDTH)
    dense_backward(transposed, plan.first, found.pooled, d.trunk, steps, d.pooled, gradient)


@rule
def _items(
    net: Network, seen: Encoded, start: int, steps: int, found: Activations, d: Errors
) -> None:
    """A node is in the sum from its birth until it is replaced: a difference of two tail sums."""
    plan, weights, transposed, gradient = net
    nodes, gates = found.ends[steps, NODES], found.item_gates
    tail, scale = zeros(), load(weights, plan.moments + ITEM_WIDTH)
    for step in range(steps - 1, -1, -1):
        tail = tail + load(d.pooled, step * ITEM_WIDTH) * scale
        store(d.pooled, step * ITEM_WIDTH, tail)
    for node in range(nodes):
        since = load(d.pooled, found.nodes[node, BORN] * ITEM_WIDTH)
        after = load(d.pooled, min(found.nodes[node, REPLACED], steps) * ITEM_WIDTH)
        store(d.items, node * ITEM_WIDTH, since - after)
    for head in range(found.ends[steps, HEADS]):
        error = load(d.head_first, head * ITEM_WIDTH)
        add_to(d.items, found.heads[head, HEAD_NODE] * ITEM_WIDTH, error)
    if plan.has_memory:
        remember_backward(ITEM_WIDTH, plan.items, nodes, d.items, gates)
        dense_backward(transposed, plan.item_cell, found.embedded, gates, nodes, d.items, gradient)
    for node in range(nodes):
        at, item = node * ITEM_WIDTH, found.nodes[node, NODE_ITEM]
        error = where_positive(load(found.embedded, at), load(d.items, at), 0)
        codes = seen.codes[np.uintp(start + found.nodes[node, BORN])]
        _add_to_embeddings(gradient, plan.item_tables, codes, item, error)


@rule
def _note_moments(net: Network, steps: int, found: Activations) -> None:
    """In place of a gradient, the moments get the sums of the pooled items and of their squares."""
    for step in range(steps):
        pooled = load(found.pooled, step * ITEM_WIDTH)
        add_to(net.gradient, net.plan.moments, pooled)
        add_to(net.gradient, net.plan.moments + ITEM_WIDTH, pooled * pooled)


@routine
def backward(
    net: Network, seen: Encoded, start: int, steps: int, found: Activations, d: Errors
) -> None:
    """Add the gradient of the first `steps` steps, which are the rows from `start` on."""
    start = max(start, 0)  # Known not to be negative, an index costs less.
    _outputs(net, seen, start, steps, found, d)
    if net.plan.head.outputs:
        _heads(net, seen, start, steps, found, d)
    _trunk(net, seen, start, steps, found, d)
    if net.plan.items:
        _items(net, seen, start, steps, found, d)
        _note_moments(net, steps, found)
