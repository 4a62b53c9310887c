"""The sentences that the solitaires' rules have in common, for a prompt."""

from typing import Any

FOUNDATIONS = (
    "You win when all 52 cards are on the four foundations. Each foundation is built in one suit, "
    "from the ace up to the king. The move 7H-F puts 7H on its foundation."
)
COLUMNS = (
    "A card goes onto the top card of a column if it is one rank lower and of the other colour. "
    "Hearts and diamonds are red. The move 7H-8S puts 7H onto 8S."
)
_AUTOMATIC = {
    "aces": "A free ace goes to its foundation by itself.",
    "safe": "A free card goes to its foundation by itself once it is of no more use elsewhere.",
}


def common_rules(options: Any) -> list[str]:
    """For the options that several solitaires have."""
    lines = [_AUTOMATIC.get(getattr(options, "auto_foundation", "none"), "")]
    if getattr(options, "thoughtful", False):
        lines.append("You may see the face-down cards too.")
    if getattr(options, "no_repeat", False):
        lines.append("A move may not bring back an earlier position.")
    lines.append(f"The game ends when no move is left, or after {options.max_steps:,} moves.")
    is_by_cards = options.reward == "progress"
    lines.append("Each card that you bring home scores." if is_by_cards else "Only a win scores.")
    return [line for line in lines if line]
