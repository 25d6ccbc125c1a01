"""What another clock, bus or count of cores would give, and how far to trust that."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from statistics import median

from offloadbench.analysis import what_if
from offloadbench.analysis.axes import along, but_for, group, varying
from offloadbench.analysis.fits import held_out_errors, time_curve
from offloadbench.analysis.what_if import Trial
from offloadbench.kinds.evidence import Evidence
from offloadbench.report.blocks import Block, Claim, Row, Section, Table, TableRow, Value, size_of
from offloadbench.report.results import Results
from offloadbench.report.words import (
    SETTINGS,
    describe,
    design_of,
    joined,
    listed,
    number,
    plural,
    reaches,
    task,
)
from offloadbench.store.published import (
    Published,
    read_published,
    read_references,
    read_stated_stages,
)
from offloadbench.store.result import Result

AIM = 0.05
# A change that gains less is not worth advising.
LEAST_GAIN = 1.1
_CHANGES = (what_if.MORE_CLOCK, what_if.MORE_BUS, what_if.MORE_CORES)


def what_if_sections(results: Results) -> Iterator[Section]:
    rates = [r for r in results.sound_rows if r.metric == "throughput" and r.is_offload]
    rising = sorted(filter(what_if.stages, rates), key=lambda row: row.size)
    if not (largest := list({but_for(row, "size_bytes"): row for row in rising}.values())):
        return
    axes = varying(largest, ["workload", *SETTINGS])
    table = _what_if(results, largest, axes)
    errors = _held_out(results, axes)
    blocks: list[Block] = [
        f"These figures are modelled: {what_if.FORMULA}. The clock drives the bus as well as the "
        "core. Whether such a design would fit, or meet that clock, is not asked.",
        table,
    ]
    trials = list(what_if.published_trials(read_published(), read_stated_stages))
    # A clock that stopped at handing over says nothing of the hardware.
    shares = [t.rate / t.predicted.rate for t in trials if t.truth.timed != "submit"]
    reached = (
        f"Published boards reached between {min(shares):.0%} and {max(shares):.0%} of what their "
        f"stages allow, with a median of {median(shares):.0%}"
    )
    bound = f"{reached}: read a rate that rests on a simulation as a bound."
    # Only a study that can test the model has more to say of it than the manual does.
    if errors["what-if model"]:
        text = (
            f"{reached}. The stages alone give a bound, since they leave out the driver, its "
            "copies and the caches. A what-if from a measured rate keeps those costs."
        )
        blocks += [_summary(errors), _errors(errors), text, _published(trials)]
    # Beside a forecast, a simulation's gains would promise what the driver does not allow.
    forecast = {row.board for row in results.speed_rows if row.is_forecast}
    advised = [row for row in largest if row.is_measured or row.board not in forecast]
    yield Section(
        "What if",
        blocks,
        advice=[_advice(results, advised)] if advised else [],
        threats=[] if all(row.is_measured for row in largest) else [Claim(bound)],
    )


def _what_if(results: Results, rows: list[Result], axes: list[str]) -> Table:
    body: list[TableRow] = []
    for row in rows:
        answers = what_if.what_if(row)
        predicted = (answers.get(change) for change in _CHANGES)
        cells = [
            *(describe(row, axes), results.engine(row), size_of(row)),
            Value.rounded(row.value, str(row.provenance)),
            *(Value.rounded(each.rate, each.stage) if each else "" for each in predicted),
        ]
        body.append(Row([f"what if {row.cell}"], cells))
    caption = (
        "MB/s with one stage doubled (modelled), above the stage that is then the slowest. More "
        "cores are left out where one message cannot be shared among them."
    )
    return Table(caption, ["Case", "Engine", "Size", "As it is", *_CHANGES], body)


def _advice(results: Results, rows: list[Result]) -> Claim:
    row = max(rows, key=lambda row: (row.is_measured, row.value))
    rates = {name.lower(): each.rate for name, each in what_if.what_if(row).items()}
    helping = {name: rate for name, rate in rates.items() if rate >= LEAST_GAIN * row.value}
    text = f"On {results.site(row)}, {design_of(row)} {reaches(row)} for {task(row)}."
    if helping:
        gains = listed([f"{number(rate)} MB/s with {name}" for name, rate in helping.items()])
        text += f" The model gives it {gains}."
    if idle := " or ".join(name for name in rates if name not in helping):
        text += f" It would gain little from {idle} (modelled)."
    return Claim(text, about=(f"what if {row.cell}",))


# What was predicted, from what, and the error.
Errors = dict[str, list[tuple[str, str, float]]]


def _held_out(results: Results, axes: list[str]) -> Errors:
    def name(row: Result) -> str:
        case = describe(row, [*(axis for axis in axes if axis != "machine"), "size_bytes"])
        return f"{results.engine(row)}; {case}"

    simulated = [row for row in results.sound_rows if row.evidence is Evidence.SIMULATED]
    # Machines share their simulations.
    simulated = list(
        {but_for(row, "machine"): replace(row, machine=None) for row in simulated}.values()
    )
    fits = [
        (name(replace(rows[0], size_bytes=size)), "the fit to its other sizes", error)
        for rows in along(simulated, "size_bytes")
        if rows[0].metric == "throughput"
        for size, error in held_out_errors(time_curve(rows)).items()
    ]
    stages = [
        (name(trial.truth), results.engine(seen), trial.error)
        for seen, trial in what_if.simulated_trials(simulated)
    ]
    return {"fits": fits, "what-if model": stages}


def _summary(errors: Errors) -> str:
    sentences = []
    for model, trials in errors.items():
        if sizes := [abs(error) for _, _, error in trials]:
            sentences.append(
                f"Against {plural(len(sizes), 'held-out simulation')}, the median error of the "
                f"{model} is {median(sizes):.1%} and the worst {max(sizes):.1%}; "
                f"{sum(size <= AIM for size in sizes):,} are within {AIM:.0%}."
            )
    return " ".join(sentences)


def _errors(errors: Errors) -> Table:
    trials = sorted((t for each in errors.values() for t in each), key=lambda t: -abs(t[2]))
    rows: list[TableRow] = [[a, b, Value.exact(100 * error, ".1f")] for a, b, error in trials]
    caption = (
        "The error in each modelled rate against a simulation that it did not see, worst first."
    )
    return Table(caption, ["Simulated", "Modelled from", "Error, %"], rows)


def _published(trials: list[Trial[Published]]) -> Table:
    alike = attrgetter("truth.study", "truth.where", "truth.median", "truth.timed", "predicted")
    rows: list[TableRow] = []
    ordered = sorted(trials, key=lambda trial: trial.truth.timed == "submit")
    for same in group(ordered, alike).values():
        trial, figure = same[0], same[0].truth
        algorithms = dict.fromkeys(each.truth.algorithm for each in same)
        rows.append(
            [
                f"{figure.study}, {figure.where}",
                joined(figure.platform, figure.workload, *algorithms, figure.setup),
                Value.rounded(trial.rate, "about" if figure.is_approximate else ""),
                Value.rounded(trial.predicted.rate, trial.predicted.stage),
                Value.exact(100 * trial.error, ",.0f"),
                "only handing over" if figure.timed == "submit" else "the work",
            ]
        )
    references = read_references()
    studies = dict.fromkeys(trial.truth.study for trial in trials)
    caption = (
        "The slowest stage of each published design, against the rate that its authors report. "
        "A figure whose clock covered only handing the data over is not counted above. "
        + " ".join(f"{study}: {references[study]}." for study in studies)
    )
    headings = ["Source", "Case", "Published, MB/s", "Modelled, MB/s", "Error, %", "Clock covered"]
    return Table(caption, headings, rows)
