"""Fills the manual's tables of games, config keys and log columns, from their declarations."""

import dataclasses
import itertools
import re
from pathlib import Path

import tomli_w

from card_agents.bluffing.columns import COLUMNS
from card_agents.files.tables import markdown_table
from card_agents.runs.methods import METHODS
from card_envs.games import GAMES, OUR_GAMES, Game
from card_envs.layout import Layout
from card_envs.options import Options

_SUBJECTS = "options|ids|actions|observation|raw|history|state"
_MARKED = re.compile(rf"<!-- ({_SUBJECTS}) -->\n.*?<!-- end -->", re.S)
DOCS = Path(__file__).parents[1] / "docs"
METHODS_PAGE, BLUFFING_PAGE = DOCS / "methods.md", DOCS / "bluffing.md"
_LOGGED_AS = {
    "word": "text",
    "name": "text",
    "set": "text",
    "words": "text",
    "list": "list of float32",
}
# Each table of a config, with its default values in each game that has it.
KEYS: dict[str, dict[str, Options]] = {}
for _method, _game in itertools.product(METHODS.values(), OUR_GAMES):
    for _name, _defaults in _method.defaults(_game).items():
        KEYS.setdefault(_name, {})[_game.title] = _defaults


def page_of(game: Game) -> Path:
    return DOCS / "games" / f"{game.name.replace('_', '-')}.md"


def _span(layout: Layout, name: str) -> str:
    place = layout.slices[name]
    return "–".join(map(str, dict.fromkeys([place.start, place.stop - 1])))


def _values(layout: Layout, skip: int = 0) -> str:
    rows = [
        [
            f"`{p.name}`",
            _span(layout, p.name),
            " × ".join(map(str, p.shape)),
            f"{p.low} to {p.high}",
            p.meaning,
        ]
        for p in layout.parts[skip:]
    ]
    return markdown_table(["part", "indices", "shape", "values", "meaning"], rows)


def table_for(game: Game, subject: str) -> str:
    defaults = game.options()
    if subject == "options":
        rows = [
            [f"`{f.name}`", f"`{f.default!r}`", str(f.metadata["kind"]), f.metadata["meaning"]]
            for f in dataclasses.fields(defaults)
        ]
        return markdown_table(["option", "default", "values", "meaning"], rows)
    if subject == "ids":
        rows = [
            [f"`{name}`", ", ".join(f"`{k}={v!r}`" for k, v in sets.items()) or "the defaults"]
            for name, sets in game.ids.items()
        ]
        return markdown_table(["id", "options"], rows)
    if subject == "actions":
        layout = game.action_layout(defaults)
        rows = [[f"`{p.name}`", _span(layout, p.name), p.meaning] for p in layout.parts]
        return markdown_table(["part", "actions", "meaning"], rows)
    if subject == "raw":
        return _values(game.observation_layout(game.options(observation="raw")))
    if subject == "history":
        bounded = game.options(max_hands=1) if game.name == "fifty_two" else defaults
        return _values(game.history_layout(bounded))
    if subject == "state":
        return _values(
            game.whole_table.state_layout(defaults), len(game.observation_layout(defaults).parts)
        )
    return _values(game.observation_layout(defaults))


def filled(game: Game) -> str:
    """The game's page as it should be."""
    text = page_of(game).read_text(encoding="utf-8")
    return _MARKED.sub(lambda m: f"<!-- {m[1]} -->\n{table_for(game, m[1])}\n<!-- end -->", text)


def _as_toml(value: object) -> str:
    return f"`{tomli_w.dumps({'x': value}).removeprefix('x = ').strip()}`"


def _default(table: str, key: str, usual: object) -> str:
    """With the games that have a default of their own."""
    titles: dict[object, list[str]] = {}
    for title, defaults in KEYS[table].items():
        titles.setdefault(getattr(defaults, key), []).append(title)
    own = [f"{_as_toml(v)} in {', '.join(names)}" for v, names in titles.items() if v != usual]
    return "; ".join([_as_toml(usual), *own])


def table_of_keys(table: str) -> str:
    rows = [
        [f"`{f.name}`", _default(table, f.name, f.default), f.metadata["meaning"]]
        for f in dataclasses.fields(next(iter(KEYS[table].values())))
    ]
    return markdown_table([f"`[{table}]`", "default", "meaning"], rows)


def filled_methods() -> str:
    """The page on training methods as it should be. A table is known by its heading."""
    tables = rf"^\| `\[({'|'.join(KEYS)})\]` .*\n(\|.*\n)*"
    text = METHODS_PAGE.read_text(encoding="utf-8")
    return re.sub(tables, lambda match: table_of_keys(match[1]) + "\n", text, flags=re.M)


def filled_bluffing() -> str:
    """The page on the bluffing lab as it should be, with the columns of its log."""
    rows = []
    for name, column in COLUMNS.items():
        words = [f"`{word}`" for word in column.words if word]
        values = f" It is one of {', '.join(words)}." if 0 < len(words) <= 5 else ""
        rows.append(
            [f"`{name}`", _LOGGED_AS.get(column.type, column.type), column.meaning + values]
        )
    table = f"<!-- columns -->\n{markdown_table(['column', 'type', 'meaning'], rows)}\n<!-- end -->"
    text = BLUFFING_PAGE.read_text(encoding="utf-8")
    return re.sub(r"<!-- columns -->\n.*?<!-- end -->", lambda _: table, text, flags=re.S)


if __name__ == "__main__":
    BLUFFING_PAGE.write_text(filled_bluffing(), encoding="utf-8")
    METHODS_PAGE.write_text(filled_methods(), encoding="utf-8")
    for each in GAMES.values():
        if page_of(each).exists() and filled(each) != page_of(each).read_text(encoding="utf-8"):
            page_of(each).write_text(filled(each), encoding="utf-8")
