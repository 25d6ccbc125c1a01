"""The detector, on seeded series. benchmarks/regression.py measures its rates more finely."""

import numpy as np
import pytest

from offloadbench.history.changes import confirms, exact_changes, find_changes
from synthetic import NOISES, ROUGH_KINDS, quiet_series, rough_series


def starts(values, least=2):
    return [change.start for change in find_changes(np.asarray(values, dtype=float), least)]


@pytest.mark.parametrize("noise", NOISES)
def test_unchanged_series_are_left_alone(noise):
    assert sum(map(bool, map(starts, quiet_series(noise, 11, 400, 100)))) <= 4


@pytest.mark.parametrize("noise", NOISES)
def test_a_step_is_found_dated_and_sized(noise):
    dated = covered = within_window = 0
    for index, values in enumerate(quiet_series(noise, 12, 200, 100)):
        start, percent = 10 + index % 80, (-5, 5)[index % 2]
        values[start:] *= 1 + percent / 100
        change = min(find_changes(values, 2), key=lambda change: abs(change.start - start))
        dated += abs(change.start - start) <= 3
        covered += change.interval[0] <= percent <= change.interval[1]
        within_window += change.window[0] <= start <= change.window[1]
    assert dated >= 198
    assert covered >= 170
    assert within_window >= 190


@pytest.mark.parametrize(("noise", "least"), list(zip(NOISES, (297, 285, 285), strict=True)))
def test_a_step_shows_by_its_third_night(noise, least):
    series = quiet_series(noise, 13, 300, 23)
    series[:, 20:] *= 0.95
    assert sum(bool(starts(values[:22]) or starts(values)) for values in series) >= least


@pytest.mark.parametrize("factor", [0, 0.5, 0.95, 1.1, 1000])
def test_a_spike_on_any_night_is_no_change_and_hides_none(factor):
    for night, values in enumerate(quiet_series("Gaussian", 14, 40, 40)):
        values[night] *= factor
        assert starts(values) == []
        values[20:] *= 0.9
        found = starts(values)
        assert found == [20] or (abs(night - 20) <= 3 and abs(found[-1] - 20) <= 2)


@pytest.mark.parametrize("kind", ROUGH_KINDS)
def test_rough_series_are_left_alone_and_their_steps_are_found(kind):
    assert sum(bool(starts(values)) for values, _ in rough_series(kind, 17, 200, 100, False)) <= 3
    found = 0
    for values, start in rough_series(kind, 18, 100, 100, True):
        changes = find_changes(values, 2)
        found += any(abs(change.start - start) <= 5 for change in changes)
        assert all(change.interval[1] - change.interval[0] > 0.05 for change in changes)
    assert found >= 95


def test_whole_numbers_that_never_vary_still_give_an_interval():
    (change,) = find_changes(np.array([20.0] * 30 + [23] * 30), 2)
    assert change.interval[0] < 14.5 < 15.5 < change.interval[1]


def test_a_small_step_is_found_once_the_noise_has_died_down():
    (noise,) = quiet_series("Gaussian", 19, 1, 120) - 100
    values = 100 + np.where(np.arange(120) < 80, 10, 0.2) * noise
    values[110:] *= 1.1
    assert starts(values) == [110]


def test_an_excursion_is_no_change_unless_it_raised_an_alarm():
    (values,) = quiet_series("Gaussian", 20, 1, 50)
    values[20:23] *= 1.6
    values[35:] *= 1.5
    assert starts(values) == [35]
    assert [change.start for change in find_changes(values, 2, told=[21])] == [20, 23, 35]


def test_a_large_change_needs_only_four_nights_before_and_two_after():
    assert starts([100, 101, 99, 100, 50]) == []
    assert starts([100, 101, 99, 100, 50, 51]) == [4]


def test_the_least_change_is_kept_even_without_noise():
    values = [100] * 20 + [98.5] * 20
    assert (starts(values), starts(values, least=1)) == ([], [20])
    assert find_changes(np.array(values), 1)[0].percent == pytest.approx(-1.5)


def test_each_of_several_steps_has_its_own_levels():
    (values,) = quiet_series("Gaussian", 15, 1, 90)
    values[30:60] *= 0.8
    down, up = find_changes(values, 2)
    assert (down.start, down.end, up.start, up.end) == (30, 60, 60, 90)
    assert (down.percent, up.percent) == pytest.approx((-20, 25), abs=1)


@pytest.mark.parametrize("scale", [1e-30, 1e30, -1])
def test_the_unit_makes_no_difference(scale):
    (values,) = quiet_series("Gaussian", 16, 1, 50)
    values[25:] *= 1.1
    (plain,), (scaled,) = find_changes(values, 2), find_changes(scale * values, 2)
    assert scaled.start == plain.start == 25
    assert scaled.percent == pytest.approx(np.sign(scale) * plain.percent)


def test_confirming_takes_the_new_level_and_more_evidence_in_a_larger_lab():
    values = np.array([100, 101, 99, 100.5, 99.5, 100, 90, 91, 90.5])
    (change,) = find_changes(values, 2)
    assert confirms(values, change, 90.2, 2, series_count=10)
    assert not confirms(values, change, 99.8, 2, series_count=10)
    assert not confirms(values, change, 90.2, 2, series_count=10**9)


def test_any_exact_change_counts():
    up, down = exact_changes(np.array([16_550_588.0, 16_550_588, 16_550_589, 16_550_588]))
    assert (up.start, up.after, down.start) == (2, 16_550_589, 3)
