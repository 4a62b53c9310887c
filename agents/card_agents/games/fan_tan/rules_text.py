"""Fan Tan's rules in words, for a prompt."""

from card_envs.games.fan_tan.rules import FALSE_PASS_FINE, PASS_COST, Options


def rules_text(options: Options) -> list[str]:
    passing = "You may pass only if you can play no card."
    if options.false_pass:
        passing = (
            "You may pass at any time. If you later play a card that you could have played then, "
            f"you are found out, and pay {FALSE_PASS_FINE} more chips for each such pass. After "
            f"{options.max_turns:,} turns the game ends, and the pot is shared equally."
        )
    penalty = f"Each loser also pays the winner {options.card_penalty:g} for each card in hand."
    return [
        f"Fan Tan has {options.players} players, and all 52 cards are dealt. Each player pays 1 "
        "chip into the pot, or 2 if dealt fewer cards than another. Win as many chips as you can.",
        "In your turn, play one card. The move 7H plays 7H. A seven starts the row of its suit. "
        "Any other card must be next in rank to an end of its suit's row, down to the ace or up to "
        "the king.",
        f"The move pass costs {PASS_COST} chip, which goes into the pot. {passing}",
        "The first player with no cards left takes the pot.",
        "The number after a player's cards is the chips that it has won or lost so far.",
        *[penalty] * bool(options.card_penalty),
    ]
