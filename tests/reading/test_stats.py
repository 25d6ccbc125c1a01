import math
import random

import pytest
from scipy.stats import quantile_test

from offloadbench import stats

# Each has a median of one.
NOISES = {
    "quiet": lambda chance: chance.gauss(1, 0.005),
    "at the tolerance": lambda chance: chance.gauss(1, 0.02),
    "beyond it": lambda chance: chance.gauss(1, 0.04),
    "skewed": lambda chance: 1 + 0.04 * (math.log(2) - chance.expovariate(1)),
    "heavy tails": lambda chance: 1 + 0.01 * math.tan(math.pi * (chance.random() - 0.5)),
    "two modes": lambda chance: chance.gauss(chance.choice([0.98, 1.02]), 0.01),
    "two far modes": lambda chance: chance.gauss(chance.choice([0.9, 1.1]), 0.005),
}


def test_the_interval_is_scipys():
    chance = random.Random(1)
    for n in [*range(6, 60), 500, 2000]:
        values = [chance.random() for _ in range(n)]
        found = stats.estimate(values)
        assert (found.low, found.high) == tuple(quantile_test(values).confidence_interval(0.95))


@pytest.mark.parametrize("n", range(1, 6))
def test_under_six_samples_give_no_interval_and_no_verdict(n):
    found = stats.estimate([2.0] * n)
    assert (found.median, found.low, found.high) == (2, None, None)
    assert stats.verdict(found.low, found.high) is None
    assert not stats.may_stop_early([2.0] * n)


@pytest.mark.parametrize("most", [10, 50])
@pytest.mark.parametrize("noise", NOISES)
def test_intervals_cover_90_percent_under_the_stopping_rule(noise, most):
    chance, trials, covered = random.Random(noise), 2000, 0
    for _ in range(trials):
        values = []
        while len(values) < most and not stats.may_stop_early(values):
            values.append(NOISES[noise](chance))
        found = stats.estimate(values)
        assert len(values) == most or stats.has_converged(values)
        covered += found.low <= 1 <= found.high
    assert covered / trials >= 0.9


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (1.021, 1.5, "faster"),
        (1.019, 1.5, "no clear difference"),
        (0.5, 0.981, "no clear difference"),
        (0.5, 0.979, "slower"),
    ],
)
def test_a_finding_lies_beyond_two_percent(low, high, verdict):
    assert stats.verdict(low, high) == verdict
