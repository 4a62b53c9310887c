"""Reading a position from the middle of a solitaire."""

import warnings
from collections.abc import Mapping
from typing import Any

from card_envs.compiled import Array
from card_envs.errors import InputError, InputTypeError
from card_envs.games.deals import NotAtStartError, read_whole_deal
from card_envs.games.game import Game
from card_envs.games.shared.base import cards_in
from card_envs.options import Options, unknown


def read_position(game: Game, options: Options, position: Any) -> Array:
    """An array of one record that holds the position."""
    if game.parts.read_position is None:
        raise InputError(
            f"{game.title} cannot start from a position, since it has no way to check one: "
            "a batch's restore(snapshot, where=) starts games in the middle"
        )
    if not isinstance(position, Mapping):
        raise InputTypeError(f"a position is a dict, as position() gives, not {position!r:.60}")
    records = game.blank(options)
    game.parts.read_position(options, position, records[0])
    laid_out = game.notation.position(records[0])
    for key in position:
        if key not in laid_out:
            fault = unknown("key", key, laid_out)
            warnings.warn(f"a part of the position is ignored: {fault}", stacklevel=2)
    # A first position is a deal, whose first step is paid for the cards that went home unasked.
    records["resumed"] = _fault_as_deal(game, options, laid_out, strict=True) is not None
    return records


def is_position(game: Game, options: Options, start: Any) -> bool:
    """Whether a start is from the middle of a game. One that is neither goes by its looks."""
    if game.parts.read_position is None or not isinstance(start, Mapping):
        return False
    if (fault := _fault_as_deal(game, options, start)) is None:
        return False
    try:
        game.parts.read_position(options, start, game.blank(options)[0])
    except InputError:
        return isinstance(fault, NotAtStartError) or _shows_play(start)
    return True


def reset_options(game: Game, options: Options, start: Any) -> dict[str, Any]:
    """A deal or a position, under the key that a reset takes it by."""
    return {"position" if is_position(game, options, start) else "deal": start}


def _shows_play(start: Mapping[str, Any]) -> bool:
    off_the_columns = cards_in(start.get("foundations")) or cards_in(start.get("cells"))
    return bool(off_the_columns) or len(cards_in(start.get("waste"))) > 1


def _fault_as_deal(
    game: Game, options: Options, start: Mapping[str, Any], strict: bool = False
) -> InputError | None:
    """With `strict`, what a deal would only be warned of is a fault too."""
    notes: list[str] = []
    try:
        read_whole_deal(game, options, start, warn=notes.append)
    except InputError as error:
        return error
    return InputError(notes[0]) if strict and notes else None
