"""The manual says what the code does."""

import re
import subprocess
from pathlib import Path

import pytest

from offloadbench import paths
from offloadbench.documents.document import read_document
from offloadbench.kinds.algorithms.own import AlgorithmFile
from offloadbench.kinds.workloads import UNITS
from offloadbench.plan.skip_reasons import skip_reason
from offloadbench.spec.described import Bus, DescribedCore, Stream
from offloadbench.spec.lab import Access, Nightly, load_lab, this_machine
from offloadbench.spec.target import Target
from offloadbench.store import tables
from offloadbench.study.matrix import expand
from offloadbench.study.study import Product, Study, load_study
from support.running import BIN


def example(page, key):
    blocks = re.findall(r"```yaml\n(.*?)```", (paths.ROOT / page).read_text(), re.DOTALL)
    Path("example.yaml").write_text(next(block for block in blocks if block.startswith(key)))
    return Path("example.yaml")


@pytest.mark.parametrize(
    ("page", "count"),
    [
        ("README.md", 8),
        ("docs/reference/studies.md", 28),
        ("docs/how-to/profiles.md", 6),
        ("docs/how-to/packets.md", 24),
    ],
)
def test_the_example_studies_can_run(folder, page, count):
    file = example(page, "title")
    cells = expand(load_study(file), {"local": this_machine()}, file)
    assert [skip_reason(cell, this_machine()) for cell in cells] == [None] * count


def test_the_example_lab_and_target_load(folder):
    assert load_lab(example("README.md", "machines"))["zed1"].target_name == "zedboard"
    assert (
        read_document(example("docs/how-to/machines.md", "description"), Target).fabric.bus_bits
        == 64
    )


def test_the_guide_to_cores_shows_the_example_as_it_is():
    page = (paths.ROOT / "docs/how-to/core.md").read_text()
    for name in ("variants/ascon.yaml", "studies/sweep.yaml"):
        assert (paths.ROOT / "examples/ascon" / name).read_text() in page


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
        ("described.md", [*DescribedCore.model_fields, *Stream.model_fields, *Bus.model_fields]),
        ("described.md", AlgorithmFile.model_fields),
    ],
)
def test_every_public_name_is_documented(page, names):
    text = next(paths.ROOT.glob(f"docs/*/{page}")).read_text()
    assert [name for name in names if f"`{name}`" not in text] == []


PAGES = [paths.ROOT / "README.md", *sorted(paths.ROOT.glob("docs/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text())
    ends = [(page.parent / file if file else page, anchor) for file, anchor in links]
    assert [(f, a) for f, a in ends if not f.exists() or (a and a not in anchors(f))] == []


def test_the_readme_lists_every_page():
    listed = (paths.ROOT / "README.md").read_text().partition("## Documentation")[2]
    pages = [page.relative_to(paths.ROOT) for page in PAGES[1:] if page.parent.name != "boards"]
    assert [page for page in pages if f"({page})" not in listed] == []


@pytest.mark.slow
def test_the_tutorial_runs_as_it_is_written(folder, monkeypatch):
    text = (paths.ROOT / "docs/start/tutorial.md").read_text()
    # The tests' own set-up has done its first step.
    subprocess.run(["make", "--dry-run", "install"], cwd=paths.ROOT, check=True)
    monkeypatch.setenv("PATH", str(BIN), prepend=":")
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert Path("lab/reports/packets/index.html").is_file()
    shown, printed = re.search(r"```text\n(.*?)```", text, re.DOTALL)[1], done.stdout
    assert printed.split()[-len(shown.split()) :] == shown.split()
