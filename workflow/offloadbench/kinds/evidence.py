"""How a number was obtained, and the notes that go with it."""

from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

# What the agent printed, and `spent`: the wall time that the sample took from the budget.
Sample = dict[str, Any]
# A metric that the machine or the sample cannot give is None.
Metrics = dict[str, float | None]


class Evidence(StrEnum):
    MEASURED, SIMULATED, EMULATED, MODELLED = "measured", "simulated", "emulated", "modelled"
    FORECAST, PUBLISHED, OPEN_TOOLS = "forecast", "published", "open-tool estimate"


class Provenance(tuple[Evidence, ...]):
    """The evidence of one number, or of both sides of a ratio if they differ."""

    @property
    def sides(self) -> str:
        return " against ".join(self)

    def __str__(self) -> str:
        return f"estimate: {self.sides}" if len(self) > 1 else self.sides


class Topic(Enum):
    """What a note is about. Code reads this, and never the note's text."""

    CAVEAT = auto()
    FORMULA = auto()
    BEST_CASE = auto()
    BOUND = auto()
    DECIDING_COST = auto()
    EMULATED = auto()
    BUSY = auto()
    # Busy too, in a run of the first release: its CPU figures include the other programs.
    LOAD_INCLUDED = auto()
    UNSTEADY = auto()
    UNVERIFIED = auto()
    LIMITED_BY_PACING = auto()
    LIMITED_BY_CLIENTS = auto()
    OVERLOADED = auto()
    UNPROVED_CLOCK = auto()
    LOWERED_CLOCK = auto()


# Part of the format: in summary.csv, a note that opens so has that topic.
BUSY_MACHINE, BUSY_PEER, ONLY_A_BOUND = "the machine was busy", "the peer was busy", "only a bound"
NOT_CARRIED = "the load cannot be carried"
UNPROVED, LOWERED = "the clock is unproved", "the clock is lowered"
OPENINGS = {
    UNPROVED: Topic.UNPROVED_CLOCK,
    LOWERED: Topic.LOWERED_CLOCK,
    BUSY_MACHINE: Topic.BUSY,
    BUSY_PEER: Topic.BUSY,
    ONLY_A_BOUND: Topic.BOUND,
    NOT_CARRIED: Topic.OVERLOADED,
}


class Note(NamedTuple):
    text: str
    topic: Topic = Topic.CAVEAT

    @classmethod
    def stored(cls, text: str) -> "Note":
        topics = (topic for opening, topic in OPENINGS.items() if text.startswith(opening))
        return cls(text, next(topics, Topic.CAVEAT))
