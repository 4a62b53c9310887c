"""What a person reads and sees of Kuhn poker. All of it is optional."""

from card_envs import kit
from kuhn.rules import BET


def seen_at_deal(game, seat):
    return [f"your card: {kit.NAMES[game.cards[seat]]}"]


def seen_in_move(before, action, after, seat):
    verbs = ("folds", "calls") if before.bettors else ("checks", "bets")
    lines = [f"player_{before.player} {verbs[int(action == BET)]}"]
    still_in = kit.members(int(after.bettors)) if after.bettors else range(after.num_players)
    if after.turns_left == 0 and len(still_in) > 1:
        lines += [f"player_{other} shows {kit.NAMES[after.cards[other]]}" for other in still_in]
    return lines


def scene(game, seat):
    piles = []
    for other in range(game.num_players):
        hand = [kit.NAMES[game.cards[other]]]
        cards = kit.face_up(hand) if other == seat else kit.face_down(hand, shown=seat is None)
        label = f"player_{other}" + (" has bet" if kit.holds(game.bettors, other) else "")
        piles.append(kit.Pile(cards, x=170 + 240 * other, y=230, label=label))
    pot = game.num_players + kit.count(game.bettors)
    return kit.Scene([piles], notes=[f"pot: {pot}"])
