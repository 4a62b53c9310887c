"""A game of one hand of Fifty-Two so far, as one seat has seen it."""

from card_envs.cards import DECK, holds
from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import write_cards, write_ranks
from card_envs.games.fifty_two.options import Options
from card_envs.games.fifty_two.raw import EVENT
from card_envs.games.fifty_two.state import COIN, LONGEST_HAND, NAMING, FiftyTwo
from card_envs.games.fifty_two.tally import MOVE_KINDS
from card_envs.games.fifty_two.view import write_showdown
from card_envs.games.shared.table import places_to
from card_envs.layout import CARDS, ONE, Layout, Part


def history_layout(options: Options) -> Layout | None:
    if options.max_hands > 1 or options.session_games > 1:
        return None
    return Layout(
        Part(
            "dealt",
            CARDS,
            "you were dealt the card. This part and `hand` are 0 until the wild ranks are named",
        ),
        Part("hand", CARDS, "the card is in your hand"),
        Part("wilds", (13,), "for each rank, from the ace up to the king: the rank is wild"),
        Part("dealer", ONE, "the dealer's seat", options.players - 1),
        Part("coin", ONE, "during the coin, your choice: 1 to fold, 2 to stay", 2),
        Part("moves", (LONGEST_HAND, 2), f"each public move, in order: {EVENT}", MOVE_KINDS),
        Part("shown_by", CARDS, "1 + the seat that showed the card", options.players),
    )


AT = (history_layout(Options(max_hands=1)) or Layout()).starts()


@rule
def observe_history(game: FiftyTwo, seat: int, out: Array) -> None:
    if game.phase != NAMING:
        write_cards(out, AT.dealt, game.dealt[seat])
        write_cards(out, AT.hand, game.hands[seat])
    write_ranks(out, AT.wilds, game.wild_ranks)
    out[AT.dealer] = places_to(game, seat, game.dealer)
    if game.phase == COIN and holds(game.in_hand & ~game.waiting, seat):
        out[AT.coin] = 2 if holds(game.coins, seat) else 1
    for place in range(game.public_count):
        code = int(game.public_moves[place])
        out[AT.moves + 2 * place] = places_to(game, seat, code // MOVE_KINDS) + 1
        out[AT.moves + 2 * place + 1] = code % MOVE_KINDS + 1
    write_showdown(game, seat, out, AT.shown_by, DECK)
