"""The afterstates of any solitaire, which need not say what a move turns up.

A move is made in several worlds, each with the hidden cards resampled. What comes out differently
among them is left as it was before the move. The true hidden cards are in none of these worlds.
"""

import functools
from typing import Any

import numpy as np

from card_agents.networks.value.afterstates import NOT_LEGAL, Worlds
from card_agents.networks.value.inputs import inputs_of, is_about_cards
from card_agents.networks.value.plain import apart, plain_describe, plain_layout
from card_envs.cards import only
from card_envs.compiled import Array, namespace, routine, rule
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import copy_record, first, scratch
from card_envs.engine.actions import MOST_ACTIONS, is_legal, list_actions
from card_envs.engine.sim import sim_for
from card_envs.games import Game
from card_envs.games.shared.macro_moves import action_of, length_of, macro_move
from card_envs.layout import ONE, Layout, Part
from card_envs.options import Options

WORLDS = 8
_BEFORE, _OTHER, _DIFFERS = range(3)  # The rows of `Worlds.descriptions`.
_SHOWS = Part("turns_up_a_card", ONE, "the move shows something new")


def afterstates_by_worlds(game: Game, options: Options) -> Any:
    card_layout = game.parts.declared.card_layout
    declared = card_layout(options).parts if card_layout else ()
    return _afterstates(game, game.observation_layout(options).parts, declared)


def _card_rows(layout: Layout, start: int) -> list[int]:
    places = [layout.slices[part.name] for part in layout.parts if is_about_cards(part)]
    return [start + row for place in places for row in range(place.start, place.stop, 52)]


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
    layout = Layout(*own.parts, _SHOWS, *(() if declared else apart(observation)))
    observed = np.array(_card_rows(observation, flag + 1), np.int64)
    rows = np.array([*_card_rows(own, 0), *observed], np.int64)

    @routine
    def describe(game: Any, out: Array) -> None:
        for place in range(flag + 1):
            out[place] = 0
        sim.observe(game, 0, out[flag + 1 : size])
        describe_cards(game, out)

    @rule
    def list_moves(game: Any, worlds: Worlds, moves: Array) -> int:
        for number in range(WORLDS):
            copy_record(worlds.games[number], game)
            sim.resample(worlds.games[number], 0, branch(0, number))
        describe(worlds.games[0], worlds.descriptions[_BEFORE])
        if has_macro_moves:
            return min(int(macro_moves(worlds.games[0], moves)), len(moves))
        return list_actions(sim.legal_moves(game), moves)

    @rule
    def play_in_all(trials: Array, action: int, worlds: Worlds, out: Array) -> bool:
        """Whether the worlds differ afterwards."""
        other, differs, shows = worlds.descriptions[_OTHER], worlds.descriptions[_DIFFERS], 0
        for place in range(size):
            differs[place] = 0
        for number in range(WORLDS):
            sim.play(trials[number], action)
            trials[number].steps += 1
            describe(trials[number], other if number else out)
            for place in range(size if number else 0):
                differs[place] |= other[place] ^ out[place]
        for place in range(flag + 1, size):
            shows |= differs[place]
        return shows != 0

    @routine
    def make(game: Any, move: int, worlds: Worlds, after: Any, out: Array) -> tuple[int, bool]:
        """A macro move ends where it turns a card up."""
        trials, legal = worlds.games[WORLDS:], scratch()
        for number in range(WORLDS):
            copy_record(trials[number], worlds.games[number])
        copy_record(after, game)
        for place in range(length_of(move)):
            action = action_of(move, place)
            sim.legal_actions(after, legal[:0], legal)
            if action >= MOST_ACTIONS or not is_legal(legal, action):
                return NOT_LEGAL, False
            sim.play(after, action)
            after.steps += 1
            if play_in_all(trials, action, worlds, out):
                before, differs = worlds.descriptions[_BEFORE], worlds.descriptions[_DIFFERS]
                _keep_unseen(before, differs, rows, observed, out[:size])
                out[flag] = 1
                return macro_move(action_of(move, 0), place, action), True
        return move, False

    name = f"afterstates_of_{definition.name}_{inputs_of(layout).name}_{size}"
    return namespace(name, layout=layout, size=size, list_moves=list_moves, make=make)
