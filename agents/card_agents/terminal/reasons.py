"""Reading what a player typed as a move, and saying why it is none.

The legal moves come from the rules. This only chooses the words for a refusal, from what the
player can see.
"""

from card_agents.records.moves import find_move, words_of
from card_envs.adapters.single import BatchOfOne
from card_envs.cards import NAMES, holds
from card_envs.options import unknown
from card_envs.render import scene_of
from card_envs.scene import Pile, Spread

# By game, the rule for each verb and destination. CARD is a card alone, and ONTO one on another.
_CARD, _ONTO = "card", "onto"
_FOUNDATION = {"F": "a foundation takes the next card of its suit, from the top of a pile"}
_ALTERNATING = "a card goes on the next higher rank of the other colour, at the top of a column"
_WHEN_BETTING = "only in a round of betting, and by a player who owes"
_RULES = {
    "klondike": {
        **_FOUNDATION,
        _ONTO: f"{_ALTERNATING}; of the waste, only the top card moves",
        "E": "only a king goes to an empty column, from the waste's top or off other cards",
        "DRAW": "the stock is empty, and cannot be turned over again",
    },
    "freecell": {
        **_FOUNDATION,
        _ONTO: f"{_ALTERNATING}; a covered card moves only in a run that group_moves allows",
        "E": "it needs an empty column, and takes no whole column and no run beyond group_moves",
        "C": "it needs a free cell, and the top card of a column",
    },
    "golf": {
        _CARD: "the waste takes the top of a column, one rank above or below its own top card",
        "DRAW": "a draw needs a card in the stock and, with must_play, no card to play",
    },
    "la_belle_lucie": {
        **_FOUNDATION,
        _ONTO: "the top of a fan goes on the next higher card of its suit, at the top of a fan",
        "REDEAL": "the redeal comes only when no other move is left",
    },
    "go_fish": {"ASK": "ask another seat for a rank that you hold, as in: ask SEAT RANK"},
    "fan_tan": {
        _CARD: "a seven starts a row, and any other card must be next to an end of its suit's row",
        "PASS": "you have a card to play",
    },
    "fifty_two": {
        "STAY": "this is not the coin",
        "FOLD": "you can fold at the coin, or when you owe a bet",
        "PAT": "this is not the draw",
        "DISCARD": "in the draw, you can discard up to max_draw different cards",
        **dict.fromkeys(("CHECK", "BET"), f"that is done {_WHEN_BETTING} nothing"),
        "CALL": f"that is done {_WHEN_BETTING} a bet",
        "RAISE": f"that is done {_WHEN_BETTING} a bet, up to max_raises times",
        "WILD": "the first dealer names three different ranks, before the first hand",
    },
}


def read_move(typed: str, batch: BatchOfOne) -> str:
    """The legal move of this name or number, or a card's only move. Else a ValueError says why."""
    legal, words = list(batch.legal_moves(0)), words_of(typed)
    if typed.isdecimal() and len(typed) < 10:
        if not 1 <= int(typed) <= len(legal):
            raise ValueError(f"there is no move {typed}; the numbers go up to {len(legal)}")
        return legal[int(typed) - 1]
    if (move := find_move(typed, legal)) is not None:
        return move
    if len(words) == 1 and (own := [move for move in legal if move.startswith(f"{words[0]}-")]):
        if len(own) > 1:
            raise ValueError(f"{words[0]} has {len(own)} moves: {', '.join(own)}")
        return own[0]
    raise ValueError(_reason(typed, words, batch))


def _reason(typed: str, words: tuple[str, ...], batch: BatchOfOne) -> str:
    rules = _RULES.get(batch.game.name, {})
    verbs = [verb.lower() for verb in rules if verb.isupper() and len(verb) > 1]
    if not words or (words[0] not in NAMES and words[0].lower() not in verbs):
        choices = ["a card such as 7H", *verbs, "a move's number", "help"]
        return str(unknown("move", typed, choices))
    if words[0] == "DISCARD" or (words[0] in NAMES and _ONTO in rules):
        for word in words[1:]:
            if word not in NAMES and (len(word) > 1 or word not in rules):
                return f"{word!r:.20} is neither a card, such as 7H, nor a place in this game"
    if obstacle := _obstacle(words, batch):
        return obstacle
    if words[0] not in NAMES:
        kind = words[0]
    else:
        kind = _CARD if len(words) == 1 else _ONTO if words[1] in NAMES else words[1]
    refusal = f"{typed!r:.40} is not legal now"
    if kind == _CARD and kind not in rules:
        return f"{words[0]} has no move now" if batch.game.solitaire else refusal
    return f"{refusal}: {rules[kind]}" if kind in rules else refusal


def _obstacle(words: tuple[str, ...], batch: BatchOfOne) -> str | None:
    """What stands in the way of these very cards, if that is plain to see."""
    state, game = batch.state_of(0), batch.game
    cards = [word for word in words if word in NAMES]
    if not game.solitaire:
        hand = batch.position(0)["hands"][state.player]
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
