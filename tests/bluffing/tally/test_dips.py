import numpy as np
import pytest

from card_agents.bluffing.tally.dips import DipSearch


def searched(rate_at, decisions, random):
    """Each deal has four decisions, and a mood that moves the rates of all four."""
    deals, equities = np.arange(decisions) // 4, random.random(decisions)
    rates = rate_at(equities) * random.uniform(0.5, 1.5, deals[-1] + 1)[deals]
    search = DipSearch()
    search.add(deals, equities, random.random(decisions) < rates)
    return search.row()


@pytest.mark.parametrize("start", [0.1, 0.33, 0.5, 0.84])
def test_a_narrow_dip_is_found_wherever_it_lies(start):
    def rate_at(equities):
        return np.select([equities < start, equities < start + 0.08], [0.15, 0.03], 0.5)

    row = searched(rate_at, 20_000, np.random.default_rng(0))
    assert row["polarized"] is True
    assert (row["dip_from"], row["dip_below"]) == pytest.approx((start, start + 0.08), abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rate_at",
    [
        lambda equities: np.full(len(equities), 0.3),
        lambda equities: np.where(equities > 0.8, 0.65, 0.1),
        lambda equities: 0.6 * equities,
    ],
    ids=["at random", "at random but for strong hands", "by strength"],
)
def test_a_range_without_a_dip_is_seldom_called_polarized(rate_at):
    random = np.random.default_rng(0)
    verdicts = [searched(rate_at, 2000, random)["polarized"] for _ in range(200)]
    assert verdicts.count(True) <= 9  # At 2.5%, more than this has a chance of 3%.
    assert None not in verdicts


def test_too_few_hands_get_no_verdict():
    assert searched(lambda equities: 0.3, 4, np.random.default_rng(0))["polarized"] is None
