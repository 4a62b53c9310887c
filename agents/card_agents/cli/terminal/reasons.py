"""Reading what a player typed as a move, and saying why it is none.

The legal moves come from the rules, and the words for a refusal from the game's notation. This
only chooses among them, by what the player can see.
"""

from card_agents.records.moves import find_move, words_of
from card_envs.cards import NAMES, holds
from card_envs.engine.single import BatchOfOne
from card_envs.errors import InputError
from card_envs.games.shared.base import CARD_ALONE, ONTO_CARD
from card_envs.options import unknown
from card_envs.render import scene_of
from card_envs.scene import Pile, Spread


def read_move(typed: str, batch: BatchOfOne) -> str:
    """The legal move of this name or number, or a card's only move. Else an InputError says why."""
    legal, words = list(batch.legal_moves(0)), words_of(typed)
    if typed.isdecimal() and len(typed) < 10:
        if not 1 <= int(typed) <= len(legal):
            raise InputError(f"there is no move {typed}; the numbers go up to {len(legal)}")
        return legal[int(typed) - 1]
    if (move := find_move(typed, legal)) is not None:
        return move
    if len(words) == 1 and (own := [move for move in legal if move.startswith(f"{words[0]}-")]):
        if len(own) > 1:
            raise InputError(f"{words[0]} has {len(own)} moves: {', '.join(own)}")
        return own[0]
    raise InputError(_reason(typed, words, batch))


def _reason(typed: str, words: tuple[str, ...], batch: BatchOfOne) -> str:
    rules = batch.game.notation.REFUSALS
    if not rules:
        return f"{typed!r:.40} is not legal now; type a move's name or its number"
    verbs = [verb.lower() for verb in rules if verb.isupper() and len(verb) > 1]
    if not words or (words[0] not in NAMES and words[0].lower() not in verbs):
        choices = ["a card such as 7H", *verbs, "a move's number", "help"]
        return str(unknown("move", typed, choices))
    if words[0] == "DISCARD" or (words[0] in NAMES and ONTO_CARD in rules):
        for word in words[1:]:
            if word not in NAMES and (len(word) > 1 or word not in rules):
                return f"{word!r:.20} is neither a card, such as 7H, nor a place in this game"
    if obstacle := _obstacle(words, batch):
        return obstacle
    if words[0] not in NAMES:
        kind = words[0]
    else:
        kind = CARD_ALONE if len(words) == 1 else ONTO_CARD if words[1] in NAMES else words[1]
    refusal = f"{typed!r:.40} is not legal now"
    if kind == CARD_ALONE and kind not in rules:
        return f"{words[0]} has no move now" if batch.game.solitaire else refusal
    return f"{refusal}: {rules[kind]}" if kind in rules else refusal


def _obstacle(words: tuple[str, ...], batch: BatchOfOne) -> str | None:
    """What stands in the way of these very cards, if that is plain to see."""
    state, game = batch.state_of(0), batch.game
    cards = [word for word in words if word in NAMES]
    if not game.solitaire:
        position = batch.position(0)
        if "hands" not in position:  # As in a game from another package.
            return None
        hand = position["hands"][state.player]
        return next((f"{card} is not in your hand" for card in cards if card not in hand), None)
    if state.no_repeat:
        for kind, moves in enumerate(game.rules.legal_moves(state)):
            for action in (52 * kind + card for card in range(52) if holds(int(moves), card)):
                if words_of(move := game.notation.move_name(state, action)) == words:
                    return f"{move} would repeat a position, which no_repeat forbids"
    piles = [
        pile for row in scene_of(game, state, 0).rows for pile in row if isinstance(pile, Pile)
    ]
    showing = [p.cards[-1:] if p.spread is Spread.SQUARED else p.cards for p in piles]
    covers = {
        card.name: cover and cover.name
        for pile in showing
        for card, cover in zip(pile, (*pile[1:], None), strict=False)
        if not card.face_down
    }
    for card in cards:
        if card not in covers:
            return f"{card} does not lie face up on the table"
    # A covered card may still lead a run or be the merci, but nothing goes onto one.
    if len(cards) == 2 and covers[cards[1]]:
        return f"{cards[1]} is covered by {covers[cards[1]]}"
    return None
