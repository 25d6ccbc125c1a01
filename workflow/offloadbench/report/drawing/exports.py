"""A figure as SVG and PDF, and a table as CSV and LaTeX. A user's text stays text in each."""

import csv
import io
import re
import warnings

from matplotlib.figure import Figure

from offloadbench.report.blocks import Table, TableRow, Value
from offloadbench.store.tables import as_text

_LATEX = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
        # After the end of a row, these would be read as its options.
        **{"[": "{[}", "]": "{]}", "*": "{*}"},
        **{"×": r"$\times$", "±": r"$\pm$", "−": "$-$", "≥": r"$\geq$", "≤": r"$\leq$"},
        **{"µ": r"$\mu$", "÷": r"$\div$", "†": r"\dag{}", "‡": r"\ddag{}"},
        **dict.fromkeys(map(chr, [*range(32), 127]), " "),
    }
)
# A column with longer text than this wraps.
_LATEX_LETTERS = 32


def figure_files(figure: Figure) -> tuple[bytes, bytes]:
    svg, pdf = io.BytesIO(), io.BytesIO()
    with warnings.catch_warnings():
        # In the SVG, the browser draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        # Once for both. Left to savefig, it would take a drawing more for each.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(
            svg, format="svg", metadata=dict.fromkeys(["Date", "Format", "Type", "Creator"])
        )
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return re.sub(rb"<(?:path|use|text) [^>]+>", _shortened, svg.getvalue()), pdf.getvalue()


def _shortened(tag: re.Match[bytes]) -> bytes:
    """Rounds coordinates to a hundredth of a point, which halves a path's size."""

    def rounded(place: re.Match[bytes]) -> bytes:
        return re.sub(rb"\s+", b" ", re.sub(rb"(\.\d\d)\d+", rb"\1", place[0]))

    return re.sub(rb' [dxy]="[^"]+"', rounded, tag[0])


def inline(svg: str, name: str) -> str:
    """For HTML, which needs no namespaces, and in which no two figures may share an id."""
    svg = re.sub(r'(?<=<g) id="[\w.]+"', "", svg[svg.index("<svg") :])
    svg = re.sub(r' xmlns(:xlink)?="[^"]+"', "", svg, count=2)

    def in_tag(tag: re.Match[str]) -> str:
        return re.sub(r'( id="|href="#|url\(#)', rf"\1{name}-", tag[0])

    return re.sub(r"<[^>]+>", in_tag, re.sub(r">\s+<", "><", svg))


def _plain(cell: str | Value) -> str:
    if isinstance(cell, str) or cell.number is None:
        return as_text(cell if isinstance(cell, str) else cell.text)
    return f"{cell.number:.6g}" if cell.number % 1 else f"{cell.number:.0f}"


def as_csv(table: Table) -> str:
    """Numbers are plain, and the ends of an interval have columns of their own."""
    columns: list[list[str]] = []
    for index, _ in table.columns:
        heading, cells = as_text(table.headings[index]), [row[index] for row in table.rows]
        columns.append([heading, *map(_plain, cells)])
        values = [Value("") if isinstance(cell, str) else cell for cell in cells]
        if any(value.detail and not value.ends for value in values):
            columns.append([f"{heading} (detail)", *(as_text(value.detail) for value in values)])
        elif any(value.ends for value in values):
            for place, end in enumerate(("low", "high")):
                ends = (
                    Value("", number=value.ends[place] if value.ends else None) for value in values
                )
                columns.append([f"{heading} ({end})", *map(_plain, ends)])
    text = io.StringIO()
    csv.writer(text).writerows(zip(*columns, strict=True))
    return text.getvalue()


def _latex(cell: str | Value) -> str:
    if isinstance(cell, str):
        # TeX would join hyphens into a dash.
        return re.sub("-(?=-)", "-{}", cell.translate(_LATEX)).replace("–", "--")
    detail = rf" {{\scriptsize[{_latex(cell.detail)}]}}" if cell.detail else ""
    return _latex(cell.text) + detail


def as_latex(table: Table, name: str) -> str:
    """A float, or for a long table one that breaks across pages."""
    columns = table.columns

    def line(row: list[str] | TableRow) -> str:
        return " & ".join(_latex(row[index]) for index, _ in columns) + r" \\"

    def alignment(index: int, numeric: bool) -> str:
        if numeric:
            return "r"
        is_long = any(len(str(row[index])) > _LATEX_LETTERS for row in table.rows)
        return r"p{0.3\linewidth}" if is_long else "l"

    layout = "".join(alignment(*column) for column in columns)
    caption = rf"\caption{{{_latex(table.caption)}}}\label{{{name}}}"
    head = [r"\toprule", line(table.headings), r"\midrule"]
    body = [*map(line, table.rows), r"\bottomrule"]
    if table.is_long:
        lines = [r"% Needs \usepackage{booktabs,longtable}.", r"{\footnotesize"]
        lines += [rf"\begin{{longtable}}{{{layout}}}", rf"{caption} \\", *head, r"\endfirsthead"]
        lines += [*head, r"\endhead", *body, r"\end{longtable}}"]
    else:
        lines = [r"% Needs \usepackage{booktabs}.", r"\begin{table}\centering\footnotesize"]
        lines += [caption, rf"\begin{{tabular}}{{{layout}}}", *head, *body]
        lines += [r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"
