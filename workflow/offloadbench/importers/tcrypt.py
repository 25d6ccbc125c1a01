"""The speed tests of the kernel's module tcrypt, from its log. Counts of cycles give no rate."""

import re
from collections.abc import Iterator

from offloadbench.importers.curve import Curve, Lines, Point, algorithm_named, plain
from offloadbench.importers.kernel_tools import UNNAMED
from offloadbench.spec.cell import KERNEL

# It calls the drivers from inside the kernel.
PATH = "tcrypt"
_TESTING = re.compile(
    r"testing speed of (?P<way>(?:async|sync|multibuffer) )?(?P<name>\S+)"
    r"(?: \((?P<driver>\S+)\))?(?: (?P<op>encrypt|decrypt)ion)?",
    re.I,
)
_TEST = re.compile(
    r"test ?\d+ \( ?(?:(?P<bits>\d{1,4}) bit key, )?(?P<size>[1-9]\d{0,9}) byte blocks"
    r"(?:, ?(?P<piece>\d{1,10}) bytes per update)?",
    re.I,
)
_CIPHERED = re.compile(r"\b(\d{1,15}) operations in ([1-9]\d{0,5}) seconds", re.I)
_HASHED = re.compile(r"\b(\d{1,15}) opers/sec, (\d{1,20}) bytes/sec", re.I)
# These take a salt or a tweak's key after the key, of so many bits.
_WRAPPERS = {"rfc4106": 32, "rfc4543": 32, "rfc3686": 32, "rfc4309": 24, "rfc7539esp": 32}


def tcrypt(lines: Lines) -> Iterator[Curve]:
    curves: dict[tuple[int, str], Curve] = {}
    heading, heading_line, test = None, 0, None
    for number, line in lines:
        if found := _TESTING.search(line):
            heading, heading_line, test = found, number, None
        # A result may come on a line of its own.
        test = _TEST.search(line) or test
        if heading and test and (rate := _rate(line, size := int(test["size"]))):
            # No workload hashes one message in several updates.
            if int(test["piece"] or size) == size:
                key = heading_line, test["bits"]
                curves.setdefault(key, _curve(heading, int(test["bits"] or 0)))
                curves[key].points[size] = Point(number, rate)
            test = None
    return iter(curves.values())


def _rate(line: str, size: int) -> float | None:
    """From the operations, since a 32-bit kernel's count of bytes may overflow."""
    if found := _CIPHERED.search(line):
        return int(found[1]) * size / int(found[2])
    if found := _HASHED.search(line):
        whole, finer = int(found[1]) * size, int(found[2])
        return finer if whole <= finer < whole + size else whole
    return None


def _curve(heading: re.Match[str], key_bits: int) -> Curve:
    parts = re.findall(r"[\w-]+", heading["name"].lower())
    wrappers = [part for part in parts if part.startswith("rfc") or part == "seqiv"]
    parts = [part for part in parts if part not in wrappers]
    key_bits -= sum(_WRAPPERS.get(each, 0) for each in wrappers)
    if heading["op"] and len(parts) == 2 and "chacha" not in parts[0]:
        mode, cipher = parts
        bits = {"xts": key_bits // 2, "lrw": key_bits - 128}.get(mode, key_bits)
        parts = [cipher, str(bits), mode]
    elif heading["op"] and "chacha" not in "".join(parts):
        parts.append(str(key_bits))
    engine = f"{KERNEL}:{plain(heading['driver'])}" if heading["driver"] else UNNAMED
    name, op = algorithm_named("-".join(parts)), (heading["op"] or "digest").lower()
    settings = frozenset([*wrappers, *(heading["way"] or "").lower().split()])
    return Curve("tcrypt", engine, name, op, PATH, settings=settings)
