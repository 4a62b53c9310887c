"""Learning from a seat's decisions: advantages, the loss, and its gradient."""

import math
from typing import NamedTuple

import numpy as np

from card_agents.networks.fast_policy.backward import Errors, Network, backward
from card_agents.networks.fast_policy.encoding import MOVES, Encoded
from card_agents.networks.fast_policy.forward import Activations, forward, of_seat
from card_agents.networks.fast_policy.layers import add_to, clear, copy, zeros
from card_envs.compiled import Array, Float64, Int64, record, routine, rule
from card_envs.compiled.chance import fraction, scramble
from card_envs.compiled.vectors import LINE, load_line, store, total

# What a shard counts. The last three are sums over the decisions that it has learned from.
STEPS, CHOICES, GAMES, WINS, RETURNS, LEARNED, ADVANTAGE_SQUARES, TARGET_SQUARES, ENTROPY = range(9)


class Decision:
    move: Int64  # Its place among the legal moves.
    log_probability: Float64
    scale: Float64  # Of the returns from here on, as the game declares it.
    reward: Float64  # All that the seat got until its next decision.


DECISION = record(Decision)


class Trajectories(NamedTuple):
    """The decisions that each seat of each game has yet to learn from.

    Each has `room` rows, of which the last is only for the value at which a long game is cut.
    """

    room: int
    lengths: Array
    decisions: Array
    seen: Encoded
    all_hands: Encoded  # For a critic of its own. Without one, it has no rows.
    memory_at_start: Array
    memory: Array


class Loss(NamedTuple):
    gamma: float
    gae_lambda: float
    most_growth: float
    clip_range: float
    value_weight: float
    entropy: float
    barrier: float
    magnet: float
    small_error: float
    return_unit: float  # The critic's values are in this unit, times the game's scale,
    advantage_size: float  # and this is the root mean square of the advantages in that unit.


class Learner(NamedTuple):
    """What one thread learns with."""

    actor: Network
    critic: Network
    magnet: Array
    found: Activations  # The actor's for each seat, and then the magnet's.
    errors: Errors
    critic_found: Activations
    critic_errors: Errors
    advantages: Array
    tallies: Array  # A row for each shard.


@rule
def _advantages(
    loss: Loss, decisions: Array, values: Array, is_over: bool, out: Array, tally: Array
) -> None:
    """Generalized advantage estimation, with each advantage in its own decision's scale."""
    count, advantage = len(decisions) - (not is_over), 0.0
    next_value, next_scale = (0.0, 1.0) if is_over else (values[count], decisions[count].scale)
    for step in range(count - 1, -1, -1):
        scale = decisions[step].scale
        growth, reward = next_scale / scale, decisions[step].reward / (scale * loss.return_unit)
        # Were the errors of later values to grow with the stakes, they would feed on themselves.
        onward = min(growth, loss.most_growth) * (next_value + loss.gae_lambda * advantage)
        out[step] = advantage = reward + loss.gamma * onward - values[step]
        next_value, next_scale = values[step], scale
        tally[ADVANTAGE_SQUARES] += advantage**2
        tally[TARGET_SQUARES] += (advantage + values[step]) ** 2
    tally[LEARNED] += count


@rule
def _gain(loss: Loss, made: Decision, advantage: float, logs: Array) -> float:
    """How PPO's clipped surrogate grows with the log-probability of the move that was made."""
    ratio = 1.0
    if logs[made.move] != made.log_probability:  # The weights have changed since the move.
        ratio = math.exp(logs[made.move] - made.log_probability)
    is_clipped = (ratio - 1) * math.copysign(1, advantage) > loss.clip_range
    return 0.0 if is_clipped else ratio * advantage / loss.advantage_size


@rule
def _add_divergence(weight: float, policy: Array, logs: Array, other: Array, out: Array) -> float:
    """The KL divergence from other logits. From zeros, that is minus the entropy."""
    terms = zeros()
    for line in range(0, len(policy), LINE):
        terms = terms + load_line(policy, line) * (load_line(logs, line) - load_line(other, line))
    divergence = total(terms)
    for line in range(0, len(policy), LINE):
        excess = load_line(logs, line) - load_line(other, line) - divergence
        add_to(out, line, load_line(policy, line) * excess * weight)
    return divergence


@rule
def _thin_out(errors: Array, small: float, mark: float) -> float:
    """Round each small error to 0 or to `small`, with its mean kept, by systematic sampling.

    Most moves are far too unlikely to matter, and the backward pass skips an error of 0.
    """
    for move in range(len(errors)):
        size = abs(errors[move])
        mark += size if size < small else 0.0
        rounded = small if mark >= small else 0.0
        errors[move] = math.copysign(rounded if size < small else size, errors[move])
        mark -= rounded
    return mark


_UNIFORM = np.zeros(512, np.float32)


@routine
def learn(
    learner: Learner,
    loss: Loss,
    kept: Trajectories,
    shard: int,
    number: int,
    seat: int,
    has_activations: bool,
    is_over: bool,
    magnet: float,
) -> None:
    """Add the gradient of one trajectory, and start it anew. `magnet` is that term's weight."""
    actor, critic, errors, tally = (
        learner.actor,
        learner.critic,
        learner.errors,
        learner.tallies[shard],
    )
    start, count, found = number * kept.room, kept.lengths[number], of_seat(learner.found, seat)
    rows, has_critic = count + (not is_over), len(kept.all_hands.counts) > 0
    if not count:  # The seat has had no choice.
        return
    if not has_activations:
        copy(found.memory, kept.memory_at_start[number])
    for step in range(count if has_activations else 0, rows):
        forward(actor.plan, actor.weights, kept.seen, start + step, found, step)
    pulled_to = of_seat(learner.found, len(learner.found.values) - 1)
    if magnet:
        copy(pulled_to.memory, kept.memory_at_start[number])
        for step in range(count):
            forward(actor.plan, learner.magnet, kept.seen, start + step, pulled_to, step)
    values, value_errors = found.values, errors.values
    if has_critic:
        judged = of_seat(learner.critic_found, 0)
        for step in range(rows):
            forward(critic.plan, critic.weights, kept.all_hands, start + step, judged, step)
        values, value_errors = judged.values, learner.critic_errors.values

    decisions, advantages = kept.decisions[start : start + rows], learner.advantages
    _advantages(loss, decisions, values, is_over, advantages, tally)
    mark = loss.small_error * fraction(scramble(int(tally[LEARNED])))
    for step in range(count):
        value_errors[step] = -loss.value_weight * advantages[step] / loss.advantage_size
        moves, logs, out = (
            kept.seen.counts[start + step, MOVES],
            found.log_policy[step],
            errors.logits[step],
        )
        policy = found.policy[step, : (moves + LINE - 1) // LINE * LINE]
        gain = _gain(loss, decisions[step], advantages[step], logs)
        for line in range(0, moves, LINE):
            # The barrier is minus the mean log-probability, so it keeps every move in play.
            store(out, line, load_line(policy, line) * (gain + loss.barrier) - loss.barrier / moves)
        tally[ENTROPY] -= _add_divergence(loss.entropy, policy, logs, _UNIFORM, out)
        if magnet:
            _add_divergence(magnet, policy, logs, pulled_to.log_policy[step], out)
        out[decisions[step].move] -= gain
        mark = _thin_out(out[:moves], loss.small_error, mark)
    backward(actor, shard, kept.seen, start, count, found, errors)
    if has_critic:
        judged = of_seat(learner.critic_found, 0)
        backward(critic, shard, kept.all_hands, start, count, judged, learner.critic_errors)
    kept.lengths[number] = 0
    if is_over:
        clear(kept.memory[number], kept.memory.shape[1])
    copy(kept.memory_at_start[number], kept.memory[number])
