"""Finds where a series changed its level. docs/background/alarms.md gives the method."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import ruptures
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import special

Values = NDArray[np.float64]

# One odd night is a spike, however large.
MIN_POINTS = 2
# How likely a new change may be by chance.
CHANCE = 5e-4
# The false alarms to expect from one night of a whole lab, once its suspects are measured again.
LAB_CHANCE = 0.01
# In variances of the noise. It is low, since the search only proposes and the test decides.
_PENALTY = 10
# In standard deviations of the noise.
_SPIKE = 2
# A short series cannot show how far a night leans on the last. With so many it is half believed.
_HALF_BELIEVED = 32


@dataclass(frozen=True)
class Change:
    # The first point at the new level, and the first after that level.
    start: int
    end: int
    # The first and the last point at which it may have started.
    window: tuple[int, int]
    before: float
    after: float
    # The 95% interval of `percent`. An exact change has none.
    interval: tuple[float, float] | None = None
    chance: float = 0.0

    @property
    def percent(self) -> float:
        return percent_change(self.before, self.after)


def percent_change(before: float, after: float) -> float:
    if not before:
        return math.copysign(math.inf, after) if after else 0.0
    return 100 * (after - before) / abs(before)


def exact_changes(values: Values) -> list[Change]:
    starts = [int(index) + 1 for index in np.flatnonzero(np.diff(values))]
    return [
        Change(start, end, (start, start), float(values[start - 1]), float(values[start]))
        for start, end in pairwise([*starts, len(values)])
    ]


def find_changes(values: Values, least_percent: float) -> list[Change]:
    if len(values) <= 2 * MIN_POINTS or values.min() == values.max():
        return []
    # Noise is a share of the value. Unlike the logarithm, this also bears zero and less.
    unit = 1e-9 * float(np.abs(values).max())
    points, noise = _without_spikes(np.arcsinh(values / unit))
    # PELT (Killick, Fearnhead and Eckley, 2012).
    search = ruptures.KernelCPD(kernel="linear", min_size=MIN_POINTS)
    bounds = [0, *map(int, search.fit_predict((points - points.mean()) / noise, pen=_PENALTY))]
    # The weakest goes first, since its two levels then merge and its neighbours change.
    while len(bounds) > 2:
        changes = _Levels(points, bounds, unit).changes()
        weak = [change for change in changes if not _holds(change, len(values), least_percent)]
        if not weak:
            return changes
        bounds.remove(max(weak, key=lambda change: change.chance).start)
    return []


def confirms(
    values: Values, change: Change, again: float, least_percent: float, series_count: int
) -> bool:
    """Whether one more measurement bears out the last change of one series among so many."""
    if abs(again - change.after) >= abs(again - change.before):
        return False
    found = find_changes(np.append(values, again), least_percent)
    # Bonferroni's bound.
    return bool(found) and found[-1].chance <= LAB_CHANCE / series_count


def _holds(change: Change, points: int, least_percent: float) -> bool:
    assert change.interval
    low, high = change.interval
    # A new change can start at only a few points, and an old one at many. Without this, a long
    # series would have more false ones than a short.
    looks = min(1000, max(1, (points - change.start) / 3) ** 3)
    return change.chance * looks <= CHANCE and (low > least_percent or high < -least_percent)


def _without_spikes(points: Values) -> tuple[Values, float]:
    """Pulls each point to near the median of five, which leaves a step as it is (Hampel)."""
    # For Gaussian noise, the median distance between neighbours is 0.95 standard deviations.
    noise = max(float(np.median(np.abs(np.diff(points)))) / 0.95, 1e-4)
    medians = np.sort(sliding_window_view(points, 5))[:, 2]
    # The last two may be a level already, if they are far nearer each other than the old one.
    latest = np.median(points[-3:])
    if 3 * abs(points[-1] - points[-2]) > abs(latest - medians[-1]):
        latest = medians[-1]
    medians = np.concatenate([[medians[0]] * 2, medians, [latest] * 2])
    return medians + np.clip(points - medians, -_SPIKE * noise, _SPIKE * noise), noise


class _Levels:
    """A series as levels between `bounds`, with first-order autoregressive noise around them."""

    def __init__(self, points: Values, bounds: list[int], unit: float) -> None:
        self._points, self._bounds, self._unit = points, bounds, unit
        lengths = np.diff(bounds)
        residuals = points - np.repeat(np.add.reduceat(points, bounds[:-1]) / lengths, lengths)
        squares = max(float(residuals @ residuals), 1e-12)
        self._freedom = len(points) - len(lengths)
        self._variance = squares / self._freedom
        lagged = max(0.0, float(residuals[1:] @ residuals[:-1]))
        self._correlation = lagged / squares / (1 + (_HALF_BELIEVED / self._freedom) ** 3)

    def changes(self) -> list[Change]:
        bounds = self._bounds
        return list(map(self._test, bounds, bounds[1:], bounds[2:]))

    def _test(self, first: int, start: int, end: int) -> Change:
        """Student's t-test of two neighbouring levels."""
        old, new = self._points[first:start], self._points[start:end]
        before, after = float(old.mean()), float(new.mean())
        old, new = _trusted(old, after), _trusted(new, before)
        error = math.sqrt(self._variance_of_mean(len(old)) + self._variance_of_mean(len(new)))
        chance = 2 * float(special.stdtr(self._freedom, -abs(new.mean() - old.mean()) / error))
        margin = float(special.stdtrit(self._freedom, 0.975)) * error
        was, now, low, high = self._unit * np.sinh([before, after, after - margin, after + margin])
        interval = (percent_change(float(was), float(low)), percent_change(float(was), float(high)))
        window = self._window(first, start, end, before, after)
        return Change(start, end, window, float(was), float(now), interval, chance)

    def _variance_of_mean(self, n: int) -> float:
        r = self._correlation
        return self._variance / n * ((1 + r) / (1 - r) - 2 * r * (1 - r**n) / (n * (1 - r) ** 2))

    def _window(
        self, first: int, start: int, end: int, before: float, after: float
    ) -> tuple[int, int]:
        """The starts that are at least a twentieth as likely as the one that was found."""
        points = self._points[first : end - 1]
        misfit = np.cumsum((points - before) ** 2 - (points - after) ** 2)
        limit = misfit[start - first - 1] + 2 * math.log(20) * self._variance
        likely = first + 1 + np.flatnonzero(misfit <= limit)
        return int(likely[0]), int(likely[-1])


def _trusted(level: Values, other: float) -> Values:
    """One of only two points may be a spike, so the nearer must show the change alone."""
    return level if len(level) > MIN_POINTS else level[[np.abs(level - other).argmin()]]
