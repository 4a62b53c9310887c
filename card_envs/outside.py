"""Games from other packages."""

import contextlib
import functools
import re
import warnings
from collections.abc import Iterator, Mapping
from importlib import metadata
from types import SimpleNamespace
from typing import Any

import gymnasium

from card_envs.adapters.ids import register_ids
from card_envs.compiled import namespace
from card_envs.engine import world_checks
from card_envs.engine.actions import MOST_ACTIONS
from card_envs.errors import InputError, InputTypeError
from card_envs.games import GAMES, Game, contract_checks, plain
from card_envs.games.contract import Facts, Parts
from card_envs.games.contract_checks import (
    NOTATION,
    RULES,
    VIEW,
    WHOLE_TABLE,
    ContractError,
    checked_layout,
)
from card_envs.games.declaration import check_declaration, declaration_of, look_at_declaration
from card_envs.games.declared_facts import check_fact_functions, facts_of
from card_envs.options import Options

_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
_ID = re.compile(r"[A-Za-z][\w.-]{0,63}/[A-Za-z]\w{0,63}-v\d{1,6}", re.ASCII)
_LONGEST_OBSERVATION = 1 << 16


def register_game(
    name: str,
    ids: str | Mapping[str, Mapping[str, Any]],
    rules: Any,
    *,
    view: Any = None,
    notation: Any = None,
    scene: Any = None,
    title: str | None = None,
    solitaire: bool = True,
) -> None:
    """Add your own game to every interface and command of card-envs.

    The manual's page "Adding a game" describes each part.

    Args:
        name: The game's name, in small letters, digits and underscores, such as `"tri_peaks"`.
        ids: One environment id, such as `"mine/Game-v0"`. Or a dict of ids, each with the options
            that it sets. The first id is the game's main one.
        rules: The module that holds the rules. It also serves for each of the next three parts
            that is not given.
        view: The module with `observation_layout`, `observe` and `resample_hidden`.
        notation: The module that names moves and reads deals.
        scene: The module with the function `scene`, which describes a picture.
        title: The name that people see, such as `"TriPeaks"`. By default it is `name`.
        solitaire: True for a game of one player, and False for a table game.

    Raises:
        InputError: The name or an id is malformed or taken, or a part is missing or wrong.
    """
    presets = _read_ids({ids: {}} if isinstance(ids, str) else ids)
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(f"a game's name looks like 'tri_peaks', not {name!r:.60}")
    if name in GAMES:
        raise InputError(f"there is already a game named {name!r}")
    view, notation, scene = (rules if part is None else part for part in (view, notation, scene))

    def load_parts() -> Parts:
        with _naming(name):
            _check(rules, view, notation, scene, solitaire)
            parts = _parts_of(game, rules, view, notation, scene)

        @functools.lru_cache(maxsize=16)
        def facts(options: Options) -> Facts:
            with _naming(name):
                return Facts() if solitaire else facts_of(rules, options)

        def try_out(options: Options) -> None:
            facts(options)
            with _naming(name):
                contract_checks.try_out(
                    parts, options, lambda at: look_at_declaration(at, parts, options)
                )

        def check_worlds(options: Options) -> None:
            with _naming(name):
                world_checks.check_worlds(game, options)

        wrapped = {
            "legal_moves": plain.in_whole_words(rules.legal_moves),
            "score": plain.finite(name, rules.score),
        }
        compiled = namespace(f"rules_of_{name}", **vars(parts.rules) | wrapped)
        return parts._replace(
            rules=compiled, facts=facts, try_out=try_out, check_worlds=check_worlds
        )

    # A module that is still being imported may lack parts that it will have.
    if not any(map(_is_being_imported, (rules, view, notation, scene))):
        with _naming(name):
            _check(rules, view, notation, scene, solitaire)
    game = Game(name, str(title or name), bool(solitaire), presets, load_parts)
    register_ids(game)
    GAMES[name] = game


def load_installed_games() -> None:
    """Import the module of each entry point. A broken one must not take the other games along."""
    for entry_point in metadata.entry_points(group="card_envs.games"):
        try:
            if entry_point.attr:
                raise InputError("it must name a module that calls register_game when imported")
            entry_point.load()
        except Exception as error:
            about = f"{entry_point.name} = {entry_point.value!r}"
            warnings.warn(f"the game of the entry point {about} is left out: {error}", stacklevel=2)


def _read_ids(ids: Any) -> dict[str, dict[str, Any]]:
    if not isinstance(ids, Mapping) or not ids:
        raise InputTypeError(f"ids is an id, or a dict of ids with their options, not {ids!r:.60}")
    for env_id, options in ids.items():
        if not isinstance(env_id, str) or not _ID.fullmatch(env_id):
            raise InputError(f"an id looks like 'my_package/MyGame-v0', not {env_id!r:.60}")
        if env_id.startswith("card_envs/"):
            raise InputError(f"{env_id} is in our namespace: use that of your own package")
        if env_id in gymnasium.registry or any(env_id in game.ids for game in GAMES.values()):
            raise InputError(f"the id {env_id} is already registered")
        if not isinstance(options, Mapping):
            raise InputTypeError(f"the options of {env_id} are a dict, not {options!r:.60}")
    return {env_id: dict(options) for env_id, options in ids.items()}


def _is_being_imported(part: Any) -> bool:
    return bool(getattr(getattr(part, "__spec__", None), "_initializing", False))


@contextlib.contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except ContractError as breach:
        message = f"the game {name!r} breaks the contract: {breach}"
        raise InputError(message) from breach.__cause__


def _given(part: Any, functions: Mapping[str, str]) -> dict[str, str]:
    return {name: arguments for name, arguments in functions.items() if hasattr(part, name)}


def _check(rules: Any, view: Any, notation: Any, scene: Any, solitaire: bool) -> None:
    contract_checks.check_options_and_state(rules, solitaire)
    contract_checks.check_functions("rules", rules, RULES, compiled=True)
    contract_checks.check_functions("view", view, VIEW, compiled=True)
    if "no_repeat" in rules.Options.kinds():
        contract_checks.check_functions("rules", rules, {"fingerprint": "game"}, compiled=True)
    if _given(view, WHOLE_TABLE):
        contract_checks.check_functions("view", view, WHOLE_TABLE, compiled=True)
    check_declaration(rules, view, solitaire)
    if not solitaire:
        check_fact_functions(rules)
    contract_checks.check_functions(
        "notation", notation, _given(notation, NOTATION), compiled=False
    )
    if scene is not rules or hasattr(scene, "scene"):
        contract_checks.check_functions("scene", scene, {"scene": "game, seat"}, compiled=False)


def _parts_of(game: Game, rules: Any, view: Any, notation: Any, scene: Any) -> Parts:
    """The game's own parts behind checks, and plain ones for those that it leaves out."""
    own_rules = {name: getattr(rules, name) for name in ("Options", "STATE", *RULES)}
    named = _naming(game.name)  # A layout may be asked for before anything else is.
    actions = checked_layout("action_layout", rules.action_layout, MOST_ACTIONS)
    layout = checked_layout("observation_layout", view.observation_layout, _LONGEST_OBSERVATION)
    own_rules["action_layout"] = named(actions)
    own_view = namespace(
        f"view_of_{game.name}",
        observation_layout=named(layout),
        observe=plain.from_zeros(view.observe),
        resample_hidden=view.resample_hidden,
    )
    own_notation = plain.PlainNotation(game)
    for name in _given(notation, {**NOTATION, "REFUSALS": ""}):
        setattr(own_notation, name, getattr(notation, name))
    whole_table = repeats = None
    if not game.solitaire:
        whole_table = plain.whole_table(
            game.name, own_view, view if _given(view, WHOLE_TABLE) else None
        )
    if "no_repeat" in rules.Options.kinds():
        repeats = plain.repeats(game.name, rules, rules.fingerprint)
    picture = scene if hasattr(scene, "scene") else plain.PlainPicture(game)
    checked_rules: Any = SimpleNamespace(**own_rules)
    declared = declaration_of(rules, view, named)
    together = None if game.solitaire else getattr(rules, "choosing_together", None)
    parts = Parts(checked_rules, own_view, own_notation, picture, whole_table, repeats)
    return parts._replace(choosing_together=together, declared=declared)
