"""Intervals and the stopping rule."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

# With five samples, even their whole range misses the median more often than 5%.
MIN_SAMPLES = 6
TOLERANCE = 0.02


@dataclass(frozen=True)
class Estimate:
    median: float
    low: float | None
    high: float | None
    n: int


@cache
def _rank(n: int) -> int:
    """The highest k for which P(Binomial(n, 1/2) < k) is at most 2.5%."""
    k, tail, ways = 0, 1, 1
    while 40 * tail <= 2**n:
        k += 1
        ways = ways * (n - k + 1) // k
        tail += ways
    return k


def estimate(values: Sequence[float]) -> Estimate:
    """The median, with its 95% interval from order statistics.

    This is the sign test's interval (Thompson, 1936). It assumes nothing of the distribution.
    """
    ordered, n = sorted(values), len(values)
    k = _rank(n)
    low, high = (ordered[k - 1], ordered[n - k]) if k else (None, None)
    return Estimate(statistics.median(ordered), low, high, n)


def has_converged(values: Sequence[float]) -> bool:
    if len(values) < MIN_SAMPLES:
        return False
    found = estimate(values)
    assert found.low is not None and found.high is not None
    return max(found.high - found.median, found.median - found.low) <= TOLERANCE * found.median


def verdict(low: float | None, high: float | None) -> str | None:
    """A ratio is a finding only if its whole interval lies beyond the tolerance."""
    if low is None or high is None:
        return None
    if low > 1 + TOLERANCE:
        return "faster"
    return "slower" if high < 1 - TOLERANCE else "no clear difference"
