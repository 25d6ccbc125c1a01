"""Finds where a series changed its level. docs/background/alarms.md gives the method."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import ruptures
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, special

from offloadbench.history.noise import Values, local_noise, rounding_noise

# One odd night is a spike, however large.
MIN_POINTS = 2
# Up to so many odd nights, with usual ones after them, are an excursion.
MAX_EXCURSION = 5
# How likely a new change may be by chance.
CHANCE = 5e-4
# The false alarms to expect from one night of a whole lab, once its suspects are measured again.
LAB_CHANCE = 0.01
# In variances of the noise. It is low, since the search only proposes and the test decides.
_PENALTY = 10
# In standard deviations of the noise.
_SPIKE, _EXCURSION = 2, 3
# A short level, with a few points around it, has a noise of its own if that is so many times more.
_SHORT, _AROUND, _RESTLESS = 20, 4, 2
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


def find_changes(values: Values, least_percent: float, told: Collection[int] = ()) -> list[Change]:
    """`told` are points at which an alarm was raised. They stay a change, however soon it ended."""
    if len(values) <= 2 * MIN_POINTS or values.min() == values.max():
        return []
    # Noise is a share of the value. Unlike the logarithm, this also bears zero and less.
    unit = 1e-9 * float(np.abs(values).max())
    logarithms, least_noise = np.arcsinh(values / unit), rounding_noise(values)
    noise = local_noise(logarithms, least_noise)
    points = _without_spikes(_without_excursions(logarithms, noise, told), noise)
    bounds = _proposed(points, noise)
    # The weakest goes first, since its two levels then merge and its neighbours change.
    while len(bounds) > 2:
        changes = _Levels(points, logarithms, noise, least_noise, bounds, unit).changes()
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


def _proposed(points: Values, noise: Values) -> list[int]:
    """By PELT (Killick, Fearnhead and Eckley, 2012), within each stretch of one noise."""
    bounds = [0]
    for first, end in pairwise([0, *(np.flatnonzero(np.diff(noise)) + 1), len(points)]):
        stretch = (points[first:end] - points[first:end].mean()) / noise[first]
        search = ruptures.KernelCPD(kernel="linear", min_size=MIN_POINTS)
        is_long = len(stretch) >= 2 * MIN_POINTS
        ends = search.fit_predict(stretch, pen=_PENALTY) if is_long else [len(stretch)]
        bounds += [int(first + each) for each in ends]
    return bounds


def _without_excursions(points: Values, noise: Values, told: Collection[int]) -> Values:
    """A running median follows a step, and passes over whatever fills less than half of it."""
    medians = ndimage.median_filter(points, 2 * MAX_EXCURSION + 1, mode="nearest")
    calm = points.copy()
    for side in (1, -1):
        is_away = np.r_[False, side * (points - medians) > _EXCURSION * noise, False]
        for first, end in np.flatnonzero(np.diff(is_away)).reshape(-1, 2):
            if end - first >= MIN_POINTS and not any(first <= point < end for point in told):
                calm[first:end] = np.median(calm[max(0, first - 2 * MAX_EXCURSION) : first])
    return calm


def _without_spikes(points: Values, noise: Values) -> Values:
    """Pulls each point to near the median of five, which leaves a step as it is (Hampel)."""
    medians = np.sort(sliding_window_view(points, 5))[:, 2]
    # The last two may be a level already, if they are far nearer each other than the old one.
    latest = np.median(points[-3:])
    if 3 * abs(points[-1] - points[-2]) > abs(latest - medians[-1]):
        latest = medians[-1]
    medians = np.concatenate([[medians[0]] * 2, medians, [latest] * 2])
    return medians + np.clip(points - medians, -_SPIKE * noise, _SPIKE * noise)


class _Levels:
    """A series as levels between `bounds`, with first-order autoregressive noise around them.

    `noise` gives only the shape of that noise over time. Its size is fitted to the residuals.
    """

    def __init__(
        self,
        points: Values,
        as_given: Values,
        noise: Values,
        least_noise: Values,
        bounds: list[int],
        unit: float,
    ) -> None:
        self._points, self._as_given = points, as_given
        self._bounds, self._unit = bounds, unit
        weights, starts = noise**-2, bounds[:-1]
        means = np.add.reduceat(points * weights, starts) / np.add.reduceat(weights, starts)
        residuals = (points - np.repeat(means, np.diff(bounds))) / noise
        squares = max(float(residuals @ residuals), 1e-12)
        self._freedom = len(points) - len(starts)
        self._variances = np.maximum(squares / self._freedom * noise**2, least_noise**2)
        lagged = max(0.0, float(residuals[1:] @ residuals[:-1]))
        self._correlation = lagged / squares / (1 + (_HALF_BELIEVED / self._freedom) ** 3)

    def changes(self) -> list[Change]:
        bounds = self._bounds
        return list(map(self._test, bounds, bounds[1:], bounds[2:]))

    def _test(self, first: int, start: int, end: int) -> Change:
        """Student's t-test of two neighbouring levels."""
        old, new = slice(first, start), slice(start, end)
        before, after = self._mean(old), self._mean(new)
        old_trusted, old_variance = self._trusted(old, after)
        new_trusted, new_variance = self._trusted(new, before)
        error = math.sqrt(old_variance + new_variance)
        chance = 2 * float(special.stdtr(self._freedom, -abs(new_trusted - old_trusted) / error))
        margin = float(special.stdtrit(self._freedom, 0.975)) * error
        was, now, low, high = self._unit * np.sinh([before, after, after - margin, after + margin])
        interval = (percent_change(float(was), float(low)), percent_change(float(was), float(high)))
        window = self._window(first, start, end, before, after)
        return Change(start, end, window, float(was), float(now), interval, chance)

    def _mean(self, level: slice) -> float:
        weights = 1 / self._variances[level]
        return float(self._points[level] @ weights / weights.sum())

    def _trusted(self, level: slice, other: float) -> tuple[float, float]:
        """The level as far as it can be trusted, and the variance of that."""
        points, mean = self._points[level], self._mean(level)
        n, variance = len(points), len(points) / float((1 / self._variances[level]).sum())
        # Noise that has only just grown is not yet a stretch of its own.
        if MIN_POINTS < n < _SHORT:
            # The distances within it and just outside, but not those across its two ends.
            first, end, raw = level.start, level.stop, self._as_given
            parts = raw[max(0, first - _AROUND) : first], raw[level], raw[end : end + _AROUND]
            distances = np.sort(np.abs(np.concatenate([*map(np.diff, parts)])))
            # An excursion gives only two long ones. Gaussian noise has a mean of 1.13 deviations.
            own = float(np.minimum(distances, distances[-min(3, len(distances))]).mean()) / 1.13
            if own**2 > _RESTLESS**2 * variance:
                variance = own**2
        # A series that was once noisier may have become so again.
        if n <= MAX_EXCURSION:
            variance = max(variance, float(self._variances.max()))
        # One of only two points may be a spike, so the nearer must show the change alone.
        if n <= MIN_POINTS:
            n, mean = 1, float(points[np.abs(points - other).argmin()])
        r = self._correlation
        return mean, variance / n * ((1 + r) / (1 - r) - 2 * r * (1 - r**n) / (n * (1 - r) ** 2))

    def _window(
        self, first: int, start: int, end: int, before: float, after: float
    ) -> tuple[int, int]:
        """The starts that are at least a twentieth as likely as the one that was found."""
        points, variances = self._points[first : end - 1], self._variances[first : end - 1]
        misfit = np.cumsum(((points - before) ** 2 - (points - after) ** 2) / variances)
        likely = first + 1 + np.flatnonzero(misfit <= misfit[start - first - 1] + 2 * math.log(20))
        return int(likely[0]), int(likely[-1])
