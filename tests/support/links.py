"""What the tests of tunnels share."""

import subprocess
from contextlib import suppress
from pathlib import Path

from offloadbench.build.agent import Toolchain, ensure_agent
from offloadbench.lab.agent import Agent
from offloadbench.lab.shell import LocalShell
from offloadbench.measure.tunnels.end import End
from offloadbench.measure.tunnels.link import NAMESPACE_ADDRESSES
from support.running import write_lab

GCM = "aes-256-gcm"


def file_through(tunnel, **axes):
    return {"workload": "file", "tunnel": tunnel, "size": "256 KiB", **axes}


def agent_binary():
    return ensure_agent(Toolchain("gcc -O2", sysroot=Path("/")))


def ends(folder, shell=None, binary=None, life=120):
    agent = Agent(shell or LocalShell(), str(binary or agent_binary()))
    return [
        End(f"the {role}", agent, agent.shell, f"{folder}/{role}", address, life)
        for role, address in zip(("machine", "peer"), NAMESPACE_ADDRESSES, strict=True)
    ]


def write_local_lab(memory, **keys):
    write_lab(here={"target": "local", "tmpfs": str(memory), **keys})


def processes_in(memory):
    """By id, the names of those that work in that folder: every program of a link does."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(memory):
                found[int(process.name)] = (process / "comm").read_text().strip()
    return found


NETWORK = "ip -br link; ip -br -4 address; ip -4 route show table all; ip rule"


def network():
    return subprocess.run(NETWORK, shell=True, capture_output=True, check=True).stdout
