"""The properties that every game must have, as checks that a game's own tests can run."""

import functools
import json
import pickle
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from card_envs.compiled import Array, kernel
from card_envs.compiled.chance import branch
from card_envs.compiled.primitives import scratch, scratch_copy
from card_envs.engine.actions import random_legal
from card_envs.engine.batch import Batch, Step, make_batch
from card_envs.engine.sim import LIVE, sim_for, to_act
from card_envs.engine.single import BatchOfOne
from card_envs.games import Game, find_preset
from card_envs.games.breaches import Breach
from card_envs.games.contract import Declaration
from card_envs.games.declaration import look_at_declaration
from card_envs.render import draw

__all__ = ["check_game"]

_LONGEST_GAME = 100_000
Maker = Callable[..., Batch]


def check_game(name: str, **options: Any) -> None:
    """Raise an AssertionError that says which property a game lacks, if it lacks one.

    A game's name is checked under each of its ids, and an id or given options under just those.
    """
    game, preset = find_preset(name)
    everything = name == game.name and not options
    for chosen in game.ids.values() if everything else [preset | options]:
        check_options(game, chosen)


def check_options(game: Game, options: Mapping[str, Any]) -> None:
    make = functools.partial(make_batch, game.name, illegal="raise", **options)
    for check in _CHECKS:
        try:
            check(make)
        except AssertionError as error:
            under = f" with {dict(options)}" if options else ""
            raise AssertionError(f"{game.name}{under}: {error}") from None


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


def _same(one: Step, other: Step, rows: Any = slice(None)) -> bool:
    names = "observation", "action_mask", "player", "rewards", "terminated", "truncated", "won"
    return all(np.array_equal(getattr(one, name)[rows], getattr(other, name)) for name in names)


def _games_are_sound(make: Maker) -> None:
    batch = make(32, seed=1, autoreset=False)
    step, layout = batch.reset(), batch.observation_layout
    low, high = layout.bounds()
    for turn in range(_LONGEST_GAME):
        outside = layout.split((step.observation < low) | (step.observation > high))
        for name, flags in outside.items():
            _require(not flags.any(), f"observe writes a value outside the bounds of {name}")
        _require(np.isfinite(step.rewards).all(), "score gives a value that is not finite")
        _require(
            0 <= step.player.min() <= step.player.max() < batch.num_players, "no seat is to act"
        )
        if batch.finished.all():
            return
        actions, row = batch.sample_actions(), int(batch.finished.argmin())
        _require(actions.max() < batch.num_actions, "legal_moves gives an action past the layout")
        if turn < 200:
            _names_are_sound(batch, step, row)
        step = batch.step(actions)
    raise AssertionError(f"a game of random play has not ended after {_LONGEST_GAME:,} steps")


def _names_are_sound(batch: Batch, step: Step, row: int) -> None:
    named, legal = batch.legal_moves(row).values(), np.flatnonzero(step.action_mask[row])
    _require(sorted(named) == legal.tolist(), "move_name gives two legal moves the same name")
    position = batch.position(row)
    try:
        is_plain = json.loads(json.dumps(position)) == position
    except TypeError:
        is_plain = False
    _require(is_plain, "position gives something that JSON does not hold")


def _every_way_to_play_agrees(make: Maker) -> None:
    seeds = [5, 6, 7]
    batch, threaded = (
        make(3, seed=seeds, final_observation=True),
        make(3, seed=seeds, num_threads=2),
    )
    singles = [BatchOfOne(batch.game.name, **batch.options.as_dict()) for _ in seeds]
    ones = [single.begin(seed, None) for single, seed in zip(singles, seeds, strict=True)]
    step, twin = batch.reset(), threaded.reset()
    for turn in range(250):
        _require(_same(step, twin), "one seed gives two different games")
        for name in ("observation", "action_mask", "player"):
            alone = [getattr(one, name)[0] for one in ones]
            _require(np.array_equal(getattr(step, name), alone), "a game differs in a batch")
        if turn == 20:
            threaded = pickle.loads(pickle.dumps(threaded))
        actions = batch.sample_actions()
        _require(np.array_equal(actions, threaded.sample_actions()), "threads change the sampling")
        step, twin = batch.step(actions), threaded.step(actions)
        for index, single in enumerate(singles):
            ones[index] = one = single.play(actions[index])
            if single.finished[0]:  # The batch has gone on to its next game.
                assert step.final_observation is not None
                one = one._replace(
                    action_mask=step.action_mask[[index]], player=step.player[[index]]
                )
                ending = step._replace(observation=step.final_observation)
                _require(_same(ending, one, [index]), "a game ends differently in a batch")
                ones[index] = single.begin(None, None)
            else:
                _require(_same(step, one, [index]), "a game differs in a batch")


def _no_seat_can_tell_a_world_from_the_game(make: Maker) -> None:
    batch, copies = make(16, seed=2), make(16)
    batch.reset()
    for turn in range(150):
        step, seat = batch.step(batch.sample_actions()), turn % batch.num_players
        copies.restore(batch.snapshot())
        world, acting = copies.resample_hidden(seat, turn), step.player == seat
        changed = (copies.observe(seat) != batch.observe(seat)).any(axis=0)
        for name, flags in batch.observation_layout.split(changed).items():
            _require(
                not flags.any(),
                f"the observation's part {name} changes with resample_hidden: it shows a hidden "
                "card, or resample_hidden moves one that is known",
            )
        _require(np.array_equal(world.player, step.player), "resample_hidden changes who is to act")
        if batch.game.solitaire and turn < 20:  # The engine keeps a lone player's mask as it is.
            moves = [batch.game.rules.legal_moves(each.state_of(0)) for each in (batch, copies)]
            _require(moves[0] == moves[1], "legal_moves depends on a hidden card")
        masks = world.action_mask[acting], step.action_mask[acting]
        _require(np.array_equal(*masks), "legal_moves depends on a hidden card")
        if repeats := batch.game.parts.repeats:
            marks = [repeats.fingerprint(each.state_of(0)) for each in (batch, copies)]
            _require(marks[0] == marks[1], "fingerprint depends on a hidden card")
        if turn % 15 == 0:
            pictures = [
                draw(batch.game, each.state_of(0), seat, "ansi") for each in (batch, copies)
            ]
            _require(pictures[0] == pictures[1], "scene shows a seat a hidden card")


def _worlds_owe_nothing_to_the_true_cards(make: Maker) -> None:
    real = make(8, seed=3)
    real.reset()
    for turn in range(7):
        for _ in range(3 * turn):
            real.step(real.sample_actions())
        seat, futures = turn % real.num_players, []
        for other_world in (False, True):
            batch = make(8, copy=True)
            batch.restore(real.snapshot())
            if other_world:
                batch.resample_hidden(seat, 99)
            batch.resample_hidden(seat, 1)
            # Long enough for later shuffles, and for the games after this one.
            futures.append([batch.step(batch.sample_actions()).observation for _ in range(80)])
        _require(
            np.array_equal(futures[0], futures[1]),
            "resample_hidden depends on where the hidden cards lay",
        )


def _the_declaration_is_sound_and_honest(make: Maker) -> None:
    batch, copies = make(4, seed=5, autoreset=False), make(4, autoreset=False)
    parts = batch.game.parts
    if parts.declared == Declaration():
        return
    batch.reset()
    for turn in range(300):
        live = np.flatnonzero(~batch.finished).tolist()
        if not live:
            return
        batch.step(batch.sample_actions())
        copies.restore(batch.snapshot())
        copies.resample_hidden(0, turn)
        for row in live:
            try:
                (description, moves), (in_world, moves_in_world) = (
                    look_at_declaration(each.state_of(row), parts, batch.options)
                    for each in (batch, copies)
                )
            except Breach as breach:
                raise AssertionError(str(breach)) from None
            if parts.declared.card_layout:
                changed = parts.declared.card_layout(batch.options).split(description != in_world)
                for name, flags in changed.items():
                    _require(not flags.any(), f"describe_cards shows a hidden card in {name}")
            _require(moves == moves_in_world, "macro_moves depends on a hidden card")


@functools.cache
def _loop_for(definition: Game) -> Callable[..., None]:
    sim = sim_for(definition)

    @kernel
    def deal_and_look_ahead(decks: Array, blank: Array, games: Array, futures: Array) -> None:
        """Deal each deck. Then resample a copy for seat 0, and write what is seen in it."""
        legal, no_history = scratch(), scratch()[:0]
        for index in range(len(decks)):
            sim.deal_deck(games[index], blank[0], 0, decks[index], 0, no_history)
            world = scratch_copy(games[index])
            sim.observe(world, 0, futures[index, 0])
            sim.resample(world, 0, 0)
            for move in range(1, futures.shape[1]):
                if sim.legal_actions(world, no_history, legal) != LIVE:
                    break
                sim.play(world, random_legal(legal, branch(0, move)))
                sim.observe(world, to_act(world), futures[index, move])

    return deal_and_look_ahead


def _every_hidden_card_is_resampled(make: Maker) -> None:
    """Two deals that look alike to a seat must give it the same worlds."""
    batch, random = make(), np.random.default_rng(4)
    game, blank = batch.game, batch.game.blank(batch.options)
    decks = random.permutation(52)[None].repeat(100, axis=0)
    for deck in decks[1:]:
        places = random.choice(52, 2, replace=False)
        deck[places] = deck[places[::-1]]
    games = blank.repeat(len(decks))
    futures = np.zeros((len(decks), 100, batch.observation_layout.size), np.int8)
    _loop_for(game)(decks, blank, games, futures)
    seen = [game.notation.seen_at_deal(record, 0) for record in games]
    for index in range(1, len(decks)):
        looks_alike = seen[index] == seen[0] and np.array_equal(futures[index, 0], futures[0, 0])
        swapped = np.flatnonzero(decks[index] != decks[0]).tolist()
        _require(
            not looks_alike or np.array_equal(futures[index], futures[0]),
            f"seat 0 sees no change if the deck's cards at {swapped} are swapped, yet its worlds "
            "change: resample_hidden leaves a hidden card in place, or observe omits a known one",
        )


_CHECKS = (
    _games_are_sound,
    _no_seat_can_tell_a_world_from_the_game,
    _worlds_owe_nothing_to_the_true_cards,
    _the_declaration_is_sound_and_honest,
    _every_hidden_card_is_resampled,
    _every_way_to_play_agrees,
)
