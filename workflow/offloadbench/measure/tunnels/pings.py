"""Reads what ping prints, be it iputils' or BusyBox's."""

import re

from offloadbench.errors import OffloadbenchError

# Only the numbers and their signs are the same in every language.
_REPLY = re.compile(r"seq=(\d+) +ttl=\d+ +[^=<]+[=<] ?(\d+(?:[.,]\d+)?)", re.IGNORECASE)
_DAMAGED = re.compile(r"wrong data byte|BAD CHECKSUM|truncated")


def round_trips(output: str) -> list[float]:
    """In seconds, in the order of arrival. A duplicate counts once."""
    if damage := _DAMAGED.search(output):
        raise OffloadbenchError(f"wrong output: ping says `{damage[0]}`. The tunnel is faulty.")
    times: dict[int, float] = {}
    for reply in _REPLY.finditer(output):
        times.setdefault(int(reply[1]), round(float(reply[2].replace(",", ".")) / 1e3, 9))
    return list(times.values())
