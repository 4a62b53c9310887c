"""Go Fish's rules in words, for a prompt."""

from card_envs.games.go_fish.rules import Options


def rules_text(options: Options) -> list[str]:
    group = "pair" if options.set_size == 2 else "book"
    aim = f"The player with the most {group}s wins, and players who tie share the win."
    if options.reward == "pairs":
        aim = f"You score your number of {group}s, less the mean of all players."
    return [
        f"Go Fish has {options.players} players. Each is dealt {options.hand_size} cards, and the "
        "other cards are the pool.",
        f"{options.set_size} cards of one rank are a {group}, which is laid down at once.",
        "In your turn, ask another player for a rank that you hold. The move ask 2 K asks player_2 "
        "for kings. Everyone hears the question and the answer.",
        "A player who holds that rank gives you all such cards, and you ask again. Otherwise you "
        "draw from the pool. If you draw that rank, you show it and ask again. If not, the player "
        "with the next number has a turn.",
        f"The game ends as soon as a hand or the pool is empty. {aim}",
    ]
