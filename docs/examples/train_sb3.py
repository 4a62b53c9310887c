"""Train a Klondike player with MaskablePPO, and measure it. Copy this file and change it.

python docs/examples/train_sb3.py [STEPS]
"""

import sys

from sb3_contrib import MaskablePPO

import card_agents
import card_envs
from card_agents.learning.policy import CardPolicy

GAME = "card_envs/KlondikeNoRepeat-v0"  # Without `no_repeat`, a learner gets stuck in loops.


def main(steps=2_000_000, games=2000):
    env = card_envs.make_sb3(GAME, num_envs=512)
    model = MaskablePPO(
        CardPolicy,  # Or "MlpPolicy", with no policy_kwargs.
        env,
        policy_kwargs={
            "observation_layout": env.observation_layout,
            "action_layout": env.action_layout,
        },
        n_steps=16,
        batch_size=1024,
        n_epochs=1,  # New games cost less than a second pass over old ones.
        gamma=1.0,  # A card brought home late counts as much as an early one.
        gae_lambda=0.7,
        ent_coef=0.01,
        learning_rate=lambda remaining: 2e-3 * max(remaining, 0),
        seed=0,
        device="cpu",
        verbose=1,
    )
    model.learn(steps, log_interval=20)

    def trained(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    for agent in (trained, "random"):
        result = card_agents.evaluate(agent, GAME, games)  # Training never draws these deals.
        low, high = result.summary()["win_rate_interval"]
        print(
            f"{result.agent}: won {result.win_rate:.1%} ({low:.1%} to {high:.1%}) of {games} games,"
            f" with {52 * result.mean_return:.1f} cards home"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
