"""A study: what to measure, as a list of cross products."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from offloadbench import paths
from offloadbench.errors import BadInput
from offloadbench.kinds.algorithms import ALGORITHMS
from offloadbench.names import fold, quoted, unknown
from offloadbench.spec.catalogue import Extendable, named_files
from offloadbench.spec.cell import (
    COMPLETIONS,
    FABRICS,
    KERNEL,
    PASSTHROUGH,
    PATHS,
    PROFILES,
    SOFT_CPU,
    SOFTWARE,
)
from offloadbench.spec.claims import Claim, Exhibit, Series
from offloadbench.spec.document import KeyProblem, Model, read_document
from offloadbench.spec.fields import LocalFile, Name, OneOrMore, machine_folder, one_of
from offloadbench.spec.foreign import foreign_name
from offloadbench.spec.handshakes import HANDSHAKES
from offloadbench.spec.target import boards
from offloadbench.spec.tunnels import (
    MAX_FILE_BYTES,
    MAX_PING_BYTES,
    MIN_PING_BYTES,
    PACINGS,
    PROTECTIONS,
    TUNNELS,
)
from offloadbench.spec.units import UNSHAPED, parse_bit_rate, parse_rate, parse_seconds, parse_size
from offloadbench.spec.variant import variant_names

MAX_REQUEST_BYTES = 4 * 2**30
MAX_CHUNK_BYTES = 64 * 2**20

# The axes that each workload has, beyond those that all have.
WORKLOAD_AXES = {
    "file": (
        *("op", "size", "input", "folder", "cache", "mode", "workers", "chunk", "depth"),
        *("output", "storage_rate"),
    ),
    "sink": ("op", "size"),
    "latency": ("op", "size"),
    "connection-rate": ("clients",),
}
# The same through a tunnel.
TUNNEL_AXES = {
    "file": ("op", "size", "link_rate"),
    "latency": ("size", "link_rate"),
    "connection-rate": ("clients", "pacing", "link_rate"),
}
OPTIONAL_AXES = {axis for axes in (*WORKLOAD_AXES.values(), *TUNNEL_AXES.values()) for axis in axes}


def engine_names() -> list[str]:
    return [*SOFTWARE, *variant_names()]


def _engine(name: object) -> str:
    if ":" in fold(name):
        return foreign_name(name)
    if fold(name) not in (*engine_names(), *SOFT_CPU, KERNEL):
        raise ValueError(
            unknown("engine", name, [*engine_names(), *SOFT_CPU, KERNEL, "your own as KIND:NAME"])
        )
    return fold(name)


def _compiler(command: str) -> str:
    try:
        program, *flags = shlex.split(command)
    except ValueError:
        program, flags = "", []
    if not re.fullmatch(r"(gcc|clang)(-\d+)?", fold(program)) or not command.isprintable():
        raise ValueError(
            f"{quoted(command)} is not a compiler. "
            "Write gcc or clang, perhaps a version, then flags: `gcc -O2`, `clang-16 -O3`."
        )
    return shlex.join([fold(program), *flags])


def _folder(folder: str) -> str:
    if fold(folder) in ("disk", "tmpfs"):
        return fold(folder)
    if not folder.startswith("/"):
        raise ValueError(unknown("folder", folder, ["disk", "tmpfs", "an absolute path"]))
    return machine_folder(folder)


def _chunk(size: int) -> int:
    if size % 64 or size > MAX_CHUNK_BYTES:
        raise ValueError(f"a chunk of {size} bytes will not do. Use a multiple of 64, to 64 MiB.")
    return size


def _not_empty(file: Path) -> Path:
    if not file.stat().st_size:
        raise ValueError(f"{file} is empty, so there is nothing to time. Choose another input.")
    return file


Size = Annotated[int, BeforeValidator(parse_size)]
BitRate = Annotated[
    int,
    BeforeValidator(parse_bit_rate),
    PlainSerializer(lambda rate: rate or UNSHAPED, when_used="json"),
]
Count = Annotated[int, Field(ge=1, le=256)]
OPS = ("encrypt", "decrypt", "digest", "exponentiate")


class Selection(Model):
    """Values for some axes. An axis that is left out is empty."""

    machine: OneOrMore[Name] = []
    workload: OneOrMore[Annotated[str, one_of("workload", WORKLOAD_AXES.keys)]] = []
    engine: OneOrMore[Annotated[str, BeforeValidator(_engine)]] = []
    algorithm: OneOrMore[
        Annotated[
            str,
            one_of("algorithm", lambda: [*(ALGORITHMS | dict.fromkeys(PROTECTIONS)), *HANDSHAKES]),
        ]
    ] = []
    op: OneOrMore[Annotated[str, one_of("op", lambda: OPS)]] = []
    size: OneOrMore[Size] = []
    compiler: OneOrMore[Annotated[str, AfterValidator(_compiler)]] = []
    board: OneOrMore[Annotated[str, one_of("board", boards)]] = []
    input: OneOrMore[Annotated[LocalFile, AfterValidator(_not_empty)]] = []
    folder: OneOrMore[Annotated[str, AfterValidator(_folder)]] = []
    cache: OneOrMore[Annotated[str, one_of("cache", lambda: ("warm", "cold"))]] = []
    mode: OneOrMore[Annotated[str, one_of("mode", lambda: ("blocking", "overlapped"))]] = []
    workers: OneOrMore[Count] = []
    chunk: OneOrMore[Annotated[Size, AfterValidator(_chunk)]] = []
    depth: OneOrMore[Count] = []
    output: OneOrMore[Annotated[str, one_of("output", lambda: ("file", "discard"))]] = []
    storage_rate: OneOrMore[Annotated[int, BeforeValidator(parse_rate)]] = []
    clients: OneOrMore[Count] = []
    path: OneOrMore[Annotated[str, one_of("path", lambda: PATHS)]] = []
    completion: OneOrMore[Annotated[str, one_of("completion", lambda: COMPLETIONS)]] = []
    fabric: OneOrMore[Annotated[str, one_of("fabric", lambda: FABRICS)]] = []
    profile: OneOrMore[Annotated[str, one_of("profile", lambda: PROFILES)]] = []
    tunnel: OneOrMore[Annotated[str, one_of("tunnel", TUNNELS.keys)]] = []
    link_rate: OneOrMore[BitRate] = []
    pacing: OneOrMore[Annotated[str, one_of("pacing", lambda: PACINGS)]] = []

    def axes(self) -> dict[str, list[Any]]:
        """The axes that are given, each value once."""
        given = {axis: getattr(self, axis) for axis in Selection.model_fields}
        given["input"] = [str(file) for file in self.input]
        return {axis: list(dict.fromkeys(values)) for axis, values in given.items() if values}


def _selective(exclusion: Selection) -> Selection:
    if not exclusion.axes():
        raise ValueError("this exclusion would match every cell. Name an axis in it.")
    return exclusion


Exclusions = Annotated[
    OneOrMore[Annotated[Selection, AfterValidator(_selective)]], Field(max_length=100)
]


class Product(Selection):
    # The entry is only for machines of these targets.
    target: OneOrMore[Name] = []
    exclude: Exclusions = []

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.workload:
            raise ValueError(f"the key workload is missing. Add one of {', '.join(WORKLOAD_AXES)}.")
        self._check_axes()
        if "connection-rate" in self.workload:
            self._check_handshakes()
        elif self.tunnel:
            self._check_traffic()
        else:
            self._check_algorithms()
            self._check_sizes()
        return self

    def _check_axes(self) -> None:
        known = TUNNEL_AXES if self.tunnel else WORKLOAD_AXES
        for workload in sorted(set(self.workload) - known.keys()):
            raise KeyProblem("workload", f"{workload} crosses no tunnel. Use {', '.join(known)}.")
        used = {axis for workload in self.workload for axis in known[workload]}
        for axis in sorted(self.axes().keys() & OPTIONAL_AXES - used):
            if not self.tunnel and axis in ("link_rate", "pacing"):
                raise KeyProblem(axis, f"{axis} needs a tunnel. Add one, such as `tunnel: tls`.")
            what = f"{self.workload[0]}{' through a tunnel' if self.tunnel else ''}"
            raise KeyProblem(axis, f"workload {what} has no {axis}. Remove the key.")

    def _check_traffic(self) -> None:
        for name in sorted(set(self.algorithm) - set(PROTECTIONS)):
            raise KeyProblem("algorithm", unknown("tunnel's algorithm", name, PROTECTIONS))
        if set(self.op) - set(OPS[:2]):
            raise KeyProblem("op", "use encrypt to send the file, or decrypt to receive it.")
        self._check_sizes()
        if max(self.size) > MAX_FILE_BYTES:
            raise KeyProblem("size", "a tunnel's file is at most 1 GiB. Use a smaller size.")
        is_ping = MIN_PING_BYTES <= min(self.size) <= max(self.size) <= MAX_PING_BYTES
        if "latency" in self.workload and not is_ping:
            raise KeyProblem(
                "size", f"a ping holds {MIN_PING_BYTES} to {MAX_PING_BYTES} bytes. Use such a size."
            )

    def _check_handshakes(self) -> None:
        if set(self.workload) != {"connection-rate"}:
            raise KeyProblem("workload", "connection-rate shares no axis. Give it its own entry.")
        for name in sorted(set(self.algorithm) - set(HANDSHAKES)):
            raise KeyProblem("algorithm", unknown("handshake", name, HANDSHAKES))

    def _check_algorithms(self) -> None:
        if not self.algorithm and set(self.engine) != {PASSTHROUGH}:
            raise ValueError("the key algorithm is missing. Add one, such as aes-256-ctr.")
        for name in dict.fromkeys(self.algorithm):
            if name in HANDSHAKES:
                raise KeyProblem("algorithm", f"{name} needs `workload: connection-rate`.")
            if name not in ALGORITHMS:
                raise KeyProblem("algorithm", f"{name} needs a tunnel, such as `tunnel: openvpn`.")
            ops = ALGORITHMS[name].ops
            if self.op and len(ops) > 1 and not set(ops) & set(self.op):
                raise KeyProblem("op", f"{name} cannot {self.op[0]}. Add encrypt or decrypt.")

    def _check_sizes(self) -> None:
        if self.input and (self.size or set(self.workload) != {"file"}):
            raise KeyProblem(
                "input", "an input has its own size. Give it an entry with only `workload: file`."
            )
        if not self.size and not self.input:
            raise ValueError("the key size is missing. Add one, such as 16 KiB.")
        if set(self.workload) != {"file"} and max(self.size) > MAX_REQUEST_BYTES:
            raise KeyProblem("size", "one request is at most 4 GiB. Use a smaller size.")


class Study(Extendable):
    shipped = paths.STUDIES

    title: str = ""
    seed: int = 1
    # The time after which a cell's samples end, though its interval is still too wide.
    budget: Annotated[float, BeforeValidator(parse_seconds)] = 10
    matrix: OneOrMore[Product] = []
    exclude: Exclusions = []
    # The hardware designs whose area and clock are estimated, or `all`.
    synthesis: OneOrMore[Name] = []
    # Whether storage, memory and the bus are also timed alone.
    ceilings: bool = True
    # Those of which only the area is, which takes far less time.
    area: OneOrMore[Name] = []
    paper: Name | None = None
    series: dict[str, Series[Selection]] = {}
    exhibits: OneOrMore[Exhibit] = []
    claims: OneOrMore[Claim[Selection]] = []

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not self.matrix and not self.synthesis and not self.area:
            raise ValueError("the key matrix is missing. Add it, with at least one entry.")
        return self


def find_study(name_or_file: str) -> Path:
    known = named_files(paths.STUDIES)
    if fold(name_or_file) in known:
        return known[fold(name_or_file)]
    file = Path(name_or_file).expanduser()
    if not file.exists():
        raise BadInput(unknown("study", name_or_file, [*known, "the path of a YAML file"]))
    return file


def load_study(file: Path) -> Study:
    return read_document(file, Study)
