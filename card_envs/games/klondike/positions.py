"""Going on from a position of Klondike."""

from collections.abc import Mapping
from typing import Any

from card_envs.cards import DECK, CardSet, members
from card_envs.errors import InputError, InputTypeError
from card_envs.games.klondike import notes, rules
from card_envs.games.klondike.rules import PATTERN, Options
from card_envs.games.klondike.state import COLUMNS, Klondike
from card_envs.games.shared import solitaire_positions as shared
from card_envs.games.shared.solitaire import STOCK
from card_envs.games.shared.solitaire_positions import Pile, as_set, card_names, impossible
from card_envs.options import Flag, Whole

_TALON = len(PATTERN.stock)


def read_position(options: Options, position: Mapping[str, Any], game: Klondike) -> None:
    columns, home = shared.read_columns(position, COLUMNS), shared.read_foundations(position)
    stock, waste = shared.read_pile(position, "stock"), shared.read_pile(position, "waste")
    shared.require_whole_deck(*columns, stock, waste, home)
    if (size := len(stock) + len(waste)) > _TALON:
        raise impossible(f"the stock and the waste hold {size} cards, and are dealt {_TALON}")
    counts = _read_face_down(position, columns)
    split = list(zip(columns, counts, strict=False))
    face_down = as_set(card for pile, count in split for card in pile[:count])
    passes_left = _read_passes_left(options, position, stock)
    seen = _read_seen(options, position, face_down, stock, passes_left)
    had_chance = Flag().check("had_chance", position.get("had_chance", len(stock) < _TALON))

    shared.lay_columns(game, columns, home)
    shared.lay_pile(game, STOCK, waste + stock)
    game.face_down, game.seen, game.waste_size = face_down, seen, len(waste)
    game.on_face_down = as_set(pile[count] for pile, count in split if count)
    game.passes_left = passes_left or 0
    notes.count_face_down(game)
    rules.send_home_automatically(game)
    game.had_chance = had_chance and options.passes is None


def _read_face_down(position: Mapping[str, Any], columns: list[Pile]) -> list[int]:
    if "face_down" not in position:
        raise InputError(
            "the position does not say which cards lie face down: give 'face_down', a number for "
            "each column, or on a board write those cards as <7H>"
        )
    given = position["face_down"]
    if not isinstance(given, list | tuple) or len(given) != len(columns):
        raise InputTypeError(f"face_down is a number for each column, not {given!r:.60}")
    counts = [Whole(0, 52).check("each of face_down", count) for count in given]
    for number, (pile, count) in enumerate(zip(columns, counts, strict=True), start=1):
        if count >= number:
            raise impossible(f"column {number} has {count} face down, and is dealt {number - 1}")
        if count and count >= len(pile):
            raise impossible(f"column {number} has no face-up card on its {count} face down")
        if strays := [place for place in shared.misfits(pile, shared.alternates) if place > count]:
            raise shared.stray(pile, strays[0], number)
    return counts


def _read_passes_left(options: Options, position: Mapping[str, Any], stock: Pile) -> int | None:
    given = position.get("passes_left")
    if options.passes is None:
        if given is not None:
            raise impossible(f"passes_left is {given!r:.20}, and the game has passes=None")
        return None
    if "passes_left" not in position:
        # A full stock is in the first pass, since turning the waste over also draws.
        if options.passes == 1 or len(stock) == _TALON:
            return options.passes - 1
        raise InputError(
            "the position does not say how many passes remain: give 'passes_left', "
            "or on a board a line such as `Passes left: 2`"
        )
    name = f"with passes={options.passes}, passes_left"
    passes_left: int = Whole(0, options.passes - 1).check(name, given)
    return passes_left


def _read_seen(
    options: Options,
    position: Mapping[str, Any],
    face_down: CardSet,
    stock: Pile,
    passes_left: int | None,
) -> CardSet:
    """The stock is all unseen in the first pass, and all seen in a later one."""
    in_first_pass, later = DECK & ~face_down & ~as_set(stock), DECK & ~face_down
    given = as_set(shared.read_pile(position, "seen")) if "seen" in position else None
    may_be_first = len(stock) % options.draw == 0
    if options.passes is not None:
        is_first = passes_left == options.passes - 1
    else:
        is_first = may_be_first if given is None else not given & as_set(stock)
    if is_first and not may_be_first:
        raise impossible(f"in the first pass, draws of 3 never leave {len(stock)} in the stock")
    seen = in_first_pass if is_first else later
    if given is not None and given != seen:
        culprits = given & ~seen or seen & ~given
        fault = "cannot have been seen" if given & ~seen else "must have been seen"
        raise impossible(f"{card_names(members(culprits))} {fault}")
    return seen
