"""Mixes of packet sizes, and offered loads. A cell keeps each as text, in one spelling."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cache

from offloadbench.names import fold, quoted
from offloadbench.spec.tunnels import SATURATING
from offloadbench.spec.units import format_size, parse_bit_rate, parse_size

IMIX = "imix"
_IMIX = {40: 7, 576: 4, 1500: 1}
# The packets after which a mix repeats.
MAX_PERIOD = 1000
_PACKET_RATES = {"pps": 1, "kpps": 10**3, "mpps": 10**6, "packets/s": 1}
_LEAST_PACKET_RATE, _MOST_PACKET_RATE = 100, 10**9
_MIX = "Write imix, or sizes with their weights, such as {64: 3, 1400: 1}."


def parse_size_or_mix(given: object) -> int | str:
    if isinstance(given, dict):
        return _mix(given.items())
    if fold(given) == IMIX:
        return IMIX
    if terms := _terms(fold(given)):
        return _mix(terms)
    if ":" in fold(given) or "mix" in fold(given):
        raise ValueError(f"{quoted(given)} is not a mix of sizes. {_MIX}")
    return parse_size(given)


def _terms(text: str) -> list[tuple[str, str]]:
    """Of the spelling that `_mix` gives."""
    found = [re.fullmatch(r"\s*(\d+)\s*[×x]\s*(.+?)\s*", term) for term in text.split("+")]
    return [(each[2], each[1]) for each in found if each] if all(found) else []


def _weight(given: object) -> Fraction:
    found = re.fullmatch(r"(\d{1,12}(?:\.\d{1,9})?)\s*%?", fold(given))
    if not (found and Fraction(found[1])):
        raise ValueError(f"{quoted(given)} is not a weight above zero. {_MIX}")
    return Fraction(found[1])


def _mix(terms: Iterable[tuple[object, object]]) -> int | str:
    weights: dict[int, Fraction] = {}
    for size, weight in terms:
        if parse_size(size) in weights:
            raise ValueError(f"the mix has {format_size(parse_size(size))} twice. Remove one.")
        weights[parse_size(size)] = _weight(weight)
    if not weights:
        raise ValueError(f"this mix is empty. {_MIX}")
    shares = {size: weights[size] / sum(weights.values()) for size in sorted(weights)}
    period = math.lcm(*(share.denominator for share in shares.values()))
    if period > MAX_PERIOD:
        raise ValueError(
            f"this mix repeats only after {period:,} packets. Round its weights to whole numbers "
            f"that add up to at most {MAX_PERIOD:,}."
        )
    counts = {size: int(share * period) for size, share in shares.items()}
    if len(counts) == 1 or counts == _IMIX:
        return IMIX if counts == _IMIX else min(counts)
    return " + ".join(f"{count}×{format_size(size)}" for size, count in counts.items())


@cache
def period_of(size_or_mix: int | str) -> tuple[int, ...]:
    """The sizes in the order in which they are sent: each as evenly spread as it can be."""
    if isinstance(size_or_mix, int):
        return (size_or_mix,)
    counts = Counter({parse_size(size): int(count) for size, count in _terms(size_or_mix)} or _IMIX)
    turns = (((turn + 0.5) / n, size) for size, n in counts.items() for turn in range(n))
    return tuple(size for _, size in sorted(turns))


def mean_size(size_or_mix: int | str) -> float:
    return sum(period_of(size_or_mix)) / len(period_of(size_or_mix))


def _packet_rate(text: str) -> Fraction | None:
    found = re.fullmatch(r"(\d{1,12}(?:\.\d{1,9})?)\s*([a-z/]+)", text)
    return (
        Fraction(found[1]) * _PACKET_RATES[found[2]]
        if found and found[2] in _PACKET_RATES
        else None
    )


def parse_load(given: object) -> str:
    text = fold(given)
    if text == SATURATING:
        return SATURATING
    if (rate := _packet_rate(text)) and _LEAST_PACKET_RATE <= rate <= _MOST_PACKET_RATE:
        unit = "Mpps" if rate >= 10**6 else "kpps" if rate >= 10**3 else "pps"
        return f"{float(rate / _PACKET_RATES[unit.lower()]):.10g} {unit}"
    try:
        # A bare number could be either.
        bits = parse_bit_rate(text) if re.search("bit|bps", text) else 0
    except ValueError:
        bits = 0
    if not bits:
        raise ValueError(
            f"{quoted(given)} is not a load. Write {SATURATING}; or 1 Mbit/s to 100 Gbit/s, such "
            "as 100 Mbit/s; or 100 pps to 1000 Mpps, such as 1.49 Mpps."
        )
    return f"{bits / 1e9:.10g} Gbit/s" if bits >= 10**9 else f"{bits / 1e6:.10g} Mbit/s"


def packets_a_second(load: str, size_or_mix: int | str) -> float:
    """A rate in bits counts the packets' own bytes, and no framing."""
    return float(_packet_rate(fold(load)) or parse_bit_rate(load) / 8 / mean_size(size_or_mix))
