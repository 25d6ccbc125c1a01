"""A pasted file as lines, and what every reader finds in them."""

import re
import unicodedata
from pathlib import Path

from offloadbench.errors import BadInput
from offloadbench.importers.curve import Curve
from offloadbench.importers.kernel_tools import cryptodev, cryptsetup
from offloadbench.importers.openssl_speed import openssl_speed
from offloadbench.importers.tcrypt import tcrypt
from offloadbench.names import quoted
from offloadbench.store.notation import Unreadable

READERS = (openssl_speed, cryptsetup, cryptodev, tcrypt)
MAX_BYTES = 2**20
MAX_POINTS = 5000
# No tool's figures fill a longer line.
MAX_LINE = 400
MAX_NAMED = 12
# A terminal's colours, a mail's quoting, a table's bars, and the time stamps of a log.
_DRESSING = re.compile(r"\x1b\[[\d;?]*\w|^[\s>]*(\[[\d\s.:TZ-]+\])?|[|`\u200b\ufeff]")
# Stars and bold marks, which may stand inside a word.
_MARKS = re.compile(r"\*+|__|[<\[]/?(?:b|i|em|strong|code|pre|br ?/?)[>\]]", re.I)
# What a result of any of the tools has in it.
_RESULT = re.compile(
    r"\d[.,]\d\dk\b|\d ?[kmg]i?b(?:ytes)?/s|\d[.,]\d{3,}s \d|\+[FR]\d*:\d|\d in \d+ cycles"
    r"|(?:'s|ops|signs|verify) in \d+\.\d+s|operations? in \d|opers/sec|cycles/operation"
    r"|\d iterations",
    re.I,
)
_CYCLES = "tcrypt counts cycles, which give no rate, unless it is loaded with sec=1."


def _lines(content: bytes) -> list[tuple[int, str]]:
    text = unicodedata.normalize("NFKC", content.decode(errors="replace"))
    return [
        (number, " ".join(_MARKS.sub("", _DRESSING.sub(" ", line)).split()))
        for number, line in enumerate(text.splitlines(), start=1)
    ]


def read_curves(file: Path, content: bytes) -> list[Curve]:
    if len(content) > MAX_BYTES:
        raise BadInput(f"{file}: the file is over the limit of 1 MiB. Keep only the tools' output.")
    if b"\0" in content[:4]:
        raise BadInput(f"{file}: this is not UTF-8 text. Save it as plain text in UTF-8.")
    lines = [(number, line) for number, line in _lines(content) if len(line) <= MAX_LINE]
    try:
        curves = [curve for reader in READERS for curve in reader(lines)]
    except Unreadable as error:
        raise BadInput(f"{file}, line {error.line}: {error}") from None
    if not curves:
        raise BadInput(
            f"{file}: no rate could be read from it. Paste the output of `openssl speed`, "
            f"`cryptsetup benchmark`, tcrypt or cryptodev's tests. {unused(content, [])}".strip()
        )
    if sum(len(curve.points) for curve in curves) > MAX_POINTS:
        raise BadInput(f"{file}: it has over {MAX_POINTS:,} rates. Split it.")
    return curves


def unused(content: bytes, curves: list[Curve]) -> str:
    """Names the lines that look like results and gave no figure, if there are any."""
    used = {point.line for curve in curves for point in curve.points.values()}
    used.update(*{curve.echoes for curve in curves})
    left = {n: line for n, line in _lines(content) if n not in used and _RESULT.search(line)}
    if not left:
        return ""
    count = "1 line looks like a result, and was" if len(left) == 1 else None
    count = count or f"{len(left):,} lines look like results, and were"
    numbers = ", ".join(map(str, list(left)[:MAX_NAMED])) + (", …" if len(left) > MAX_NAMED else "")
    said = f"{count} not used: line {numbers}. The first is {quoted(next(iter(left.values())))}."
    return f"{said} {_CYCLES}" if any("cycles" in line for line in left.values()) else said
