"""A flame graph, after Brendan Gregg: a caller lies under what it calls, as wide as its time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from matplotlib.figure import Figure

from offloadbench.kinds.profiles import PARTS, UNKNOWN, part_of
from offloadbench.report.drawing import canvas

# Paul Tol's light scheme, on which black text can be read. No engine has these.
PART_COLOURS = dict(
    zip(PARTS, ("#ee8866", "#eedd88", "#77aadd", "#44bb99", "#dddddd"), strict=True)
)
# A narrower frame is left out.
LEAST_SHARE = 0.004
MAX_DEPTH = 24
# How many letters of a frame's name fit across the whole figure.
_LETTERS = 135


@dataclass(frozen=True)
class Frame:
    name: str
    depth: int
    # As shares of all the samples.
    start: float
    width: float
    # The one that most of its samples end in.
    part: str


def frames(stacks: Mapping[str, int], drives: bool) -> Iterator[Frame]:
    total, passed = sum(stacks.values()), 0
    starts: dict[tuple[str, ...], int] = {}
    parts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    # In this order the stacks that share a caller lie side by side.
    for names in sorted(stack.split(";") for stack in stacks):
        stack = ";".join(names)
        part = part_of(stack, drives)
        for depth in range(min(len(names), MAX_DEPTH)):
            path = tuple(names[: depth + 1])
            starts.setdefault(path, passed)
            parts[path][part] += stacks[stack]
        passed += stacks[stack]
    for path, counts in parts.items():
        if (width := counts.total() / total) >= LEAST_SHARE:
            part = counts.most_common(1)[0][0]
            yield Frame(path[-1], len(path) - 1, starts[path] / total, width, part)


def flame_graph(stacks: Mapping[str, int], drives: bool) -> Figure:
    shown = list(frames(stacks, drives))
    depth = 1 + max((frame.depth for frame in shown), default=0)
    figure, (plot,) = canvas.panels(1, 0.6 + 0.15 * depth)
    for part, colour in PART_COLOURS.items():
        if of_part := [frame for frame in shown if frame.part == part]:
            plot.barh(
                [frame.depth for frame in of_part],
                [100 * frame.width for frame in of_part],
                left=[100 * frame.start for frame in of_part],
                height=1,
                color=colour,
                linewidth=0.4,
                label=part,
            )
    for frame in shown:
        if (room := int(frame.width * _LETTERS) - 1) >= 4:
            place = (100 * frame.start + 0.3, frame.depth)
            plot.text(*place, _label(frame.name, room), va="center", fontsize=6, clip_on=True)
    plot.set(xlim=(0, 100), ylim=(-0.5, depth - 0.5), yticks=[], xlabel="Share of busy time, %")
    plot.grid(False)
    plot.spines["left"].set_visible(False)
    canvas.legend(figure)
    return figure


def _label(name: str, room: int) -> str:
    """The function, or its library where it has no name."""
    image, _, function = name.partition(" ")
    text = image if function in ("", UNKNOWN) else function
    return text if len(text) <= room else text[: room - 1] + "…"
