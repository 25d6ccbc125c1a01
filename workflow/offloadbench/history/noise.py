"""How noisy a series is at each of its points, as a share of the value."""

from itertools import pairwise

import numpy as np
import ruptures
from numpy.typing import NDArray
from scipy import ndimage

Values = NDArray[np.float64]

# People who round keep at least so many significant digits, unless they round to whole numbers.
_LEAST_DIGITS = 3
# A series that moves so often by its smallest step is counted in such steps.
_FLICKERS = 4
_LEAST_NOISE = 1e-4
# A stretch with a noise of its own has at least so many points.
_STRETCH = 8
# And so many times more or less noise than the next.
_LEAST_RATIO = 3
# For PELT, on the logarithms of the distances between neighbours.
_PENALTY = 10
# Where the noise changes is known only to within so many points.
_MARGIN = 4


def _neighbours_noise(points: Values) -> float:
    """For Gaussian noise, the median distance between neighbours is 0.95 standard deviations."""
    return float(np.median(np.abs(np.diff(points)))) / 0.95


def rounding_noise(values: Values) -> Values:
    """Half a unit of the last digit: the noise of a value halfway between two written ones.

    Rounded values repeat, and so look quieter than they are.
    """
    sizes = np.abs(values)
    sizes = np.where(sizes > 0, sizes, sizes[sizes > 0].min())
    leading = 10 ** np.floor(np.log10(sizes))

    def is_whole(multiples: Values) -> bool:
        return bool(np.abs(multiples - np.round(multiples)).max() < 1e-6)

    decimals = next(
        (10.0**-n for n in range(6) if is_whole(values * 10**n) and sizes.max() > 10.0**-n), 0
    )
    shares = (10.0 ** (1 - digits) for digits in range(_LEAST_DIGITS, 7))
    digits = next((share for share in shares if is_whole(values / leading / share)), 0)
    steps = np.abs(np.diff(values))
    smallest = steps[steps > 0].min()
    flicker = smallest if np.isclose(steps, smallest, atol=0).sum() >= _FLICKERS else 0
    last_digit = np.maximum(max(decimals, flicker), digits * leading)
    return np.asarray(np.minimum(last_digit / sizes, 1) / 2, dtype=np.float64)


def local_noise(logarithms: Values, least: Values) -> Values:
    """One standard deviation for each stretch in which it stays about the same."""
    floor = max(float(np.median(least)), _LEAST_NOISE)
    bounds = [0, len(logarithms) - 1]
    if len(logarithms) > 4 * _STRETCH:
        # A spike makes two long distances, and chance a short one. The median of five hides both.
        distances = ndimage.median_filter(np.abs(np.diff(logarithms)), 5)
        spread = np.log(np.maximum(distances, floor))
        search = ruptures.KernelCPD(kernel="linear", min_size=_STRETCH)
        bounds = [0, *search.fit_predict(spread - spread.mean(), pen=_PENALTY)]
    while True:
        own = [max(_neighbours_noise(logarithms[a : b + 1]), floor) for a, b in pairwise(bounds)]
        ratios = np.abs(np.diff(np.log(own)))
        if not len(ratios) or ratios.min() >= np.log(_LEAST_RATIO):
            break
        del bounds[1 + int(ratios.argmin())]
    lengths = np.diff(bounds)
    # A short stretch may seem quiet by chance, so it is taken to be somewhat noisier.
    doubt = 1 + _STRETCH / lengths if len(own) > 1 else 1
    noise = np.pad(np.repeat(np.array(own) * doubt, lengths), (0, 1), mode="edge")
    return np.asarray(ndimage.maximum_filter1d(noise, 2 * _MARGIN + 1), dtype=np.float64)
