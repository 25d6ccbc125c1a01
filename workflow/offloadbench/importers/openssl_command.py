"""What the command line of `openssl speed` says of its figures."""

import re
from dataclasses import dataclass

_COMMAND = re.compile(r"(?<!\S)(?P<program>\S*openssl[\w.>-]*) speed\b(?P<flags>[^;]*)", re.I)
# What may stand before the program: variables, and the programs that say where it runs.
_BEFORE = re.compile(r"\b[A-Z][A-Za-z\d_]*=\S+|\b(?:taskset|numactl|chrt|nice|qemu-\w+)\b.*")
_FLAG = re.compile(r"(?<!\S)--?(\w[\w-]*)(?:[ =]['\"]?([^\s'\"-][^\s'\"]*))?")
MASK = re.compile(r"OPENSSL_\w+cap ?=", re.I)
# These have an axis, or make no difference to a rate.
_ACCOUNTED = {"bytes", "decrypt", "elapsed", "engine", "mr", "multi", "provider", "seconds"}
# The word after one of these is the algorithm.
_BEFORE_ALGORITHM = {"evp", "hmac", "cmac", "aead", "mb", "mlock"}
_USUAL_SIZES, _AEAD_SIZES = [16, 64, 256, 1024, 8192, 16384], [2, 31, 136, 1024, 8192, 16384]


@dataclass(frozen=True)
class Command:
    before: tuple[str, ...]
    program: str
    flags: tuple[tuple[str, str], ...]

    def has(self, flag: str) -> bool:
        return any(name == flag for name, _ in self.flags)

    def values_of(self, flag: str) -> list[str]:
        return [value for name, value in self.flags if name == flag and value]

    def count_of(self, flag: str) -> int | None:
        counts = (v for v in self.values_of(flag) if re.fullmatch(r"[1-9][0-9]{0,9}", v))
        return next(map(int, counts), None)

    def sizes(self, count: int) -> list[int]:
        """The sizes that it times, for a row of `count` rates. Releases before 1.1 have five."""
        if self.has("bytes"):
            return list(filter(None, [self.count_of("bytes")]))
        return _AEAD_SIZES if self.has("aead") else _USUAL_SIZES[: max(5, count)]

    @property
    def masks_instructions(self) -> bool:
        return any(map(MASK.match, self.before))

    @property
    def settings(self) -> set[str]:
        flags = (
            f"-{name} {'' if name in _BEFORE_ALGORITHM else value}".strip()
            for name, value in self.flags
            if name not in _ACCOUNTED
        )
        return {*self.before, self.program, *flags} - {"openssl"}


def commands_in(line: str) -> list[Command]:
    return [
        Command(
            tuple(each.strip() for each in _BEFORE.findall(part[: found.start()])),
            # A prompt may touch it.
            re.sub(r"^.*[$#%>](?=.*openssl)", "", found["program"].lower()),
            tuple(_FLAG.findall(found["flags"].lower())),
        )
        for part in re.split(r";|&&", line)
        if (found := _COMMAND.search(part))
    ]
