"""Fifty-Two's rules in words, for a prompt."""

from card_envs.games.fifty_two.options import Options
from card_envs.poker import HAND_CLASSES
from card_envs.scene import counted

_WILD = "A wild card stands for any card. Of two equal hands, the one with fewer wild cards wins."


def rules_text(options: Options) -> list[str]:
    price = "as much as the pot held"
    if options.match_cap is not None:
        price += f", but at most {options.match_cap:g} chips"
    how = "in secret, and the choices are then shown together"
    if options.declare == "sequential":
        how = "in turn and openly"
    session = f"You play {options.session_games:,} games in a row, against the same players."
    return [
        f"Fifty-Two is a poker game for {options.players} players. Win as many chips as you can. "
        "At the start of a game, each player pays 1 chip into the pot.",
        "In each hand, each player gets five cards. Players act in turn from the dealer's left, "
        "which is the next higher number.",
        f"Hands rank from low to high: {', '.join(HAND_CLASSES)}. An ace is high, or low in "
        f"A-2-3-4-5. {_wilds(options)}",
        *[_betting(options)] * (options.betting == "limit"),
        "At the coin, each player who is still in chooses to stay or to fold, "
        f"{how}. If nobody stays, "
        "each player pays 1 more chip into the pot. If one player stays, that player takes the pot "
        "and the game is over.",
        f"If several stay, {_draw(options)}they show their hands. The best hand takes the pot. "
        f"Each other player who stayed pays {price}. Those payments are the next pot.",
        f"All players play the next hand, with the next dealer. After "
        f"{counted(options.max_hands, 'hand')} the game ends, and the pot is shared equally.",
        "The number after a player's name is the chips that it has won or lost so far. "
        'Cards after "showed" are those of the last hand.',
        *[session] * (options.session_games > 1),
    ]


def _wilds(options: Options) -> str:
    if options.wilds == "random":
        return f"In each game, three random ranks are wild. {_WILD}"
    if options.wilds == "dealer":
        return f"A game's first dealer names three wild ranks, with moves such as wild 7. {_WILD}"
    if not options.wilds:
        return "No card is wild."
    return f"Cards of these ranks are wild: {', '.join(options.wilds)}. {_WILD}"


def _betting(options: Options) -> str:
    cap = "" if options.match_cap is None else f", but at most {options.match_cap:g} chips"
    raises = counted(options.max_raises, "raise")
    return (
        "A hand begins with a round of betting. If you owe nothing, you may check or bet. If you "
        f"owe, you may fold, call or raise. A round has at most {raises}. "
        f"A bet or a raise is as large as the pot at the hand's start{cap}, and goes into the pot. "
        "If all others fold, the last player takes the pot and the game is over."
    )


def _draw(options: Options) -> str:
    if not options.max_draw:
        return ""
    return (
        f"each replaces up to {counted(options.max_draw, 'card')}. The move pat keeps all five, "
        "and the move discard 2C replaces 2C. The others see only how many. Then "
    )
