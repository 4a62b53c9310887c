"""The properties that every game must have, as checks that a game's own tests can run."""

import functools
import json
import pickle
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from card_envs.engine.batch import Batch, Step, make_batch
from card_envs.engine.listed_deals import check_deals, distinct_deals
from card_envs.engine.single import BatchOfOne
from card_envs.engine.tree import NoTreeError, tree_of
from card_envs.engine.world_checks import check_worlds, have_other_odds
from card_envs.errors import InputError
from card_envs.games import Game, find_preset
from card_envs.games.contract import Declaration
from card_envs.games.declaration import look_at_declaration
from card_envs.games.declared_facts import MOST_DEALS, OUT_OF_TURN, seats_to_act
from card_envs.render import draw

__all__ = ["check_game"]

_LONGEST_GAME, _GAMES_FOR_FACTS = 100_000, 2048
Maker = Callable[..., Batch]


def check_game(name: str, **options: Any) -> None:
    """Test that a game has the properties that every game must have.

    It plays random games, and checks that they end, that observations stay within their bounds,
    that no hidden card leaks, that what the game declares is true, and that single, batched,
    threaded and pickled play agree. If all is well, it prints nothing and returns None.

    Args:
        name: A game's name, to check the game under each of its ids. Or an id, to check only that.
        **options: The game's options. If any are given, only this one set of options is checked.

    Raises:
        AssertionError: The game lacks a property. The message says which.
        InputError: The game is unknown, or cannot be made with these options.
    """
    game, preset = find_preset(name)
    everything = name == game.name and not options
    for chosen in game.ids.values() if everything else [preset | options]:
        check_options(game, chosen)


def check_options(game: Game, options: Mapping[str, Any]) -> None:
    make = functools.partial(make_batch, game.name, illegal="raise", **options)
    make()  # A game that cannot even be made keeps its InputError.
    for check in _CHECKS:
        try:
            check(make)
        except (AssertionError, InputError) as error:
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
        _require(
            0 <= step.player.min() <= step.player.max() < batch.num_players, "no seat is to act"
        )
        if batch.finished.all():
            return
        actions, row = batch.sample_actions(), int(batch.finished.argmin())
        _require(actions.max() < batch.num_actions, "legal_moves gives an action past the layout")
        if turn < 200:
            _names_are_sound(batch, step, row)
        before, step = batch.state_of(row), batch.step(actions)
        if turn < 50:
            _what_is_seen_is_text(batch, before, int(actions[row]), batch.state_of(row))
    raise AssertionError(f"a game of random play has not ended after {_LONGEST_GAME:,} steps")


def _names_are_sound(batch: Batch, step: Step, row: int) -> None:
    names, legal = batch.legal_moves(row), np.flatnonzero(step.action_mask[row]).tolist()
    _require(sorted(names.values()) == legal, "move_name gives two legal moves the same name")
    _require(all(isinstance(name, str) for name in names), "move_name must give a string")
    position = batch.position(row)
    try:
        is_plain = json.loads(json.dumps(position)) == position
    except TypeError:
        is_plain = False
    _require(is_plain, "position gives something that JSON does not hold")


def _what_is_seen_is_text(batch: Batch, before: Any, action: int, after: Any) -> None:
    notation, seat = batch.game.notation, int(before.steps) % batch.num_players
    seen = {"seen_in_move": notation.seen_in_move(before, action, after, seat)}
    if not before.steps:
        seen["seen_at_deal"] = notation.seen_at_deal(before, seat)
    for name, lines in seen.items():
        is_text = isinstance(lines, list | tuple) and all(isinstance(line, str) for line in lines)
        _require(is_text, f"{name} must give a list of strings, not {lines!r:.40}")


def _winners_are_seats_as_bits(make: Maker) -> None:
    batch = make(512, seed=6, autoreset=False)
    step, returns = batch.reset(), np.zeros((batch.num_envs, batch.num_players))
    while not batch.finished.all():
        step = batch.step(batch.sample_actions())
        returns += step.rewards
    rule = "winners must give the winning seats as bits, as kit.only(seat) does"
    for record in batch.snapshot().records[:64]:
        bits = batch.game.rules.winners(record)
        _require(0 <= bits < 1 << batch.num_players, f"{rule}, not {bits}")
    won = step.won.reshape(returns.shape) != 0
    is_best = returns == returns.max(axis=1, keepdims=True)
    leads = is_best & (is_best.sum(axis=1, keepdims=True) == 1)
    for seat in range(batch.num_players):
        is_passed_over = leads[won.any(axis=1), seat].sum() >= 10 and not won[:, seat].any()
        _require(not is_passed_over, f"{rule}: seat {seat} often scores most, yet never wins")
    if min(won.sum(), (~won).sum()) >= 50:
        is_upside_down = returns[won].mean() < returns[~won].mean()
        _require(not is_upside_down, "winners gives the seats with the lower score")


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


def _worlds_are_sound(make: Maker) -> None:
    batch = make()
    check_worlds(batch.game, batch.options)


def _nothing_else_shows_a_hidden_card(make: Maker) -> None:
    """`check_worlds` has compared a world's observations and masks with the game's."""
    batch, worlds = make(16, seed=2), make(16)
    batch.reset()
    for turn in range(150):
        seats = ((turn + np.arange(16)) % batch.num_players).tolist()
        worlds.restore(batch.snapshot())
        worlds.resample_hidden(seats, turn)
        for row, seat in enumerate(seats if turn < 12 else seats[:2]):
            in_game, in_world = (_shown(each, row, seat, turn) for each in (batch, worlds))
            for name, value in in_game.items():
                _require(value == in_world[name], f"{name} depends on a hidden card")
        if turn % 15 == 0:
            pictures = [draw(batch.game, e.state_of(0), seats[0], "ansi") for e in (batch, worlds)]
            _require(pictures[0] == pictures[1], "scene shows a seat a hidden card")
        batch.step(batch.sample_actions())


def _shown(batch: Batch, row: int, seat: int, turn: int) -> dict[str, Any]:
    """What the game's other functions tell a seat. A score reaches it as its reward."""
    game, record = batch.game, batch.state_of(row)
    shown: dict[str, Any] = {"score": game.rules.score(record, seat)}
    if game.solitaire and turn < 20:  # The engine keeps a lone player's mask as it is.
        shown["legal_moves"] = game.rules.legal_moves(record)
    if record.player == seat:
        shown["move_name"] = batch.legal_moves(row)
    if not record.steps:
        shown["seen_at_deal"] = game.notation.seen_at_deal(record, seat)
    if game.parts.repeats:
        shown["fingerprint"] = game.parts.repeats.fingerprint(record)
    return shown


def _worlds_have_the_odds_of_a_deal(make: Maker) -> None:
    """Before any move, a world must be like a real deal in all that later comes to light."""
    batch = make(1024, seed=4, autoreset=False)
    batch.reset()
    dealt = batch.snapshot()
    batch.resample_hidden(np.arange(1024) % batch.num_players, 0)
    is_biased = have_other_odds(dealt, batch.snapshot())
    _require(not is_biased, "resample_hidden does not shuffle the hidden cards fairly")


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
            (description, moves), (in_world, moves_in_world) = (
                look_at_declaration(each.state_of(row), parts, batch.options)
                for each in (batch, copies)
            )
            if parts.declared.card_layout:
                changed = parts.declared.card_layout(batch.options).split(description != in_world)
                for name, flags in changed.items():
                    _require(not flags.any(), f"describe_cards shows a hidden card in {name}")
            _require(moves == moves_in_world, "macro_moves depends on a hidden card")


def _the_declared_facts_hold(make: Maker) -> None:
    """In random games, and in every game if the tree is small enough to walk."""
    batch = make(_GAMES_FOR_FACTS, seed=7, autoreset=False)
    facts = batch.game.facts(batch.options)
    if not any(fact is not None and fact is not False for fact in facts):
        return
    if facts.all_deals is not None and len(facts.all_deals) <= MOST_DEALS:
        check_deals(batch, distinct_deals(batch, facts.all_deals))
    try:
        tree = tree_of(batch.game, batch.options)
        returns, longest = tree.returns[tree.is_end], len(tree.levels) - 1
    except NoTreeError:
        batch.reset()
        returns = np.zeros((batch.num_envs, batch.num_players))
        while not batch.finished.all():
            returns += batch.step(batch.sample_actions()).rewards
        longest = batch.steps.max()

    rounding = 1e-6 * max(np.abs(returns).max(), 1)
    if facts.is_zero_sum:
        total = max(returns.sum(axis=1), key=abs)
        fault = f"is_zero_sum gives True, but the returns of a game add up to {total:g}"
        _require(abs(total) <= rounding, fault)
    if facts.return_bounds:
        low, high = facts.return_bounds
        for found in returns.min(), returns.max():
            fault = f"return_bounds gives {low:g} to {high:g}, but a seat's return is {found:g}"
            _require(low - rounding <= found <= high + rounding, fault)
    if facts.longest_game:
        fault = f"longest_game gives {facts.longest_game:,}, but a game has {longest:,} moves"
        _require(longest <= facts.longest_game, fault)


def _joint_choices_are_secret(make: Maker) -> None:
    batch, twins = make(8, seed=8), make(2, autoreset=False)
    if not batch.game.parts.choosing_together:
        return
    batch.reset()
    for _ in range(60):
        for row in range(batch.num_envs):
            seats = seats_to_act(batch.game, batch.state_of(row))
            # The two copies of the game make different random choices.
            step = twins.restore(batch.snapshot_of(np.array([row])))
            while seats:
                _require(not twins.finished.any() and set(step.player) <= set(seats), OUT_OF_TURN)
                seat = int(step.player[0])
                seen = step.player, step.observation, step.action_mask, step.rewards[:, seat]
                is_secret = all(np.array_equal(*pair) for pair in seen)
                _require(is_secret, "a seat of choosing_together can see another one's choice")
                seats.remove(seat)
                step = twins.step(twins.sample_actions())
        batch.step(batch.sample_actions())


_CHECKS = (
    _games_are_sound,
    _winners_are_seats_as_bits,
    _worlds_are_sound,
    _nothing_else_shows_a_hidden_card,
    _worlds_have_the_odds_of_a_deal,
    _the_declaration_is_sound_and_honest,
    _the_declared_facts_hold,
    _joint_choices_are_secret,
    _every_way_to_play_agrees,
)
