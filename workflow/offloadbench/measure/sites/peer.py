"""The machine at the other end of a link. Losing it costs a cell, and never the batch."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from offloadbench.build.agent import Toolchain
from offloadbench.errors import OffloadbenchError
from offloadbench.lab.lease import LeasedShell
from offloadbench.lab.probe import Probe, probe
from offloadbench.lab.shell import Reply, Shell, Unreachable, connect
from offloadbench.measure.sites.session import MachineSession
from offloadbench.spec.cell import DEFAULT_COMPILER
from offloadbench.spec.lab import Machine


def peer_toolchain(peer: Machine) -> Toolchain:
    return Toolchain(DEFAULT_COMPILER, peer.target.architecture, peer.target.sysroot)


@dataclass(frozen=True)
class _PeerShell:
    shell: Shell

    def run(self, script: str, seconds: float, stdin: Path | bytes | None = None) -> Reply:
        try:
            return self.shell.run(script, seconds, stdin)
        except Unreachable as loss:
            raise OffloadbenchError(f"The peer was lost. {loss}") from None

    def close(self) -> None:
        self.shell.close()


@dataclass(frozen=True)
class Peer:
    session: MachineSession
    probe: Probe


def reach_peer(peer: Machine, beside: Probe, exits: ExitStack) -> Peer:
    """Keeps it for us until `exits` closes. A peer has no peer, so no two wait for each other."""
    try:
        shell = connect(peer)
        exits.callback(shell.close)
        found = probe(peer, shell, [])
        if peer.access.ssh and found.host != beside.host:
            shell = LeasedShell(shell, found.host, peer.where)
            exits.callback(shell.close)
    except Unreachable as loss:
        raise OffloadbenchError(f"The peer does not answer. {loss}") from None
    return Peer(MachineSession(peer, _PeerShell(shell), found.home), found)
