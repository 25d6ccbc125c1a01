# The tables and the page are written whole or not at all, so they need not be outputs either.
rule report:
    input:
        schedule.measurements(),
    output:
        mark=touch(schedule.mark("report")),
    localrule: True
    resources:
        controller_cores=1,
    shell:
        RUN_JOB
