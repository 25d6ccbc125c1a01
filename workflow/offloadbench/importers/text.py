"""A pasted file as lines, and what every reader finds in them."""

import re
import unicodedata
from pathlib import Path

from offloadbench.errors import BadInput
from offloadbench.importers.curve import Curve
from offloadbench.importers.kernel_tools import cryptodev, cryptsetup
from offloadbench.importers.openssl_speed import openssl_speed
from offloadbench.store.notation import Unreadable

READERS = (openssl_speed, cryptsetup, cryptodev)
MAX_BYTES = 2**20
MAX_POINTS = 5000
# No tool's figures fill a longer line.
MAX_LINE = 400
# A terminal's colours, a mail's quoting, a table's bars, and the time stamps of a log.
_DRESSING = re.compile(r"\x1b\[[\d;?]*\w|^[\s>]*(\[[\d\s.:TZ-]+\])?|[|`\u200b\ufeff]")


def read_curves(file: Path, content: bytes) -> list[Curve]:
    if len(content) > MAX_BYTES:
        raise BadInput(f"{file}: the file is over the limit of 1 MiB. Keep only the tools' output.")
    text = unicodedata.normalize("NFKC", content.decode(errors="replace"))
    if "\0" in text[:2] + text[3:4]:
        raise BadInput(f"{file}: this is not UTF-8 text. Save it as plain text in UTF-8.")
    lines = [
        (number, " ".join(_DRESSING.sub(" ", line).split()))
        for number, line in enumerate(text.splitlines(), start=1)
    ]
    lines = [(number, line) for number, line in lines if len(line) <= MAX_LINE]
    try:
        curves = [curve for reader in READERS for curve in reader(lines)]
    except Unreadable as error:
        raise BadInput(f"{file}, line {error.line}: {error}") from None
    if not curves:
        raise BadInput(
            f"{file}: no cipher's or digest's rate is in it. Paste the output of `openssl speed`, "
            "`cryptsetup benchmark` or cryptodev's speed tests."
        )
    if sum(len(curve.points) for curve in curves) > MAX_POINTS:
        raise BadInput(f"{file}: it has over {MAX_POINTS:,} rates. Split it.")
    return curves
