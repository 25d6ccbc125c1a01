"""One number of the summary, with how it was obtained."""

from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Figure:
    median: float | None
    ci_low: float | None = None
    ci_high: float | None = None
    n: int = 0
    evidence: str | None = None
    note: str | None = None

    def through(self, function: Callable[[float], float]) -> "Figure":
        """A monotonic function carries a median and its interval over exactly."""
        assert self.median is not None
        low = high = None
        if self.ci_low is not None and self.ci_high is not None:
            low, high = sorted([function(self.ci_low), function(self.ci_high)])
        return replace(self, median=function(self.median), ci_low=low, ci_high=high)

    def noting(self, *notes: str | None) -> "Figure":
        return replace(self, note="; ".join(filter(None, [self.note, *notes])) or None)
