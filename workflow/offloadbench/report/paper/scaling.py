"""What more workers and more cores give."""

from collections.abc import Iterator
from typing import Any

from matplotlib.axes import Axes

from offloadbench.analysis.axes import varying
from offloadbench.analysis.fits import span
from offloadbench.analysis.scaling import Scaling, Step, family_name, scalings
from offloadbench.kinds.evidence import Topic
from offloadbench.report.blocks import (
    Claim,
    Drawing,
    Row,
    Section,
    Table,
    TableRow,
    Value,
    evidence_of,
    size_of,
)
from offloadbench.report.drawing import canvas
from offloadbench.report.results import Results
from offloadbench.report.words import (
    SETTINGS,
    describe,
    joined,
    number,
    plural,
    software_name,
    task,
)
from offloadbench.store.result import Figure, Result

MAX_LINES = 6
# Below this efficiency, a step is mostly wasted.
WORTH_IT = 0.75
_INTRODUCTION = (
    "Efficiency is the speedup over the fewest workers or cores, as a share of the growth in their "
    "number. For cores it includes the clock that a larger design loses."
)


def scaling_sections(results: Results) -> Iterator[Section]:
    rates = [
        row
        for row in results.sound_rows
        if row.metric == "throughput" and not row.about(Topic.BUSY)
    ]
    if not (found := list(scalings(rates))):
        return
    table = _table(results, found)
    # Each at its largest size.
    rising = sorted(found, key=lambda each: _first(each).size)
    axes = _axes(found, ["workload", *SETTINGS])
    largest = list({_name(results, each, axes): each for each in rising}.values())
    largest.sort(key=lambda each: (_first(each).is_copy, _first(each).rests_on_simulation))
    leading = {each.of: each for each in reversed(largest)}
    yield Section(
        "Scaling",
        [_INTRODUCTION, _drawing(results, largest), table],
        advice=[_advice(results, each) for each in leading.values()],
    )


def _first(each: Scaling) -> Result:
    return each.steps[0].row


def _axes(found: list[Scaling], candidates: list[str]) -> list[str]:
    return varying([_first(each) for each in found], candidates)


def _name(results: Results, each: Scaling, axes: list[str]) -> str:
    engine = results.engine(_first(each))
    case = describe(_first(each), [axis for axis in axes if axis != each.of])
    return joined(family_name(engine) if each.of == "cores" else engine, case, by="; ")


def _advice(results: Results, each: Scaling) -> Claim:
    first, last = each.steps[0], each.steps[-1]
    efficient = [step for step in each.steps if (step.efficiency.median or 0) >= WORTH_IT][-1]
    name = family_name(last.row.engine) if each.of == "cores" else software_name(last.row)
    ending = (
        "It scales that far" if efficient is last else f"Beyond {efficient.count}, each adds little"
    )
    text = (
        f"On {results.site(last.row)}, for {task(last.row)}, {name} is "
        f"{number(last.speedup.value)}× as fast with {plural(last.count, each.of[:-1])} as with "
        f"{first.count} ({joined(*evidence_of(step.row for step in each.steps))}). {ending}."
    )
    return Claim(text, about=tuple(_key(each, step) for step in each.steps))


def _key(each: Scaling, step: Step) -> str:
    return f"{each.of} {step.row.cell}"


def _value(figure: Figure, scale: float) -> Value | str:
    scaled = figure.through(lambda value: scale * value)
    return Value.of(scaled) if scaled.ci_low != scaled.ci_high else Value.rounded(scaled.value)


def _table(results: Results, found: list[Scaling]) -> Table:
    axes = _axes(found, ["workload", *SETTINGS])
    rows: list[TableRow] = [
        Row(
            [_key(each, step)],
            [
                _name(results, each, axes),
                size_of(step.row),
                *(Value.exact(step.count) if each.of == of else "" for of in ("workers", "cores")),
                Value.of(step.row),
                _value(step.speedup, 1),
                _value(step.efficiency, 100),
                step.row.limit_stage or "",
                str(step.row.provenance),
            ],
        )
        for each in found
        for step in each.steps
    ]
    headings = ["Engine", "Size", "Workers", "Cores", "MB/s", "Speedup", "Efficiency, %", "Limit"]
    return Table("Scaling, with unpaired intervals.", [*headings, "Evidence"], rows)


def _drawing(results: Results, found: list[Scaling]) -> Drawing:
    kinds = list(dict.fromkeys(each.of for each in found))
    shown = [each for of in kinds for each in [e for e in found if e.of == of][:MAX_LINES]]
    axes = _axes(shown, ["workload", *SETTINGS, "size_bytes"])
    figure, panels = canvas.panels(len(kinds), 2.3, share_y=True)
    for index, each in enumerate(shown):
        style = canvas.line_style(results, _first(each)) | {"marker": canvas.MARKERS[index]}
        label = f"{_name(results, each, axes)} ({_first(each).provenance})"
        _line(panels[kinds.index(each.of)], each, style | {"label": label})
    for panel, of in zip(panels, kinds, strict=True):
        counts = sorted({step.count for each in shown if each.of == of for step in each.steps})
        panel.set_xscale("log", base=2)
        panel.set_xticks(counts, map(str, counts))
        panel.set_xticks([], minor=True)
        panel.axhline(100, color="0.3", linewidth=0.8)
        panel.set_xlabel(of.capitalize())
    panels[0].set_ylabel("Efficiency (%)")
    panels[0].set_ylim(bottom=0)
    canvas.legend(figure)
    caption = "Scaling efficiency at the largest size. Whiskers are intervals."
    if len(shown) < len(found):
        caption += f" These are {len(shown)} of {len(found):,}."
    return Drawing(caption, figure, evidence_of(step.row for each in shown for step in each.steps))


def _line(panel: Axes, each: Scaling, style: dict[str, Any]) -> None:
    spans = [span(step.efficiency.through(lambda share: 100 * share)) for step in each.steps]
    counts = [step.count for step in each.steps]
    panel.plot(counts, [point.middle for point in spans], **style)
    ends = [point.low for point in spans], [point.high for point in spans]
    panel.vlines(counts, *ends, color=style["color"], linewidth=1)
