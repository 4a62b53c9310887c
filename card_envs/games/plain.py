"""Plain stand-ins for the parts that a game from another package leaves out.

What they show of a game comes from the seat's observation, so they leak nothing that it does not.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from card_envs.cards import NAMES
from card_envs.compiled import Array, namespace, routine, rule
from card_envs.compiled.primitives import scratch_copy
from card_envs.errors import InputError
from card_envs.games.contract import Repeats, Rules, View, WholeTable
from card_envs.games.contract_checks import checked_layout
from card_envs.games.game import Game
from card_envs.games.shared.base import Moves, read_pile, stack_deck
from card_envs.games.shared.table import read_dealer
from card_envs.layout import CARDS, Layout
from card_envs.options import Options
from card_envs.scene import CARD_HEIGHT, HEIGHT, WIDTH, Pile, Scene, Spread, face_up

_MARGIN, _LABEL = 30, 26
_LONGEST_STATE = 1 << 20


def _seen(definition: Game, game: Any, seat: int) -> tuple[dict[str, list[str]], list[str]]:
    """A seat's observation: the cards that each part marks, and the other parts as text."""
    layout = definition.observation_layout(definition.options_of(game))
    observation = np.zeros(layout.size, np.int8)
    definition.view.observe(game, seat, observation)
    piles, notes = {}, []
    for name, values in layout.split(observation).items():
        if values.shape[-1:] != CARDS:
            notes.append(f"{name}: {' '.join(map(str, values.ravel()))}")
            continue
        for number, row in enumerate(values.reshape(-1, *CARDS)):
            cards = sorted(np.flatnonzero(row).tolist(), key=row.item)
            label = name if values.ndim == 1 else f"{name} {number}"
            piles[label] = [
                NAMES[card] if row.max() == 1 else f"{NAMES[card]}={row[card]}" for card in cards
            ]
    return piles, notes


class PlainNotation:
    def __init__(self, definition: Game) -> None:
        self._definition = definition
        self.REFUSALS: Mapping[str, str] = {}

    def read_deal(self, options: Options, deal: Mapping[str, Any]) -> tuple[list[int], int]:
        """`{"deck": [...]}`, in the order that `deal` takes, and at a table the `"dealer"`."""
        deck = stack_deck(deal, [("the deck", read_pile(deal, "deck", 52), range(52))])
        return deck, 0 if self._definition.solitaire else read_dealer(deal, options.players)

    def position(self, game: Any) -> dict[str, Any]:
        """The record's fields, but for the options."""
        left_out = {"key", "padding", "max_steps", "no_repeat"}
        left_out |= set(self._definition.options_class.kinds())
        return {name: game[name].tolist() for name in game.dtype.names if name not in left_out}

    def move_name(self, game: Any, action: int) -> str:
        """The action's part and its place in that, such as `play 7H`, `draw` or `bid 2`."""
        layout = self._definition.action_layout(self._definition.options_of(game))
        name, place = next(each for each in layout.slices.items() if action < each[1].stop)
        indices = np.unravel_index(action - place.start, layout[name])
        words = [
            NAMES[index] if size == 52 else str(index)
            for index, size in zip(indices, layout[name], strict=True)
            if size > 1
        ]
        return " ".join([name, *words])

    def seen_at_deal(self, game: Any, seat: int) -> list[str]:
        piles, notes = _seen(self._definition, game, seat)
        return [f"{name}: {' '.join(cards) or 'none'}" for name, cards in piles.items()] + notes

    def seen_in_move(self, before: Any, action: int, after: Any, seat: int) -> list[str]:
        """The seat's own move, since another's may be secret, and the parts that have changed."""
        move = self._definition.notation.move_name(before, action)
        old, new = (PlainNotation.seen_at_deal(self, game, seat) for game in (before, after))
        moved = move if seat == before.player else f"player_{before.player} moves"
        return [moved, *(line for line in new if line not in old)]


class PlainPicture:
    def __init__(self, definition: Game) -> None:
        self._definition = definition

    def scene(self, game: Any, seat: int | None) -> Scene:
        """A row for each part that marks cards. With no seat, as the player to act sees them."""
        piles, notes = _seen(self._definition, game, int(game.player) if seat is None else seat)
        pitch = min((HEIGHT - 2 * _MARGIN) // max(len(piles), 1), CARD_HEIGHT + _LABEL)
        scale = max(pitch - _LABEL, 10) / CARD_HEIGHT
        rows = []
        for row, (name, marked) in enumerate(piles.items()):
            cards = face_up(card.partition("=")[0] for card in marked)
            place = _MARGIN, _MARGIN + row * pitch, Spread.ACROSS, WIDTH - 2 * _MARGIN
            rows.append([Pile(cards, *place, label=name, scale=scale, pitch=40)])
        return Scene(rows, [f"move {game.steps:,}", *notes])


def in_whole_words(own_legal_moves: Any) -> Any:
    """A `legal_moves` that gives five int64, since a loop can go only over a tuple of one type."""

    @rule
    def legal_moves(game: Any) -> tuple[Any, ...]:
        moves = own_legal_moves(game) + (0, 0, 0, 0)  # noqa: RUF005 (Numba cannot unpack here)
        word = np.int64
        return word(moves[0]), word(moves[1]), word(moves[2]), word(moves[3]), word(moves[4])

    return legal_moves


def finite(name: str, own_score: Any) -> Any:
    """A `score` that raises where it would give NaN or an infinity, which spoil every mean."""
    fault = f"the game {name!r} breaks the contract: score gives a value that is not finite"

    @rule
    def score(game: Any, seat: int) -> float:
        value: float = own_score(game, seat) * 1.0  # Numba has no float() of a bool.
        if not math.isfinite(value):
            raise InputError(fault)
        return value

    return score


def from_zeros(own_observe: Any) -> Any:
    """An `observe` that first clears `out`, so that no value of an earlier step stays behind."""

    @routine
    def observe(game: Any, seat: int, out: Array) -> None:
        for place in range(len(out)):
            out[place] = 0
        own_observe(game, seat, out)

    return observe


def whole_table(name: str, view: View, own: WholeTable | None) -> WholeTable:
    """The game's own, from zeros. Without one: every seat's observation, one after another."""
    own_state: Any = own.observe_state if own else None
    has_own = own is not None

    def state_layout(options: Options) -> Layout:
        if own:
            return checked_layout("state_layout", own.state_layout, _LONGEST_STATE)(options)
        seats, parts = range(options.players), view.observation_layout(options).parts
        return Layout(*(p._replace(name=f"player_{s}_{p.name}") for s in seats for p in parts))

    @routine
    def observe_state(game: Any, out: Array) -> None:
        if has_own:
            for place in range(len(out)):
                out[place] = 0
            own_state(game, out)
        else:
            size = len(out) // int(game.num_players)
            for seat in range(game.num_players):
                view.observe(game, seat, out[seat * size : (seat + 1) * size])

    parts = {"state_layout": state_layout, "observe_state": observe_state}
    table: WholeTable = namespace(f"whole_table_of_{name}", **parts)
    return table


def repeats(name: str, rules: Rules, fingerprint: Any) -> Repeats:
    """All positions are of one stage, and each move is tried on a copy."""
    play = rules.play

    @rule
    def stage(game: Any) -> int:
        return 0

    @rule
    def may_repeat(game: Any, moves: Moves) -> Moves:
        return moves

    @routine
    def fingerprint_after(game: Any, kind: int, card: int) -> int:
        trial = scratch_copy(game)
        play(trial, 52 * kind + card)
        return int(fingerprint(trial))

    parts = {"stage": stage, "may_repeat": may_repeat, "fingerprint_after": fingerprint_after}
    plain: Repeats = namespace(f"repeats_of_{name}", fingerprint=fingerprint, **parts)
    return plain
