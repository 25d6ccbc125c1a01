"""Two ends that can reach each other: machines, or network namespaces of our own."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from offloadbench.errors import OffloadbenchError
from offloadbench.lab.agent import Skipped
from offloadbench.lab.shell import Unreachable
from offloadbench.measure.tunnels.end import End, complaint_in, status_in, telling_line

# From the range for documentation (RFC 5737).
NAMESPACE_ADDRESSES = ("192.0.2.1", "192.0.2.2")
_WIRE = "wire"
# The shaper lets this much through at once, so that a late timer costs no throughput.
BURST_SECONDS = 0.01
LEAST_BURST_BYTES = 4000


@dataclass(frozen=True)
class Link:
    machine: End
    peer: End
    # Whether both are on one kernel, and so on the same CPUs.
    is_shared: bool

    @property
    def ends(self) -> tuple[End, End]:
        return self.machine, self.peer

    def other(self, end: End) -> End:
        return self.peer if end is self.machine else self.machine

    def logs(self) -> dict[tuple[str, str], str]:
        """The logs of the programs that should still be running, by end and program."""
        found = {}
        for end in self.ends:
            for name in end.running:
                with suppress(OffloadbenchError):
                    found[end.name, name] = end.log(name)
        return found

    def check_programs(self) -> None:
        if any(status_in(log) is not None for log in self.logs().values()):
            raise OffloadbenchError("The tunnel did not last.")


def diagnosis(logs: dict[tuple[str, str], str]) -> str:
    """What the programs that have died or complained have to say."""
    said = []
    for (end, name), log in logs.items():
        if (status := status_in(log)) is not None:
            how = f"by signal {status - 128}" if 128 < status < 192 else f"with status {status}"
            said.append(f'On {end}, {name} ended {how}, after "{telling_line(log)}".')
        elif complaint := complaint_in(log):
            said.append(f'On {end}, {name} said "{complaint}".')
    return " ".join(said)


@contextmanager
def _opened(*ends: End) -> Iterator[None]:
    def close(end: End) -> None:
        # A machine that is lost clears itself, or is cleared by the next sample.
        with suppress(Unreachable):
            end.close()

    with ExitStack() as exits:
        for end in ends:
            exits.callback(close, end)
            end.open()
        yield


@contextmanager
def between_machines(machine: End, peer: End, is_shared: bool) -> Iterator[Link]:
    with _opened(machine, peer):
        yield Link(machine, peer, is_shared)


@contextmanager
def between_namespaces(machine: End, peer: End, bits_per_second: int | None) -> Iterator[Link]:
    """They have no names, so they last only as long as the processes in them."""
    with _opened(machine, peer):
        machine.need(unshare="util-linux", nsenter="util-linux", ip="iproute2")
        if bits_per_second:
            machine.need(tc="iproute2")
        is_root = machine.is_root and machine.succeeds("unshare -n true")
        first = _hold(machine, "unshare -n" if is_root else "unshare -Urn")
        user = "" if is_root else "-U --preserve-credentials"
        second = _hold(peer, f"nsenter -t {first} {user} -n unshare -n")
        demotion = "" if is_root else _demotion(machine)
        link = Link(
            machine.within(f"nsenter -t {first} {user} -n", demotion),
            peer.within(f"nsenter -t {second} {user} -n", demotion),
            is_shared=True,
        )
        _wire(link, second, bits_per_second)
        yield link


def _hold(end: End, unsharing: str) -> str:
    """The id of a process that keeps a new namespace."""
    end.start("namespace", f"exec {unsharing} sh -c 'echo made by $$.; exec sleep {end.life}'")
    try:
        log = end.await_text("namespace", "made by", end.life)
    except Unreachable:
        raise
    except OffloadbenchError:
        raise Skipped(
            f"No network namespace can be made ({telling_line(end.log('namespace'))}). Run as "
            "root, allow user namespaces, or give the machine a `peer` in the lab file."
        ) from None
    return str(re.findall(r"made by (\d+)", log)[0])


def _demotion(end: End) -> str:
    user, group = end.run("id -u; id -g").split()
    # A root without capabilities must still not look like one.
    return f"unshare --map-user={int(user) or 1} --map-group={group}"


def _wire(link: Link, peer_process: str, bits_per_second: int | None) -> None:
    try:
        link.machine.run(
            f"ip link add name {_WIRE} type veth peer name {_WIRE} netns {peer_process}"
        )
        for end in link.ends:
            end.run(
                f"ip link set lo up; ip address add {end.address}/30 dev {_WIRE}\n"
                f"ip link set {_WIRE} up\n{_shaping(bits_per_second) if bits_per_second else ''}"
            )
    except Unreachable:
        raise
    except OffloadbenchError as error:
        raise Skipped(
            f"The link cannot be made. {error} Load the modules veth and sch_tbf."
        ) from None


def _shaping(bits_per_second: int) -> str:
    burst = max(LEAST_BURST_BYTES, round(bits_per_second / 8 * BURST_SECONDS))
    return f"tc qdisc add dev {_WIRE} root tbf rate {bits_per_second}bit burst {burst} latency 50ms"
