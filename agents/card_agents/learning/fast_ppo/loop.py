"""The compiled loop: play games by the policy, and learn from each seat as its game ends.

A *shard* is a share of the tables, with a gradient of its own. It plays one table for as long as
it can, so that the activations of a game are still in the cache when it learns from them.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from card_agents.learning.fast_ppo.loss import (
    CHOICES,
    GAMES,
    LEARNED,
    RETURNS,
    STEPS,
    WINS,
    Learner,
    Loss,
    Trajectories,
    learn,
)
from card_agents.networks.fast_policy.backward import Network
from card_agents.networks.fast_policy.encoding import ACTION, MOVES, Encoding, encode
from card_agents.networks.fast_policy.forward import Activations, forward, of_seat
from card_agents.networks.fast_policy.layers import copy
from card_envs.adapters.seats import LEARNER
from card_envs.cards import holds, only, without_first
from card_envs.compiled import Array, namespace, rule
from card_envs.compiled.chance import below, branch, fraction
from card_envs.compiled.functions import large_kernel
from card_envs.compiled.primitives import first
from card_envs.engine.actions import count_legal, nth_legal
from card_envs.engine.sim import LIVE, TRUNCATED, sim_for, to_act
from card_envs.engine.slots import next_key
from card_envs.engine.threads import open_gate
from card_envs.games import Game

NO_ACTION = -1
LONGEST_GAME = 100_000  # Steps, for a game with no limit of its own.
# Branches of a game's key that neither the game nor the engine uses.
_CHOICES, _SEATING, _MAGNET = -7, -8, -9
# The magnet costs a forward pass. So a weaker one pulls this hard, in that share of the games.
_LEAST_PULL = 2.0
_MOST_MOVES_FOR_A_DECISION = 64  # A shard returns even if all its moves are forced.


class Tables(NamedTuple):
    """The games, and who sits at them."""

    games: Array
    slots: Array
    histories: Array
    blank: Array
    seating: Array  # [tables, seats]: the number of an opponent, or `LEARNER`.
    team: int  # The learner has at least so many neighbouring seats,
    first_seats: Array  # which start here at each table.
    opponents: Array  # What can be drawn for a seat,
    shares: Array  # and the running sum of the probabilities of that.
    replies: Array  # The action of the opponent who is to act, or `NO_ACTION` until it is known.


class Views(NamedTuple):
    """How a seat's observation becomes a row of a trajectory."""

    constants: Any
    is_zero_sum: bool
    hidden: Array  # The places in an observation that are set to 0.
    encoding: Encoding
    all_hands: Encoding


class Workspace(NamedTuple):
    """Where one thread writes what it reads from a game."""

    inputs: Array  # [seats, inputs]: the seat to act, the rest of its team, and the others.
    all_inputs: Array  # The same as one row.
    rewards: Array


@rule
def _seat_players(tables: Tables, table: int, key: int) -> None:
    """The learner has its team's seats for sure, and each other seat is drawn."""
    seating = tables.seating[table]
    for seat in range(len(seating)):
        mark, drawn = fraction(branch(key, seat)), 0
        while drawn < len(tables.shares) - 1 and mark >= tables.shares[drawn]:
            drawn += 1
        seating[seat] = tables.opponents[drawn]
    tables.first_seats[table] = below(key, len(seating))
    for member in range(tables.team):
        seating[(tables.first_seats[table] + member) % len(seating)] = LEARNER


@rule
def _sample(policy: Array, count: int, mark: float) -> int:
    move = 0
    for each in range(count - 1):
        mark -= policy[each]
        move += mark >= 0
    return move


@rule
def _act(
    actor: Network, found: Activations, kept: Trajectories, number: int, is_fresh: bool, mark: float
) -> int:
    """Choose a move in the trajectory's next row, which is encoded."""
    length = kept.lengths[number]
    row, step = number * kept.room + length, length if is_fresh else 0
    if step == 0:
        copy(found.memory, kept.memory[number])
    forward(actor.plan, actor.weights, kept.seen, row, found, step)
    copy(kept.memory[number], found.memory)
    count, made = kept.seen.counts[row, MOVES], kept.decisions[row]
    made.move = _sample(found.policy[step], count, mark)
    made.log_probability, made.reward = found.log_policy[step, made.move], 0.0
    kept.lengths[number] += 1
    return int(kept.seen.moves[row, made.move, ACTION])


@rule
def _pay(kept: Trajectories, tables: Tables, table: int, rewards: Array, is_zero_sum: bool) -> None:
    """A reward goes to its seat's latest decision. In a team, each member gets the sum."""
    mean, summed = 0.0, 0.0
    for seat in range(len(rewards) * is_zero_sum):
        mean += rewards[seat] / len(rewards)
    for seat in range(len(rewards) * (tables.team > 1)):
        summed += (rewards[seat] - mean) * (tables.seating[table, seat] == LEARNER)
    for seat in range(len(rewards)):
        number = table * len(rewards) + seat
        if kept.lengths[number]:
            latest = kept.decisions[number * kept.room + kept.lengths[number] - 1]
            latest.reward += summed if tables.team > 1 else rewards[seat] - mean


@rule
def _member_at(tables: Tables, table: int, seat: int) -> int:
    if tables.team == 1:
        return 0
    return int((seat - tables.first_seats[table]) % tables.seating.shape[1])


@rule
def _magnet_in(game: Any, loss: Loss) -> float:
    pull = max(loss.magnet, _LEAST_PULL)
    return pull * (fraction(branch(game.key, _MAGNET)) < loss.magnet / pull)


@functools.cache
def loop_for(definition: Game, write: Callable[[Array, Array, Any], float]) -> Callable[..., None]:
    """`write` is the rule that writes the game's further inputs."""
    sim = sim_for(definition)

    @rule
    def look(
        game: Any,
        legal: Array,
        views: Views,
        kept: Trajectories,
        work: Workspace,
        row: int,
        member: int,
        team: int,
    ) -> None:
        """Encode what the seat to act sees. The policy's encoding says if it reads other seats."""
        encoding, made = views.encoding, kept.decisions[row]
        for index in range(len(work.inputs) - 1, -1, -1):
            places = ((member + index) % team if index < team else index) - member
            seat, inputs = (to_act(game) + places) % len(work.rewards), work.inputs[index]
            sim.observe(game, seat, inputs[: encoding.observation_size])
            for place in views.hidden:
                inputs[place] = 0
            made.scale = write(inputs, inputs[encoding.declared_at :], views.constants)
        work.all_inputs[encoding.observation_size] = member
        encode(encoding, work.all_inputs, legal, kept.seen, row)
        if len(kept.all_hands.counts):
            encode(views.all_hands, work.all_inputs, legal, kept.all_hands, row)

    parts = namespace(f"fast_ppo_in_{definition.name}_{write.__module__}", look=look)

    @large_kernel
    def play_and_learn(
        tables: Tables,
        views: Views,
        kept: Trajectories,
        learner: Learner,
        work: Workspace,
        loss: Loss,
        quota: int,
        may_deal: bool,
        gate: Array,
        first_shard: int,
        end_shard: int,
    ) -> None:
        """Each shard goes on until it has learned from `quota` decisions, or its tables wait."""
        open_gate(gate)
        tallies, actor, found = learner.tallies, learner.actor, learner.found
        each = len(tables.games) // len(tallies)
        enough, moves_left = 0.0, 0
        for table in range(first_shard * each, end_shard * each):
            shard, tally = table // each, tallies[table // each]
            if table % each == 0:
                enough, moves_left = tally[LEARNED] + quota, _MOST_MOVES_FOR_A_DECISION * quota
            game, slot, history = tables.games[table], tables.slots[table], tables.histories[table]
            seating = tables.seating[table]
            fresh = 0  # The seats whose activations are at hand, from this visit to the table.
            while tally[LEARNED] < enough and moves_left > 0:
                moves_left -= 1
                if slot.ending != LIVE:
                    if not may_deal:
                        break
                    sim.deal(game, tables.blank[0], next_key(slot), history)
                    slot.ending = sim.legal_actions(game, history, slot.legal)
                    _seat_players(tables, table, branch(game.key, _SEATING))
                    continue

                seat, due = to_act(game), 0  # The seats that have a trajectory to learn from.
                if seating[seat] != LEARNER:
                    action, tables.replies[table] = tables.replies[table], NO_ACTION
                    if action == NO_ACTION:
                        break
                elif count_legal(slot.legal) == 1 and not actor.plan.has_memory:
                    action = nth_legal(slot.legal, 0)
                else:
                    number = table * len(seating) + seat
                    length = kept.lengths[number]
                    row, member = number * kept.room + length, _member_at(tables, table, seat)
                    parts.look(game, slot.legal, views, kept, work, row, member, tables.team)
                    fresh |= int(length == 0) << seat
                    if length == kept.room - 1:  # It is full, so the move waits for the next pass.
                        due = only(seat)
                    else:
                        mark = fraction(branch(branch(game.key, _CHOICES), game.steps))
                        own = of_seat(found, seat)
                        action = _act(actor, own, kept, number, holds(fresh, seat), mark)
                        tally[CHOICES] += count_legal(slot.legal) > 1

                if not due:
                    tally[STEPS] += seating[seat] == LEARNER
                    sim.step(game, action, history, work.rewards)
                    _pay(kept, tables, table, work.rewards, views.is_zero_sum)
                    ending = sim.legal_actions(game, history, slot.legal)
                    slot.ending = ending if game.steps < LONGEST_GAME else TRUNCATED
                is_over = slot.ending != LIVE
                for seat in range(len(seating) if is_over else 0):
                    if seating[seat] == LEARNER:
                        due |= only(seat)
                        tally[GAMES] += 1
                        tally[WINS] += holds(sim.winners(game), seat)
                        tally[RETURNS] += sim.score(game, seat)
                while due:
                    seat, due = first(due), without_first(due)
                    number, magnet = table * len(seating) + seat, _magnet_in(game, loss)
                    is_fresh = holds(fresh, seat)
                    learn(learner, loss, kept, shard, number, seat, is_fresh, is_over, magnet)

    return play_and_learn
