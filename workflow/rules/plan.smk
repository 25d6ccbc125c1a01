import logging
import shlex
import sys

from offloadbench.scheduling.job import ON_A_CLUSTER

RUN_JOB = f"{shlex.quote(sys.executable)} -m offloadbench.scheduling.job {{output.mark:q}}"

if workflow.is_main_process:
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


onstart:
    # Snakemake's account of each job would bury the progress lines.
    if not workflow.output_settings.verbose:
        logger.addFilter(lambda record: record.levelno > logging.INFO)
    schedule.start()


onsuccess:
    schedule.finish()


onerror:
    schedule.fail()
