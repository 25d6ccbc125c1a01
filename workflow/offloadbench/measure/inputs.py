"""Puts a job's input files on a machine, and checks them there."""

import shlex

from offloadbench.errors import OffloadbenchError
from offloadbench.kinds.workloads.job import Input, Job
from offloadbench.lab.agent import Agent, seconds_to_move, shell_call, upload


def prepare_job(job: Job, agent: Agent, folder: str) -> dict[str, object]:
    """Returns the agent's options."""
    if job.leftovers:
        shell_call(agent.shell, shlex.join(["rm", "-f", *(f"{folder}/{n}" for n in job.leftovers)]))
    for wanted in job.inputs:
        path = f"{folder}/{wanted.name}"
        if _holds(agent, path, wanted):
            continue
        if wanted.content:
            upload(agent.shell, wanted.content, path)
        else:
            source = f"< {shlex.quote(f'{folder}/{wanted.source}')}" if wanted.source else ""
            redirect = f"{source} > {shlex.quote(path)}"
            agent.call(wanted.command, wanted.options, seconds_to_move(wanted.size), redirect)
        if not _holds(agent, path, wanted):
            raise OffloadbenchError(
                f"wrong output while preparing {path}. Check the storage and the agent's build."
            )
    return {**job.options(folder), "sample_ns": job.sample_ns}


def _holds(agent: Agent, path: str, wanted: Input) -> bool:
    exists = agent.shell.run(f"test -f {shlex.quote(path)}", seconds=60).status == 0
    return exists and agent.hash(path, wanted.size) == wanted.sha256
