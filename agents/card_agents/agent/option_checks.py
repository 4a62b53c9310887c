"""How one set of a game's options differs from another, and what that means for an agent."""

import warnings
from collections.abc import Collection, Iterable

from card_envs.errors import InputError
from card_envs.games import Game
from card_envs.options import Options

# They end an episode or keep it out of loops, and a good move is the same with or without them.
_LIMITS = ("max_steps", "no_repeat", "session_games")


def differences(one: Options, other: Options) -> list[str]:
    """The names of the options that differ."""
    return [name for name in one.kinds() if getattr(one, name) != getattr(other, name)]


def options_as_text(options: Options, names: Iterable[str]) -> str:
    """Such as `draw=1, passes=None`."""
    return ", ".join(f"{name}={getattr(options, name)!r}" for name in names)


def non_defaults(options: Options) -> str:
    """The options that are not their game's defaults, as text. Empty if there are none."""
    return options_as_text(options, differences(options, type(options)()))


def check_same_spaces(name: str, game: Game, own: Options, other: Options) -> None:
    """Refuse options under which an agent's observations or actions would be laid out anew."""
    layouts = game.observation_layout, game.action_layout, game.parts.declared.card_layout
    if any(layout(own) != layout(other) for layout in layouts if layout):
        changed = differences(own, other)
        changed = [name for name in changed if name not in (*_LIMITS, "reward")] or changed
        raise InputError(
            f"{name} was made for {game.name} with {options_as_text(own, changed)}, and cannot "
            f"play with {options_as_text(other, changed)}: the observations or actions differ. "
            "Load or train an agent with these options"
        )


def warn_of_other_rules(
    who_knows: str, own: Options, other: Options, apart_from: Collection[str] = ()
) -> None:
    """`who_knows` starts the sentence, as in `runs/golf was trained with`."""
    changed = [name for name in differences(own, other) if name not in (*_LIMITS, *apart_from)]
    if changed:
        known, asked = options_as_text(own, changed), options_as_text(other, changed)
        effect = f"It plays as it would with {known}, which may be weaker here"
        warnings.warn(f"{who_knows} {known}, but this game has {asked}. {effect}", stacklevel=2)
