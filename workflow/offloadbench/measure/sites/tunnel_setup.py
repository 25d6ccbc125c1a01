"""Makes a link's ends of the machines that a site has reached, and leads one to the hardware."""

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from offloadbench.kinds.workloads import effective_path
from offloadbench.lab import locks
from offloadbench.lab.agent import Agent, sha256_of, upload
from offloadbench.measure.engines import Engine
from offloadbench.measure.sites.peer import Peer
from offloadbench.measure.sites.session import MachineSession
from offloadbench.measure.tunnels.end import End
from offloadbench.measure.tunnels.link import (
    NAMESPACE_ADDRESSES,
    Link,
    between_machines,
    between_namespaces,
)
from offloadbench.measure.tunnels.tunnel import Offload
from offloadbench.spec.cell import XFRM, Cell, short_hash


def _end(role: str, session: MachineSession, agent: Agent, address: str, life: int) -> End:
    # The same in all the runs that one lock keeps apart, so that each clears what another left.
    folder = f"{session.machine.access.tmpfs}/offloadbench-{role}-{short_hash(locks.lock_folder())}"
    return End(
        f"the {role}", replace(agent, shell=session.root), session.shell, folder, address, life
    )


def link_for(
    cell: Cell,
    session: MachineSession,
    engine: Engine,
    peer: Peer | None,
    built: dict[str, Path],
    host: str,
    life: int,
) -> AbstractContextManager[Link]:
    if peer is None:
        ours, theirs = NAMESPACE_ADDRESSES
        return between_namespaces(
            _end("machine", session, engine.agent, ours, life),
            _end("peer", session, session.agent(built["agent"]), theirs, life),
            cell.link_rate,
        )
    access, agent = session.machine.access, peer.session.agent(built["peer's agent"])
    return between_machines(
        _end("machine", session, engine.agent, str(access.address), life),
        _end("peer", peer.session, agent, str(access.peer_address), life),
        is_shared=peer.probe.host == host,
    )


def offload_for(
    cell: Cell, session: MachineSession, engine: Engine, built: dict[str, Path]
) -> Offload:
    if not cell.is_hardware:
        return Offload()
    if effective_path(cell) == XFRM:
        return Offload(in_kernel=True)
    if "provider" not in built:
        return Offload(engine.options)
    settings = {"module": session.once(_deploy_provider, session, built["provider"])}
    if "model" in engine.options:
        return Offload(provider=settings | {"simulation": engine.options["model"]})
    return Offload(provider=settings | {"completion": engine.options["completion"]})


def _deploy_provider(session: MachineSession, module: Path) -> str:
    path = f"{session.home}/offloadbench-{sha256_of(module)[:16]}.so"
    upload(session.shell, module, path)
    return path
