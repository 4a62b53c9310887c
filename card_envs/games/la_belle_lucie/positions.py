"""Going on from a position of La Belle Lucie."""

from collections.abc import Mapping
from typing import Any

from card_envs.compiled.chance import branch
from card_envs.errors import InputError
from card_envs.games.la_belle_lucie import rules
from card_envs.games.la_belle_lucie.rules import MOST_FANS, LaBelleLucie, Options
from card_envs.games.shared import solitaire_positions as shared
from card_envs.games.shared.solitaire_positions import Pile, impossible
from card_envs.options import Flag, Whole

_LONGEST_DEALT = 3


def read_position(options: Options, position: Mapping[str, Any], game: LaBelleLucie) -> None:
    fans, home = shared.read_columns(position, MOST_FANS), shared.read_foundations(position)
    shared.require_whole_deck(*fans, home)
    if "cycles_left" not in position and options.cycles > 1:
        raise InputError(
            "the position does not say how many redeals remain: give 'cycles_left', "
            "or on a board a line such as `Cycles left: 2`"
        )
    cycles_left = Whole(0, options.cycles - 1).check(
        f"with cycles={options.cycles}, cycles_left", position.get("cycles_left", 0)
    )
    merci_left = Flag().check("merci_left", position.get("merci_left", options.merci))
    if merci_left and not options.merci:
        raise impossible("the merci is left, and the game has merci=False")
    merci_spent = options.merci and not merci_left
    if merci_spent and cycles_left:
        raise impossible("the merci is spent before the last cycle")
    _check_fans(fans, gaps=int(merci_spent))

    shared.lay_columns(game, fans, home)
    game.fans, game.cycle, game.merci_spent = len(fans), options.cycles - cycles_left, merci_spent
    game.layout_hash = branch(game.home, game.cycle)
    rules.send_home_automatically(game)


def _check_fans(fans: list[Pile], gaps: int) -> None:
    """Above the cards that were dealt lies a run in suit. The merci may have left a gap in one."""
    for number, fan in enumerate(fans, start=1):
        for place in shared.misfits(fan, _is_below):
            if place < _LONGEST_DEALT:
                continue
            if not (gaps and _is_below(fan[place - 1], fan[place], by=2)):
                raise shared.stray(fan, place, number)
            gaps -= 1


def _is_below(support: int, card: int, by: int = 1) -> bool:
    return support // 13 == card // 13 and support - card == by
