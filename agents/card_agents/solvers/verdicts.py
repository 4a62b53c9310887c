"""The stored verdicts on the first numbered deals, which benchmarks/winnable.py makes."""

import functools
import json
from pathlib import Path
from typing import Any

import numpy as np

from card_agents.files.formats import VERDICTS
from card_agents.files.reading import read_text
from card_envs.compiled import Array
from card_envs.games import Game
from card_envs.options import Options

PATH = Path(__file__).with_name("verdicts.json")
LETTERS = {"w": "won", "l": "lost", "u": "unknown"}
_CHANGE_NO_VERDICT = ("reward", "thoughtful", "max_steps", "no_repeat", "observation")


def deciding_options(options: Options) -> dict[str, Any]:
    return {k: v for k, v in options.as_dict().items() if k not in _CHANGE_NO_VERDICT}


@functools.cache
def read_rule_sets(path: Path) -> list[dict[str, Any]]:
    """Each has a `game`, `options`, the budget of `nodes`, and `verdicts`, a letter a deal."""
    stored = json.loads(read_text(path))
    VERDICTS.check(stored[VERDICTS.key], path)
    rule_sets: list[dict[str, Any]] = stored["rule_sets"]
    return rule_sets


def known_verdicts(game: Game, options: Options, deals: Array) -> Array:
    """For each numbered deal `won`, `lost` or `unknown`, or an empty string if none is stored."""
    numbers, wanted = np.asarray(deals, np.int64), (game.name, deciding_options(options))
    stored = (each for each in read_rule_sets(PATH) if (each["game"], each["options"]) == wanted)
    letters = next((each["verdicts"] for each in stored), "")
    by_number = np.array(["", *(LETTERS[letter] for letter in letters)], "U7")
    verdicts: Array = by_number[np.where((numbers > 0) & (numbers < len(by_number)), numbers, 0)]
    return verdicts
