"""A real one-node Slurm of the tester's own, on loopback and with its own munge key."""

import getpass
import os
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

from support.sshd import free_port

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
Licenses=synthesis:1
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES
"""


def _wait_for(condition, log):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.2)


@contextmanager
def slurm(folder):
    """Yields a function that runs one of Slurm's commands, and the environment for others."""
    folder.mkdir()
    host, ports = socket.gethostname().partition(".")[0], (free_port(), free_port())
    settings = CONFIG.format(host=host, ports=ports, user=getpass.getuser(), folder=folder)
    (folder / "slurm.conf").write_text(settings)
    (folder / "key").touch(0o600)
    (folder / "key").write_bytes(secrets.token_bytes(128))
    # Snakemake clears SLURM_CONF within a job, and srun would then look for a cluster by DNS.
    srun = f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n'
    (folder / "srun").write_text(srun)
    (folder / "srun").chmod(0o755)
    path = f"{folder}:{os.environ['PATH']}"
    environment = os.environ | {"SLURM_CONF": str(folder / "slurm.conf"), "PATH": path}

    def ask(*command):
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))

        def start(name, *arguments):
            program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
            daemon = subprocess.Popen(
                [program, *arguments], env=environment, stdout=log, stderr=log
            )
            stack.enter_context(daemon)
            stack.callback(daemon.terminate)

        files = [f"--{name}-file={folder}/{name}" for name in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={folder}/munge", *files)
        _wait_for((folder / "munge").exists, folder / "log")
        start("slurmctld", "-D")
        start("slurmd", "-D")
        _wait_for(lambda: ask("sinfo", "-h", "-o", "%T").strip() == "idle", folder / "log")
        stack.callback(ask, "scancel", "--partition=main")
        yield ask, environment
