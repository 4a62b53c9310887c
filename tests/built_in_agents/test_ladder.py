"""What every agent of the ladder promises, in every game."""

import numpy as np
import pytest

import card_agents
import card_envs
from card_agents.games import support_for
from card_agents.registry import agent_names
from card_envs.games import GAMES
from tests.cases import SOLITAIRES, cases, id_of, make

HONEST = ["random", "heuristic", "learned", "search,nodes=300"]
PURPOSEFUL = HONEST[1:]


def ladder(games, names):
    """Each game with those of these agents that it has."""
    return [
        (game, name)
        for game in games
        for name in names
        if name.split(",")[0] in agent_names(GAMES[game])
    ]


def start(game, games, seed=7, **options):
    batch = card_envs.make_batch(game, games, seed=seed, illegal="raise", **options)
    batch.reset()
    return batch


def moves_of(name, game, steps, **options):
    batch = start(game, 4, **options)
    agent, moves = card_agents.load(name, game, **options), []
    for _ in range(steps):
        moves.append(agent.act(batch))
        batch.step(moves[-1])
    return np.array(moves)


def moves_that_depend_on_secrets(name, game, **options):
    batch, twin = start(game, 6, **options), start(game, 6, **options)
    guide = "heuristic" if ladder([game], ["heuristic"]) else "random"
    guide, changed = card_agents.load(guide, game, **options), 0
    for turn in range(70):
        if turn % 7 == 0:
            step = twin.restore(batch.snapshot())
            twin.resample_hidden(step.player, seed=turn)
            one, other = (card_agents.load(name, game, 3, **options) for _ in range(2))
            changed += (one.act(batch) != other.act(twin)).sum()
        batch.step(guide.act(batch))
    return changed


@pytest.mark.slow
@pytest.mark.parametrize(("game", "name"), ladder(GAMES, HONEST))
def test_hidden_cards_and_later_shuffles_change_no_move(game, name):
    assert moves_that_depend_on_secrets(name, game) == 0


@pytest.mark.slow
def test_that_check_catches_the_oracle():
    assert moves_that_depend_on_secrets("oracle", "golf", must_play=False) > 0


@pytest.mark.slow
@pytest.mark.parametrize("name", PURPOSEFUL)
@pytest.mark.parametrize("game", ["klondike", "golf", "la_belle_lucie"])
def test_what_an_agent_has_planned_gives_nothing_away(game, name):
    batch, twin = start(game, 4), start(game, 4)
    one, other = card_agents.load(name, game), card_agents.load(name, game)
    for turn in range(80):
        twin.restore(batch.snapshot())
        twin.resample_hidden(0, seed=turn)
        actions = one.act(batch)
        assert other.act(twin).tolist() == actions.tolist()
        batch.step(actions)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), cases())
def test_heuristic_and_search_play_legally_and_honestly_under_every_option(game, options):
    for _, name in ladder([game], ["heuristic", "search,nodes=100"]):
        assert len(np.unique(moves_of(name, game, 60, **options))) > 1
        assert moves_that_depend_on_secrets(name, game, **options) == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", [*PURPOSEFUL, "oracle,nodes=2000"])
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("klondike", {}),
        ("klondike", {"passes": None, "worry_back": True, "auto_foundation": "none"}),
        ("freecell", {"group_moves": "supermove"}),
    ],
)
def test_no_position_comes_twice_while_a_new_one_is_in_reach(game, options, name):
    free = start(game, 6, autoreset=False, **options)
    guarded = start(game, 6, autoreset=False, no_repeat=True, **options)
    agent = card_agents.load(name, game, **options)
    while (live := np.flatnonzero(~guarded.finished)).size:
        actions = agent.act(free)
        assert guarded.current().action_mask[live, actions[live]].all()
        free.step(actions, where=~guarded.finished)
        guarded.step(actions)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "name"), ladder([*SOLITAIRES, "go_fish"], PURPOSEFUL))
def test_the_reward_changes_no_move(game, name):
    other = "pairs" if game == "go_fish" else "progress"
    assert (moves_of(name, game, 60, reward="win") == moves_of(name, game, 60, reward=other)).all()


@pytest.mark.slow
@pytest.mark.parametrize(("game", "name"), ladder(SOLITAIRES, [*PURPOSEFUL, "oracle,nodes=2000"]))
def test_a_game_after_an_automatic_restart_is_played_like_a_first_one(game, name):
    batch, agent = start(game, 1, max_steps=40), card_agents.load(name, game, max_steps=40)
    batch.step(agent.act(batch))
    while batch.steps[0]:
        batch.step(agent.act(batch))
    fresh, newcomer = start(game, 1, max_steps=40), card_agents.load(name, game, max_steps=40)
    fresh.restore(batch.snapshot())
    for _ in range(40):
        actions = agent.act(batch)
        assert newcomer.act(fresh) == actions
        batch.step(actions)
        fresh.step(actions)


def test_act_takes_every_kind_of_environment():
    import gymnasium
    import pettingzoo

    agent, env = card_agents.load("heuristic", "golf"), gymnasium.make(id_of("golf"))
    _, info = env.reset(seed=0)
    assert info["action_mask"][agent.act(env)]
    envs = gymnasium.make_vec(id_of("golf"), 3)
    _, infos = envs.reset(seed=0)
    assert infos["action_mask"][range(3), agent.act(envs)].all()

    agent, table = card_agents.load("heuristic", "fifty_two"), make("fifty_two")
    table.reset(seed=0)
    assert agent.act(table) in table.legal_moves().values()
    table = pettingzoo.make("parallel", id_of("fifty_two"))
    seen, _ = table.reset(seed=0)
    assert all(seen[player]["action_mask"][action] for player, action in agent.act(table).items())


def test_an_agent_for_another_game_or_other_spaces_is_refused_with_both_named():
    with pytest.raises(ValueError, match=r"golf.*klondike"):
        card_agents.load("heuristic", "golf").act(start("klondike", 1))
    with pytest.raises(ValueError, match=r"num_players=4.*num_players=3"):
        card_agents.load("learned", "go_fish", num_players=3)


@pytest.mark.parametrize("game", [game for game, _ in ladder(GAMES, ["learned"])])
def test_a_games_shipped_networks_are_small_and_come_from_the_packaged_configs(game):
    from card_agents.learning import Config, load_config
    from card_agents.runs.checkpoint import read_checkpoint

    files = support_for(GAMES[game]).networks
    assert 0 < sum(file.stat().st_size for file in files) <= 10**6
    for file in files:
        assert Config.of(read_checkpoint(file).metadata["config"]) == load_config(file.stem)
