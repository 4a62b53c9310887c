"""Fan Tan's table as it lies, and the round of moves since the seat's own last one."""

from card_envs.compiled import Array, rule
from card_envs.compiled.primitives import count, write_cards
from card_envs.games.fan_tan.rules import PASS, FanTan, Options
from card_envs.games.fan_tan.view import observation_layout as features_layout
from card_envs.games.shared.table import to_the_left
from card_envs.layout import CARDS, Layout, Part

_CAP = 127


def observation_layout(options: Options) -> Layout:
    features, players = features_layout(options), options.num_players
    return Layout(
        *features.pick("hand", "played"),
        Part(
            "just_played",
            CARDS,
            "for a card played in your last move or later: 1 + the seat that played it",
            players,
        ),
        *features.pick("pot", "turns_left"),
        Part("just_passed", (players,), "the player has passed, in your last move or later"),
        *features.pick("hand_sizes", "to_act"),
    )


AT = observation_layout(Options()).starts()  # Up to `just_passed`, the same at every table.


@rule
def observe(game: FanTan, seat: int, out: Array) -> None:
    players = int(game.num_players) & 15
    write_cards(out, AT.hand, game.hands[seat])
    write_cards(out, AT.played, game.played)
    write_cards(out, AT.just_played, 0)
    is_news, is_new_here = True, game.last_moves[seat] == 0
    for places in range(players):
        other = to_the_left(game, seat, places)
        # From the player to act on, the latest moves are older than the seat's own.
        is_news &= (other != game.player) | (places == 0) | is_new_here
        action = int(game.last_moves[other]) - 1 if is_news else -1
        # What is no card lands on `pot`, which is written last. That spares a branch.
        out[AT.just_played + (PASS if action < 0 else action)] = places + 1
        out[AT.just_passed + places] = action == PASS
        out[AT.just_passed + players + places] = count(game.hands[other])
        out[AT.just_passed + 2 * players + places] = other == game.player
    out[AT.pot] = min(game.pot, _CAP)
    out[AT.turns_left] = min(game.max_turns - game.turns, _CAP) if game.false_pass else 0
