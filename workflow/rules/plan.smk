import logging
import shlex
import sys

from offloadbench.scheduling.job import ON_A_CLUSTER

RUN_JOB = f"{shlex.quote(sys.executable)} -m offloadbench.scheduling.job {{output.mark:q}}"

if workflow.is_main_process:
    from offloadbench.stopping import say, stop_on_signals

    stop_on_signals(1, lambda: say("Stopped. Repeat the command to go on."))

    from offloadbench.scheduling.schedule import Schedule

    # Validates the study and the lab, and probes the machines, before the first job.
    schedule = Schedule(config, dry_run=workflow.dryrun)
    schedule.announce()

    # Set here, because --resources on the command line replaces a profile's whole entry.
    for name, limit in schedule.limits().items():
        workflow.register_resource(name, limit)
else:
    schedule = None
    RUN_JOB += f" {ON_A_CLUSTER}"


def is_worth_saying(record):
    """Snakemake's account of each job would bury the progress lines, and a job tells of its own
    failure. Only Snakemake can tell of a cluster's."""
    if record.levelno <= logging.INFO or schedule.is_stopped:
        return False
    is_of_a_job = getattr(record, "event", None) == "job_error"
    is_of_a_job |= record.getMessage().startswith(("RuleException", "Exiting because a job"))
    return workflow.non_local_exec or not is_of_a_job


onstart:
    if not workflow.output_settings.verbose:
        logger.addFilter(is_worth_saying)
    schedule.start()


onsuccess:
    schedule.finish()


onerror:
    schedule.fail(".snakemake/slurm_logs" if workflow.non_local_exec else None)
