import gymnasium
import numpy as np
import pytest

import card_agents

torch = pytest.importorskip("torch")
from card_agents.suite.algorithms import recurrent_ppo as ppo  # noqa: E402


class Recall(gymnasium.Env):
    """A cue, a blank, and a reward for naming the cue. The first two moves are forced."""

    observation_space = gymnasium.spaces.Box(0, 1, (3,))
    action_space = gymnasium.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.moves = self.np_random.integers(2), 0
        return np.eye(3, dtype=np.float32)[self.cue], {"action_mask": np.array([0, 0, 1])}

    def step(self, action):
        assert (action == 2) == (self.moves < 2)
        self.moves += 1
        mask = np.array([1, 1, 0] if self.moves == 2 else [0, 0, 1])
        outcome = float(action == self.cue), self.moves == 3, False, {"action_mask": mask}
        return np.eye(3, dtype=np.float32)[2], *outcome


@pytest.mark.slow
@pytest.mark.parametrize(("keeps_state", "share"), [(True, 1), (False, 0.5)])
def test_it_learns_what_needs_memory_only_with_it(keeps_state, share):
    settings = ppo.Settings(
        width=16, memory_size=8, rollout=6, learning_rate=0.02, keeps_state=keeps_state
    )
    env = gymnasium.vector.SyncVectorEnv([Recall] * 32)
    network = ppo.learn(env, 7000, 0, settings)
    rollout = next(ppo.play(env, network, 40, seed=1))[0]
    assert rollout.rewards[rollout.terminated].mean() == pytest.approx(share, abs=0.12)


def test_training_and_playing_see_the_same_memory():
    env = gymnasium.make_vec("card_envs/GolfRaw-v0", 4)
    torch.manual_seed(0)
    network = ppo.Network(env.single_observation_space.shape[0], 53, ppo.Settings())
    rollouts = ppo.play(env, network, 50, seed=0)
    next(rollouts)
    rollout, state, _ = next(rollouts)
    logs = network(rollout.inputs, rollout.masks, rollout.first, state)[0]
    again = logs.gather(2, rollout.actions[..., None])[..., 0]
    torch.testing.assert_close(again, rollout.log_probabilities)
    traces = rollout.inputs[..., -53:]
    assert rollout.first.any() and not traces[rollout.first].any()
    assert traces[~rollout.first].any(dim=1).all()

    def returns(first_deal, games):
        result = card_agents.evaluate(
            ppo.RecurrentAgent(network), "GolfRaw-v0", games, first_deal=first_deal
        )
        return result.returns[:, 0].tolist()

    assert returns(1, 3) == returns(1, 1) + returns(2, 1) + returns(3, 1)


def test_a_truncated_episode_is_bootstrapped_and_a_terminated_one_is_not():
    def column(*values):
        return torch.tensor(values)[:, None]

    blank = ppo.Rollout(*[None] * 9)._replace(
        last=column(False, True, False), values=column(1.0, 10.0, 5.0), rewards=column(2.0, 0, 3)
    )
    settings = ppo.Settings(gamma=0.5, gae_lambda=1)
    for terminated, expected in ((False, 2 + 0.5 * 10 - 1), (True, 2 - 1)):
        rollout = blank._replace(terminated=column(terminated, False, False))
        advantages = ppo.advantages_of(rollout, torch.tensor([8.0]), settings)
        assert advantages[:, 0].tolist() == [expected, 0, 3 + 0.5 * 8 - 5]


def test_another_autoreset_mode_is_refused():
    env = gymnasium.make_vec("card_envs/Golf-v0", 4, autoreset_mode="SameStep")
    with pytest.raises(ValueError, match="must reset in the next step"):
        ppo.learn(env, 1000, 0, ppo.Settings())
