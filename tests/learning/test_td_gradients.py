"""The value network and its optimizer, against the same in torch."""

import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from card_agents.games import support_for
from card_agents.learning.adam import BETAS, AdamState, step_size
from card_agents.learning.td.adam import EPSILON, descend
from card_agents.networks.value.inputs import inputs_of
from card_agents.networks.value.network import (
    GRADIENT_UNIT,
    LEAK,
    POOLING,
    UNIT,
    network_for,
    new_activations,
)
from card_agents.networks.value.weights import largest_embedding, named, network_of, new_network
from card_envs import make_batch
from card_envs.compiled import kernel
from card_envs.compiled.primitives import LANES
from card_envs.compiled.vectors import BLOCK
from card_envs.engine.threads import NO_GATE
from card_envs.games import GAMES

GRAPH = support_for(GAMES["klondike"]).card_graph
INPUTS = inputs_of(GRAPH.layout)
LAYERS, DESCRIBE = network_for(INPUTS), GRAPH.describe


@kernel
def describe_all(games, descriptions):
    for row in range(len(games)):
        DESCRIBE(games[row], 0, descriptions[row])


@kernel
def there_and_back(network, descriptions, activations, errors, logits, gradient):
    for row in range(len(descriptions)):
        logits[row] = LAYERS.forward(network, descriptions[row], activations)
        LAYERS.backward(network, descriptions[row], activations, errors[row], gradient)


@pytest.fixture(scope="module")
def descriptions():
    """Klondike positions from the deal to late in a game."""
    batch, positions = make_batch("klondike", 4, seed=0, no_repeat=True), []
    batch.reset()
    for turn in range(120):
        if turn % 15 == 0:
            positions.append(batch.snapshot_of(np.arange(4)).records)
        batch.step(batch.sample_actions())
    described = np.zeros((4 * len(positions), GRAPH.layout.size + LANES), np.int8)
    for games, out in zip(positions, np.split(described, len(positions)), strict=True):
        describe_all(games, out)
    assert (described[:, :52] == 0).any()  # Some cards are out of play.
    return described


def logits_in_torch(layers, descriptions):
    values = torch.from_numpy(descriptions).long()
    states = values[:, :52]
    # A link holds a card's number from 1, or 0 for none.
    linked_states = functional.pad(states, (1, 0), value=INPUTS.states)
    embeddings, sums = torch.cat(list(layers["cards"]), dim=1), 0
    for number, source in enumerate(INPUTS.cards):
        row = values[:, source.start : source.start + 52]
        places = linked_states.gather(1, row) if number < INPUTS.links else row - source.low
        sums = sums + embeddings[source.table + places]
    cards = functional.relu(sums)  # The cards' activation.
    pooled = POOLING * (cards * (states != 0)[..., None]).sum(dim=1)
    hidden = pooled @ layers["hidden"]
    for source in INPUTS.others:
        hidden = hidden + layers["others"][source.table + values[:, source.start] - source.low]
    return functional.leaky_relu(hidden, LEAK) @ layers["output"] + layers["bias"][0]


def random_network(width, random):
    """No layer is 0, and the embeddings lose nothing as int16."""
    shaped = named(new_network(INPUTS, width, 0.0, 0).weights, INPUTS, width // BLOCK)
    layers = {name: random.normal(0, 0.1, layer.shape) for name, layer in shaped.items()}
    layers["cards"] = np.rint(layers["cards"] * UNIT) / UNIT
    return network_of(layers, INPUTS, 0.0)


@pytest.mark.parametrize("width", [32, 64])
def test_the_logits_and_every_gradient_are_torchs(descriptions, width):
    random = np.random.default_rng(width)
    network = random_network(width, random)
    layers = {
        name: torch.tensor(layer, dtype=torch.float64, requires_grad=True)
        for name, layer in named(network.weights, INPUTS, network.blocks).items()
    }
    expected = logits_in_torch(layers, descriptions)
    expected.retain_grad()
    targets = torch.from_numpy(random.random(len(descriptions)))
    loss = functional.binary_cross_entropy_with_logits(expected, targets, reduction="sum")
    (50 * loss).backward()  # Scaled, so that rounding to whole units hides no fault.

    logits, gradient = np.zeros(len(descriptions)), np.zeros(len(network.weights), np.int32)
    activations = new_activations(INPUTS, network.blocks)
    there_and_back(network, descriptions, activations, expected.grad.numpy(), logits, gradient)
    np.testing.assert_allclose(logits, expected.detach(), atol=1e-5)
    for name, found in named(gradient / GRADIENT_UNIT, INPUTS, network.blocks).items():
        wanted = layers[name].grad.numpy()
        assert np.abs(found - wanted).max() < 1e-4 * np.abs(wanted).max(), name


def test_the_updates_are_those_of_torchs_adam():
    random, limit = np.random.default_rng(0), largest_embedding(INPUTS)
    network = random_network(32, random)
    size, embeddings = len(network.weights), len(network.rounded)
    network.weights[embeddings - BLOCK : embeddings + BLOCK] = limit * random.choice([-1, 1], 64)
    moments = AdamState(np.zeros(size, np.float32), np.zeros(size, np.float32))
    weights = torch.tensor(network.weights, dtype=torch.float64)
    optimizer = torch.optim.Adam([weights], betas=BETAS)
    # From far below epsilon to far above it.
    spreads = EPSILON * GRADIENT_UNIT * 10 ** random.uniform(-2, 3, size)
    for update in range(1, 21):
        rate, gradients = 0.01 / update, random.normal(0, spreads, (3, size)).astype(np.int32)
        weights.grad = torch.from_numpy(gradients.sum(axis=0) / GRADIENT_UNIT)
        # Torch adds epsilon after the correction of the second moment, and we before it.
        epsilon = EPSILON / math.sqrt(1 - BETAS[1] ** update)
        optimizer.param_groups[0].update(lr=rate, eps=epsilon)
        optimizer.step()
        weights[:embeddings].clamp_(-limit, limit)

        for share in ((0, 5), (5, size // BLOCK)):
            descend(network, moments, gradients, step_size(rate, update), limit, NO_GATE, *share)
        assert not gradients.any()
        np.testing.assert_allclose(network.weights, weights, rtol=2e-6, atol=1e-6)
        assert np.array_equal(network.rounded, np.rint(network.weights[:embeddings] * UNIT))
