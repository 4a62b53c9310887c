"""The compiled loops over a batch, made once for each game from that game's modules."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from card_envs.cards import holds, without_first
from card_envs.chance import below, branch, scramble, shuffle_deck
from card_envs.compiled import Array, kernel, rule
from card_envs.engine.history import forget, has_seen, remember
from card_envs.engine.slots import (
    DEALER,
    LIVE,
    NUMBER,
    TERMINATED,
    TRUNCATED,
    Slot,
    is_legal,
    next_key,
    nth_legal,
    start_streams,
)
from card_envs.games import Game
from card_envs.games.base import MOST_KINDS
from card_envs.primitives import first, scratch, write_cards, write_ranks

# What `advance` does to each chosen game. The first three step it, and differ at its end.
STEP, STEP_AND_RESTART, STEP_OR_RESTART, DEAL, LOOK = range(5)
# The rows of `flags`, and of `spare`.
IS_TERMINATED, IS_TRUNCATED, IS_ILLEGAL = range(3)
BLANK, TRIAL = range(2)
# Branches of a key. A game's own shuffles use those from 0 up.
_DECK, _DEALER, _NUMBERED, _LATER, _HIDDEN = range(-6, -1)


class Loops(NamedTuple):
    advance: Callable[..., None]
    observe: Callable[..., None]
    reveal: Callable[..., None]
    resample: Callable[..., None]
    replay: Callable[..., None]


@rule
def write_mask(slot: Slot, mask: Array) -> None:
    kinds = len(mask) // 52
    for kind in range(kinds):
        write_cards(mask, 52 * kind, slot.legal[kind])
    done = 52 * kinds
    while done + 13 <= len(mask):
        write_ranks(mask, done, slot.legal[kinds] >> done - 52 * kinds)
        done += 13
    for action in range(done, len(mask)):
        mask[action] = holds(slot.legal[kinds], action - 52 * kinds)


@functools.cache
def loops_for(definition: Game) -> Loops:
    rules, view, solitaire = definition.rules, definition.view, definition.solitaire
    may_repeat = "no_repeat" in definition.options_class.kinds()

    @kernel
    def advance(
        task: int,
        games: Array,
        slots: Array,
        histories: Array,
        chosen: Array,
        actions: Array,
        given: Array,
        observations: Array,
        masks: Array,
        players: Array,
        rewards: Array,
        flags: Array,
        won: Array,
        final_observations: Array,
        spare: Array,
        start: int,
        stop: int,
    ) -> None:
        deck = scratch()
        seats = 1 if solitaire else rewards.shape[1]
        for index in range(start, stop):
            game, slot = games[index], slots[index]
            over = slot.ending != LIVE
            dealing = chosen[index] and (task == DEAL or (over and task == STEP_OR_RESTART))
            moving = chosen[index] and task < DEAL and not over
            illegal = False
            for seat in range(seats):
                rewards[index, seat] = 0.0
            if moving:
                if game.steps:  # What was scored at the deal is paid with the first step.
                    for seat in range(seats):
                        rewards[index, seat] -= rules.score(game, seat)
                action = int(actions[index])
                illegal = not is_legal(slot, action)
                if not (illegal and solitaire):
                    rules.play(game, nth_legal(slot, 0) if illegal else action)
                game.steps += 1
                for seat in range(seats):
                    rewards[index, seat] += rules.score(game, seat)

            # The first round settles the move; any further one deals a game.
            ending = LIVE if dealing else slot.ending
            winners = rules.winners(game) if ending else 0
            while moving or dealing:
                if dealing:
                    games[index] = spare[BLANK]
                    game.key = next_key(slot)
                    if len(given):
                        for place in range(52):
                            deck[place] = given[index, place]
                        dealer = given[index, DEALER]
                        if given[index, NUMBER]:
                            game.key = branch(scramble(given[index, NUMBER]), _NUMBERED)
                    else:
                        shuffle_deck(deck, branch(game.key, _DECK))
                        dealer = below(branch(game.key, _DEALER), seats)
                    rules.deal(game, deck, dealer)

                moves = rules.legal_moves(game)
                any_move = 0
                for kind in range(len(moves)):
                    slot.legal[kind] = moves[kind]
                    any_move |= moves[kind]
                if may_repeat:  # noqa: SIM102 (Numba prunes only a test that stands alone)
                    if game.no_repeat:
                        history = histories[index]
                        if dealing:
                            forget(history)
                        remember(history, rules.stage(game), rules.fingerprint(game))
                        any_move = 0
                        for kind in range(len(moves)):
                            cards = slot.legal[kind]
                            while cards:
                                card = first(cards)
                                after = rules.fingerprint_after(game, kind, card, spare[TRIAL:])
                                slot.legal[kind] &= ~(has_seen(history, after) << card)
                                cards = without_first(cards)
                            any_move |= slot.legal[kind]

                slot.ending = LIVE if any_move else TERMINATED
                if any_move and 0 < game.max_steps <= game.steps:
                    slot.ending = TRUNCATED
                    for kind in range(MOST_KINDS):
                        slot.legal[kind] = 0
                if slot.ending == LIVE:
                    break
                if moving:
                    ending, winners = slot.ending, rules.winners(game)
                    if len(final_observations):
                        view.observe(game, int(game.player), final_observations[index])
                    moving, dealing = False, task == STEP_AND_RESTART
                elif len(given):
                    break

            flags[IS_TERMINATED, index] = ending == TERMINATED
            flags[IS_TRUNCATED, index] = ending == TRUNCATED
            flags[IS_ILLEGAL, index] = illegal
            for seat in range(seats):
                won[index, seat] = holds(winners, seat)
            players[index] = game.player
            view.observe(game, int(game.player), observations[index])
            write_mask(slot, masks[index])
            if slot.ending != LIVE and task == STEP_OR_RESTART:
                masks[index, 0] = 1

    @kernel
    def observe(games: Array, seats: Array, observations: Array) -> None:
        for index in range(len(games)):
            view.observe(games[index], int(seats[index]), observations[index])

    @kernel
    def reveal(games: Array, states: Array) -> None:
        for index in range(len(games)):
            view.observe_state(games[index], states[index])

    @kernel
    def resample(games: Array, slots: Array, seats: Array, seed: int) -> None:
        for index in range(len(games)):
            game: Any = games[index]
            slot = slots[index]
            key = branch(branch(scramble(seed), _HIDDEN), index)
            start_streams(slot, key)
            game.key = branch(key, _LATER)
            view.resample_hidden(game, int(seats[index]), branch(key, _HIDDEN))
            # At a table the player to act may now hold other cards. A lone player's moves
            # never depend on a hidden card, and `no_repeat` has already been through them.
            if not solitaire and slot.ending == LIVE:
                moves = rules.legal_moves(game)
                for kind in range(len(moves)):
                    slot.legal[kind] = moves[kind]

    @kernel
    def replay(games: Array, legal_action: int) -> None:
        rules.play(games[0], legal_action)
        games[0].steps += 1

    return Loops(advance, observe, reveal, resample, replay)
