"""Sizes and durations, as people write and read them."""

import re
from fractions import Fraction

from offloadbench.names import fold, quoted

_BYTES = {"": 1, "b": 1, "byte": 1, "bytes": 1}
for _power, _prefix in enumerate("kmgtp", start=1):
    _BYTES |= dict.fromkeys([_prefix, f"{_prefix}i", f"{_prefix}ib"], 1024**_power)
    _BYTES[f"{_prefix}b"] = 1000**_power
_BITS = {"": 1} | {
    f"{prefix}{unit}": 1000**power
    for power, prefix in enumerate("kmg", start=1)
    for unit in ("bit", "bps")
}
UNSHAPED = "unshaped"
_SECONDS = {"": 1, "s": 1, "min": 60, "h": 3600}


def _quantity(text: object, units: dict[str, int]) -> Fraction | None:
    # No leading zero: in a list, `1,024` reads as 1 and 024.
    found = re.fullmatch(r"((?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,9})?)\s*([a-z]*)", fold(text))
    return Fraction(found[1]) * units[found[2]] if found and found[2] in units else None


def parse_size(text: object) -> int:
    size = _quantity(text, _BYTES)
    if not size or size.denominator != 1:
        raise ValueError(
            f"{quoted(text)} is not a size. Write a whole number of bytes above zero, "
            "without commas, such as 32768, 32k, 32 KiB or 1.5 MiB."
        )
    return int(size)


def parse_rate(text: object) -> int:
    """In bytes a second. A tiny rate is one whose unit was forgotten."""
    rate = _quantity(fold(text).removesuffix("/s"), _BYTES)
    if rate is None or rate < 100_000:
        raise ValueError(f"{quoted(text)} is not a rate of 100 kB/s or more. Write it as 11 MB/s.")
    return round(rate)


def parse_bit_rate(text: object) -> int:
    """In bits a second, and zero for no limit. `Mb` is refused: it folds to `MB`."""
    if fold(text) == UNSHAPED:
        return 0
    rate = _quantity(fold(text).removesuffix("/s"), _BITS)
    if rate is None or not 10**6 <= rate <= 10**11:
        raise ValueError(
            f"{quoted(text)} is not a link's rate. Write {UNSHAPED}, or from 1 Mbit/s to "
            "100 Gbit/s, such as 100 Mbit/s."
        )
    return round(rate)


def format_bit_rate(bits_per_second: float) -> str:
    return f"{bits_per_second / 1e6:g} Mbit/s"


def parse_seconds(text: object) -> float:
    seconds = _quantity(text, _SECONDS)
    if seconds is None:
        raise ValueError(f"{quoted(text)} is not a duration. Write it as 10 s or 2 min.")
    return float(seconds)


def format_size(size: int) -> str:
    """Exact, so that it reads back as the same size."""
    for unit in ("TiB", "GiB", "MiB", "KiB", "GB", "MB", "kB"):
        if size and size % _BYTES[unit.lower()] == 0:
            return f"{size // _BYTES[unit.lower()]} {unit}"
    return f"{size} B"


def format_amount(size: float) -> str:
    """Rounded, for estimates and free space."""
    for unit in ("TB", "GB", "MB", "kB"):
        if size >= _BYTES[unit.lower()]:
            return f"{size / _BYTES[unit.lower()]:.1f} {unit}"
    return f"{size:.0f} B"


def format_duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"
