"""A game of Fan Tan so far. Whoever was skipped between two cards has passed."""

from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import count, write_cards
from card_envs.games.fan_tan.rules import FanTan, Options
from card_envs.games.shared.table import places_to
from card_envs.layout import CARDS, ONE, Layout, Part


def history_layout(options: Options) -> Layout | None:
    players = options.num_players
    if options.false_pass:
        return None
    return Layout(
        Part("hand", CARDS, "the card is in your hand"),
        Part("played_place", CARDS, "the card's place in the order of play, from 1", 52),
        Part("played_by", CARDS, "1 + the seat that played the card", players),
        Part("dealer", ONE, "the dealer's seat", players - 1),
        Part("to_act", ONE, "the seat whose turn it is", players - 1),
    )


AT = (history_layout(Options()) or Layout()).starts()


@rule
def observe_history(game: FanTan, seat: int, out: Array) -> None:
    write_cards(out, AT.hand, game.hands[seat])
    for place in range(count(game.played)):
        entry = int(game.plays[place]) - 1
        if entry >= 0:  # A record that was stored without `plays` has none.
            out[AT.played_place + entry % 64] = place + 1
            out[AT.played_by + entry % 64] = places_to(game, seat, entry // 64) + 1
    out[AT.dealer] = places_to(game, seat, game.dealer)
    out[AT.to_act] = places_to(game, seat, game.player)
