"""What the solitaires' tactics share."""

from card_envs.cards import ACES, TWOS, CardSet, twins
from card_envs.compiled import rule
from card_envs.games.shared.alternating import supports


@rule
def needed_by_none(home: CardSet) -> CardSet:
    """The cards on which nothing need be built any more, if no card comes back from home."""
    return ACES | TWOS | supports(home & twins(home))
