"""Says what a plan will do."""

from collections import Counter

from rich import box
from rich.console import Console
from rich.table import Table

from offloadbench.plan.plan import SIMULATION, Plan
from offloadbench.spec.units import format_amount, format_duration

MAX_NAMED = 10


def guessed_seconds(plan: Plan) -> dict[str, float]:
    """The estimated time on each physical host."""
    seconds: dict[str, float] = {}
    for batch in plan.batches.values():
        seconds[batch.host] = seconds.get(batch.host, 0) + sum(t.seconds for t in batch.tasks)
    return seconds


def announce(plan: Plan) -> None:
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    request, count = plan.request, len(plan.request.cells)
    console.print(f"Run {request.run.name}: {count} cell{'' if count == 1 else 's'}.")
    if plan.batches:
        console.print(_table(plan))
        total = format_duration(max(guessed_seconds(plan).values()))
        console.print(f"Estimated time: up to {total}, not counting builds.")
    for file in plan.damaged[:MAX_NAMED]:
        console.print(f"{file} is damaged or missing, so its cell is measured again.")
    if len(plan.damaged) > MAX_NAMED:
        console.print(f"So are {len(plan.damaged) - MAX_NAMED} more.")
    for build in plan.builds.values():
        console.print(f"To build: {build.what}.")
    if plan.syntheses:
        console.print(f"To synthesise, in minutes each: {', '.join(plan.syntheses)}.")
    notes = (note for entry in plan.cells.by_cell.values() for note in entry.notes or ())
    for note in list(dict.fromkeys(notes))[:MAX_NAMED]:
        console.print(f"{note[0].upper()}{note[1:]}.")
    reasons = Counter(entry.skipped for entry in plan.cells.by_cell.values() if entry.asked)
    del reasons[None]
    for reason, cells in reasons.most_common(MAX_NAMED):
        console.print(f"Skipping {cells}: {reason}")


def _table(plan: Plan) -> Table:
    table = Table("Machine", box=box.SIMPLE_HEAD)
    for heading in ("Cells to run", "Done", "Estimated time", "Written to storage"):
        table.add_column(heading, justify="right")
    totals = Counter(entry.cell.machine or SIMULATION for entry in plan.cells.sampled())
    for place, total in totals.items():
        batches = (batch for batch in plan.batches.values() if batch.place == place)
        tasks = [task for batch in batches for task in batch.tasks]
        seconds, written = sum(t.seconds for t in tasks), sum(t.written for t in tasks)
        counts = (str(len(tasks)), str(total - len(tasks)))
        table.add_row(place, *counts, format_duration(seconds), format_amount(written))
    return table
