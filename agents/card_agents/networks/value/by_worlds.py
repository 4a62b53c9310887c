"""The afterstates of any solitaire, which need not say what a move turns up.

A move is made in several worlds, each with the hidden cards resampled. What comes out differently
among them is left as it was before the move. The true hidden cards are in none of these worlds.
"""

import functools
import hashlib
from typing import Any

import numpy as np

from card_agents.networks.value.afterstates import NOT_LEGAL, Worlds
from card_agents.networks.value.inputs import card_rows
from card_agents.networks.value.plain import apart, plain_describe, plain_layout
from card_envs.cards import only
from card_envs.compiled import Array, namespace, routine, rule
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import copy_record, first, scratch, scratch_copy
from card_envs.engine.actions import MOST_ACTIONS, is_legal, list_actions
from card_envs.engine.sim import sim_for
from card_envs.games import Game
from card_envs.games.contract import TURNS_UP
from card_envs.games.shared.macro_moves import action_of, length_of, macro_move
from card_envs.layout import ONE, Layout, Part
from card_envs.options import Options

WORLDS = 8
_BEFORE, _OTHER, _DIFFERS = range(3)  # The rows of `Worlds.descriptions`.
_SHOWS = Part(TURNS_UP, ONE, "the move shows something new")


def afterstates_by_worlds(game: Game, options: Options) -> Any:
    card_layout = game.parts.declared.card_layout
    declared = _hashable(card_layout(options)) if card_layout else ()
    return _afterstates(game, _hashable(game.observation_layout(options)), declared)


def _hashable(layout: Layout) -> tuple[Part, ...]:
    return tuple(part._replace(shape=tuple(part.shape)) for part in layout.parts)


@rule
def _look_alike(before: Array, rows: Array, card: int, other: int) -> bool:
    for row in rows:
        if before[row + card] != before[row + other]:
            return False
    return True


@routine
def _keep_unseen(before: Array, differs: Array, rows: Array, observed: Array, out: Array) -> None:
    """Undo all that differs among the worlds.

    By chance they may all turn up one same card. So a card also stays as it was if the player
    could not tell it from one that differs.
    """
    for place in range(len(out)):
        out[place] = before[place] if differs[place] else out[place]
    doubtful = 0
    for card in range(52):
        for row in observed:
            doubtful |= only(card) if differs[row + card] else 0
    while doubtful:
        example = first(doubtful)
        for card in range(52):
            if _look_alike(before, observed, card, example):
                doubtful &= ~only(card)
                for row in rows:
                    out[row + card] = before[row + card]


@functools.cache
def _afterstates(definition: Game, seen: tuple[Part, ...], declared: tuple[Part, ...]) -> Any:
    sim, observation = sim_for(definition), Layout(*seen)
    own = Layout(*declared) if declared else plain_layout(observation)
    macro_moves: Any = definition.parts.declared.macro_moves
    has_macro_moves = macro_moves is not None
    # A description holds the game's own parts, the flag and the observation, in this order.
    flag, size = own.size, own.size + 1 + observation.size
    own_describe = definition.parts.declared.describe_cards
    describe_cards: Any = own_describe or plain_describe(observation, flag + 1)
    in_reach = flag if declared else size  # The plain description reads the observation.
    layout = Layout(*own.parts, _SHOWS, *(() if declared else apart(observation)))
    observed = card_rows(observation, flag + 1)
    rows = np.concatenate([card_rows(own, 0), observed])

    @routine
    def describe(game: Any, out: Array) -> None:
        for place in range(flag + 1):
            out[place] = 0
        sim.observe(game, 0, out[flag + 1 : size])
        describe_cards(game, out[:in_reach])

    @rule
    def list_moves(game: Any, worlds: Worlds, moves: Array) -> int:
        for number in range(WORLDS):
            copy_record(worlds.games[number], game)
            sim.resample(worlds.games[number], 0, branch(0, number))
        if has_macro_moves:
            return min(int(macro_moves(worlds.games[0], moves)), len(moves))
        return list_actions(sim.legal_moves(game), moves)

    @routine
    def end_alike(one: Any, other: Any) -> bool:
        """Whether both go on with the same moves, or end with the same result."""
        moves, other_moves, any_move = sim.legal_moves(one), sim.legal_moves(other), 0
        for kind in range(len(moves)):
            if moves[kind] != other_moves[kind]:
                return False
            any_move |= moves[kind]
        if any_move and not 0 < one.max_steps <= one.steps:
            return True
        return sim.score(one, 0) == sim.score(other, 0) and sim.winners(one) == sim.winners(other)

    @routine
    def play(game: Any, action: int) -> None:
        sim.play(game, action)
        game.steps += 1

    @rule
    def play_in_all(trials: Array, action: int, worlds: Worlds, out: Array) -> bool:
        """Whether the player can tell the worlds apart afterwards."""
        other, differs, shows = worlds.descriptions[_OTHER], worlds.descriptions[_DIFFERS], 0
        for place in range(size):
            differs[place] = 0
        for number in range(WORLDS):
            play(trials[number], action)
            describe(trials[number], other if number else out)
            for place in range(size if number else 0):
                differs[place] |= other[place] ^ out[place]
        for place in range(flag + 1, size):
            shows |= differs[place]
        for number in range(1, WORLDS):
            if shows or not end_alike(trials[0], trials[number]):
                return True
        return False

    @rule
    def follow(after: Any, world: Any, worlds: Worlds, out: Array) -> None:
        """The worlds may agree by chance. Then `after` must not tell what the true card was."""
        truth, differs = worlds.descriptions[_OTHER], 0
        sim.observe(after, 0, truth[flag + 1 : size])
        for place in range(flag + 1, size):
            differs |= truth[place] ^ out[place]
        if differs or not end_alike(after, world):
            copy_record(after, world)

    @routine
    def make(game: Any, move: int, worlds: Worlds, after: Any, out: Array) -> tuple[int, bool]:
        """As in `afterstates.py`, for the game that `list_moves` was last given.

        A macro move ends where it turns a card up.
        """
        trials, legal = worlds.games[WORLDS:], scratch()
        before, differs = worlds.descriptions[_BEFORE], worlds.descriptions[_DIFFERS]
        for number in range(WORLDS):
            copy_record(trials[number], worlds.games[number])
        copy_record(after, game)
        for place in range(length_of(move)):
            action = action_of(move, place)
            sim.legal_actions(trials[0], legal[:0], legal)
            if action >= MOST_ACTIONS or not is_legal(legal, action):
                return NOT_LEGAL, False
            previous = scratch_copy(trials[0])
            play(after, action)
            if play_in_all(trials, action, worlds, out):
                describe(previous, before)
                _keep_unseen(before, differs, rows, observed, out[:size])
                out[flag] = 1
                return macro_move(action_of(move, 0), place, action) if place else action, True
            follow(after, trials[0], worlds, out)
        return move, False

    layouts = hashlib.sha256(repr((seen, declared)).encode()).hexdigest()[:12]
    name = f"afterstates_of_{definition.name}_{layouts}"
    return namespace(name, layout=layout, size=size, list_moves=list_moves, make=make)
