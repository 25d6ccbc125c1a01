"""What an offload frees and costs at a given load, beside the software on the same machine."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import sub

from offloadbench.analysis.axes import but_for, group
from offloadbench.analysis.breakeven import Beside
from offloadbench.analysis.fits import is_bounded, span, together
from offloadbench.kinds.evidence import Topic
from offloadbench.spec.cell import DESIGN_AXES, OPENSSL
from offloadbench.store.result import Figure, Result

# In percent of a core. A setting that saves no more than this is not worth a longer delay.
SAME_CPU = 5


@dataclass(frozen=True, eq=False)
class Relief:
    # Their main rows. A simulation has no CPU, and so no software to be set against.
    own: Result
    over: Result | None
    cpu: Figure | None
    latency: Figure | None
    # In percent of one core, and in microseconds at the median. None unless both keep up.
    freed: Figure | None
    delay: Figure | None

    @property
    def is_carried(self) -> bool:
        return keeps_up(self.own)


def keeps_up(row: Result) -> bool:
    return not row.about(Topic.OVERLOADED)


def is_marginal(row: Result) -> bool:
    """Whether it keeps up, but would not at the slow end of its interval or range."""
    return keeps_up(row) and span(row).low < 0.999 * row.value


def _difference(one: Figure | None, other: Figure | None) -> Figure | None:
    if not (one and other):
        return None
    if one.alternatives and other.alternatives:
        return together(one, other, sub)
    a, b = span(one), span(other)
    ends = (a.low - b.high, a.high - b.low) if is_bounded(one) and is_bounded(other) else ()
    return Figure(a.middle - b.middle, *ends)


def reliefs(main_rows: Iterable[Result], beside: Beside, named: str | None) -> list[Relief]:
    """One for each offload under a load. `named` is the study's baseline."""
    sound = [row for row in main_rows if row.load and row.is_sound and not row.about(Topic.BUSY)]
    found = []
    for rivals in group(sound, lambda row: row.comparison).values():
        software = [row for row in rivals if not row.is_offload or row.engine == named]
        toughest = max(
            software, key=lambda r: (r.engine == named, r.engine == OPENSSL), default=None
        )
        for own in (row for row in rivals if row not in software):
            over = None if own.rests_on_simulation else toughest
            cpu, latency = beside(own, "cpu"), beside(own, "latency")
            freed = delay = None
            if over and keeps_up(own) and keeps_up(over):
                freed = _difference(beside(over, "cpu"), cpu)
                delay = _difference(latency, beside(over, "latency"))
            found.append(Relief(own, over, cpu, latency, freed, delay))
    return found


def best_reliefs(found: Iterable[Relief]) -> list[Relief]:
    """For each machine, traffic and load: of those that take about the least CPU, the quickest."""
    free = ("engine", "path", *DESIGN_AXES, "completion", "batch", "board", "fabric", "compiler")
    cases = group((each for each in found if each.over), lambda each: but_for(each.own, *free))
    return list(map(_best, cases.values()))


def _best(choices: list[Relief]) -> Relief:
    costs = {
        c: (c.cpu.value, c.latency.value) for c in choices if c.is_carried and c.cpu and c.latency
    }
    if not costs:
        return max(choices, key=lambda each: each.own.value)
    least = min(cpu for cpu, _ in costs.values())
    thrifty = (each for each, (cpu, _) in costs.items() if cpu <= least + SAME_CPU)
    return min(thrifty, key=lambda each: costs[each][1])
