"""La Belle Lucie's rules in words, for a prompt."""

from card_agents.games.shared.rules_text import FOUNDATIONS, common_rules
from card_envs.games.la_belle_lucie.rules import Options
from card_envs.scene import counted

_LEFT_OVER = {
    "book": "The last four cards make two fans of two, if one card would be left over.",
    "classic": "The cards that are left over make one smaller fan.",
}
_MERCI = "Once, in the last cycle, you may play a covered card. That move is the merci."


def rules_text(options: Options) -> list[str]:
    return [
        "La Belle Lucie is a solitaire. All cards are dealt face up in fans of three. "
        + _LEFT_OVER[options.layout],
        FOUNDATIONS,
        "Only the top card of a fan moves. It may also go onto the top card of another fan, if "
        "that is the next higher card of its suit, as in 7H-8H. An empty fan stays empty.",
        f"The game has {counted(options.cycles, 'cycle')}. When no other move is left, the move "
        "redeal shuffles the fans' cards and deals them for the next cycle, if there is one.",
        *[_MERCI] * options.merci,
        *common_rules(options),
    ]
