"""Boards as other programs write them at any move."""

import itertools
import json

import numpy as np
import pytest

from card_agents.solvers import solve
from card_agents.solvers.boards import read_deal
from card_envs import InputError, make_batch
from card_envs.games import GAMES
from card_envs.games.positions import read_position
from tests.solvers.playing import OPEN, one_game

OPTIONS = {
    "golf": {"must_play": False},
    "klondike": OPEN,
    "freecell": {"auto_foundation": "none"},
    "la_belle_lucie": {"cycles": 1, "auto_foundation": "none"},
}
WON_DEALS = {"golf": 2, "klondike": 1, "freecell": 1, "la_belle_lucie": 21}


def with_ten(cards):
    return [card.replace("T", "10") for card in cards]


def tops(position):
    return [pile[-1] if pile else None for pile in position["foundations"]]


def suit_and_rank(position):
    return [
        f"{suit}-{top[0] if top else 0}" for suit, top in zip("CDHS", tops(position), strict=True)
    ]


def lines_of_columns(position):
    hidden = position.get("face_down", itertools.repeat(0))
    return [
        " ".join(f"<{card}>" if place < count else card for place, card in enumerate(pile))
        for pile, count in zip(position["columns"], hidden, strict=False)
    ]


def pysol(position):
    """It leaves out an empty talon, and an empty column is a blank line."""
    lines = [f"Talon: {' '.join(position['stock'])}"] if position.get("stock") else []
    if "foundations" not in position:
        lines.append(f"Foundations: {position['waste'][-1]}")
    elif home := [each for each in suit_and_rank(position) if each[2] != "0"]:
        lines.append(f"Founds: {' '.join(home)}")
    if "face_down" in position:
        lines.append(f"Waste: {' '.join(position['waste'])}")
    if "cells" in position:
        lines.append(f"FC: {' '.join([*position['cells'], *'----'][:4])}")
    return "\n".join([*lines, *lines_of_columns(position)]) + "\n"


def black_hole_solver(position):
    lines = [f"Foundations: {position['waste'][-1]}", f"Talon: {' '.join(position['stock'])}"]
    lines += [f": {line}" for line in lines_of_columns(position)]
    return "\n".join(["[START BOARD]", *lines, "[END BOARD]", "", "Info: Card moved is 6D"])


def fc_solve_parseable(position):
    lines = ["Move a card from stack 4 to freecell 0", ""]
    lines.append(f"Foundations: {' '.join(suit_and_rank(position))} ")
    lines.append(f"Freecells:    {'  '.join(position.get('cells', []))}")
    lines += [f": {line}" for line in lines_of_columns(position)]
    return "\n".join([*lines, "", "", "=" * 20, "", "This game is solveable."])


def rows_of(piles):
    return itertools.zip_longest(*map(with_ten, piles), fillvalue="")


def fc_solve_in_rows(position):
    cells = "".join(f"{card:>3} " for card in with_ten(position.get("cells", [])))
    lines = [f"{cells:24}{' '.join(with_ten(suit_and_rank(position)))}", "--- " * 4, "", ""]
    lines.append(" -- " * len(position["columns"]))
    lines += ["".join(f"{card:>3} " for card in row) for row in rows_of(position["columns"])]
    return "\n".join([*lines, "", "", "=" * 20])


def solvitaire_json(position):
    hidden = position.get("face_down", itertools.repeat(0))
    deal = {
        "tableau piles": [
            [card.lower() if place < count else card for place, card in enumerate(with_ten(pile))]
            for pile, count in zip(position["columns"], hidden, strict=False)
        ],
        "stock": with_ten(position.get("stock", [])[::-1]),
        "cells": with_ten([*position.get("cells", []), "", "", "", ""][:4]),
    }
    if "foundations" not in position:
        return json.dumps(deal | {"hole": with_ten(position["waste"])[-1]})
    home = with_ten(itertools.chain(*position["foundations"]))
    return json.dumps(deal | {"foundations": home, "waste": with_ten(position.get("waste", []))})


def solvitaire_printed(position):
    sections = {"Tableau Piles": position["columns"]}
    if "foundations" in position:
        sections["Foundations"] = [[top] if top else [] for top in tops(position)]
    if "cells" in position:
        sections["Cells"] = [*([card] for card in position["cells"]), [], [], [], []][:4]
    if "face_down" in position:
        sections["Stock | Waste"] = [position["stock"][::-1], position["waste"]]
    elif "stock" in position:
        sections |= {"Stock": [position["stock"][::-1]], "Hole Card": [position["waste"][-1:]]}
    lines = []
    for heading, piles in sections.items():
        lines.append(f"--- {heading} ".ljust(25, "-"))
        lines += ["\t".join(row) + "\t" for row in rows_of([pile or ["[]"] for pile in piles])]
    return "\n".join([*lines, "=" * 35])


WRITERS = {
    "golf": [pysol, black_hole_solver, solvitaire_json, solvitaire_printed],
    "klondike": [pysol, solvitaire_json, solvitaire_printed],
    "freecell": [pysol, fc_solve_parseable, fc_solve_in_rows, solvitaire_json, solvitaire_printed],
    "la_belle_lucie": [
        pysol,
        fc_solve_parseable,
        fc_solve_in_rows,
        solvitaire_json,
        solvitaire_printed,
    ],
}


def positions_of_a_win(game):
    batch = one_game(game, WON_DEALS[game], **OPTIONS[game])
    solution = solve(game, WON_DEALS[game], **OPTIONS[game])
    assert solution.verdict == "won"
    for move in solution.moves:
        batch.step([batch.legal_moves(0)[move]])
        yield batch.position(0)


def what_matters(game, position):
    """Columns have no order that matters, and nor have the buried cards of Golf's waste."""
    hidden = position.get("face_down", itertools.repeat(0))
    columns = sorted(pair for pair in zip(position["columns"], hidden, strict=False) if pair[0])
    waste = position.get("waste", [])[-1 if game == "golf" else 0 :]
    return columns, waste, [position.get(key) for key in ("stock", "cells", "foundations")]


def read_back(game, path, **options):
    game = GAMES[game]
    record = read_position(game, game.options(**options), read_deal(path, game))[0]
    return game.notation.position(record)


@pytest.mark.slow
@pytest.mark.parametrize("game", WRITERS)
def test_each_programs_board_is_read_at_every_move_of_a_won_game(game, tmp_path):
    path = tmp_path / "board"
    positions = list(positions_of_a_win(game))
    for position, write in itertools.product(positions, WRITERS[game]):
        if write is solvitaire_printed and any(position.get("face_down", ())):
            continue  # It prints them as ##.
        path.write_text(write(position))
        read = read_back(game, path, **OPTIONS[game])
        assert what_matters(game, read) == what_matters(game, position), write(position)
    for position, write in zip(positions[::-7], WRITERS[game], strict=False):
        path.write_text(write(position))
        assert solve(game, read_deal(path, GAMES[game]), **OPTIONS[game]).verdict == "won"


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"wrap": True}, {"kings_block": True}])
def test_the_top_of_golfs_waste_is_enough_after_any_play(options):
    batch, golf = make_batch("golf", 8, seed=0, autoreset=False, **options), GAMES["golf"]
    batch.reset()
    while not batch.finished.all():
        batch.step(batch.sample_actions())
        for position in map(batch.position, np.flatnonzero(~batch.finished)):
            given = position | {"waste": position["waste"][-1:]}
            read = golf.notation.position(read_position(golf, batch.options, given)[0])
            assert what_matters("golf", read) == what_matters("golf", position)
            assert sorted(read["waste"]) == sorted(position["waste"])


def test_a_card_that_cannot_lie_under_golfs_waste_is_named():
    position = one_game("golf", 1).position(0)
    assert (position["columns"][0].pop(), position["waste"]) == ("4H", ["TH"])
    with pytest.raises(InputError, match="it lacks 4H"):
        solve("golf", position)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("--- Tableau Piles ---\nKH\t##\t\n\t2S\t\n", "hides its face-down cards"),
        ("--- Tableau Piles ---\nKH  3D\n    2S\n", "one tab between piles"),
        (" --  --  --  --  -- \n KH  KS  KD  KC  2S\nQS QH\n", "under its column's dashes"),
    ],
)
def test_a_board_that_does_not_say_where_a_card_lies_is_refused(text, cause, tmp_path):
    (tmp_path / "board").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_deal(tmp_path / "board", GAMES["klondike"])


def test_an_unknown_label_is_named(tmp_path):
    (tmp_path / "board").write_text("Merci lft: no\n" + pysol(one_game("golf", 1).position(0)))
    with pytest.warns(UserWarning, match="'merci lft'.*did you mean 'merci left'"):
        read_deal(tmp_path / "board", GAMES["golf"])
