rule build:
    output:
        mark=touch(schedule.mark("build.{artefact}")),
    resources:
        controller_cores=1,
    shell:
        RUN_JOB


rule synthesise:
    output:
        mark=touch(schedule.mark("synthesise.{design}")),
    resources:
        controller_cores=1,
    shell:
        RUN_JOB
