"""The forward pass, for one decision of a seat after another.

A move changes few items, so an item is embedded anew only when its codes change. Each such version
of an item is a *node*. All activations are kept, so that learning needs no second forward pass.
"""

import math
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
from card_agents.networks.fast_policy.layers import dense, exp_of_negative, floats, remember, zeros
from card_agents.networks.fast_policy.weights import ITEM_WIDTH, Architecture, Plan
from card_envs.cards import holds, only, without_first
from card_envs.compiled import Array, routine, rule
from card_envs.compiled.primitives import LANES, cards_at, first, scratch, scratch_table
from card_envs.compiled.vectors import (
    LINE,
    Vector,
    at_least,
    card_row,
    load_line,
    store,
    total,
    where_positive,
)

# The columns of `nodes` and `ends`.
NODE_ITEM, BORN, REPLACED = range(3)
NODES, HEADS = range(2)
_NEVER = 1 << 30
_LOWEST_LOGIT = -30.0  # Below the best one. Some processors are slow with denormal numbers.
_PLACES = np.arange(LINE, dtype=np.float32)


class Activations(NamedTuple):
    """Of one seat's decisions, by step. An item with a legal move has a *head* in that step."""

    ends: Array  # How many nodes and heads there were before each step.
    latest: Array  # Each item's node.
    nodes: Array
    embedded: Array
    item_gates: Array
    items: Array  # With their memory.
    item_sum: Array
    pooled: Array
    first: Array
    trunk_gates: Array
    trunk: Array  # With its memory.
    second: Array
    head_nodes: Array
    head_first: Array
    head_second: Array
    head_of_move: Array
    policy: Array  # For each legal move, and 0 to the end of that line: its probability,
    log_policy: Array  # and the logarithm of that.
    values: Array
    memory: Array  # After the latest step: each item's, and then the trunk's.


def new_activations(architecture: Architecture, seats: int, steps: int) -> Activations:
    """Each array has a row for each seat, which `of_seat` picks."""
    plan, moves = architecture.plan, (seats, steps, architecture.room_for_moves)
    nodes = steps * plan.items
    by_node, by_step = (seats, nodes * ITEM_WIDTH), (seats, steps * plan.width)
    embedded, first = floats(*by_node), floats(*by_step)
    return Activations(
        ends=np.zeros((seats, steps + 1, 2), np.int64),
        latest=np.zeros((seats, LANES), np.int64),
        nodes=np.zeros((seats, nodes, 3), np.int32),
        embedded=embedded,
        item_gates=floats(seats, 2 * by_node[1] * plan.has_memory),
        items=floats(*by_node) if plan.has_memory else embedded,
        item_sum=floats(seats, ITEM_WIDTH),
        pooled=floats(seats, steps * ITEM_WIDTH),
        first=first,
        trunk_gates=floats(seats, 2 * by_step[1] * plan.has_memory),
        trunk=floats(*by_step) if plan.has_memory else first,
        second=floats(*by_step),
        head_nodes=np.zeros((seats, nodes), np.int32),
        head_first=floats(*by_node),
        head_second=floats(*by_node),
        head_of_move=np.zeros(moves, np.int32),
        policy=floats(*moves),
        log_policy=floats(*moves),
        values=np.zeros((seats, steps)),
        memory=floats(seats, architecture.memory_size),
    )


@rule
def of_seat(every: Activations, seat: int) -> Activations:
    seat = max(seat, 0)
    return Activations(
        every.ends[seat],
        every.latest[seat],
        every.nodes[seat],
        every.embedded[seat],
        every.item_gates[seat],
        every.items[seat],
        every.item_sum[seat],
        every.pooled[seat],
        every.first[seat],
        every.trunk_gates[seat],
        every.trunk[seat],
        every.second[seat],
        every.head_nodes[seat],
        every.head_first[seat],
        every.head_second[seat],
        every.head_of_move[seat],
        every.policy[seat],
        every.log_policy[seat],
        every.values[seat],
        every.memory[seat],
    )


@rule
def embedding_at(tables: Array, codes: Array, code: int, item: int) -> int:
    return int(tables[code]) + ITEM_WIDTH * (int(codes[np.uintp(code * LANES + item)]) & 255)


@rule
def _embedded(weights: Array, tables: Array, codes: Array, item: int) -> Vector:
    summed = zeros()
    for code in range(len(tables)):
        summed = summed + load_line(weights, embedding_at(tables, codes, code, item))
    return summed


@rule
def _unchanged(plan: Plan, codes: Array, earlier: Array) -> int:
    same, difference = -1, scratch_table()
    for start in range(0, plan.pooled_codes * LANES, LANES):
        store(difference, 0, card_row(codes, start) - card_row(earlier, start))
        same &= cards_at(difference, 0)
    return same


@rule
def _pool_items(
    plan: Plan, weights: Array, seen: Encoded, row: int, found: Activations, step: int
) -> None:
    codes, node = seen.codes[row], found.ends[step, NODES]
    changed, summed = only(plan.items) - 1, zeros()
    if step:
        summed = load_line(found.item_sum, 0)
        if not plan.has_memory:
            changed &= ~_unchanged(plan, codes, seen.codes[row - 1])
    while changed:
        item, changed = first(changed) & 63, without_first(changed)
        embedded = at_least(_embedded(weights, plan.item_tables, codes, item), 0)
        store(found.embedded, node * ITEM_WIDTH, embedded)
        if plan.has_memory:
            memory, gates = found.memory[item * ITEM_WIDTH :], found.item_gates
            remember(weights, plan.item_cell, found.embedded, node, memory, gates, found.items)
        gain = load_line(found.items, node * ITEM_WIDTH)
        if step:
            gain = gain - load_line(found.items, found.latest[item] * ITEM_WIDTH)
            found.nodes[np.uintp(found.latest[item]), REPLACED] = step
        new = found.nodes[np.uintp(node)]
        new[NODE_ITEM], new[BORN], new[REPLACED] = item, step, _NEVER
        found.latest[item], summed, node = node, summed + gain, node + 1
    found.ends[step + 1, NODES] = node
    store(found.item_sum, 0, summed)
    # A sum over all items has a large mean and little variance, so it is standardized.
    mean, scale = load_line(weights, plan.moments), load_line(weights, plan.moments + ITEM_WIDTH)
    store(found.pooled, step * ITEM_WIDTH, (summed - mean) * scale)


@rule
def _trunk(
    plan: Plan, weights: Array, seen: Encoded, row: int, found: Activations, step: int
) -> None:
    width, embeddings, shares = plan.width, seen.embeddings[row], seen.shares[row]
    for line in range(0, width, LINE):
        summed = zeros()
        for index in range(seen.counts[row, EMBEDDINGS]):
            embedding = load_line(weights, plan.plain + embeddings[index] * width + line)
            summed = summed + embedding * shares[index]
        summed = summed + dense(weights, plan.first, found.pooled, step, line)
        store(found.first, step * width + line, at_least(summed, 0))
    if plan.has_memory:
        memory, gates = found.memory[plan.items * ITEM_WIDTH :], found.trunk_gates
        remember(weights, plan.trunk_cell, found.first, step, memory, gates, found.trunk)
    for line in range(0, width, LINE):
        second = dense(weights, plan.second, found.trunk, step, line)
        store(found.second, step * width + line, at_least(second, 0))


@rule
def _output(plan: Plan, weights: Array, output: int, x: Array, row: int, size: int) -> float:
    start, products = plan.outputs + output * plan.width, zeros()
    for line in range(0, size, LINE):
        products = products + load_line(weights, start + line) * load_line(x, row * size + line)
    return float(total(products) + weights[np.uintp(plan.output_biases + output)])


@rule
def _heads(
    plan: Plan, weights: Array, seen: Encoded, row: int, found: Activations, step: int
) -> None:
    moves, codes, head_of_move = seen.moves[row], seen.codes[row], found.head_of_move[step]
    context = dense(weights, plan.context, found.second, step, 0)
    start = head = found.ends[step, HEADS]
    head_of_item, have_heads = scratch(), 0
    for move in range(seen.counts[row, MOVES]):
        if moves[move, ITEM] == NO_ITEM:
            continue
        item = int(moves[move, ITEM]) & 63
        if not holds(have_heads, item):
            own = _embedded(weights, plan.move_tables, codes, item)
            own = own + load_line(found.items, found.latest[item] * ITEM_WIDTH)
            store(found.head_first, head * ITEM_WIDTH, at_least(own + context, 0))
            found.head_nodes[np.uintp(head)] = found.latest[item]
            head_of_item[item], have_heads, head = head, have_heads | only(item), head + 1
        head_of_move[move] = head_of_item[item]
    for each in range(start, head):
        second = dense(weights, plan.head, found.head_first, each, 0)
        store(found.head_second, each * ITEM_WIDTH, at_least(second, 0))
    found.ends[step + 1, HEADS] = head


@rule
def _policy(
    plan: Plan, weights: Array, seen: Encoded, row: int, found: Activations, step: int
) -> None:
    moves, count = seen.moves[row], seen.counts[row, MOVES]
    policy, logs, best = found.policy[step], found.log_policy[step], -math.inf
    for move in range(count):
        output = int(moves[move, OUTPUT])
        if moves[move, ITEM] == NO_ITEM:
            logit = _output(plan, weights, output, found.second, step, plan.width)
        else:
            head = found.head_of_move[step, move]
            logit = _output(plan, weights, output, found.head_second, head, ITEM_WIDTH)
        logs[move], best = logit, max(best, logit)
    summed = zeros()
    for line in range(0, count, LINE):
        is_move = count - line - load_line(_PLACES, 0)
        # In this order a NaN stays one, so a network that has diverged is noticed.
        logits = at_least(zeros() + _LOWEST_LOGIT, load_line(logs, line) - best)
        logits = where_positive(is_move, logits, 0)
        odds = where_positive(is_move, exp_of_negative(logits), 0)
        store(logs, line, logits)
        store(policy, line, odds)
        summed = summed + odds
    for line in range(0, count, LINE):
        store(policy, line, load_line(policy, line) * (1 / total(summed)))
        store(logs, line, load_line(logs, line) - math.log(total(summed)))


@routine
def forward(
    plan: Plan, weights: Array, seen: Encoded, row: int, found: Activations, step: int
) -> None:
    """Work out the policy and the value of a row. Any step but 0 follows that of the row before."""
    row, step = max(row, 0), max(step, 0)  # Known not to be negative, an index costs less.
    if plan.items:
        _pool_items(plan, weights, seen, row, found, step)
    _trunk(plan, weights, seen, row, found, step)
    if plan.head.outputs:
        _heads(plan, weights, seen, row, found, step)
    _policy(plan, weights, seen, row, found, step)
    found.values[step] = _output(plan, weights, VALUE, found.second, step, plan.width)
