"""The stages that were timed alone, and what would lift each limit."""

from collections.abc import Iterator, Sequence
from itertools import islice

from offloadbench.analysis.axes import group
from offloadbench.kinds.evidence import Topic
from offloadbench.report.blocks import Claim, Section, Table, TableRow, Value, size_of
from offloadbench.report.paper.stage_words import limit_clause, remedy
from offloadbench.report.results import Results
from offloadbench.report.words import describe, design_of, plural, task
from offloadbench.spec.cell import AFTER, DESIGN_AXES
from offloadbench.spec.tunnels import NONE
from offloadbench.store.result import OK, Result

MAX_ADVICE = 4
_INTRODUCTION = (
    "A rate's limit is the slowest stage on its way, and the tables above give that stage's share "
    "of the time. A small share means that several stages add up, or that the limit is none of "
    "those that were timed."
)


def limit_sections(results: Results) -> Iterator[Section]:
    if not (stages := results.stages):
        return
    alone = _stages(stages)
    untimed = sum(stage.status != OK for stage in stages)
    doubt = f"{plural(untimed, 'stage')} could not be timed, so a limit may be named wrongly."
    threats = [Claim(doubt)] if untimed else []
    yield Section("The stages alone", [_INTRODUCTION, alone], threats=threats)


def limit_advice(results: Results) -> Iterator[Claim]:
    """For each answer. Without any, for each workload's fastest hardware, or else software."""
    rows = [each.ratio.own for each in results.answers]
    if not rows:
        sound = (row for row in results.speed_rows if row.is_sound and row.path not in AFTER)
        # Under a load, the rate is the one that was offered.
        crypto = (row for row in sound if row.algorithm not in (None, NONE) and not row.load)

        def standing(row: Result) -> tuple[bool, bool, bool, float]:
            return bool(row.fabric), not row.rests_on_simulation, row.has_proved_clock, row.value

        rows = [max(own, key=standing) for own in group(crypto, lambda r: r.workload).values()]
    limited = (row for row in rows if limit_clause(row) and not row.about(Topic.BUSY))
    for (_, advice), (row, *_) in islice(
        group(limited, lambda r: (r.engine, remedy(r))).items(), MAX_ADVICE
    ):
        opening = f"When {design_of(row)} runs {task(row)} on {results.site(row)}"
        yield Claim.of(f"{opening}, {limit_clause(row)} ({row.provenance}). {advice}", row)


def _stages(stages: Sequence[Result]) -> Table:
    rows: list[TableRow] = []
    for stage in stages:
        design = ("engine", "board", *DESIGN_AXES, "completion") if stage.fabric else ("folder",)
        is_timed = stage.median is not None
        rows.append(
            [
                str(stage.stage),
                describe(stage, [*design, "machine"]),
                size_of(stage),
                Value.amount(stage) if is_timed else "",
                str(stage.provenance) if is_timed else f"{stage.status}: {stage.reason}",
            ]
        )
    headings = ["Stage", "Of", "Size", "Result", "Evidence"]
    return Table("Each stage alone, with no crypto.", headings, rows)
