"""The compiled loops over a batch, made once for each game from its `sim`."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from card_envs.cards import holds, only, without_first
from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch, scramble
from card_envs.compiled.primitives import first, prefetch, scratch, unsigned_shift
from card_envs.engine.actions import count_legal, is_legal, random_legal, write_mask
from card_envs.engine.history import fetch_header, fetch_latest
from card_envs.engine.sim import (
    HIDDEN,
    LIVE,
    NO_MOVE,
    NUMBERED,
    POOL,
    TERMINATED,
    TRUNCATED,
    shuffle_for_deal,
    sim_for,
    to_act,
)
from card_envs.engine.slots import DEALER, IS_POOL, NUMBER, ORIGIN, next_key, start_streams
from card_envs.engine.threads import open_gate
from card_envs.games import Game
from card_envs.games.shared.base import MOST_KINDS

# What `advance` does to each chosen game. The first three step it, and differ at its end.
STEP, STEP_AND_RESTART, STEP_OR_RESTART, DEAL, LOOK = range(5)
# The rows of `flags`.
IS_TERMINATED, IS_TRUNCATED, IS_ILLEGAL = range(3)
# Each task has a loop of its own, over so many games at a time that they stay in the cache. A set
# of games within a block is held like a set of cards.
_BLOCK = 8
# Larger outputs leave the cache between steps, above all when two sets of them take turns.
_MOST_CACHED = 1 << 21
# A game's newest positions are fetched so many games before its turn, and its header before them.
_AHEAD = 2
# An index that has been through this mask is known not to be negative, and so costs less.
_ANY_INDEX = (1 << 32) - 1
# The branch of a game's key that draws a table's move in place of a masked action.
_STAND_IN = -53


class Loops(NamedTuple):
    advance: Callable[..., None]
    observe: Callable[..., None]
    recall: Callable[..., None]
    reveal: Callable[..., None]
    resample: Callable[..., None]
    replay: Callable[..., None]


@functools.cache
def loops_for(definition: Game) -> Loops:
    sim, solitaire = sim_for(definition), definition.solitaire
    whole_table: Any = definition.parts.whole_table
    history: Any = definition.parts.history
    has_repeats = definition.parts.repeats is not None

    @kernel
    def advance(
        task: int,
        games: Array,
        slots: Array,
        histories: Array,
        origins: Array,
        chosen: Array,
        actions: Array,
        given: Array,
        outputs: tuple[Array, Array, Array, Array, Array, Array, Array, Array],
        gate: Array,
        start: int,
        stop: int,
    ) -> None:
        open_gate(gate)
        observations, masks, players, rewards, flags, won, final_observations, final_legal = outputs
        seats, deck = 1 if solitaire else rewards.shape[1], scratch()
        deals_unmoved = (task == DEAL) | (task == STEP_OR_RESTART)
        for place in range(max(start * seats, 0), stop * seats):
            won.flat[place] = False
        for block in range(start, stop, _BLOCK):
            rows, to_deal = range(block, min(block + _BLOCK, stop)), 0

            for each in rows:  # Move.
                index = each & _ANY_INDEX
                game, slot = games[index], slots[index]
                if observations.size > _MOST_CACHED:
                    prefetch(observations[index], 0, observations.shape[1])
                    prefetch(masks[index], 0, masks.shape[1])
                if has_repeats:  # noqa: SIM102 (Numba prunes only a test that stands alone)
                    if histories.shape[1] and index + 2 * _AHEAD < stop:
                        fetch_header(histories[index + 2 * _AHEAD])
                        fetch_latest(histories[index + _AHEAD])
                over, illegal = slot.ending != LIVE, False
                if chosen[index] and task < DEAL and not over:
                    action = int(actions[index])
                    illegal = not is_legal(slot.legal, action)
                    if illegal:
                        chance = branch(branch(game.key, _STAND_IN), game.steps)
                        action = NO_MOVE if solitaire else random_legal(slot.legal, chance)
                        actions[index] = action
                    sim.step(game, action, histories[index], rewards[index])
                    slot.ending = sim._shown_actions(game, histories[index], slot.legal)
                    ending = slot.ending
                    to_deal |= int((ending != LIVE) & (task == STEP_AND_RESTART)) << (index - block)
                    if len(final_observations) and ending != LIVE:
                        sim.observe(game, to_act(game), final_observations[index])
                        for kind in range(MOST_KINDS):
                            final_legal[index, kind] = slot.legal[kind]
                else:
                    ending = slot.ending
                    if chosen[index] and deals_unmoved:
                        ending, to_deal = LIVE, to_deal | only(index - block)
                    for seat in range(seats):
                        rewards[index, seat] = 0.0
                flags[IS_TERMINATED, index] = ending == TERMINATED
                flags[IS_TRUNCATED, index] = ending == TRUNCATED
                flags[IS_ILLEGAL, index] = illegal
                if ending != LIVE:
                    winners = sim.winners(game)
                    for seat in range(seats):
                        won[index, seat] = holds(winners, seat)

            while to_deal:  # Deal. A shuffled game that is over at once is dealt again.
                index = block + first(to_deal)
                game, slot = games[index], slots[index]
                key = next_key(slot)
                row, origin = min(index, len(given) - 1), 0  # A single row serves every game.
                if row >= 0 and given[0, IS_POOL]:
                    row = unsigned_shift(branch(key, POOL), 1) % len(given)
                is_given = row >= 0
                if is_given:
                    for place in range(52):
                        deck[place] = given[row, place]
                    dealer, origin = given[row, DEALER], given[row, ORIGIN]
                    if given[row, NUMBER]:
                        key = branch(scramble(given[row, NUMBER]), NUMBERED)
                else:
                    dealer = shuffle_for_deal(deck, key, seats)
                sim.deal_deck(game, origins[origin], key, deck, dealer, histories[index])
                slot.ending = sim._shown_actions(game, histories[index], slot.legal)
                if slot.ending == LIVE or is_given:
                    to_deal = without_first(to_deal)

            for each in rows:  # Show.
                index = each & _ANY_INDEX
                game, slot = games[index], slots[index]
                players[index] = game.player
                sim.observe(game, to_act(game), observations[index])
                write_mask(slot.legal, masks[index])
                # An empty mask would turn a masked softmax into NaN.
                if task == STEP_OR_RESTART and slot.ending != LIVE:
                    masks[index, 0] |= count_legal(slot.legal) == 0

    @kernel
    def observe(games: Array, seats: Array, observations: Array) -> None:
        for index in range(len(games)):
            sim.observe(games[index], int(seats[index]), observations[index])

    @kernel
    def recall(games: Array, seats: Array, histories: Array) -> None:
        for index in range(len(games)):
            history.observe_history(games[index], int(seats[index]), histories[index])

    @kernel
    def reveal(games: Array, states: Array) -> None:
        for index in range(len(games)):
            whole_table.observe_state(games[index], states[index])

    @kernel
    def resample(games: Array, slots: Array, seats: Array, seed: int, places: Array) -> None:
        for index in range(len(games)):
            game, slot = games[index], slots[index]
            key = branch(branch(scramble(seed), HIDDEN), places[index])
            start_streams(slot, key)
            sim.resample(game, int(seats[index]), key)
            # At a table the player to act may now hold other cards. A lone player's moves
            # never depend on a hidden card, and `no_repeat` has already been through them.
            if not solitaire:  # noqa: SIM102 (Numba prunes only a test that stands alone)
                if slot.ending == LIVE:
                    sim._shown_actions(game, scratch()[:0], slot.legal)

    @kernel
    def replay(games: Array, legal_action: int) -> None:
        sim.play(games[0], legal_action)
        games[0].steps += 1

    return Loops(advance, observe, recall, reveal, resample, replay)
