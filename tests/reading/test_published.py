"""The published figures, and what is made of them."""

from dataclasses import replace

import pytest

from offloadbench.analysis.published import above_ceilings
from offloadbench.store.published import read_published, read_references


def test_every_published_figure_is_credited():
    references = read_references()
    assert {row.study for row in read_published()} == set(references)
    assert references["schubert"].endswith("Missing Link Electronics")


@pytest.mark.parametrize(
    ("printed", "ours"),
    [
        ((212.6, "MiB/s"), (222.927, "MB/s")),
        ((0.041921, "s"), (41921, "us")),
        ((1.444, "ms"), (1444, "us")),
        ((445.4, "1/min"), (7.42333, "1/s")),
        ((17.8, "us"), (17.8, "us")),
    ],
)
def test_a_figure_is_also_given_in_our_unit(printed, ours):
    row = {(float(r.printed["value"]), r.printed["unit"]): r for r in read_published()}[printed]
    assert (row.median, row.unit) == (pytest.approx(ours[0], rel=1e-5), ours[1])


def test_the_ceiling_rule_finds_the_impossible_figures_and_no_others():
    found = {
        (row.where, row.median, row.ceiling_stage, row.ceiling, row.status)
        for row, _ in above_ceilings(read_published() + read_published("implied"))
    }
    assert found == {
        ("§8.1.1", 500, "bus", 400, "suspect"),
        ("§9.1.1", 400, "storage", 11, "suspect"),
        ("§9.1.2", 450, "core", 35, "suspect"),
        ("§9.1.2", 500, "bus", 400, "suspect"),
        ("§9.1.4", 475, "core", 35, "suspect"),
        ("§9.1.4", 475, "bus", 400, "suspect"),
        # The 600 MB/s of this bus is itself only of submissions, and so no ceiling.
        ("§9.2.2", 1000, "bus", 600, "doubtful"),
        ("§9.2.4", 1000, "bus", 600, "doubtful"),
        ("§9.2.4", 800, "bus", 600, "doubtful"),
    }


def test_a_cores_ceiling_grows_with_the_cores():
    raised = ["§6.2.4 D1", "§6.2.4 D2"]
    figures = [replace(r, median=300) if r.where in raised else r for r in read_published()]
    found = [row.where for row, _ in above_ceilings(figures) if row.study == "semenov2020"]
    assert found == ["§6.2.4 D1"]
