"""The network and the loss of `fast_ppo` in plain torch, with nothing reused between steps."""

import numpy as np
import torch

from card_agents.networks.fast_policy.encoding import NO_ITEM, VALUE


def parts_of(architecture, weights):
    parts = architecture.layout.split(weights[: architecture.layout.size].astype(float))
    return {name: torch.tensor(each, requires_grad=True) for name, each in parts.items()}


def dense(matrix, x):
    return x @ matrix[:-1] + matrix[-1]


def remember(matrix, x, memory):
    gate, candidate = dense(matrix, x).chunk(2, -1)
    opening = (1 + gate / torch.sqrt(1 + gate**2)) / 2
    return (1 - opening) * memory + opening * candidate


def play(architecture, net, seen, rows, memory):
    """The logarithms of the legal moves' probabilities in each row, and the rows' values."""
    encoding, has_memory = architecture.encoding, architecture.plan.has_memory
    items, starts = encoding.items, np.cumsum(encoding.code_sizes) - encoding.code_sizes
    memory = torch.tensor(memory, dtype=float)
    item_memory, trunk_memory = memory[: 16 * items].reshape(-1, 16), memory[16 * items :]
    policies, values = [], []
    for row in rows:
        plain, moves = seen.counts[row]
        codes = seen.codes[row].view(np.uint8).reshape(-1, 64)[:, :items] + starts[:, None]
        pooled = torch.zeros(0, dtype=float)
        if items:
            cards = net["item_embeddings"][codes[: encoding.pooled_codes], :].sum(0).relu()
            if has_memory:
                item_memory = remember(net["item_cell"], cards, item_memory)
                cards = cards + item_memory
            mean, scale = net["moments"].detach()
            pooled = (cards.sum(0) - mean) * scale
        shares = torch.tensor(seen.shares[row, :plain], dtype=float)
        embedded = shares @ net["plain_embeddings"][seen.embeddings[row, :plain].astype(int)]
        trunk = (embedded + dense(net["first"], pooled)).relu()
        if has_memory:
            trunk_memory = remember(net["trunk_cell"], trunk, trunk_memory)
            trunk = trunk + trunk_memory
        trunk = dense(net["second"], trunk).relu()
        outputs = net["outputs"] @ trunk + net["output_biases"]
        logits = []
        for _, item, output in seen.moves[row, :moves].tolist():
            if item == NO_ITEM:
                logits.append(outputs[output])
                continue
            head = cards[item] + net["move_embeddings"][codes[:, item]].sum(0)
            head = dense(net["head"], (head + dense(net["context"], trunk)).relu()).relu()
            logits.append(net["outputs"][output, :16] @ head + net["output_biases"][output])
        policies.append(torch.stack(logits).log_softmax(0) if logits else None)
        values.append(outputs[VALUE])
    return policies, torch.stack(values)


def advantages_of(loss, decisions, values, steps):
    """As a sum of discounted errors. A game that was cut has one more value than it has steps."""
    values, scales = [*values.tolist(), 0], [*decisions["scale"], 1]
    growths = [min(scales[at + 1] / scales[at], loss.most_growth) for at in range(steps)]
    discounts = [loss.gamma * growth for growth in growths]
    rewards = decisions["reward"] / decisions["scale"] / loss.return_unit
    errors = [rewards[at] + discounts[at] * values[at + 1] - values[at] for at in range(steps)]
    return [
        sum(
            errors[at] * np.prod(discounts[start:at]) * loss.gae_lambda ** (at - start)
            for at in range(start, steps)
        )
        for start in range(steps)
    ]


def loss_of(loss, decisions, policies, magnets, values, steps):
    total = 0
    for step, advantage in enumerate(advantages_of(loss, decisions, values, steps)):
        logs, made, value = policies[step], decisions[step], values[step]
        ratio = (logs[made["move"]] - made["log_probability"]).exp()
        clipped = ratio.clamp(1 - loss.clip_range, 1 + loss.clip_range)
        surrogate = torch.minimum(ratio * advantage, clipped * advantage)
        value_loss = (value.item() + advantage - value) ** 2 / 2
        total += (loss.value_weight * value_loss - surrogate) / loss.advantage_size
        total += loss.entropy * logs.exp() @ logs - loss.barrier * logs.mean()
        total += loss.magnet * logs.exp() @ (logs - magnets[step].detach())
    return total
