"""The registry of games. Each is a folder here; docs/adding-a-game.md says what it holds."""

import functools
import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.layout import Layout
from card_envs.options import Options, unknown


@dataclass(frozen=True)
class Game:
    """A game's names, and its modules, which are imported when first used."""

    name: str
    title: str
    solitaire: bool
    # The options of each further id, by what it adds to the game's own id.
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, compare=False)
    parallel: bool = False  # Seats sometimes choose at once: see adapters/parallel.py.

    def __reduce__(self) -> tuple[Any, ...]:
        return find_game, (self.name,)

    @functools.cached_property
    def rules(self) -> Any:
        return importlib.import_module(f"{__name__}.{self.name}.rules")

    @functools.cached_property
    def view(self) -> Any:
        return importlib.import_module(f"{__name__}.{self.name}.view")

    @functools.cached_property
    def notation(self) -> Any:
        return importlib.import_module(f"{__name__}.{self.name}.notation")

    @functools.cached_property
    def scene(self) -> Any:
        return importlib.import_module(f"{__name__}.{self.name}.scene")

    @property
    def ids(self) -> dict[str, dict[str, Any]]:
        """Each environment id with the options that it sets. The first is the game's own."""
        stem = "card_envs/" + self.title.replace(" ", "").replace("-", "")
        variants = {"": {}, **self.variants}
        return {f"{stem}{suffix}-v0": dict(options) for suffix, options in variants.items()}

    @property
    def options_class(self) -> type[Options]:
        options: type[Options] = self.rules.Options
        return options

    def options(self, **values: Any) -> Options:
        return self.options_class.of(values)

    def observation_layout(self, options: Options) -> Layout:
        layout: Layout = self.view.observation_layout(options)
        return layout

    def action_layout(self, options: Options) -> Layout:
        layout: Layout = self.rules.action_layout(options)
        return layout

    def blank(self, options: Options) -> Array:
        """An array of one record that holds these options and no cards."""
        state = np.zeros(1, self.rules.STATE)
        state["num_players"] = options.players
        for name, kind in options.kinds().items():
            state[name] = kind.code(getattr(options, name))
        return state


def _with_no_repeat(**variants: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    twins = {"": {}, **variants}.items()
    return variants | {f"{name}NoRepeat": {**options, "no_repeat": True} for name, options in twins}


_OPEN = {"passes": None, "worry_back": True, "auto_foundation": "none"}
_KLONDIKES = _with_no_repeat(
    Unlimited={"passes": None},
    DrawOne={"draw": 1},
    DrawOneOnePass={"draw": 1, "passes": 1},
    Open=_OPEN,
    OpenDrawOne={**_OPEN, "draw": 1},
    Thoughtful={**_OPEN, "thoughtful": True},
    ThoughtfulDrawOne={**_OPEN, "thoughtful": True, "draw": 1},
)
_FREECELLS = _with_no_repeat(
    Supermove={"group_moves": "supermove"}, Single={"group_moves": "single"}
)
_GOLFS = {"FreeDraw": {"must_play": False}, "Wrap": {"must_play": False, "wrap": True}}
_BLUFF = {"num_players": 4, "betting": "limit", "match_cap": 8, "max_hands": 20}

GAMES = {
    game.name: game
    for game in (
        Game("klondike", "Klondike", True, _KLONDIKES),
        Game("freecell", "FreeCell", True, _FREECELLS),
        Game("golf", "Golf", True, _GOLFS),
        Game("la_belle_lucie", "La Belle Lucie", True),
        Game("go_fish", "Go Fish", False),
        Game("fifty_two", "Fifty-Two", False, {"Bluff": _BLUFF}, parallel=True),
        Game("fan_tan", "Fan Tan", False),
    )
}


def find_game(name: str) -> Game:
    if not isinstance(name, str) or name not in GAMES:
        raise unknown("game", name, GAMES)
    return GAMES[name]


def find_preset(name: str) -> tuple[Game, dict[str, Any]]:
    """The game that a name or an environment id stands for, and the options that the id sets."""
    for game in GAMES.values():
        for env_id, options in game.ids.items():
            if name in (env_id, env_id.removeprefix("card_envs/")):
                return game, options
    return find_game(name), {}
