"""The sections that hold a run against a paper: its claims, its figures, and what was left out."""

import math
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from offloadbench import stats
from offloadbench.analysis.axes import group
from offloadbench.analysis.claims import ABOUT, Verdict, verdicts
from offloadbench.analysis.published import above_ceilings
from offloadbench.analysis.series import Keys, Sources
from offloadbench.report.blocks import Claim, Section, Table, TableRow, Value
from offloadbench.report.paper.paper_figures import exhibit_blocks
from offloadbench.report.results import Results
from offloadbench.report.words import joined, number, plural, unit_suffix
from offloadbench.spec.units import format_size
from offloadbench.store.published import Published, read_published, read_references
from offloadbench.store.result import SUSPECT


def paper_sections(results: Results) -> Iterator[Section]:
    study = results.manifest.study
    if "series" in study or "paper" in study:
        yield from _comparison(results, study)
    if left_out := _left_out(results):
        text = "These parts of the study are for machines that this lab does not have."
        yield Section("What was left out", [text, left_out])


def _comparison(results: Results, study: Keys) -> Iterator[Section]:
    paper = study.get("paper")
    published = [row for row in read_published() if row.study == paper]
    figures = Sources(results.rows, results.designs, published)
    credit = [f"The published figures are from {read_references()[paper]}."] if paper else []
    if found := verdicts(study, figures):
        method = (
            "A claim is judged at the largest size that it covers. It agrees if our whole "
            "interval lies within it in every case, and differs if it lies outside in any. "
            f'"About" allows a factor of {ABOUT:g}; "above" and "below" must be cleared by '
            f"{stats.TOLERANCE:.0%}. A figure from another kind of machine than "
            "the claim rests on is shown, and is not comparable."
        )
        title = "The paper's claims" if paper else "Claims"
        table = _verdict_table(found)
        yield Section(title, [*credit, method, table], [Claim(_tally(study, found), table)])
        credit = []
    blocks = [
        block
        for each in study.get("exhibits", [])
        for block in exhibit_blocks(results, each, study, figures)
    ]
    if blocks:
        yield Section("Beside the paper" if paper else "Side by side", [*credit, *blocks])
    implied = [row for row in read_published("implied") if row.study == paper]
    if impossible := list(above_ceilings([*published, *implied])):
        text = (
            "The rule that guards our own rates also applies to the paper's, with the stages that "
            "it gives. A suspect rate is more than 5% above a stage that its bytes must cross. A "
            "stage that was timed only by handing data over is no ceiling, and if anything too "
            "high: a rate above even that is doubtful."
        )
        table = _ceiling_table(impossible)
        count = sum(row.status == SUSPECT for row, _ in impossible)
        finding = f"A ceiling that the paper itself gives rules out {count} of its rates."
        findings = [Claim(finding, table)] if count else []
        yield Section("Published rates above their ceilings", [text, table], findings)


def _tally(study: Keys, found: list[Verdict]) -> str:
    counts = Counter(each.verdict for each in found)
    tally = "; ".join(f"{verdict}: {count}" for verdict, count in counts.items())
    source = f" of {study['paper']}" if "paper" in study else ""
    return f"We judged {plural(len(study['claims']), 'claim')}{source} ({tally})."


def _amount(value: float, unit: str) -> str:
    return f"{number(value) if math.isfinite(value) else '∞'}{unit_suffix(unit)}"


def _claimed(claim: Keys, unit: str) -> str:
    unit = unit_suffix(unit) or ("×" if "over" in claim else "")
    tests = (test for test in ("about", "above", "below") if test in claim)
    return " and ".join(f"{test} {claim[test]:,g}{unit}" for test in tests)


def _found(verdict: Verdict) -> Value | str:
    medians = [figure.median for figure in verdict.figures if figure.median is not None]
    if not medians:
        return ""
    low, high = (_amount(end(medians), "") for end in (min, max))
    text = (f"{low} to " if low != high else "") + _amount(max(medians), verdict.unit)
    first = verdict.figures[0]
    if len(medians) > 1:
        return Value(text, plural(len(medians), "case"))
    if first.ci_low is None or first.ci_high is None or first.ci_low == first.ci_high:
        return Value(text)
    return Value(text, f"{_amount(first.ci_low, '')}–{_amount(first.ci_high, '')}")


def _verdict_table(found: list[Verdict]) -> Table:
    several = len({each.machine for each in found} - {None}) > 1
    body: list[TableRow] = []
    for each in found:
        claim = each.claim
        where = f" ({claim['where']})" if "where" in claim else ""
        evidence = "; ".join(dict.fromkeys(str(figure.provenance) for figure in each.figures))
        body.append(
            [
                f"{claim['says'].rstrip('.')}{where}.",
                each.machine or "" if several else "",
                _claimed(claim, each.unit),
                _found(each),
                each.verdict,
                each.why + (f" Evidence: {evidence}." if evidence else ""),
            ]
        )
    headings = ["Claim", "Machine", "Claimed", "Ours", "Verdict", "Why"]
    return Table("Each claim, with a computed verdict.", headings, body)


def _ceiling_table(found: list[tuple[Published, Published]]) -> Table:
    alike = attrgetter("where", "engine", "median", "ceiling_stage", "ceiling")
    body: list[TableRow] = []
    for same in group(found, lambda pair: alike(pair[0])).values():
        row, source = same[0]
        body.append(
            [
                *(row.where, joined(row.platform, row.workload, row.engine, row.setup)),
                joined(*dict.fromkeys(each.algorithm for each, _ in same)),
                *(Value.rounded(row.value), Value.rounded(row.ceiling or 0)),
                *(joined(row.ceiling_stage, source.setup, source.where), row.status),
            ]
        )
    headings = ["Where", "Case", "Algorithms", "MB/s", "Ceiling", "Stage", "Verdict"]
    return Table("Published rates that their own paper rules out.", headings, body)


def _left_out(results: Results) -> Table | None:
    present = {facts["target"] for facts in results.manifest.machines.values()}
    body: list[TableRow] = []
    for entry in results.manifest.study.get("matrix", []):
        if "target" not in entry or present & set(entry["target"]):
            continue
        sizes = sorted(entry.get("size", []))
        span = " to ".join(dict.fromkeys(map(format_size, sizes[:1] + sizes[-1:])))
        names = (entry.get(axis, []) for axis in ("workload", "tunnel", "mode"))
        lists = [[word for each in names for word in each]]
        lists += [entry.get(axis, []) for axis in ("engine", "path", "algorithm")]
        body.append([" or ".join(entry["target"]), *map(", ".join, lists), span])
    headings = ["Needs the target", "Workload", "Engines", "Paths", "Algorithms", "Sizes"]
    return (
        Table("Entries of the matrix that no machine could take.", headings, body) if body else None
    )
