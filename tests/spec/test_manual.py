"""The manual says what the code does."""

import re
from pathlib import Path

import pytest

from offloadbench import paths
from offloadbench.kinds.workloads import UNITS
from offloadbench.plan.skip_reasons import skip_reason
from offloadbench.spec.document import read_document
from offloadbench.spec.lab import Access, Nightly, load_lab, this_machine
from offloadbench.spec.target import Target
from offloadbench.store import tables
from offloadbench.study.matrix import expand
from offloadbench.study.study import Product, Study, load_study


def example(page, key):
    blocks = re.findall(r"```yaml\n(.*?)```", (paths.ROOT / page).read_text(), re.DOTALL)
    Path("example.yaml").write_text(next(block for block in blocks if block.startswith(key)))
    return Path("example.yaml")


@pytest.mark.parametrize(
    ("page", "count"), [("README.md", 8), ("docs/studies.md", 28), ("docs/profiles.md", 6)]
)
def test_the_example_studies_can_run(folder, page, count):
    file = example(page, "title")
    cells = expand(load_study(file), {"local": this_machine()}, file)
    assert [skip_reason(cell, this_machine()) for cell in cells] == [None] * count


def test_the_example_lab_and_target_load(folder):
    assert load_lab(example("README.md", "machines"))["zed1"].target_name == "zedboard"
    assert read_document(example("docs/machines.md", "description"), Target).fabric.bus_bits == 64


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("studies.md", [*Study.model_fields, *Product.model_fields]),
        ("machines.md", [*Access.model_fields, *Target.model_fields]),
        ("results.md", [*tables.SUMMARY_COLUMNS, *tables.SPEEDUP_COLUMNS, *UNITS]),
        ("nightly.md", Nightly.model_fields),
        (
            "results.md",
            [*tables.SYNTHESIS_COLUMNS, *tables.BITSTREAM_COLUMNS, *tables.BREAK_EVEN_COLUMNS],
        ),
        ("results.md", tables.STAGE_COLUMNS),
    ],
)
def test_every_public_name_is_documented(page, names):
    text = (paths.ROOT / "docs" / page).read_text()
    assert [name for name in names if f"`{name}`" not in text] == []
