"""Golf's rules in words, for a prompt."""

from card_agents.games.shared.rules_text import common_rules
from card_envs.games.golf.rules import Options


def rules_text(options: Options) -> list[str]:
    when = "only if you can play no card" if options.must_play else "at any time"
    return [
        "Golf is a solitaire with seven face-up columns, a stock and a waste.",
        "You win when the columns are empty. A card is home once it has left its column.",
        "The top card of a column may go onto the waste if its rank is one above or below that of "
        "the waste's top card. Suits do not matter. The move 7H plays 7H.",
        f"An ace and a king are {'' if options.wrap else 'not '}one rank apart.",
        *["No card may be played on a king."] * options.kings_block,
        f"The move draw turns one card from the stock onto the waste. You may draw {when}. The "
        "stock is never refilled.",
        *common_rules(options),
    ]
