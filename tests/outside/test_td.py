"""The method `td` on solitaires from other packages, whose afterstates are found by worlds."""

import sys
from pathlib import Path

import numpy as np
import pytest

from card_agents import evaluate
from card_agents.learning import load_config, train
from card_agents.networks.value.afterstates import NOT_LEGAL
from card_agents.networks.value.model import model_for
from card_agents.networks.value.weights import new_network
from card_envs.games import GAMES
from card_envs.kit import kernel, macro_move, members, scratch_copy, sim_for
from tests.outside.hi_lo import SWITCH, TURN

pytestmark = pytest.mark.slow

DRAW = 52
MACRO_MOVES = """

@rule
def macro_moves(game, moves):
    playable, may_draw = legal_moves(game)
    size = 0
    for card in range(52):
        if holds(playable, card):
            moves[size], size = card, size + 1
            if may_draw and kit.count(game.in_peaks) > 1:
                moves[size], size = kit.macro_move(card, 1, DRAW), size + 1
    if may_draw:  # The first draw turns a card up, so the others need not be legal.
        moves[size] = kit.macro_move(DRAW, 2, DRAW) if game.next_draw < 51 else DRAW
        size += 1
    return size
"""


@pytest.fixture(scope="module")
def plain(register, tripeaks_source):
    return register("undeclared_peaks", tripeaks_source.partition("# The rest is optional")[0])


@pytest.fixture(scope="module")
def declared(register, tripeaks_source):
    return register("declared_peaks", tripeaks_source + MACRO_MOVES)


@pytest.fixture(scope="module")
def hi_lo(register):
    return register("hi_lo", Path(__file__).with_name("hi_lo.py").read_text(encoding="utf-8"))


def plainly(afterstates):
    def make_all(game, worlds, moves, made, afters, descriptions):
        size = afterstates.list_moves(game, worlds, moves)
        for at in range(size):
            made[at] = afterstates.make(game, moves[at], worlds, afters[at], descriptions[at])[0]
        return size

    return make_all


class Table:
    """A game and its afterstates. Only `list_moves` and `make` are ever compiled."""

    def __init__(self, name, compiled=False, **options):
        self.game, self.sim = GAMES[name], sim_for(name)
        self.options = self.game.options(**options)
        self.model = model_for(self.game, self.options, None)
        self.rules, self.layout = self.model.afterstates, self.model.afterstates.layout
        self.room = self.model.new_ratings(new_network(self.model.inputs, 32, 0.2, 0))
        self._make_all = kernel(plainly(self.rules)) if compiled else plainly(self.rules)

    def deal(self, seed):
        game = self.game.blank(self.options)[0]
        self.game.rules.deal(game, np.random.default_rng(seed).permutation(52), 0)
        return game

    def positions(self, seed):
        game, random = self.deal(seed), np.random.default_rng(seed)
        while True:
            sets = enumerate(self.sim.legal_moves(game))
            legal = [52 * kind + card for kind, cards in sets for card in members(int(cards))]
            if not legal:
                return
            yield scratch_copy(game)
            self.sim.play(game, int(random.choice(legal)))

    def world_of(self, game, key):
        world = scratch_copy(game)
        self.sim.resample(world, 0, key)
        return world

    def afterstates(self, game):
        """By each move: as much of it as was made, its description, and the game after it."""
        room, made = self.room, np.zeros_like(self.room.moves)
        size = self._make_all(game, room.worlds, room.moves, made, room.afters, room.descriptions)
        rows = room.moves[:size].tolist(), made.tolist(), room.descriptions, room.afters.copy()
        return {
            move: (done, self.layout.split(description[: self.layout.size].copy()), after)
            for move, done, description, after in zip(*rows, strict=False)
        }


def assert_same(one, other):
    assert {name: part.tolist() for name, part in one.items()} == {
        name: part.tolist() for name, part in other.items()
    }


@pytest.fixture(scope="module")
def hidden_cards(plain):
    is_hidden = sys.modules[f"{plain}_rules"].is_hidden
    return lambda game: {int(game.deck[place]) for place in range(52) if is_hidden(game, place)}


def test_tripeaks_learns_and_searches_with_no_declaration(plain, tmp_path):
    train(load_config(plain, method="td", steps=300_000), tmp_path)
    assert evaluate("random", plain, 500).win_rate < 0.01
    assert evaluate(tmp_path, plain, 500).win_rate > 0.3
    searched = evaluate(f"search,nodes=500,run={tmp_path}", plain, 200)
    assert searched.against(evaluate(tmp_path, plain, 200))["win_rate_lead_interval"][0] > 0


def test_tripeaks_learns_with_its_declaration_and_macro_moves(declared, tmp_path):
    curve = train(load_config(declared, method="td", steps=60_000), tmp_path).curve()
    assert np.mean([row["win_rate"] for row in curve[-15:]]) > 0.12


@pytest.mark.parametrize("kind", ["plain", "declared"])
def test_an_afterstate_shows_no_card_that_its_move_turns_up(kind, hidden_cards, request):
    table, turned_up = Table(request.getfixturevalue(kind), compiled=True), 0
    own_rows = [
        name
        for name, shape in table.layout.items()
        if shape == (52,) and name.startswith(("state", "place", "observed"))
    ]
    for game in (game for seed in range(6) for game in table.positions(seed)):
        found, in_world = table.afterstates(game), table.afterstates(table.world_of(game, 1))
        assert list(found) == list(in_world)
        hidden = hidden_cards(game)
        for move, (made, description, after) in found.items():
            assert made == in_world[move][0] != NOT_LEGAL
            assert_same(description, in_world[move][1])
            if len(hidden) > 1:  # A last one is no secret.
                shows = hidden_cards(after) != hidden
                assert description["turns_up_a_card"] == shows
                looks = {tuple(description[name][card] for name in own_rows) for card in hidden}
                # State 2 is the example's for a hidden card, and 5 is the third flag alone.
                assert len(looks) == 1 and looks.pop()[0] == {"plain": 5, "declared": 2}[kind]
                turned_up += shows
    assert turned_up > 100


def test_a_macro_move_ends_where_it_turns_a_card_up(declared, hidden_cards):
    table, cut, whole = Table(declared, compiled=True), 0, 0
    for game in (game for seed in range(4) for game in table.positions(seed)):
        found = table.afterstates(game)
        if game.next_draw >= 50:
            continue
        made, _, after = found[macro_move(DRAW, 2, DRAW)]
        assert made == DRAW and after.next_draw == game.next_draw + 1
        for card in set(found) & set(range(52)):
            made, description, after = found[macro_move(card, 1, DRAW)]
            _, alone, halfway = found[card]
            if hidden_cards(halfway) != hidden_cards(game):
                assert made == card and after.next_draw == game.next_draw
                assert_same(description, alone)
                cut += 1
            else:
                assert made == macro_move(card, 1, DRAW) and after.steps == game.steps + 2
                assert_same(description, table.afterstates(halfway)[macro_move(DRAW, 2, DRAW)][1])
                whole += 1
    assert cut > 5 and whole > 5


@pytest.mark.parametrize("guesses", [2, 4])
def test_a_game_with_no_part_about_cards_is_described_by_its_other_values(hi_lo, guesses):
    table = Table(hi_lo, guesses=guesses)
    game = table.deal(0)
    table.sim.play(game, TURN)
    _, description, _ = table.afterstates(game)[SWITCH]
    results = [description.pop(f"observed_results_{guess}").item() for guess in range(guesses)]
    assert results == [1 if game.right else -1] + [0] * (guesses - 1)
    assert description["observed_guess_0"] == 1 + game.deck[1] % 13
    assert not description["state"].any() and not description["turns_up_a_card"]


def test_a_result_that_hangs_on_a_hidden_card_is_not_known_in_advance(hi_lo):
    """The last guess shows no card. Near the king, all the worlds may agree that it is right."""
    table, open_ends, overruled = Table(hi_lo, guesses=1), 0, 0
    for seed in range(100):
        game, results = table.deal(seed), set()
        for card in 0, 12:  # An ace or a king lies next.
            world = scratch_copy(game)
            if card == game.deck[0]:
                break
            world.deck[world.deck == card], world.deck[1] = world.deck[1], card
            _, description, after = table.afterstates(world)[TURN]
            known = not description["turns_up_a_card"]
            results.add(table.sim.score(after, 0) if known else None)
            overruled += known and after.deck[1] != card
        assert len(results) <= 1
        open_ends += results == {None}
    assert open_ends > 30 and overruled
