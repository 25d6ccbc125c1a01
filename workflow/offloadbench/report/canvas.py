"""How every figure looks, and how it gets into the page."""

import io
import re
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from offloadbench.spec.cell import NOISA, OPENSSL, PASSTHROUGH

WIDTH_INCHES = 8.2
# Shape and fill tell the evidence, so that it survives a black-and-white print.
EVIDENCE_STYLES: dict[str, dict[str, Any]] = {
    "measured": {"marker": "o", "linestyle": "-"},
    "simulated": {"marker": "s", "linestyle": "--", "markerfacecolor": "white"},
    "modelled": {"marker": "^", "linestyle": ":", "markerfacecolor": "white"},
}
HATCHES = {"measured": "", "simulated": "////", "modelled": "...."}
PALETTE = sns.color_palette("colorblind").as_hex()
_FIXED = {OPENSSL: PALETTE[0], NOISA: PALETTE[1], PASSTHROUGH: PALETTE[7]}
_OTHERS = [PALETTE[i] for i in (2, 4, 3, 9, 5, 6, 8)] + sns.color_palette("dark").as_hex()

sns.set_theme(context="paper", style="ticks", font="DejaVu Sans")
matplotlib.rcParams.update(
    {
        "svg.fonttype": "none",
        "svg.hashsalt": "offloadbench",
        "font.family": ["DejaVu Sans", "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        # A dollar sign in a user's name is text.
        "text.parse_math": False,
        "axes.grid": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "grid.color": "#e8e8e8",
        "legend.frameon": False,
        "legend.fontsize": 8,
        "hatch.linewidth": 0.6,
    }
)


def colours(labels: Iterable[str]) -> dict[str, str]:
    others = [label for label in dict.fromkeys(labels) if label not in _FIXED]
    return _FIXED | {label: _OTHERS[i % len(_OTHERS)] for i, label in enumerate(others)}


def panels(count: int, height: float, share_y: bool = False) -> tuple[Figure, list[Axes]]:
    figure = Figure((WIDTH_INCHES, height), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False, sharey=share_y)[0])


def logarithmic(axes: Axes, which: str) -> None:
    """Call it once all is drawn: the ticks depend on the range."""
    axes.set(**{f"{which}scale": "log"})
    axis: Axis = getattr(axes, f"{which}axis")
    low, high = axis.get_view_interval()
    steps = (1,) if high / low > 200 else (1, 2, 5) if high / low > 5 else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axis.set_minor_formatter(NullFormatter())


def legend_below(axes: Axes, columns: int = 1) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(0, -0.2), ncols=columns, borderaxespad=0)


def svg(figure: Figure) -> str:
    text = io.StringIO()
    with warnings.catch_warnings():
        # The browser draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(text, format="svg", metadata=no_metadata)
    drawing = text.getvalue()
    # HTML needs no namespaces, and the groups' ids would repeat from one figure to the next.
    drawing = re.sub(r'(?<=<g) id="[\w.]+"', "", drawing[drawing.index("<svg") :])
    return re.sub(r' xmlns(:xlink)?="[^"]+"', "", drawing, count=2)
