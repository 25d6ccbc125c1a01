"""What the readers find."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

# Each with its number in the file.
Lines = Sequence[tuple[int, str]]


@dataclass
class Point:
    line: int
    # In bytes a second. None where the tool could give none.
    rate: float | None
    # Why the rate cannot be true, or is missing.
    fault: str | None = None


@dataclass
class Curve:
    """One algorithm in one call of a tool."""

    tool: str
    engine: str
    algorithm: str
    op: str
    path: str | None = None
    workers: int | None = None
    openssl: str | None = None
    warnings: list[str] = field(default_factory=list)
    # By the size of a request.
    points: dict[int, Point] = field(default_factory=dict)


def plain(name: str) -> str:
    """In lower case with hyphens, as our algorithms are named. It ends up in a folder's name."""
    return re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:48]
