"""All that the engine does for one game's record, as functions that compiled code can call.

`Batch` and our compiled agents are built from these. They check nothing, so users get those
of `checked.py`.
"""

import functools
from typing import Any, Protocol

from card_envs.cards import without_first
from card_envs.compiled import Array, namespace, routine, rule
from card_envs.compiled.chance import below, branch, shuffle_deck
from card_envs.compiled.primitives import copy_record, first, scratch, scratch_copy, word_of
from card_envs.engine.history import forget, has_seen, remember
from card_envs.games import Game, find_preset
from card_envs.games.contract import Repeats, Rules
from card_envs.games.shared.base import MOST_KINDS, Moves

LIVE, TERMINATED, TRUNCATED = range(3)
LAID_OUT = -2  # In place of a dealer: the record to start from holds a position, and is not dealt.
NO_MOVE = -1  # What a masked action comes to in a solitaire: a step in which nothing moves.
# Branches of a key. A game's own shuffles use those from 0 up.
_DECK, _DEALER, NUMBERED, _LATER, HIDDEN = range(-6, -1)
POOL = -52


class Sim(Protocol):
    """The functions that simulate one game, as `sim_for` gives them.

    In all of them, `game` is one game's record. `history` is a row of `new_histories`, or an
    empty array to turn `no_repeat` off.
    """

    def deal(self, game: Any, blank: Any, key: int, history: Array) -> None:
        """Start a new game.

        Args:
            game: The record to overwrite.
            blank: A record that holds only the options: `setting.game.blank(setting.options)[0]`.
            key: The random key that decides all of the game's shuffles.
            history: The game's history, which is started anew.
        """

    def deal_deck(
        self, game: Any, blank: Any, key: int, deck: Array, dealer: int, history: Array
    ) -> None:
        """Like `deal` for a given deck. The key makes only the later shuffles."""

    def legal_actions(self, game: Any, history: Array, legal: Array) -> int:
        """Find the legal actions. A game that has ended has none, even if it was truncated.

        Args:
            game: The game's record.
            history: The game's history.
            legal: An array of at least five int64, such as `scratch()`, which gets the actions.

        Returns:
            `LIVE`, `TERMINATED` or `TRUNCATED`.
        """

    def _shown_actions(self, game: Any, history: Array, legal: Array) -> int:
        """Like `legal_actions`, but a truncated game keeps its own, for a learner to bootstrap."""

    def step(self, game: Any, action: int, history: Array, rewards: Array) -> None:
        """Play one legal action, and count the step.

        Args:
            game: The game's record.
            action: The action.
            history: The game's history, to which the new position is added.
            rewards: An array of floats, which gets each seat's reward.
        """

    def observe(self, game: Any, seat: int, out: Array) -> None:
        """Write one seat's observation.

        Args:
            game: The game's record.
            seat: The seat that observes.
            out: An int8 array of the observation's size, which gets the observation.
        """

    def resample(self, game: Any, seat: int, key: int) -> None:
        """Reshuffle every card that a seat cannot see, and replace all later shuffles.

        Args:
            game: The game's record.
            seat: The seat whose knowledge is kept.
            key: A random key.
        """

    def legal_moves(self, game: Any) -> Moves:
        """What the rules allow, with no thought of `no_repeat` or `max_steps`."""

    def play(self, game: Any, action: int) -> None:
        """Make a legal move and no more: for a search, which keeps its own books."""

    def score(self, game: Any, seat: int) -> float:
        """Give a seat's return so far.

        Args:
            game: The game's record.
            seat: The seat.

        Returns:
            The seat's return.
        """

    def winners(self, game: Any) -> int:
        """Find the seats that have won.

        Args:
            game: The game's record.

        Returns:
            A number in which bit `s` is set if seat `s` has won.
        """

    def fingerprint(self, game: Any) -> int:
        """A number that tells apart the positions of one game."""


@rule
def to_act(game: Any) -> int:
    """The player to act. As a whole word that is known not to be negative, it costs least."""
    return int(game.player) & 127


@rule
def shuffle_for_deal(deck: Array, key: int, players: int) -> int:
    """Write the deck of the game of this key, and return its dealer."""
    shuffle_deck(deck, branch(key, _DECK))
    return below(branch(key, _DEALER), players)


@rule
def fingerprint_of_bytes(game: Any, size: int) -> int:
    """A digest of all that a record of `size` bytes holds, but for its count of steps."""
    position, digest = scratch_copy(game), 0
    position.steps = 0
    for index in range(size // 8):
        digest = branch(digest ^ word_of(position, index), index)
    return digest


def sim_for(game: Game | str) -> Sim:
    """A game's `sim`, as a module, so that a kernel which closes over it is cached on disk."""
    return _sim_for(game if isinstance(game, Game) else find_preset(game)[0])


@functools.cache
def _sim_for(definition: Game) -> Sim:
    rules, view, solitaire = definition.rules, definition.view, definition.solitaire
    repeats: Any = definition.parts.repeats
    has_repeats = repeats is not None
    if has_repeats:
        note_position, drop_repeats = _no_repeat(repeats)
    raw: Any = definition.parts.raw
    can_resume = definition.parts.read_position is not None

    @rule
    def deal_deck(
        game: Any, blank: Any, key: int, deck: Array, dealer: int, history: Array
    ) -> None:
        copy_record(game, blank)
        game.key = key
        if dealer != LAID_OUT:
            rules.deal(game, deck, dealer)
        if has_repeats:  # noqa: SIM102 (Numba prunes only a test that stands alone)
            if game.no_repeat and len(history):
                forget(history)
                note_position(game, history)

    @rule
    def deal(game: Any, blank: Any, key: int, history: Array) -> None:
        deck = scratch()
        dealer = shuffle_for_deal(deck, key, int(blank.num_players))
        deal_deck(game, blank, key, deck, dealer, history)

    @rule
    def shown_actions(game: Any, history: Array, legal: Array) -> int:
        moves = rules.legal_moves(game)
        for kind in range(len(moves)):
            legal[kind] = moves[kind]
        for kind in range(len(moves), MOST_KINDS):
            legal[kind] = 0
        if has_repeats:  # noqa: SIM102
            if game.no_repeat and len(history):
                drop_repeats(game, moves, history, legal)
        any_move = 0
        for kind in range(len(moves)):
            any_move |= legal[kind]
        if any_move and 0 < game.max_steps <= game.steps:
            return TRUNCATED
        return LIVE if any_move else TERMINATED

    @rule
    def legal_actions(game: Any, history: Array, legal: Array) -> int:
        ending = shown_actions(game, history, legal)
        if ending == TRUNCATED:
            for kind in range(MOST_KINDS):
                legal[kind] = 0
        return ending

    @rule
    def step(game: Any, action: int, history: Array, rewards: Array) -> None:
        seats = 1 if solitaire else int(game.num_players)
        is_under_way = game.steps != 0
        if can_resume:
            is_under_way |= game.resumed
        for seat in range(seats):
            # What was scored at the deal is paid with the first step.
            rewards[seat] = rules.score(game, seat) if is_under_way else 0.0
        if action != NO_MOVE:
            rules.play(game, action)
        game.steps += 1
        for seat in range(seats):
            rewards[seat] = rules.score(game, seat) - rewards[seat]
        if has_repeats:  # noqa: SIM102
            if game.no_repeat and len(history):
                note_position(game, history)

    @rule
    def observe(game: Any, seat: int, out: Array) -> None:
        if game.observation:
            raw.observe(game, seat, out)
        else:
            view.observe(game, seat, out)

    @rule
    def resample(game: Any, seat: int, key: int) -> None:
        game.key = branch(key, _LATER)
        view.resample_hidden(game, seat, branch(key, HIDDEN))

    sim: Sim = namespace(
        f"sim_of_{definition.name}",
        deal=deal,
        deal_deck=deal_deck,
        legal_actions=legal_actions,
        _shown_actions=shown_actions,
        step=step,
        observe=observe if raw else view.observe,
        resample=resample,
        legal_moves=rules.legal_moves,
        play=rules.play,
        score=rules.score,
        winners=rules.winners,
        fingerprint=repeats.fingerprint if has_repeats else _plain_fingerprint(rules),
    )
    return sim


def _no_repeat(repeats: Repeats) -> tuple[Any, Any]:
    @rule
    def note_position(game: Any, history: Array) -> None:
        remember(history, repeats.stage(game), repeats.fingerprint(game))

    @routine
    def drop_repeats(game: Any, moves: Moves, history: Array, legal: Array) -> None:
        doubtful = repeats.may_repeat(game, moves)
        unchecked, kinds = scratch(), 0
        for kind in range(len(doubtful)):
            unchecked[kind] = doubtful[kind]
            kinds |= int(doubtful[kind] != 0) << kind
        # One loop serves all kinds, since the processor cannot foresee where a loop ends.
        while kinds:
            kind = first(kinds)
            card = first(unchecked[kind])
            unchecked[kind] = without_first(unchecked[kind])
            kinds ^= int(unchecked[kind] == 0) << kind
            is_repeat = has_seen(history, repeats.fingerprint_after(game, kind, card))
            legal[kind] &= ~(int(is_repeat) << card)

    return note_position, drop_repeats


def _plain_fingerprint(rules: Rules) -> Any:
    size = rules.STATE.itemsize

    @routine
    def fingerprint(game: Any) -> int:
        return fingerprint_of_bytes(game, size)

    return fingerprint
