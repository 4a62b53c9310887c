"""Checking that a game's worlds owe nothing to its true hidden cards.

A game's *twin* is another deal, in which the same moves are made. As long as a seat has seen no
difference between the two, they must give it the same worlds, with the same odds.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from card_envs.compiled import Array
from card_envs.engine import loops
from card_envs.engine.batch import Batch
from card_envs.engine.snapshot import Snapshot
from card_envs.games import Game
from card_envs.games.contract_checks import ContractError
from card_envs.options import Options

_GAMES, _MOVES_AHEAD = 768, 100
# So many twins differ in two cards. The others are dealt anew, for games that use few cards.
_SWAPPED = 512
_WORLDS, _MOVES_FOR_ODDS = 1024, 34  # To measure the odds of one game's worlds.
_UNLIKELY = 6.5  # Standard errors. Chance passes this once in ten billion comparisons.
_CHECKED_MOVES = (0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144)
_ENOUGH = 5  # So many games that differ settle a question.


def check_worlds(game: Game, options: Options) -> None:
    """Raise a `ContractError` that says what is wrong with `resample_hidden`, if anything is."""
    twins = _Twins(game, options)
    for move in range(_CHECKED_MOVES[-1] + 1):
        if move in _CHECKED_MOVES:
            _check_position(twins)
        if not twins.move_on():
            return


class _Twins:
    """Random games, each watched by one seat, and their twins."""

    def __init__(self, game: Game, options: Options) -> None:
        random, rows = np.random.default_rng(0), np.arange(_GAMES)
        decks = random.permuted(np.tile(np.arange(52), (_GAMES, 1)), axis=1)
        dealers, self.seats = random.integers(options.players, size=(2, _GAMES))
        one, other = rows % 52, (rows + random.integers(1, 52, _GAMES)) % 52
        twins = decks.copy()
        twins[rows, one], twins[rows, other] = decks[rows, other], decks[rows, one]
        twins[_SWAPPED:] = random.permuted(twins[_SWAPPED:], axis=1)
        self.real, self.twin = (_dealt(game, options, each, dealers) for each in (decks, twins))
        self.look_alike = np.ones(_GAMES, bool)
        self._moves: list[Array] = []
        self._records: list[tuple[Array, Array]] = []
        self._compare()

    def move_on(self) -> bool:
        """Make a move in each game, and say whether any game is left."""
        if self.real.finished.all():
            return False
        actions, rows = self.real.sample_actions(), np.arange(_GAMES)
        self.look_alike &= self.twin.current().action_mask[rows, actions] == 1
        rewards = self.real.step(actions).rewards
        if self.look_alike.any():
            same_rewards = self.twin.step(actions, self.look_alike).rewards == rewards
            self.look_alike &= same_rewards[rows, self.seats]
            self._moves.append(actions)
            self._compare()
        return not self.real.finished.all()

    def is_told_apart_in_words(self, row: int) -> bool:
        """A game's notation may tell a seat what no observation shows."""
        return list(self._words(row, 0)) != list(self._words(row, 1))

    def _words(self, row: int, side: int) -> Iterator[list[str]]:
        notation, seat = self.real.game.notation, int(self.seats[row])
        records = [pair[side][row] for pair in self._records]
        yield notation.seen_at_deal(records[0], seat)
        for before, actions, after in zip(records, self._moves, records[1:], strict=False):
            yield notation.seen_in_move(before, int(actions[row]), after, seat)

    def _compare(self) -> None:
        self._records.append((self.real.snapshot().records, self.twin.snapshot().records))
        self.look_alike &= ~self.real.finished & ~self.twin.finished
        for _, differs in _seen_differences(self.real, self.twin, self.seats):
            self.look_alike &= ~differs


def _check_position(twins: _Twins) -> None:
    real, seats = twins.real.snapshot(), twins.seats
    live, alike = np.flatnonzero(~twins.real.finished), np.flatnonzero(twins.look_alike)
    world, second_world = _resampled(real, seats, 1), _resampled(real, seats, 2)

    for fault, differs in _seen_differences(twins.real, _restored(world), seats):
        if differs[live].any():
            raise ContractError(fault)
    if _play_differently(world, _resampled(second_world, seats, 1), live).size:
        raise ContractError(
            "resample_hidden depends on where the hidden cards lay: "
            "put them in the order of their numbers before it shuffles them"
        )

    twin = twins.twin.snapshot()
    for row in _play_differently(world, _resampled(twin, seats, 1), alike):
        # One key may give two worlds where only a suit differs, which the game does not use.
        copies = np.full(_WORLDS, row)
        worlds = (_resampled(each[copies], seats[copies], 3) for each in (real, twin))
        if not twins.is_told_apart_in_words(row) and have_other_odds(*worlds):
            raise ContractError(
                "two deals that look alike to a seat give it different worlds: resample_hidden "
                "leaves a hidden card in place, or observe omits a known one"
            )
        twins.look_alike[row] = False

    if not _play_differently(world, second_world, live).size:
        hiding = _play_differently(real, twin, alike)
        if sum(not twins.is_told_apart_in_words(row) for row in hiding) >= _ENOUGH:
            raise ContractError(
                "resample_hidden gives the same world for every key: it must shuffle"
            )


def _seen_differences(one: Batch, other: Batch, seats: Array) -> Iterator[tuple[str, Array]]:
    """Each way in which the seats can tell two batches apart, with the games in which they can."""
    changed = one.observe(seats) != other.observe(seats)
    for name, place in one.observation_layout.slices.items():
        fault = (
            f"the observation's part {name} changes with resample_hidden: it shows a hidden "
            "card, or resample_hidden moves one that is known"
        )
        yield fault, changed[:, place].any(axis=1)
    step, other_step = one.current(), other.current()
    yield "resample_hidden changes who is to act", step.player != other_step.player
    other_moves = (step.action_mask != other_step.action_mask).any(axis=1)
    yield "legal_moves depends on a hidden card", other_moves & (step.player == seats)


def _play_differently(one: Snapshot, other: Snapshot, rows: Array) -> Array:
    """Some of these rows in which random play goes on differently, if there are any.

    Records that differ are not enough, since a field may no longer matter.
    """
    own_bytes, other_bytes = (each._states[:, None].view(np.uint8) for each in (one, other))
    rows = np.compress((own_bytes[rows] != other_bytes[rows]).any(axis=1), rows)
    if not rows.size:
        return rows
    batch, other_batch = _restored(one[rows]), _restored(other[rows])
    step, other_step = batch.current(), other_batch.current()
    differs = np.zeros(len(rows), bool)
    for _ in range(_MOVES_AHEAD):
        for name in ("observation", "action_mask", "rewards"):
            differs |= (getattr(step, name) != getattr(other_step, name)).any(axis=1)
        going_on = ~differs & ~batch.finished
        if differs.sum() >= _ENOUGH or not going_on.any():
            break
        actions = batch.sample_actions()
        step, other_step = batch.step(actions, going_on), other_batch.step(actions, going_on)
    return rows[differs][:_ENOUGH]


def have_other_odds(one: Snapshot, other: Snapshot) -> bool:
    """Whether random play clearly goes another way in these many games than in the others."""
    for own, others in zip(_course_of(one), _course_of(other), strict=True):
        gaps = own - others
        if (np.abs(gaps.sum(axis=0)) > _UNLIKELY * np.sqrt((gaps**2).sum(axis=0))).any():
            return True
    return False


def _course_of(games: Snapshot) -> Iterator[Array]:
    """For each game, sums of what has come to light so far. A card may come up at any move."""
    batch = _restored(games)
    step = first = batch.current()
    sums: Any = 0
    for move in range(_MOVES_FOR_ODDS + 1):
        # How far a view is from the first one shows a card that two seats hold at once.
        changes = (step.observation != first.observation).sum(axis=1)
        parts = step.observation, step.action_mask, step.rewards, changes[:, None]
        sums = sums + np.hstack(parts, dtype=np.float32)
        if move in _CHECKED_MOVES:
            yield sums
        if not batch.finished.all():
            step = batch.step(batch.sample_actions())


def _new_batch(game: Game, options: Options, size: int) -> Batch:
    return Batch(game.name, size, seed=0, autoreset=False, copy=True, **options.as_dict())


def _dealt(game: Game, options: Options, decks: Array, dealers: Array) -> Batch:
    batch = _new_batch(game, options, len(decks))
    batch.deal_decks(decks, dealers)
    return batch


def _restored(snapshot: Snapshot) -> Batch:
    batch = _new_batch(snapshot.game, snapshot.options, len(snapshot))
    batch.restore(snapshot)
    return batch


def _resampled(snapshot: Snapshot, seats: Array, seed: int) -> Snapshot:
    """What `Batch.resample_hidden` does, which would first ask for this check."""
    world = replace(snapshot, _states=snapshot.records, _slots=snapshot._slots.copy())
    resample = loops.loops_for(world.game).resample
    resample(world._states, world._slots, seats, seed, np.arange(len(seats)))
    return world
