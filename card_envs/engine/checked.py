"""The public `sim`, and the kit's functions on arrays. Each checks its arguments first.

Compiled code has no bounds checks, so a wrong argument would write over other memory. The text of
an error is fixed, since compiled code cannot build one.
"""

import functools
from typing import Any

from card_envs.compiled import Array, chance, namespace, primitives, routine, rule
from card_envs.compiled.primitives import scratch
from card_envs.engine import actions, sim
from card_envs.engine.actions import MOST_ACTIONS, count_legal
from card_envs.engine.history import HEADER, positions_in
from card_envs.engine.sim import LIVE, Sim
from card_envs.errors import IllegalActionError, InputError, ResetNeededError
from card_envs.games import Game, find_preset
from card_envs.games.observation_sizes import is_blank, size_of
from card_envs.games.shared.base import MOST_KINDS


@rule
def is_legal(legal: Array, action: int) -> bool:
    """Test whether an action is legal.

    Args:
        legal: The array that `sim.legal_actions` wrote.
        action: The action to test.

    Returns:
        True if the action is legal.

    Raises:
        InputError: `legal` is not an array of at least five int64.
    """
    _check_legal(legal)
    return 0 <= action < MOST_ACTIONS and actions.is_legal(legal, action)


@rule
def random_legal(legal: Array, key: int) -> int:
    """Choose a legal action uniformly at random.

    Args:
        legal: The array that `sim.legal_actions` wrote.
        key: A random key.

    Returns:
        The action.

    Raises:
        InputError: No action is legal, or `legal` is not an array of at least five int64.
    """
    _check_legal(legal)
    if not count_legal(legal):
        raise InputError("random_legal has no legal action to choose: the game is over")
    return actions.random_legal(legal, key)


@rule
def write_mask(legal: Array, mask: Array) -> None:
    """Write the legal actions as an action mask.

    Args:
        legal: The array that `sim.legal_actions` wrote.
        mask: An int8 array with a value for each action. It gets 1 for a legal action, else 0.

    Raises:
        InputError: `mask` is longer than 260, or `legal` is not an array of at least five int64.
    """
    _check_legal(legal)
    if len(mask) > MOST_ACTIONS:
        raise InputError("mask is longer than any game's: it has one value for each action")
    actions.write_mask(legal, mask)


@rule
def write_cards(out: Array, start: int, cards: int) -> None:
    """Write a card set into an observation as 52 values: 1 for a card of the set, else 0.

    Args:
        out: The int8 array to write into.
        start: The index of the first of the 52 values.
        cards: The card set.

    Raises:
        InputError: The 52 values do not fit into `out`.
    """
    if not 0 <= start <= len(out) - 52:
        raise InputError("write_cards needs room for 52 values in out, from start on")
    primitives.write_cards(out, start, cards)


@rule
def shuffle(values: Array, size: int, key: int) -> None:
    """Shuffle the start of an array in place.

    Args:
        values: The array.
        size: How many values to shuffle, counted from the first.
        key: A random key. The same key gives the same shuffle.

    Raises:
        InputError: `size` is larger than the array.
    """
    if size > len(values):
        raise InputError("shuffle was given a size that is larger than its values")
    chance.shuffle(values, size, key)


@rule
def _check_legal(legal: Array) -> None:
    if len(legal) < MOST_KINDS or legal.itemsize != 8:
        raise InputError("legal must be a row of five int64 or more, such as kit.scratch()")


@rule
def _check_action(legal: Array, action: int) -> None:
    if not 0 <= action < MOST_ACTIONS or action != int(action):
        raise InputError("the action is outside the action space")
    if not actions.is_legal(legal, action):
        raise IllegalActionError("the action is masked: choose one that sim.legal_actions wrote")


@rule
def _check_room(game: Any, history: Array) -> None:
    if game.no_repeat and len(history) and (len(history) < HEADER or history.itemsize != 8):
        raise InputError("history must be a row of kit.new_histories, or an empty array")


@rule
def _check_history(game: Any, history: Array) -> None:
    _check_room(game, history)
    if game.no_repeat and len(history) and not 0 <= positions_in(history) <= len(history) - HEADER:
        raise InputError("history was cut short, or is no row of kit.new_histories")


def sim_for(game: Game | str) -> Sim:
    """Get the functions that simulate one game, for use in compiled code.

    Args:
        game: A game's name, an environment id or an agent's `setting.game`.

    Returns:
        A module with the functions that `Sim` lists. Each checks its arguments, and raises an
        `InputError` before it changes anything. A kernel that uses the module is cached on disk.

    Raises:
        InputError: The game is unknown.
    """
    return _sim_for(game if isinstance(game, Game) else find_preset(game)[0])


@functools.cache
def _sim_for(definition: Game) -> Sim:
    unchecked, option_bits = sim.sim_for(definition), definition.option_bits
    for preset in definition.ids.values():  # Records may come from another process.
        definition.blank(definition.options(**preset))
    deals_cards = definition.parts.try_out is None  # Another package's game may start as zeros.

    @rule
    def check_seat(game: Any, seat: int) -> None:
        if not game.num_players or (deals_cards and is_blank(game, option_bits)):
            raise InputError("the record was not dealt: call sim.deal first")
        if not 0 <= seat < game.num_players:
            raise InputError("the game has no such seat")

    @rule
    def deal(game: Any, blank: Any, key: int, history: Array) -> None:
        if not is_blank(blank, option_bits) or not size_of(blank, option_bits):
            raise InputError("blank must be setting.game.blank(setting.options)[0]")
        _check_room(blank, history)
        unchecked.deal(game, blank, key, history)

    @routine
    def legal_actions(game: Any, history: Array, legal: Array) -> int:
        check_seat(game, game.player)
        _check_history(game, history)
        _check_legal(legal)
        return unchecked.legal_actions(game, history, legal)

    @routine
    def step(game: Any, action: int, history: Array, rewards: Array) -> None:
        legal = scratch()
        if legal_actions(game, history, legal) != LIVE:
            raise ResetNeededError("sim.step was given a game that is over")
        _check_action(legal, action)
        if len(rewards) < game.num_players:
            raise InputError("rewards is too short: it needs a value for each seat")
        if not rewards.dtype.type(0.5):
            raise InputError("rewards must be a row of floats: whole numbers would drop fractions")
        unchecked.step(game, action, history, rewards)

    @routine
    def play(game: Any, action: int) -> None:
        legal = scratch()
        check_seat(game, game.player)
        unchecked._shown_actions(game, legal[:0], legal)
        _check_action(legal, action)
        unchecked.play(game, action)

    @rule
    def observe(game: Any, seat: int, out: Array) -> None:
        check_seat(game, seat)
        size = size_of(game, option_bits)
        if not size:
            raise InputError("the record's options are those of no blank: see sim.deal")
        if len(out) < size:
            raise InputError("out is too short: it needs observation_layout.size values")
        unchecked.observe(game, seat, out[:size])

    @rule
    def resample(game: Any, seat: int, key: int) -> None:
        check_seat(game, seat)
        unchecked.resample(game, seat, key)

    @rule
    def score(game: Any, seat: int) -> float:
        check_seat(game, seat)
        return unchecked.score(game, seat)

    checked: Sim = namespace(
        f"checked_sim_of_{definition.name}",
        deal=deal,
        legal_actions=legal_actions,
        step=step,
        observe=observe,
        resample=resample,
        legal_moves=unchecked.legal_moves,
        play=play,
        score=score,
        winners=unchecked.winners,
        fingerprint=unchecked.fingerprint,
    )
    return checked
