"""Cells done and time left, across the jobs of a run. A line at a time: a live bar costs CPU."""

import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from offloadbench.measure.batch import Task
from offloadbench.spec.units import format_duration


@dataclass(frozen=True)
class Progress:
    # Every job appends to it.
    log: Path
    cells: int
    # Host -> guessed seconds. Hosts work side by side.
    guessed: dict[str, float]
    host: str
    place: str

    def advance(self, tasks: list[Task], seconds: float) -> None:
        step = [self.host, len(tasks), sum(task.seconds for task in tasks), seconds]
        with self.log.open("a+", encoding="utf-8") as log:
            log.write(json.dumps(step) + "\n")
            log.seek(0)
            steps = [json.loads(line) for line in log]
        done = sum(cells for _, cells, _, _ in steps)
        left = format_duration(max(self._seconds_left(host, steps) for host in self.guessed))
        what = replace(tasks[0].cell, engine="/".join(dict.fromkeys(t.cell.engine for t in tasks)))
        print(
            f"[{done}/{self.cells} cells, about {left} left] {self.place}: {what}", file=sys.stderr
        )

    def _seconds_left(self, host: str, steps: list[tuple[str, int, float, float]]) -> float:
        guessed = sum(guess for where, _, guess, _ in steps if where == host)
        taken = sum(seconds for where, _, _, seconds in steps if where == host)
        # The pace so far corrects the guess, the more the further the run has come.
        prior = self.guessed[host] / 10
        return max(0.0, self.guessed[host] - guessed) * (taken + prior) / (guessed + prior)
