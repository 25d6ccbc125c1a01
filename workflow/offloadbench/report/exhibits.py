"""Numbers a page's figures and tables, and writes the page with their files beside it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from offloadbench.report.blocks import Block, Drawing, Exhibit, Table
from offloadbench.report.drawing import canvas, exports
from offloadbench.report.drawing.parallel import map_on_all_cores
from offloadbench.report.templates import templates
from offloadbench.store.run import write_atomically


@dataclass(frozen=True)
class Label:
    kind: str
    number: int

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"

    @property
    def id(self) -> str:
        """Its anchor, and the name of its files."""
        return f"{self.kind.lower()}-{self.number}"


def write_page(file: Path, template: str, blocks: Iterable[Block], **values: object) -> None:
    """`blocks` are all that the template shows, in its order."""
    blocks = list(blocks)
    figures = [block for block in blocks if isinstance(block, Drawing)]
    tables = [block for block in blocks if isinstance(block, Table) and block.rows]
    labels: dict[Exhibit, Label] = {}
    files: dict[str, bytes] = {}
    drawings = {}
    for drawing in figures:
        canvas.name_evidence(drawing.figure, drawing.evidence)
    rendered = map_on_all_cores(exports.figure_files, [drawing.figure for drawing in figures])
    for number, (drawing, (svg, pdf)) in enumerate(zip(figures, rendered, strict=True), start=1):
        label = labels[drawing] = Label("Figure", number)
        files |= {f"figures/{label.id}.svg": svg, f"figures/{label.id}.pdf": pdf}
        drawings[drawing] = exports.inline(svg.decode(), label.id)
    for number, table in enumerate(tables, start=1):
        label = labels[table] = Label("Table", number)
        files[f"tables/{label.id}.csv"] = exports.as_csv(table).encode()
        files[f"tables/{label.id}.tex"] = exports.as_latex(table, label.id).encode()
    page = templates().get_template(template).render(labels=labels, drawings=drawings, **values)
    _replace_files(file.parent, files)
    write_atomically(file, page)


def _replace_files(folder: Path, files: dict[str, bytes]) -> None:
    """Removes the old figures and tables first, since there may be fewer now."""
    for kind, suffixes in (("figure", ("svg", "pdf")), ("table", ("csv", "tex"))):
        for suffix in suffixes:
            for old in folder.glob(f"{kind}s/{kind}-*.{suffix}"):
                if old.stem.removeprefix(f"{kind}-").isdecimal():
                    old.unlink(missing_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
