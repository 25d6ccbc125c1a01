"""`cryptsetup benchmark`, and cryptodev's speed tests."""

import re
from collections.abc import Iterator

from offloadbench.importers.curve import Curve, Lines, Point, algorithm_named, plain
from offloadbench.spec.cell import CRYPTODEV, KERNEL
from offloadbench.store.notation import Unreadable

# The kernel chose the driver, and the tool does not say which.
UNNAMED = f"{KERNEL}:unnamed"
# cryptsetup hands its buffer to AF_ALG in pieces of this size.
CRYPTSETUP_BYTES = 65536
# Its locale sets the decimal mark and the word for MiB/s.
_RATE = r"(?:(\d{1,9}(?:[.,]\d+)?) ?\w+/\w+|\S+)"
_CIPHER = re.compile(rf"(\w[\w,]*)-(\w[\w:-]*) (\d{{2,4}}) ?b(?:its?)? {_RATE} {_RATE}", re.I)
_OLD_PBKDF = re.compile(r"PBKDF2-\S+ \d+ iterations per second$", re.I)
_OLD = "the first releases of cryptsetup 1.6 divided by CPU time, which inflates offload"

_TESTING = re.compile(r"Testing (?:(.+) with )?([\w-]+) (cipher|hash)\b", re.I)
_DRIVER = re.compile(r"got \S+ with driver (\S+)", re.I)
_CHUNKS = re.compile(r"in chunks of ([1-9]\d{0,9}) bytes", re.I)
# Early releases wrote Mb for megabytes.
_DONE = re.compile(r"secs: (\d{1,9}[.,]\d+) ([kmgt]?)(i?)b(?:ytes)?/sec", re.I)


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def cryptsetup(lines: Lines) -> Iterator[Curve]:
    is_old = False
    for number, line in lines:
        if "pbkdf2-" in line.lower() and "iterations" in line.lower():
            is_old = bool(_OLD_PBKDF.search(line))
        if not (found := _CIPHER.match(line)):
            continue
        cipher, mode, bits = found[1], found[2].lower().split("-")[0], int(found[3])
        # XTS has two keys, and goes by the length of one.
        name = plain(f"{cipher}-{bits // 2 if mode == 'xts' else bits}-{mode}")
        for op, rate in (("encrypt", found[4]), ("decrypt", found[5])):
            if rate and _number(rate):
                curve = Curve("cryptsetup benchmark", UNNAMED, name, op, warnings=[_OLD] * is_old)
                curve.points[CRYPTSETUP_BYTES] = Point(number, _number(rate) * 2**20)
                yield curve


def _tested(heading: re.Match[str]) -> tuple[str, str]:
    """The algorithm and the op."""
    cipher, name = heading[1], algorithm_named(heading[2])
    if heading[3].lower() == "cipher":
        return "null-cipher" if name == "null" else name, "encrypt"
    # hashcrypt_speed always chains its blocks, and does not say so.
    return (algorithm_named(f"{cipher}-cbc-{name}"), "encrypt") if cipher else (name, "digest")


def cryptodev(lines: Lines) -> Iterator[Curve]:
    curves: list[Curve] = []
    size = None
    for number, line in lines:
        if found := _TESTING.search(line):
            curves.append(Curve("cryptodev's speed test", UNNAMED, *_tested(found), CRYPTODEV))
        # Of a cipher with a hash, it names only the hash's driver.
        elif (found := _DRIVER.search(line)) and curves and "-cbc-" not in curves[-1].algorithm:
            curves[-1].engine = f"{KERNEL}:{plain(found[1])}"
        if found := _CHUNKS.search(line):
            size = int(found[1])
        # The kernel's messages may come between the two halves of a line.
        if (found := _DONE.search(line)) and size:
            # Its headings go to the standard error, which a redirection loses.
            if not curves or size in curves[-1].points:
                raise Unreadable(
                    number, "no `Testing … cipher` line says what was timed. Capture it with 2>&1."
                )
            scale = (1024 if found[3] else 1000) ** " kmgt".index(found[2].lower() or " ")
            if rate := _number(found[1]) * scale:
                curves[-1].points[size] = Point(number, rate)
            size = None
    return (curve for curve in curves if curve.points)
