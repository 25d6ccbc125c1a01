"""A history: series of values over runs, whether from stored runs or from a CSV file."""

from array import array
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from offloadbench.spec.lab import Nightly
from offloadbench.store.night import Acceptance, NightRecord
from offloadbench.store.records import Facts


@dataclass(frozen=True)
class Moment:
    """A run. Of one in a CSV file, only the time is known."""

    time: str
    run: str | None = None
    commit: str | None = None
    machines: dict[str, Facts] = field(default_factory=dict)
    artefacts: dict[str, str] = field(default_factory=dict)
    night: NightRecord | None = None
    # Machine -> how many of its cells ended in each state.
    tally: dict[str | None, Counter[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Lapse:
    """A series has given no number since `moment`."""

    moment: int
    kind: str
    reason: str


@dataclass
class Series:
    name: str
    higher_is_better: bool = True
    # Simulated or synthesised, and so without noise.
    exact: bool = False
    label: str = ""
    machine: str | None = None
    unit: str = ""
    evidence: str = ""
    # The keys of its artefacts in a run's manifest.
    artefacts: tuple[str, ...] = ()
    # Side by side. Arrays, since a year of a lab has most of a million points.
    moments: "array[int]" = field(default_factory=lambda: array("i"))
    values: "array[float]" = field(default_factory=lambda: array("d"))
    lapse: Lapse | None = None


@dataclass(frozen=True)
class History:
    moments: list[Moment]
    series: dict[str, Series]
    acceptance_file: Path
    acceptances: list[Acceptance]
    # One message for each folder that could not be read.
    passed_over: list[str] = field(default_factory=list)

    @property
    def last_night(self) -> NightRecord | None:
        return self.moments[-1].night if self.moments else None

    @property
    def least_change(self) -> float:
        return (self.last_night or Nightly()).least_change
