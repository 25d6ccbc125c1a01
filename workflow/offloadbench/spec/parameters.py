"""A module's parameters, and the sets of them that a study sweeps."""

import itertools
import math
import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from offloadbench.documents.fields import Identifier, identifier
from offloadbench.names import quoted

MAX_SETS = 256


def _value(given: object) -> int | str:
    """It becomes part of a design's name, and so of a file's."""
    if re.fullmatch(r"-?[0-9]{1,30}", str(given)):
        return int(str(given))
    if not re.fullmatch(r"[A-Za-z_]\w{0,31}", str(given), re.ASCII):
        raise ValueError(f"{quoted(given)} cannot be a parameter. Use a whole number, or one word.")
    return str(given)


Parameters = dict[Identifier, Annotated[int | str, BeforeValidator(_value)]]


def parse_set(text: str) -> Parameters:
    """From `A=1, B=2`, or `A=1+B=2` as in a design's name."""
    pairs = [each.partition("=") for each in re.split("[,+]", text) if each.strip()]
    if not pairs or not all(equals for _, equals, _ in pairs):
        raise ValueError(f"{quoted(text)} sets no parameter. Write it as Rounds=2.")
    return {identifier(name.strip()): _value(value.strip()) for name, _, value in pairs}


def parameter_sets(given: Any) -> list[str]:
    """A mapping stands for every combination of its lists."""
    sets = []
    for each in given if isinstance(given, list) else [given]:
        named = each if isinstance(each, dict) else parse_set(str(each))
        lists = {identifier(n): v if isinstance(v, list) else [v] for n, v in sorted(named.items())}
        if not (lists and 0 < math.prod(map(len, lists.values())) <= MAX_SETS):
            raise ValueError(f"this must give 1 to {MAX_SETS} designs, as {{Rounds: [1, 2]}} does.")
        for values in itertools.product(*lists.values()):
            sets.append(", ".join(f"{n}={_value(v)}" for n, v in zip(lists, values, strict=True)))
    return sets


def is_within(some: str, every: str | None) -> bool:
    return set(some.split(", ")) <= set((every or "").split(", "))
