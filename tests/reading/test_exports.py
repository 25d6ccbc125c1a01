"""A table's files."""

import csv
import io
import random
import re

import pytest

from offloadbench.report.blocks import Table, Value
from offloadbench.report.drawing.exports import as_csv, as_latex
from offloadbench.report.exhibits import write_page
from offloadbench.store.result import Figure


def read(table):
    return list(csv.reader(io.StringIO(as_csv(table), newline="")))


def test_numbers_are_plain_and_intervals_have_columns():
    rows = [["a", Value.of(Figure(1234, 1200, 1300)), ""], ["b", Value.of(Figure(-0.5), "×"), ""]]
    assert read(Table("", ["Name", "Rate", "Empty"], rows)) == [
        ["Name", "Rate", "Rate (low)", "Rate (high)"],
        ["a", "1234", "1200", "1300"],
        ["b", "-0.5", "", ""],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+a", "-a", "@SUM(A1)", "\t=1", "\r=1", "'a"])
def test_a_formula_stays_text(text):
    assert read(Table("", [text], [[text]])) == [[f"'{text}"]] * 2


def test_a_name_that_looks_like_a_number_is_not_changed():
    assert read(Table("", ["Name"], [["1,2"]]))[1] == ["1,2"]


def test_no_text_becomes_a_latex_command():
    chance = random.Random(1)
    pieces = [*"\\{}$&#^_%~[]*\n\r", r"\input", r"\end{tabular}", "^^5c", "a"]
    ours = r"\\text(backslash|asciitilde|asciicircum)\{\}|\\[&%$#_{}]|\{[][*]\}"
    for _ in range(200):
        text = "".join(chance.choices(pieces, k=5))
        body = as_latex(Table("", ["Name"], [[text]]), "t").partition("\\midrule\n")[2]
        line = body.partition(" \\\\\n\\bottomrule")[0]
        assert not set(re.sub(ours, "", line)) & set("\\{}$&#^_%~[]*\n\r"), text


def test_a_page_with_fewer_tables_leaves_none_behind_but_the_users(folder):
    tables = [Table("", ["Name"], [["a"]]) for _ in range(2)]
    write_page(folder / "index.html", "index.html", tables)
    (folder / "tables" / "table-mine.csv").touch()
    write_page(folder / "index.html", "index.html", tables[:1])
    names = sorted(file.name for file in (folder / "tables").iterdir())
    assert names == ["table-1.csv", "table-1.tex", "table-mine.csv"]
